package dev.tenure.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gradients at zeros, infinities, ties and extremes in every float dtype, beside those that {@code
 * tests/training/write_edges.py} took from PyTorch, and beside formulas where that has none.
 */
@ExtendWith(NoLeaks.class)
class GradientEdgesTest {
  private static final Path EXPECTED =
      Path.of(System.getProperty("tenure.root"), "tests/training/edges.safetensors");

  private static final double INF = Double.POSITIVE_INFINITY;
  private static final int[] LAST = {-1};

  /** These have slopes that are differences from 1, so their error is beside 1, as in PyTorch. */
  private static final Set<String> SATURATING =
      Set.of("tanh sigmoid silu gelu geluTanh softmax logSoftmax crossEntropy".split(" ", -1));

  private static final Map<String, UnaryOperator<NDArray>> FUNCTIONS = new TreeMap<>();

  private static void add(String name, UnaryOperator<NDArray> f) {
    FUNCTIONS.put(name, f);
  }

  private static void addPair(String name, BinaryOperator<NDArray> f) {
    add(name, x -> f.apply(x.get(":, 0"), x.get(":, 1")));
  }

  static {
    add("abs", NDArray::abs);
    add("acos", NDArray::acos);
    add("acosh", NDArray::acosh);
    add("asin", NDArray::asin);
    add("asinh", NDArray::asinh);
    add("atan", NDArray::atan);
    add("atanh", NDArray::atanh);
    add("ceil", NDArray::ceil);
    add("clip", x -> x.clip(-1, 3));
    add("cos", NDArray::cos);
    add("cosh", NDArray::cosh);
    add("cube", x -> x.pow(3));
    add("erf", NDArray::erf);
    add("exp", NDArray::exp);
    add("expm1", NDArray::expm1);
    add("floor", NDArray::floor);
    add("gelu", NDArray::gelu);
    add("geluTanh", x -> x.gelu("tanh"));
    add("log", NDArray::log);
    add("log10", NDArray::log10);
    add("log1p", NDArray::log1p);
    add("log2", NDArray::log2);
    add("negative", NDArray::negative);
    add("powerOfZero", x -> x.pow(0));
    add("reciprocal", NDArray::reciprocal);
    add("relu", NDArray::relu);
    add("remainder", x -> x.remainder(2));
    add("round", NDArray::round);
    add("sigmoid", NDArray::sigmoid);
    add("sign", NDArray::sign);
    add("silu", NDArray::silu);
    add("sin", NDArray::sin);
    add("sinh", NDArray::sinh);
    add("sqrt", NDArray::sqrt);
    add("square", NDArray::square);
    add("tan", NDArray::tan);
    add("tanh", NDArray::tanh);
    add("trunc", NDArray::trunc);
    add("twoToThe", x -> ND.pow(2, x));

    addPair("add", NDArray::add);
    addPair("atan2", NDArray::atan2);
    addPair("copysign", NDArray::copysign);
    addPair("div", NDArray::div);
    addPair("hypot", NDArray::hypot);
    addPair("logaddexp", NDArray::logaddexp);
    addPair("maximum", NDArray::maximum);
    addPair("minimum", NDArray::minimum);
    addPair("mul", NDArray::mul);
    addPair("pow", NDArray::pow);
    addPair("sub", NDArray::sub);

    add("avgPool2d", x -> x.reshape(x.dim(0), 2, 2).avgPool2d(2, 1, 1));
    add("crossEntropy", x -> x.crossEntropy(ND.zeros(DType.INT64, x.dim(0)), "none"));
    add("cumulativeProd", x -> x.cumulativeProd(-1));
    add("cumulativeSum", x -> x.cumulativeSum(-1));
    add("layerNorm", NDArray::layerNorm);
    add("logSoftmax", NDArray::logSoftmax);
    add("logsumexp", x -> x.logsumexp(-1));
    add("max", x -> x.max(-1));
    add("maxPool2d", x -> x.reshape(x.dim(0), 2, 2).maxPool2d(2, 1, 1));
    add("mean", x -> x.mean(-1));
    add("median", x -> x.median(-1));
    add("min", x -> x.min(-1));
    add("norm", x -> x.norm(-1));
    add("norm1", x -> x.norm(LAST, false, 1));
    add("norm3", x -> x.norm(LAST, false, 3));
    add("normInfinity", x -> x.norm(LAST, false, INF));
    add("prod", x -> x.prod(-1));
    add("quantile", x -> x.quantile(0.25, -1));
    add("rmsNorm", x -> x.rmsNorm(1e-5));
    add("softmax", NDArray::softmax);
    add("sort", NDArray::sort);
    add("std", x -> x.std(-1));
    add("sum", x -> x.sum(-1));
    add("variance", x -> x.variance(-1));
    add("vecdot", x -> x.vecdot(x));

    add("cholesky", NDArray::cholesky);
    add("det", NDArray::det);
    add("eigvalsh", x -> x.eigvalsh().sum(-1));
    add("inv", NDArray::inv);
    add("pinv", NDArray::pinv);
    add("qr", x -> x.qr().get(1).abs());
    add("slogdet", x -> x.slogdet().get(1));
    add("solve", x -> x.solve(ND.ones(x.dtype(), 3, 1)));
    add("svdvals", x -> x.svdvals().sum(-1));
  }

  /** The gradient of the results, weighted 1, 2, 3, 1, 2 and so on. */
  private static ArrayFunction weighted(UnaryOperator<NDArray> f) {
    return Transforms.grad(
        in -> {
          NDArray y = f.apply(in.get(0)).flatten();
          return List.of(y.mul(ND.arange(y.size()).remainder(3).add(1)).sum());
        });
  }

  private static NDArray grad(UnaryOperator<NDArray> f, NDArray x) {
    return Transforms.grad(in -> List.of(f.apply(in.get(0)).sum())).call(x).get(0);
  }

  private static void assertGrad(UnaryOperator<NDArray> f, NDArray x, double... expected) {
    assertArrayEquals(expected, grad(f, x).toDoubleArray(), 1e-6);
  }

  private static NDArray of(double... values) {
    return ND.array(values);
  }

  @Test
  void everyGradientIsPyTorchs() throws IOException {
    Map<String, NDArray> arrays = ND.loadAll(EXPECTED);
    List<String> failures = new ArrayList<>();
    List<String> tried = new ArrayList<>();
    arrays.forEach(
        (key, expected) -> {
          String[] parts = key.split("/", -1);
          if (parts.length == 3) {
            NDArray x = arrays.get(parts[0] + "/" + parts[1]);
            ResourceScope.run(() -> compare(parts[1], parts[2], x, expected, failures));
            tried.add(parts[2]);
          }
        });
    assertEquals(4 * FUNCTIONS.size(), tried.size());
    assertTrue(failures.isEmpty(), () -> String.join("\n", failures));
  }

  private static void compare(
      String family, String name, NDArray x, NDArray expected, List<String> failures) {
    ArrayFunction f = weighted(FUNCTIONS.get(name));
    NDArray gradient = f.call(x).get(0);
    assertEquals(x.dtype(), gradient.dtype(), name);
    double[] got = gradient.toDoubleArray();
    assertArrayEquals(got, Transforms.compile(f).call(x).get(0).toDoubleArray(), name);

    double[] want = expected.toDoubleArray();
    double[] at = x.toDoubleArray();
    double working = x.dtype() == DType.FLOAT64 ? 0x1p-46 : 0x1p-17;
    double rounding =
        Map.of(DType.FLOAT16, 0x1p-10, DType.BFLOAT16, 0x1p-7).getOrDefault(x.dtype(), 0.0);
    double least =
        Map.of(DType.FLOAT16, 0x1p-24, DType.FLOAT64, 0x1p-1022).getOrDefault(x.dtype(), 0x1p-126);
    int width = (int) (x.size() / x.dim(0));
    for (int start = 0; start < want.length; start += width) {
      double[] wanted = Arrays.copyOfRange(want, start, start + width);
      double greatest =
          Arrays.stream(wanted).map(Math::abs).filter(Double::isFinite).max().orElse(0);
      // The terms of a row or a matrix can cancel.
      double beside =
          Math.max(SATURATING.contains(name) ? 1 : 0, family.equals("pairs") ? 0 : greatest);
      for (int i = start; i < start + width; i++) {
        double allowed = (working + rounding) * Math.abs(want[i]) + working * beside + least;
        boolean close = Double.isFinite(want[i]) && Math.abs(got[i] - want[i]) <= allowed;
        if (!close && got[i] != want[i] && !Double.isNaN(want[i])) {
          failures.add(
              "%s of %s %s: expected %s, got %s"
                  .formatted(
                      name,
                      x.dtype(),
                      Arrays.toString(Arrays.copyOfRange(at, start, start + width)),
                      Arrays.toString(wanted),
                      Arrays.toString(Arrays.copyOfRange(got, start, start + width))));
          break;
        }
      }
    }
  }

  @Test
  void everyResultThatIsLeftOutAddsNothing() throws IOException {
    Map<String, NDArray> arrays = ND.loadAll(EXPECTED);
    for (String key : arrays.keySet()) {
      String[] parts = key.split("/", -1);
      if (parts.length == 3 && parts[0].equals("FLOAT32")) {
        NDArray x = arrays.get("FLOAT32/" + parts[1]);
        // The other factorizations refuse NaN.
        boolean takesNaN =
            !parts[1].equals("matrices")
                || Set.of("det", "slogdet", "inv", "solve", "qr").contains(parts[2]);
        NDArray spoiled = takesNaN ? ND.concat(List.of(x, x.mul(Double.NaN))) : x;
        UnaryOperator<NDArray> f = FUNCTIONS.get(parts[2]);
        NDArray gradient = grad(y -> ND.where(ND.scalar(false), f.apply(y), 0), spoiled);
        assertEquals(0, gradient.countNonzero().toLong(), key);
      }
    }
  }

  @Test
  void anEmptyInputHasAnEmptyGradient() throws IOException {
    Map<String, NDArray> arrays = ND.loadAll(EXPECTED);
    for (String key : arrays.keySet()) {
      String[] parts = key.split("/", -1);
      if (parts.length == 3 && parts[0].equals("FLOAT32")) {
        NDArray none = arrays.get("FLOAT32/" + parts[1]).get(":0");
        assertEquals(none.shape(), grad(FUNCTIONS.get(parts[2]), none).shape(), key);
      }
    }
    for (String name :
        "sum prod mean variance logsumexp norm cumulativeProd layerNorm".split(" ", -1)) {
      assertEquals(0, grad(FUNCTIONS.get(name), ND.ones(2, 0)).size(), name);
    }
    assertEquals(0, grad(NDArray::det, ND.ones(2, 0, 0)).size());
    assertGrad(w -> ND.ones(0, 2).matmul(w), of(1, 2), 0, 0);
    assertGrad(w -> ND.ones(0, 2).layerNorm(w, w), of(1, 2), 0, 0);
    assertGrad(w -> ND.ones(0, 1, 1, 2).conv2d(w.reshape(1, 1, 1, 2)), of(1, 2), 0, 0);
  }

  @Test
  void wherePyTorchGivesNaNForALimitTheGradientIsTheLimit() {
    for (String name : List.of("silu", "gelu", "geluTanh")) {
      assertGrad(FUNCTIONS.get(name), of(-INF, INF), 0, 1);
    }
    assertGrad(FUNCTIONS.get("hypot"), of(0, 0, -INF, 2).reshape(2, 2), 0, 0, -1, 0);
    assertGrad(FUNCTIONS.get("atan2"), of(0, 0, -INF, 2).reshape(2, 2), 0, 0, 0, 0);
    assertGrad(FUNCTIONS.get("logaddexp"), of(-INF, -INF, INF, 2).reshape(2, 2), 0.5, 0.5, 1, 0);
    assertGrad(NDArray::logsumexp, of(-INF, -INF), 0, 0);
    assertGrad(x -> x.reshape(1, 1, 1).maxPool2d(2, 1, 1), of(-INF), 4);
  }

  @Test
  void slopesSurviveAtTheEndsOfTheRange() {
    for (float scale : new float[] {Float.MIN_VALUE, 0x1.fp125f}) {
      assertGrad(
          FUNCTIONS.get("hypot"), ND.array(new float[][] {{3 * scale, 4 * scale}}), 0.6, 0.8);
    }
    NDArray matrix = of(4, 1, 2, 3).reshape(2, 2);
    UnaryOperator<NDArray> vectors = x -> x.svd().get(0);
    for (double scale : new double[] {1e200, 1e-200}) {
      assertArrayEquals(
          grad(vectors, matrix).toDoubleArray(),
          grad(vectors, matrix.mul(scale)).mul(scale).toDoubleArray(),
          1e-12);
    }
  }

  @Test
  void aVectorWithAValueOfItsOwnHasAGradientBesideEqualOnes() {
    NDArray x = of(2, 0, 0, 0, 2, 0, 0, 0, 5).reshape(3, 3);
    assertGrad(a -> a.eigh().get(1).get(":, 2"), x, 0, 0, 0, 0, 0, 0, 1 / 3.0, 1 / 3.0, 0);
    NDArray rankOne = of(2, 0, 0, 0, 0, 0).reshape(3, 2);
    assertGrad(a -> a.svd(false).get(0).get(":, 0"), rankOne, 0, 0, 0.5, 0, 0.5, 0);
    assertTrue(!grad(a -> a.eigh().get(1).get(":, 0"), x).isfinite().all().toBoolean());
  }
}
