package dev.tenure;

import static dev.tenure.CompiledWritesTest.STEPS;
import static dev.tenure.Writes.assertSameBits;
import static dev.tenure.Writes.positions;
import static dev.tenure.Writes.table;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Fails each allocation of a write in place in turn, by an error and by a panic. */
@Tag("faults")
@ExtendWith(NoLeaks.class)
class WriteFaultsTest {
  @BeforeAll
  static void sendEveryAllocationToTheHook() {
    Memory.setCacheLimit(Device.cpu(), 0);
  }

  @ParameterizedTest
  @MethodSource("dev.tenure.CompiledWritesTest#steps")
  void aCompiledCallThatFailsHasChangedNothing(String name) {
    NDArray at = positions(3, 1, 3);
    NDArray y = table(100);
    NDArray twin = table(100);
    CompiledFunction f = Transforms.compile(in -> List.of(STEPS.get(name).apply(y, in.get(0))));
    f.plan(at);
    failInTurn(y, twin, () -> f.call(at), () -> STEPS.get(name).apply(twin, at).close());
  }

  @Test
  void anEagerWriteThatFailsHasChangedNothing() {
    NDArray y = table(400);
    NDArray twin = table(400);
    for (NDArray at : List.of(positions(3, 1, 3), ND.arange(2000).minimum(399))) {
      failInTurn(y, twin, () -> y.set(at, y.get("7")), () -> twin.set(at, twin.get("7")));
    }
    float[] zeros = new float[40_000];
    failInTurn(
        y,
        twin,
        () -> y.copyFrom(9, zeros, 0, zeros.length),
        () -> twin.copyFrom(9, zeros, 0, zeros.length));
  }

  private static void failInTurn(NDArray y, NDArray twin, Runnable write, Runnable writeTwin) {
    for (boolean panic : new boolean[] {false, true}) {
      int allowed = 0;
      while (fails(y, write, allowed, panic)) {
        assertSameBits(twin, y, "after allocation " + allowed++);
      }
      assertTrue(allowed >= 2, "the views were not copied out");
      ResourceScope.run(writeTwin::run);
      assertSameBits(twin, y, "after the call that went through");
    }
  }

  /** Whether {@code write} fails. Either way, two views that are open keep their values. */
  private static boolean fails(NDArray y, Runnable write, int allowed, boolean panic) {
    try (ResourceScope scope = ResourceScope.open()) {
      List<NDArray> views = List.of(y.get("3"), y.get(":8, ::2"));
      List<NDArray> copies = views.stream().map(NDArray::copy).toList();
      Faults.failAfter(allowed, panic);
      try {
        write.run();
        return false;
      } catch (TenureException thrown) {
        assertTrue(thrown.getMessage().contains(panic ? "injected" : "refused"), thrown::toString);
        return true;
      } finally {
        Faults.failAfter(Long.MAX_VALUE, false);
        assertSameBits(copies.get(0), views.get(0), "a row");
        assertSameBits(copies.get(1), views.get(1), "a block");
      }
    }
  }
}
