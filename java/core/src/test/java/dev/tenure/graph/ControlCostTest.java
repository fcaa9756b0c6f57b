package dev.tenure.graph;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Numbers.number;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Cancellation;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.memory.Memory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What loops cost, counted in traces, kernels and bytes. */
@ExtendWith(NoLeaks.class)
class ControlCostTest {
  /** Returns the most bytes that were in use during {@code work}, beyond those before it. */
  private static long peakOf(Runnable work) {
    long before = Memory.stats().liveBytes();
    Memory.resetPeak();
    ResourceScope.run(work::run);
    return Memory.stats().peakBytes() - before;
  }

  @Test
  void aScanIsTracedOnceAndItsPlanDoesNotGrowWithItsLength() {
    AtomicInteger traces = new AtomicInteger();
    ArrayFunction step =
        s -> {
          traces.incrementAndGet();
          return List.of(s.get(0).add(s.get(1)).tanh());
        };
    ArrayFunction last = in -> Control.scan(step, List.of(ND.zeros()), in).state();
    Plan few = Transforms.compile(last).plan(ND.ones(10));
    Plan many = Transforms.compile(last).plan(ND.ones(100_000));
    assertEquals(2, traces.get());
    assertEquals(few.kernels().size(), many.kernels().size());
    assertEquals(few.activationBytes(), many.activationBytes());
    assertFalse(many.isLowerBound());

    CompiledFunction gradient = Transforms.compile(Transforms.grad(last));
    assertEquals(
        gradient.plan(ND.ones(10)).kernels().size(),
        gradient.plan(ND.ones(100_000)).kernels().size());
    assertEquals(4, traces.get());
  }

  @ParameterizedTest
  @EnumSource
  void stateThatIsSetRowByRowIsNotCopiedInEachTurn(Way way) {
    ArrayFunction fill =
        s -> List.of(s.get(0).add(1), s.get(1).set(s.get(0), s.get(1).get(s.get(0).sub(1)).add(1)));
    ArrayFunction inBranch = s -> Control.cond(s.get(0).greater(0), fill, fill, s);
    NDArray table = ND.zeros(64, 256);
    long bytes = table.size() * Float.BYTES;
    // An eager branch must leave its caller's operands as they were, so it copies what it sets.
    for (ArrayFunction body : way == Way.EAGER ? List.of(fill) : List.of(fill, inBranch)) {
      ArrayFunction f =
          way.of(
              in ->
                  Control.whileLoop(
                          s -> List.of(s.get(0).less(64)), body, List.of(number(0L), in.get(0)))
                      .subList(1, 2));
      // The one copy is that of the caller's array.
      long peak = peakOf(() -> assertValues(f.call(table).get(0).get("-1, 0"), 64));
      assertTrue(peak < bytes * 3 / 2, () -> peak + " bytes for a table of " + bytes);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLoopFreesWhatEachTurnMade(Way way) {
    NDArray x = ND.ones(1000);
    ArrayFunction f =
        way.of(
            in ->
                Control.whileLoop(
                    s -> List.of(s.get(0).greater(0)),
                    s -> List.of(s.get(0).sub(1), s.get(1).cumulativeSum().sin()),
                    in));
    f.call(number(1L), x);
    assertEquals(peakOf(() -> f.call(number(3L), x)), peakOf(() -> f.call(number(60L), x)));
  }

  @Test
  void aGradientKeepsOnlyTheStateOfEachTurn() {
    NDArray wide = ND.ones(1000);
    ArrayFunction step = s -> List.of(wide.mul(s.get(0)).cumulativeSum().sin().mean());
    LongFunction<Plan> plan =
        turns ->
            Transforms.compile(
                    Transforms.grad(
                        in -> Control.scan(step, in, List.of(ND.arange(turns))).state()))
                .plan(ND.ones());
    long growth = plan.apply(1100).activationBytes() - plan.apply(100).activationBytes();
    assertEquals(1000.0 * Float.BYTES, (double) growth, 128);
  }

  @Test
  void workThatIsTheSameInEveryTurnIsDoneOnceInEachCall() {
    NDArray weights = ND.arange(3.0);
    ArrayFunction step = s -> List.of(s.get(0).add(weights.cumulativeSum()));
    CompiledFunction f =
        Transforms.compile(in -> Control.scan(step, in, List.of(ND.ones(4))).state());
    assertMentions(f.plan(ND.zeros(3)).toString(), ", once");
    assertValues(f.call(ND.zeros(3)).get(0), 0, 4, 12);
    weights.set("0", 1);
    assertValues(f.call(ND.zeros(3)).get(0), 4, 8, 16);
  }

  @Test
  void aMaskDoesNotDoubleThePlanningWithEachLoopAroundIt() {
    ArrayFunction f = in -> List.of(in.get(0).add(in.get(0).get(in.get(0).greater(0)).sum()));
    for (int depth = 0; depth < 32; depth++) {
      ArrayFunction inner = f;
      f = in -> Control.scan(s -> inner.call(s.get(0)), in, List.of(ND.ones(1))).state();
    }
    CompiledFunction compiled = Transforms.compile(f);
    // The bound only turns a hang into a failure.
    Cancellation bound = Cancellation.after(Duration.ofMinutes(1));
    assertValues(bound.within(() -> compiled.call(ND.ones(1))).get(0), 2);
  }

  @Test
  void onlyTheGradientOfAWhileLoopMakesItsPlanALowerBound() {
    ArrayFunction loop =
        in ->
            Control.whileLoop(s -> List.of(s.get(0).less(9)), s -> List.of(s.get(0).square()), in);
    assertFalse(Transforms.compile(loop).plan(number(2.0)).isLowerBound());
    assertTrue(Transforms.compile(Transforms.grad(loop)).plan(number(2.0)).isLowerBound());
  }
}
