package dev.tenure.cuda;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Device;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Plan;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The memory of a plan on a device: its block, its writes in place, and their undoing. */
class PlansTest extends OnDevices {
  private NDArray at(long... positions) {
    return ND.array(gpu, positions);
  }

  @Test
  void aCompiledSetOfOneRowTakesNoRoomForTheOthers() {
    NDArray cache = ND.zeros(gpu, 4096, 2);
    CompiledFunction store =
        Transforms.compile(
            in -> {
              cache.set(new Index[] {Index.at(1)}, in.get(0));
              cache.set(new Index[] {Index.of(in.get(1))}, in.get(0).mul(3));
              return List.of();
            });
    NDArray row = ND.ones(gpu, 2);
    NDArray last = at(-1);
    Memory.trim();
    // A copy of the cache would need 32 KiB.
    long limit = Memory.stats(gpu).limit();
    Memory.setLimit(gpu, Memory.stats(gpu).reservedBytes() + 8192);
    try {
      store.call(row, last);
    } finally {
      Memory.setLimit(gpu, limit);
    }
    assertOn(gpu, cache.get(Index.at(1)), 1, 1);
    assertOn(gpu, cache.get(Index.at(4095)), 3, 3);
    assertOn(gpu, cache.sum(), 8);
  }

  @Test
  void writesAreUndoneWhenALaterKernelRefusesAnIndex() {
    NDArray cache = ND.arange(gpu, 6.0).reshape(3, 2).copy();
    CompiledFunction step =
        Transforms.compile(
            in -> {
              Index[] rows = {Index.of(in.get(1))};
              cache.set(new Index[] {Index.at(0)}, in.get(0));
              cache.set(rows, in.get(0).mul(3));
              cache.assign(cache.addAt(rows, in.get(0)));
              return List.of(cache.take(in.get(2), 0));
            });
    NDArray row = ND.ones(gpu, 2);
    NDArray repeated = at(2, 2);
    assertFails(IndexException.class, () -> step.call(row, repeated, at(3)), "index 3");
    assertOn(gpu, cache, 0, 1, 2, 3, 4, 5);
    assertOn(gpu, step.call(row, repeated, at(2)).get(0), 5, 5);
    assertOn(gpu, cache, 1, 1, 2, 3, 5, 5);
  }

  @Test
  void aMaskCutsAPlanAndBothHalvesServeAnyCount() {
    CompiledFunction positives =
        Transforms.compile(in -> List.of(in.get(0).get(in.get(0).greater(0)).mul(3)));
    assertOn(gpu, positives.call(ND.array(gpu, new float[] {1, -2, 3})).get(0), 3, 9);
    assertOn(gpu, positives.call(ND.array(gpu, new float[] {-1, 2, -3})).get(0), 6);
    assertOn(gpu, positives.call(ND.zeros(gpu, 3)).get(0));
    assertEquals(1, positives.traceCount());
    assertTrue(positives.plan(ND.ones(gpu, 3)).isLowerBound());
  }

  @Test
  void aPlanKnowsItsScratchBeforeItRuns() {
    NDArray x = ND.ones(gpu, 100);
    Plan plan = Transforms.compile(in -> List.of(in.get(0).sort())).plan(x);
    // A key and a position of 8 bytes for each element, in whole lines of 256.
    assertEquals(List.of(1024L, 1024L), plan.scratchSlots());
    assertEquals(400, plan.activationBytes());
    assertFalse(plan.isLowerBound());
    assertEquals(400, Memory.stats(gpu).liveBytes());
  }

  @Test
  void onePlanSpansTwoDevicesAndTheHost() {
    NDArray total = ND.zeros(other, 2);
    CompiledFunction tour =
        Transforms.compile(
            in -> {
              NDArray there = in.get(0).to(gpu).mul(3).to(other).add(1);
              total.assign(total.add(there));
              return List.of(there.to(Device.cpu()).add(in.get(0)), there.to(gpu).sum());
            });
    for (int turn = 1; turn <= 2; turn++) {
      List<NDArray> results = tour.call(ND.array(new float[] {1, 2}));
      assertOn(Device.cpu(), results.get(0), 5, 9);
      assertOn(gpu, results.get(1), 11);
      assertOn(other, total, 4 * turn, 7 * turn);
    }
  }

  @Test
  void aBlockThatIsGivenBackUnderQueuedWorkSpoilsNoResult() {
    CompiledFunction raised =
        Transforms.compile(in -> List.of(in.get(0).add(in.get(0).mul(3).sum())));
    NDArray ones = ND.ones(gpu, 2);
    NDArray first = raised.call(ones).get(0);
    // The second run has the first one's block. Then the driver gets it back.
    NDArray second = raised.call(first).get(0);
    Memory.trim();
    assertOn(gpu, first, 7, 7);
    assertOn(gpu, second, 49, 49);
  }
}
