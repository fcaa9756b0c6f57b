package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Numbers.number;
import static dev.tenure.graph.Transforms.joined;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Shape;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The values that branches and loops give, in each way of running them. */
@ExtendWith(NoLeaks.class)
class ControlTest {
  /** Takes a state and a slice, and gives their sum as both the new state and an output. */
  private static final ArrayFunction TOTAL = in -> Collections.nCopies(2, in.get(0).add(in.get(1)));

  private static List<NDArray> scan(ArrayFunction step, NDArray state, NDArray sequence) {
    return Flow.CONTROL.scan(step, List.of(state), List.of(sequence));
  }

  /** Checks the function against its unrolled form, on each list of inputs in turn. */
  @SafeVarargs
  private static void assertAsUnrolled(
      Way way, BiFunction<Flow, List<NDArray>, List<NDArray>> function, List<NDArray>... calls) {
    ArrayFunction f = way.of(in -> function.apply(Flow.CONTROL, in));
    for (List<NDArray> inputs : calls) {
      List<NDArray> expected = function.apply(Flow.UNROLLED, inputs);
      List<NDArray> actual = f.apply(inputs);
      assertEquals(expected.size(), actual.size());
      for (int i = 0; i < expected.size(); i++) {
        NDArray want = expected.get(i);
        assertEquals(want.dtype(), actual.get(i).dtype());
        assertEquals(want.shape(), actual.get(i).shape());
        assertEquals(want.flatten().toList(), actual.get(i).flatten().toList());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void anyNonzeroElementChoosesTheFirstBranch(Way way) {
    ArrayFunction choose =
        in -> Control.cond(in.get(0), x -> List.of(x.get(0).add(1)), x -> x, List.of(number(10.0)));
    for (DType dtype : List.of(DType.BOOL, DType.UINT8, DType.BFLOAT16, DType.FLOAT64)) {
      ArrayFunction f = way.of(choose);
      assertValues(f.call(ND.ones(dtype, 1, 1)).get(0), 11);
      assertValues(f.call(ND.zeros(dtype, 1, 1)).get(0), 10);
    }
    ArrayFunction f = way.of(choose);
    NDArray tests = ND.array(new double[] {-0.0, 1e-300, Double.NaN, 0});
    assertValues(
        ND.stack(tests.unstack().stream().map(x -> f.call(x).get(0)).toList()), 10, 11, 11, 10);
    assertValues(way.call(choose, ND.array(new long[] {0, 256}).get("1:")).get(0), 11);
  }

  @ParameterizedTest
  @EnumSource
  void theBranchThatIsNotTakenDoesNotRun(Way way) {
    NDArray table = ND.array(new double[] {5, 6, 7});
    ArrayFunction lookUp =
        way.of(
            in ->
                Control.cond(
                    in.get(1),
                    x -> List.of(table.get(x.get(0))),
                    x -> List.of(number(-1.0)),
                    in.subList(0, 1)));
    assertValues(lookUp.call(number(99L), number(false)).get(0), -1);
    assertValues(lookUp.call(number(2L), number(true)).get(0), 7);
    assertFails(IndexException.class, () -> lookUp.call(number(99L), number(true)), "99");
  }

  @ParameterizedTest
  @EnumSource
  void aConstantThatWouldFailIsNotComputedForABodyThatDoesNotRun(Way way) {
    ArrayFunction fails = x -> List.of(x.get(0).add(ND.arange(3.0).get(ND.arange(9).sum())));
    ArrayFunction f =
        in -> {
          List<NDArray> x = Control.cond(in.get(0), fails, same -> same, in);
          x = Control.whileLoop(state -> state, fails, x);
          x = Control.cond(in.get(0), y -> scan(fails, y.get(0), ND.ones(2)), same -> same, x);
          return Control.scan(fails, x, List.of(ND.zeros(0))).state();
        };
    assertValues(way.call(f, ND.zeros()).get(0), 0);
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatDoesNotRunNeedNotSuitTheSizes(Way way) {
    ArrayFunction greatest =
        way.of(
            in -> {
              NDArray mask = in.get(0).greater(0);
              NDArray chosen = in.get(0).get(mask);
              ArrayFunction max = x -> List.of(chosen.max());
              ArrayFunction isDue = s -> List.of(mask.any().logicalAnd(s.get(0).equal(0)));
              return joined(
                  Control.cond(mask.any(), max, x -> x, List.of(ND.zeros())),
                  Control.whileLoop(isDue, max, List.of(ND.zeros())));
            });
    assertValues(ND.stack(greatest.call(ND.arange(4.0))), 3, 3);
    assertValues(ND.stack(greatest.call(ND.zeros(4))), 0, 0);
  }

  @ParameterizedTest
  @EnumSource
  void aBodyMayWriteAFixedNumberOfValuesThroughAMask(Way way) {
    ArrayFunction step = s -> List.of(s.get(0).set(s.get(0).greater(0), ND.arange(1, 3)));
    NDArray rows = ND.array(new long[][] {{7, -1, 7}, {-3, 7, 7}});
    ArrayFunction f = in -> Control.scan(step, List.of(), in).outputs();
    assertValues(way.call(f, rows).get(0), 1, -1, 2, -3, 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void branchesMayGiveDifferentShapes(Way way) {
    assertAsUnrolled(
        way,
        (flow, in) -> {
          NDArray part =
              flow.cond(
                      in.get(0).sum().greater(0),
                      x -> List.of(x.get(0).get("1:")),
                      x -> List.of(ND.concat(List.of(x.get(0), x.get(0)))),
                      in)
                  .get(0);
          return List.of(part.mul(2), scan(TOTAL, ND.zeros(), part).get(1));
        },
        List.of(ND.arange(4.0)),
        List.of(ND.arange(4.0).negative()),
        List.of(ND.arange(6.0)));
  }

  @ParameterizedTest
  @EnumSource
  void bodiesMayUseMasksThatSelectAllSomeOrNothing(Way way) {
    UnaryOperator<NDArray> positive = x -> x.get(x.greater(0));
    assertAsUnrolled(
        way,
        (flow, in) -> {
          NDArray x = in.get(0);
          ArrayFunction chosen = s -> List.of(positive.apply(s.get(0)));
          return List.of(
              flow.cond(x.get("0, 0"), chosen, s -> List.of(x.get("0")), in).get(0),
              flow.scan(s -> List.of(positive.apply(s.get(0)).sum()), List.of(), in).get(0),
              flow.scan(s -> List.of(s.get(0).uniqueValues().sum()), List.of(), in).get(0),
              flow.whileLoop(
                      s -> List.of(positive.apply(s.get(0)).sum()),
                      s ->
                          List.of(
                              s.get(0).set(s.get(0).greater(0), positive.apply(s.get(0)).sub(1))),
                      in)
                  .get(0));
        },
        List.of(ND.array(new int[][] {{1, 2, 2}, {-1, 3, 0}, {0, -2, -2}})),
        List.of(ND.full(Shape.of(3, 3), -1).astype(DType.INT32)),
        List.of(ND.zeros(DType.INT32, 3, 3)));
  }

  @ParameterizedTest
  @EnumSource
  void aLoopTakesAsManyTurnsAsItsValuesAsk(Way way) {
    ArrayFunction collatz =
        s ->
            joined(
                Control.cond(
                    s.get(0).remainder(2),
                    n -> List.of(n.get(0).mul(3).add(1)),
                    n -> List.of(n.get(0).floorDivide(2)),
                    s.subList(0, 1)),
                List.of(s.get(1).add(1)));
    ArrayFunction steps =
        way.of(
            in ->
                Control.whileLoop(
                    s -> List.of(s.get(0).notEqual(1)), collatz, List.of(in.get(0), number(0L))));
    assertValues(steps.call(number(6L)).get(1), 8);
    assertValues(steps.call(number(27L)).get(1), 111);
    assertValues(steps.call(number(1L)).get(1), 0);
  }

  @ParameterizedTest
  @EnumSource
  void aScanTakesAnyLengthAndWidth(Way way) {
    ArrayFunction f = way.of(in -> scan(TOTAL, in.get(0), in.get(1)));
    for (long[] sizes : new long[][] {{4, 3}, {0, 3}, {1, 1}, {9, 0}, {0, 0}, {50, 7}}) {
      NDArray rows = ND.arange(sizes[0] * sizes[1]).reshape(sizes);
      List<NDArray> results = f.call(ND.ones(DType.INT64, sizes[1]), rows);
      assertArray(
          results.get(0), DType.INT64, Shape.of(sizes[1]), rows.sum(0).add(1).toDoubleArray());
      assertArray(
          results.get(1), DType.INT64, rows.shape(), rows.cumulativeSum(0).add(1).toDoubleArray());
    }
  }

  @ParameterizedTest
  @EnumSource
  void stateAndOutputsKeepTheirDTypeAndItsRounding(Way way) {
    for (DType dtype : DType.values()) {
      assertAsUnrolled(
          way,
          (flow, in) -> flow.scan(TOTAL, in.subList(0, 1), in.subList(1, 2)),
          List.of(ND.zeros(dtype, 2), ND.arange(60.0).mul(1.7).reshape(30, 2).astype(dtype)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void stateMayBeSwappedKeptRepeatedOrAViewOfItself(Way way) {
    NDArray outside = ND.full(Shape.of(3, 3), 7.0).astype(DType.FLOAT32);
    List<ArrayFunction> turns =
        List.of(
            s -> List.of(s.get(1), s.get(0)),
            s -> List.of(s.get(0), s.get(1)),
            s -> List.of(s.get(1), s.get(1)),
            s -> Collections.nCopies(2, s.get(0).add(s.get(1))),
            s -> List.of(s.get(1), s.get(0).add(s.get(1))),
            s -> List.of(s.get(0).transpose(), s.get(1).flip().add(s.get(0))),
            s -> List.of(s.get(0).add(1).transpose(), s.get(1).add(s.get(1).transpose())),
            s -> List.of(s.get(1).get("1").broadcastTo(3, 3), outside),
            s -> List.of(s.get(0).set("1:", s.get(0).get(":-1")), s.get(1).add(s.get(0))));
    NDArray x = ND.arange(9.0).reshape(3, 3);
    for (ArrayFunction turn : turns) {
      assertAsUnrolled(
          way,
          // The old state is an output too.
          (flow, in) ->
              flow.scan(
                  s -> joined(turn.apply(s), List.of(s.get(1).transpose())),
                  in,
                  List.of(ND.arange(3))),
          List.of(x, x.square().transpose()),
          List.of(x, x));
    }
    assertValues(x.get("1"), 3, 4, 5);
  }

  @ParameterizedTest
  @EnumSource
  void sequencesMayBeStridedReversedOrBroadcast(Way way) {
    NDArray x = ND.arange(48.0).reshape(6, 8);
    List<UnaryOperator<NDArray>> views =
        List.of(
            NDArray::transpose,
            NDArray::flip,
            NDArray::diagonal,
            a -> a.get("1::2, ::-3"),
            a -> a.get("4:0:-2, 3"),
            a -> a.get("2").broadcastTo(5, 8),
            a -> a.get(":, 1:2").broadcastTo(6, 4));
    ArrayFunction step = s -> List.of(s.get(0).mul(2).add(s.get(1).sum()), s.get(1));
    for (UnaryOperator<NDArray> view : views) {
      for (boolean isInside : new boolean[] {false, true}) {
        assertAsUnrolled(
            way,
            (flow, in) ->
                flow.scan(
                    step, List.of(ND.zeros()), isInside ? List.of(view.apply(in.get(0))) : in),
            List.of(isInside ? x : view.apply(x)));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLoopMayHaveNoStateAndABranchNoResults(Way way) {
    ArrayFunction f =
        in -> {
          assertEquals(List.of(), Control.cond(in.get(0).any(), x -> x, x -> x, List.of()));
          assertEquals(
              List.of(), Control.whileLoop(x -> List.of(number(false)), x -> x, List.of()));
          assertEquals(List.of(), Control.scan(x -> List.of(), List.of(), in).outputs());
          return Control.scan(x -> List.of(x.get(0).square()), List.of(), in).outputs();
        };
    assertValues(way.call(f, ND.arange(3)).get(0), 0, 1, 4);
  }

  @ParameterizedTest
  @EnumSource
  void bodiesMayCallCompiledFunctionsAndSymbols(Way way) {
    ArrayFunction sum = in -> scan(TOTAL, ND.zeros(), in.get(0)).subList(0, 1);
    for (Way inner : List.of(Way.COMPILED, Way.DEFERRED, Way.RELOADED)) {
      ArrayFunction rowSum = inner == Way.DEFERRED ? deferring(sum) : inner.of(sum);
      assertValues(rowSum.call(ND.ones(5)).get(0), 5);
      ArrayFunction f = in -> Control.scan(rowSum, List.of(), in).outputs();
      assertValues(way.call(f, ND.arange(6.0).reshape(2, 3)).get(0), 3, 12);
    }
  }

  private static ArrayFunction deferring(ArrayFunction f) {
    return in -> {
      try (Deferred deferred = Deferred.open()) {
        return f.apply(in);
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void aBodyMayCloseWhatItIsGivenAndResultsAreArraysOfTheirOwn(Way way) {
    ArrayFunction next =
        in -> {
          try (NDArray old = in.get(0)) {
            return List.of(old.add(1));
          }
        };
    ArrayFunction f =
        in -> {
          List<NDArray> x = Control.whileLoop(s -> List.of(s.get(0).less(3)), next, in);
          x = Control.scan(next, x, List.of(ND.arange(2))).state();
          x = Control.cond(in.get(0).equal(0), next, next, x);
          Control.cond(x.get(0), same -> same, same -> same, x).get(0).close();
          Control.whileLoop(s -> List.of(s.get(0).less(0)), next, x).get(0).assign(in.get(0));
          return x;
        };
    assertValues(way.call(f, ND.zeros()).get(0), 6);
  }

  @ParameterizedTest
  @EnumSource
  void aRecurrentNetworkGivesItsUnrolledStates(Way way) {
    Generator generator = Generator.of(1);
    NDArray weights = generator.normal(16, 16).mul(0.2);
    ArrayFunction cell =
        in -> Collections.nCopies(2, in.get(0).matmul(weights).add(in.get(1)).tanh());
    ArrayFunction f = way.of(in -> scan(cell, ND.zeros(2, 16), in.get(0)));
    for (long length : new long[] {5, 40}) {
      NDArray x = generator.normal(length, 2, 16);
      assertArrayEquals(
          Flow.UNROLLED.scan(cell, List.of(ND.zeros(2, 16)), List.of(x)).get(1).toFloatArray(),
          f.call(x).get(1).toFloatArray(),
          1e-5f);
    }
  }
}
