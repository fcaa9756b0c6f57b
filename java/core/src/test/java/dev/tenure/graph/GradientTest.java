package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import dev.tenure.memory.Memory;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The transforms, and the points without a derivative. The Rust tests check each rule's slope. */
@ExtendWith(NoLeaks.class)
class GradientTest {
  private static final double INF = Double.POSITIVE_INFINITY;

  private static NDArray of(double... values) {
    return ND.array(values);
  }

  private static ArrayFunction summed(UnaryOperator<NDArray> f) {
    return inputs -> List.of(f.apply(inputs.get(0)).sum());
  }

  private static NDArray grad(UnaryOperator<NDArray> f, NDArray x) {
    return Transforms.grad(summed(f)).call(x).get(0);
  }

  /** Checks the gradient of the sum of {@code f}: at once, deferred and compiled. */
  private static void assertGrad(UnaryOperator<NDArray> f, NDArray x, double... expected) {
    assertArrayEquals(expected, grad(f, x).toDoubleArray(), 1e-12);
    try (Deferred deferred = Deferred.open()) {
      assertArrayEquals(expected, grad(f, x).toDoubleArray(), 1e-12);
    }
    assertArrayEquals(
        expected,
        Transforms.compile(Transforms.grad(summed(f))).call(x).get(0).toDoubleArray(),
        1e-12);
  }

  @Test
  void inputsCanBeChosenAndOtherOutputsComeLast() {
    ArrayFunction f =
        in -> List.of(in.get(0).mul(in.get(2)).take(in.get(1)).sum(), in.get(0).max(), in.get(1));
    List<NDArray> inputs = List.of(of(1, 2), ND.array(new long[] {1, 1}), of(3, 4));
    List<NDArray> results = Transforms.valueAndGrad(f, 2, 0).apply(inputs);
    double[][] expected = {{16}, {0, 4}, {0, 8}, {2}, {1, 1}};
    assertArrayEquals(expected, results.stream().map(NDArray::toDoubleArray).toArray());
    results.forEach(NDArray::close);
    assertEquals(1, Transforms.grad(f, 0).apply(inputs).size());

    assertFails(
        DTypeException.class, () -> Transforms.grad(f).apply(inputs), "int64", "Choose the inputs");
    assertFails(ArgumentException.class, () -> Transforms.grad(f, 3).apply(inputs), "[3]");
    assertFails(ArgumentException.class, () -> Transforms.grad(f, 0, 0), "different");
    assertFails(
        ShapeException.class, () -> Transforms.grad(in -> in).call(of(1, 2)), "one element", "vjp");
    assertFails(DTypeException.class, () -> grad(NDArray::argmax, of(1, 2)), "float");
    assertFalse(Deferred.isActive());
  }

  @Test
  void aGradientHasTheDtypeOfItsInputAndIsZeroForAnUnusedOne() {
    ArrayFunction f = in -> List.of(in.get(0).astype(DType.FLOAT64).mul(in.get(0)).sum());
    List<NDArray> gradients = Transforms.grad(f).call(of(1.5).astype(DType.BFLOAT16), ND.ones(2));
    assertArray(gradients.get(0), DType.BFLOAT16, Shape.of(1), 3);
    assertArray(gradients.get(1), DType.FLOAT32, Shape.of(2), 0, 0);
  }

  @Test
  void vjpWeighsEachOutput() {
    ArrayFunction f = in -> List.of(in.get(0).square(), in.get(0).sum());
    List<NDArray> results =
        Transforms.vjp(f, List.of(of(1, 2)), List.of(of(1, 10), ND.scalar(100.0)));
    assertValues(results.get(0), 1, 4);
    assertValues(results.get(2), 102, 140);
    assertFails(
        ShapeException.class,
        () -> Transforms.vjp(f, List.of(of(1, 2)), List.of(of(1), of(1))),
        "cotangent");
    assertFails(
        ArgumentException.class,
        () -> Transforms.vjp(f, List.of(of(1, 2)), List.of()),
        "2 outputs");
  }

  @Test
  void gradientsNestAndKeepTheirVariablesApart() {
    assertGrad(x -> grad(y -> grad(z -> z.pow(4), y), x), of(2, -1), 48, -24);
    // The inner gradient is x, whatever y is, although y is x.
    assertGrad(x -> x.mul(grad(y -> x.mul(y), x)), of(3), 6);
    CompiledFunction square = Transforms.compile(in -> List.of(in.get(0).square()));
    assertGrad(x -> square.call(x).get(0), of(3), 6);
  }

  @Test
  void anUncompiledFunctionMayBranchOnValues() {
    UnaryOperator<NDArray> f =
        x -> {
          while (x.sum().toDouble() < 100) {
            x = x.mul(x);
          }
          return x;
        };
    assertValues(grad(f, of(2)), 8 * 128);
    assertValues(grad(f, of(20)), 40);
    assertFails(
        TraceException.class, () -> Transforms.compile(Transforms.grad(summed(f))).call(of(2)));

    NDArray pending;
    try (Deferred deferred = Deferred.open()) {
      pending = grad(f, of(2));
    }
    assertValues(pending, 8 * 128);
  }

  @Test
  void aDrawIsTheSameForwardsAndBackwardsEvenIfItIsRead() {
    Generator generator = Generator.of(1);
    ArrayFunction f =
        in -> {
          NDArray kept = generator.dropout(in.get(0));
          assertEquals(40, kept.toFloatArray().length);
          return List.of(kept.sum(), kept);
        };
    List<NDArray> results = Transforms.valueAndGrad(f).call(ND.ones(40));
    assertValues(results.get(1), results.get(2).toDoubleArray());
    assertEquals(1, generator.draws());
  }

  @Test
  void assignmentsInsideTakeEffectAndLeaveNoHistory() {
    NDArray running = of(0);
    UnaryOperator<NDArray> f =
        x -> running.assign(running.add(x)).square().add(ND.zerosLike(x).set("0", x.get("0")));
    assertValues(grad(f, of(3)), 7);
    long live = Memory.stats().liveBytes();
    for (int i = 0; i < 10; i++) {
      ResourceScope.run(() -> grad(f, of(1)));
    }
    assertEquals(live, Memory.stats().liveBytes());
    assertValues(running, 13);
    assertFails(TraceException.class, () -> grad(x -> x.set("0", 1), of(1)), "setAt");
  }

  @Test
  void tiesRepeatsAndZerosFollowPyTorch() {
    assertGrad(NDArray::max, of(3, 1, 3), 0.5, 0, 0.5);
    assertGrad(x -> x.maximum(1), of(0, 1, 2), 0, 0.5, 1);
    assertGrad(NDArray::relu, of(-1, 0, 1), 0, 0, 1);
    assertGrad(NDArray::abs, of(-1, 0, 1), -1, 0, 1);
    assertGrad(x -> x.reshape(1, 2, 2).maxPool2d(2), of(1, 5, 5, 0), 0, 1, 0, 0);
    assertGrad(x -> x.take(ND.array(new int[] {0, 0, 2})), of(1, 2, 3), 2, 0, 1);
    assertGrad(x -> x.get(x.greater(1)).square(), of(1, 2, 3), 0, 4, 6);
    assertGrad(NDArray::prod, of(2, 0, 3), 0, 6, 0);
    assertGrad(x -> x.cumulativeProd(), of(2, 0, 3), 1, 8, 0);
    assertGrad(x -> x.pow(0).add(x.pow(3)), of(0), 0);
    assertGrad(NDArray::norm, of(0, 0), 0, 0);
    assertGrad(NDArray::std, of(4, 4), 0, 0);
  }

  @Test
  void extremeInputsGiveFiniteGradients() {
    assertGrad(x -> ND.where(x.greater(0), x.log(), x.mul(2)), of(-1, 0, 4), 2, 2, 0.25);
    assertGrad(x -> ND.where(x.less(1), x.exp(), 0), of(0, 1000), 1, 0);
    assertGrad(x -> x.softmax().get("0"), of(1e300, -1e300, -INF), 0, 0, 0);
    assertGrad(x -> x.logsumexp(), of(1e300, 1e300, -INF), 0.5, 0.5, 0);
    assertGrad(x -> x.crossEntropy(ND.scalar(1L)), of(1e30, -1e30, -INF), 1, -1, 0);
    for (UnaryOperator<NDArray> f :
        List.<UnaryOperator<NDArray>>of(NDArray::gelu, NDArray::silu, x -> x.gelu("tanh"))) {
      assertGrad(f, of(-1e200, 1e200), 0, 1);
    }
    NDArray blind = ND.array(new boolean[] {false, false, true, false}, 2, 2);
    assertGrad(x -> ND.scaledDotProductAttention(x, x, x, blind), of(1, 2).reshape(2, 1), 1, 0);
  }

  @Test
  void whatHasNoGradientSaysSo() {
    NDArray tall = of(1, 2, 3, 4, 5, 7).reshape(3, 2);
    assertFails(
        TraceException.class, () -> grad(x -> x.qr("complete").get(0), tall), "qr", "reduced");
    assertFails(TraceException.class, () -> grad(x -> x.svd().get(0), tall), "svd", "fullMatrices");
    assertFails(
        IndexException.class, () -> grad(x -> x.crossEntropy(ND.scalar(2L)), of(1, 2)), "label 2");
  }

  @Test
  void stopGradientMakesAConstant() {
    assertGrad(x -> x.mul(x.stopGradient()), of(3), 3);
  }

  @Test
  void aCustomGradientReplacesTheOrdinaryOneAndNests() {
    ArrayFunction exp =
        Transforms.customGradient(
            in -> List.of(in.get(0).stopGradient().exp()),
            (in, out, cotangents) -> List.of(cotangents.get(0).mul(out.get(0))));
    UnaryOperator<NDArray> f = x -> exp.call(x.mul(2)).get(0);
    assertValues(f.apply(of(0)), 1);
    assertGrad(f, of(0), 2);
    assertGrad(x -> grad(f, x), of(0), 4);

    ArrayFunction inJava =
        Transforms.customGradient(
            in -> List.of(of(Math.cbrt(in.get(0).toDouble()))),
            (in, out, cotangents) ->
                List.of(cotangents.get(0).mul(out.get(0)).div(in.get(0).mul(3))));
    assertValues(grad(x -> inJava.call(x).get(0), of(8)), 1.0 / 12);
  }

  @Test
  void mistakesInACustomGradientAreNamed() {
    record Mistake(Class<? extends Throwable> type, GradientRule rule, String says) {}
    for (Mistake mistake :
        List.of(
            new Mistake(
                ArgumentException.class, (in, out, g) -> List.of(), "0 arrays for 1 inputs"),
            new Mistake(ShapeException.class, (in, out, g) -> List.of(g.get(0).sum()), "shape ()"),
            new Mistake(
                TraceException.class,
                (in, out, g) -> List.of(of(g.get(0).toDouble())),
                "no values"))) {
      ArrayFunction f = Transforms.customGradient(in -> in, mistake.rule);
      assertFails(mistake.type, () -> grad(x -> f.call(x).get(0), of(1)), mistake.says);
    }
    UnaryOperator<NDArray> capturing =
        x ->
            Transforms.customGradient(in -> List.of(in.get(0).mul(x)), (in, out, g) -> g)
                .call(x)
                .get(0);
    assertFails(TraceException.class, () -> grad(capturing, of(1)), "captures");
    assertThrows(NullPointerException.class, () -> Transforms.grad(in -> null).call(of(1)));
  }
}
