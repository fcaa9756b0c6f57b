package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Numbers.number;
import static dev.tenure.graph.Transforms.joined;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Gradients through branches and loops, and inside them. */
@ExtendWith(NoLeaks.class)
class ControlGradientTest {
  private static ArrayFunction slope(ArrayFunction f) {
    return Transforms.grad(in -> List.of(f.apply(in).get(0).sum()));
  }

  /** Multiplies by its input until the product reaches 100. */
  private static final ArrayFunction POWER =
      in ->
          Control.whileLoop(
              s -> List.of(s.get(0).less(100)), s -> List.of(s.get(0).mul(in.get(0))), in);

  @ParameterizedTest
  @EnumSource
  void aLoopHasDerivativesOfAnyOrderForAnyNumberOfTurns(Way way) {
    ArrayFunction derivative = POWER;
    // The powers are 3^5, 20^2, 200^1 and 2^7.
    double[][] expected = {{405, 40, 1, 448}, {540, 2, 0, 1344}, {540, 0, 0, 3360}};
    for (double[] values : expected) {
      derivative = slope(derivative);
      ArrayFunction f = way.of(derivative);
      List<NDArray> points = ND.array(new double[] {3, 20, 200, 2}).unstack();
      assertValues(ND.stack(points.stream().map(x -> f.call(x).get(0)).toList()), values);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theBranchThatIsNotTakenPutsNoNanInTheGradient(Way way) {
    ArrayFunction root =
        in ->
            Control.cond(
                in.get(0).greater(0),
                x -> List.of(x.get(0).sqrt()),
                x -> List.of(in.get(0).mul(3)),
                in);
    ArrayFunction f = way.of(slope(root));
    assertValues(f.call(number(-4.0)).get(0), 3);
    assertValues(f.call(number(0.0)).get(0), 3);
    assertValues(f.call(number(4.0)).get(0), 0.25);
    assertValues(way.call(slope(slope(root)), number(4.0)).get(0), -1.0 / 32);
  }

  /** A recurrent network of weights, a first state and inputs, that also counts its turns. */
  private static List<NDArray> network(Flow flow, List<NDArray> in) {
    List<NDArray> results =
        flow.scan(
            s -> {
              NDArray hidden = s.get(1).matmul(in.get(0)).add(s.get(2)).tanh();
              return List.of(s.get(0).add(1), hidden, hidden.mul(s.get(0)).sum(), hidden.argmax());
            },
            List.of(number(0L), in.get(1)),
            List.of(in.get(2).get("::-1")));
    return results.subList(1, 3);
  }

  private static List<NDArray> point(DType dtype, long length) {
    Generator generator = Generator.of(length);
    return List.of(
        generator.normal(3, 3).mul(0.5).astype(dtype),
        generator.normal(3).astype(dtype),
        generator.normal(length, 3).astype(dtype));
  }

  private static ArrayFunction summed(ArrayFunction f) {
    return in ->
        List.of(f.apply(in).stream().map(x -> x.sin().sum()).reduce(NDArray::add).orElseThrow());
  }

  private static double[] flat(List<NDArray> arrays) {
    return ND.concat(arrays.stream().map(NDArray::flatten).toList()).toDoubleArray();
  }

  private static List<NDArray> differences(ArrayFunction f, List<NDArray> point) {
    List<NDArray> slopes = new ArrayList<>();
    for (int input = 0; input < point.size(); input++) {
      NDArray x = point.get(input);
      for (NDArray unit : ND.eye(x.size()).astype(DType.FLOAT64).unstack()) {
        List<NDArray> moved = new ArrayList<>(point);
        moved.set(input, x.add(unit.reshape(x.shape()).mul(1e-6)));
        NDArray above = f.apply(moved).get(0);
        moved.set(input, x.sub(unit.reshape(x.shape()).mul(1e-6)));
        slopes.add(above.sub(f.apply(moved).get(0)).div(2e-6));
      }
    }
    return slopes;
  }

  @ParameterizedTest
  @EnumSource
  void aScanHasTheFiniteDifferencesOfItsStateSequencesAndCapturedArrays(Way way) {
    ArrayFunction f = way.of(Transforms.grad(summed(in -> network(Flow.CONTROL, in))));
    for (long length : new long[] {4, 1, 6}) {
      List<NDArray> point = point(DType.FLOAT64, length);
      assertArrayEquals(
          flat(differences(summed(in -> network(Flow.UNROLLED, in)), point)),
          flat(f.apply(point)),
          1e-7);
    }
    List<NDArray> empty = point(DType.FLOAT64, 0);
    assertArrayEquals(
        flat(List.of(ND.zeros(DType.FLOAT64, 9), empty.get(1).cos())), flat(f.apply(empty)), 1e-15);
  }

  @ParameterizedTest
  @EnumSource
  void secondDerivativesAndProductsWithCotangentsAreThoseOfTheUnrolledLoop(Way way) {
    Function<Flow, ArrayFunction> both =
        flow ->
            in -> {
              ArrayFunction f = x -> network(flow, x);
              return joined(
                  Transforms.grad(summed(Transforms.grad(summed(f)))).apply(in),
                  Transforms.vjp(f, in, List.of(in.get(1), in.get(2).get(":, 0"))));
            };
    List<NDArray> point = point(DType.FLOAT64, 5);
    assertArrayEquals(
        flat(both.apply(Flow.UNROLLED).apply(point)),
        flat(way.of(both.apply(Flow.CONTROL)).apply(point)),
        1e-11);
  }

  @ParameterizedTest
  @EnumSource
  void theGradientOfASixteenBitCapturedArrayIsSummedInFloat32(Way way) {
    for (DType dtype : List.of(DType.BFLOAT16, DType.FLOAT16)) {
      ArrayFunction f =
          in ->
              Control.scan(
                      s -> List.of(s.get(0).mul(in.get(0))),
                      List.of(),
                      List.of(ND.ones(dtype, 2304)))
                  .outputs();
      assertArray(way.call(slope(f), ND.ones(dtype)).get(0), dtype, Shape.of(), 2304);
    }
  }

  @ParameterizedTest
  @EnumSource
  void gradientsPassMasksWritesAndBranchesOfDifferentShapes(Way way) {
    Function<Flow, ArrayFunction> gradient =
        flow ->
            slope(
                in -> {
                  NDArray seen = ND.zerosLike(in.get(0));
                  ArrayFunction step =
                      s -> {
                        NDArray row = s.get(1);
                        seen.set(s.get(0), seen.get("0").add(row.square()));
                        ArrayFunction some = x -> List.of(row.get(row.greater(0)).pow(3));
                        ArrayFunction rest = x -> List.of(row.get("1:").mul(seen.sum()));
                        NDArray part = flow.cond(row.get("0"), some, rest, List.of()).get(0);
                        return List.of(s.get(0).add(1), part.sum());
                      };
                  NDArray sums = flow.scan(step, List.of(number(0L)), in).get(1);
                  return List.of(sums.mul(seen.sum(1)));
                });
    NDArray x = ND.array(new double[][] {{1, -2, 3}, {0, 1, 2}, {-1, -1, -1}});
    assertValues(
        way.call(gradient.apply(Flow.CONTROL), x).get(0),
        gradient.apply(Flow.UNROLLED).call(x).get(0).toDoubleArray());
  }

  @ParameterizedTest
  @EnumSource
  void stateThatDoesNotDependOnTheInputNeedsNoGradient(Way way) {
    ArrayFunction step = s -> List.of(s.get(0).mul(2), s.get(1).qr("complete").get(0).get(":, :2"));
    NDArray tall = ND.arange(6.0).reshape(3, 2);
    ArrayFunction f =
        in -> Control.scan(step, List.of(in.get(0), tall), List.of(ND.ones(2))).state();
    assertValues(way.call(slope(f), ND.ones()).get(0), 4);
  }

  @ParameterizedTest
  @EnumSource
  void stateMayComeToDependOnTheInputOnlyAfterSomeTurns(Way way) {
    NDArray zero = ND.zeros();
    ArrayFunction f =
        in ->
            Control.scan(
                    s -> List.of(s.get(1), s.get(2), s.get(2).add(in.get(0))),
                    List.of(zero, zero, zero),
                    List.of(ND.ones(5)))
                .state();
    assertValues(way.call(slope(f), ND.ones()).get(0), 3);
  }

  @ParameterizedTest
  @EnumSource
  void aSliceWhoseBoundComesFromTheSequenceHasAGradient(Way way) {
    ArrayFunction runningMax =
        in ->
            Control.scan(
                    s -> List.of(in.get(0).get(Index.between(0, s.get(0))).max()),
                    List.of(),
                    List.of(ND.arange(1, 5)))
                .outputs();
    assertValues(
        way.call(slope(runningMax), ND.array(new float[] {1, 3, 2, 5})).get(0), 1, 2, 0, 1);
  }

  @ParameterizedTest
  @EnumSource
  void theBackwardPassSeesTheDrawsOfTheForwardPass(Way way) {
    Generator generator = Generator.of(3);
    ArrayFunction f =
        in ->
            List.of(
                Control.scan(s -> List.of(generator.dropout(s.get(0))), List.of(), in)
                    .outputs()
                    .get(0));
    NDArray ones = ND.ones(4, 16);
    List<NDArray> results = way.call(in -> Transforms.vjp(f, in, List.of(ones)), ones);
    assertValues(results.get(1), results.get(0).toDoubleArray());
    assertEquals(4, generator.draws());
  }

  @ParameterizedTest
  @EnumSource
  void aBodyMayTakeAGradientWhichIsDifferentiatedInTurn(Way way) {
    // Each step of descent on w x^2 multiplies x by 1 - w / 2.
    ArrayFunction descent =
        in -> {
          ArrayFunction pull = slope(x -> List.of(x.get(0).square().mul(in.get(0))));
          return Control.scan(
                  s -> List.of(s.get(0).sub(pull.call(s.get(0)).get(0).div(4))),
                  List.of(number(8.0)),
                  List.of(ND.arange(3)))
              .state();
        };
    assertValues(way.call(descent, number(1.0)).get(0), 1);
    assertValues(way.call(slope(descent), number(1.0)).get(0), -3);
  }

  @ParameterizedTest
  @EnumSource
  void customGradientsWorkInALoopAndWithOneInTheirRule(Way way) {
    ArrayFunction doubling =
        Transforms.customGradient(
            in -> List.of(in.get(0).add(1)), (in, out, back) -> List.of(back.get(0).mul(2)));
    ArrayFunction loop = in -> Control.whileLoop(s -> List.of(s.get(0).less(3)), doubling, in);
    assertValues(way.call(slope(loop), number(0.0)).get(0), 8);

    ArrayFunction ruled =
        Transforms.customGradient(
            loop, (in, out, back) -> List.of(back.get(0).mul(POWER.apply(out).get(0))));
    assertValues(way.call(slope(ruled), number(0.0)).get(0), 243);
  }

  @ParameterizedTest
  @EnumSource
  void aLoadedOrCompiledLoopCanBeDifferentiated(Way way) {
    for (ArrayFunction f :
        List.of(Way.reloaded(POWER, List.of(number(50.0))), Transforms.compile(POWER))) {
      assertValues(way.call(slope(f), number(3.0)).get(0), 405);
    }
  }
}
