package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Transforms.NO_AXIS;
import static dev.tenure.graph.Transforms.compile;
import static dev.tenure.graph.Transforms.grad;
import static dev.tenure.graph.Transforms.hessian;
import static dev.tenure.graph.Transforms.jacobian;
import static dev.tenure.graph.Transforms.jvp;
import static dev.tenure.graph.Transforms.recompute;
import static dev.tenure.graph.Transforms.vmap;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The transforms nest in any order, and pass through loops and branches. */
@ExtendWith(NoLeaks.class)
public class TransformsTest {
  private final Random random = new Random(1);

  /** Where the arrays lie. */
  protected Device device() {
    return Device.cpu();
  }

  /** How many of the combinations to pass over for each that is tried. */
  protected int stride() {
    return 1;
  }

  private NDArray noise(long... shape) {
    return ND.array(device(), random.doubles(Shape.of(shape).size(), -1, 1).toArray(), shape);
  }

  static void assertClose(List<NDArray> expected, List<NDArray> actual) {
    assertClose(expected, actual, 1e-10, "");
  }

  private static void assertClose(
      List<NDArray> expected, List<NDArray> actual, double slack, String what) {
    assertEquals(expected.size(), actual.size(), what);
    for (int n = 0; n < expected.size(); n++) {
      assertEquals(expected.get(n).shape(), actual.get(n).shape(), what);
      assertEquals(expected.get(n).dtype(), actual.get(n).dtype(), what);
      double[] values = expected.get(n).toDoubleArray();
      double size = Arrays.stream(values).map(Math::abs).max().orElse(0);
      assertArrayEquals(values, actual.get(n).toDoubleArray(), slack * (1 + size), what);
    }
  }

  private static ArrayFunction function(UnaryOperator<NDArray> f) {
    return in -> List.of(f.apply(in.get(0)));
  }

  private static UnaryOperator<NDArray> unary(ArrayFunction f) {
    return x -> f.call(x).get(0);
  }

  private static NDArray loop(UnaryOperator<NDArray> f, NDArray batch) {
    return ND.stack(batch.unstack().stream().map(f).toList());
  }

  /** The slope along {@code direction}, by differences of the fourth order. */
  private static NDArray difference(UnaryOperator<NDArray> f, NDArray x, NDArray direction) {
    double h = 1e-3;
    Function<Double, NDArray> span =
        by -> f.apply(x.add(direction.mul(by))).sub(f.apply(x.sub(direction.mul(by))));
    return span.apply(h).mul(8).sub(span.apply(2 * h)).div(12 * h);
  }

  /** Functions from a vector of 3 to another, whose examples take different ways. */
  private Map<String, UnaryOperator<NDArray>> functions() {
    NDArray weights = noise(3, 3);
    NDArray rows = noise(4, 3);
    ArrayFunction doubled =
        Transforms.customGradient(
            function(NDArray::sin), (x, y, dy) -> List.of(x.get(0).cos().mul(dy.get(0))));
    Map<String, UnaryOperator<NDArray>> all = new TreeMap<>();
    all.put("layer", x -> x.matmul(weights).tanh().mul(x.softmax()));
    all.put("rule", x -> doubled.call(x.mul(x.get("::-1"))).get(0));
    all.put("write", x -> x.exp().set("1", x.get("0").mul(x.get("2"))));
    all.put(
        "branch",
        x ->
            Control.cond(
                    x.get("0").greater(0),
                    function(y -> y.get("0").sqrt().mul(y)),
                    function(y -> y.mul(x).cos()),
                    List.of(x))
                .get(0));
    all.put(
        "scan",
        x -> {
          Control.Scanned scanned =
              Control.scan(
                  s -> List.of(s.get(0).mul(s.get(1)).add(x).sin(), s.get(0).square()),
                  List.of(rows.get("0")),
                  List.of(rows));
          return scanned.state().get(0).add(scanned.outputs().get(0).sum(0));
        });
    all.put(
        "while",
        x ->
            Control.whileLoop(
                    s -> List.of(s.get(1).less(3)),
                    s -> List.of(s.get(0).mul(x).sin().add(0.5), s.get(1).add(1)),
                    List.of(x, x.get("0").greater(0).astype(DType.INT64)))
                .get(0));
    return all;
  }

  /** A transform of functions between vectors, and the same thing done without it. */
  private record Pair(
      String name,
      UnaryOperator<UnaryOperator<NDArray>> fast,
      UnaryOperator<UnaryOperator<NDArray>> plain) {}

  private List<Pair> pairs() {
    NDArray along = noise(3);
    NDArray scales = ND.array(device(), new double[] {1, -0.7}, 2, 1);
    NDArray axes = ND.eye(device(), DType.FLOAT64, 3);
    return List.of(
        new Pair(
            "vmap",
            f -> x -> vmap(function(f)).call(x.mul(scales)).get(0).mul(scales).sum(0),
            f -> x -> loop(f, x.mul(scales)).mul(scales).sum(0)),
        new Pair(
            "grad",
            f -> unary(grad(function(x -> f.apply(x).mul(along).sum()))),
            f -> x -> loop(axis -> difference(f, x, axis).mul(along).sum(), axes)),
        new Pair(
            "jvp",
            f -> x -> jvp(function(f)).call(x, along).get(1),
            f -> x -> difference(f, x, along)),
        new Pair(
            "jacobian",
            f -> x -> jacobian(function(f)).call(x).get(0).matmul(along),
            f -> x -> difference(f, x, along)),
        new Pair("recompute", f -> unary(recompute(function(f))), f -> f));
  }

  @Test
  void anyTwoOrThreeTransformsMatchLoopsAndDifferences() {
    NDArray x = ND.array(device(), new double[] {0.6, -0.4, 0.9});
    List<Pair> pairs = pairs();
    AtomicInteger count = new AtomicInteger();
    functions()
        .forEach(
            (name, f) -> {
              for (Pair inner : pairs) {
                for (Pair outer : pairs) {
                  int number = count.incrementAndGet();
                  if (number % stride() != 0) {
                    continue;
                  }
                  try (ResourceScope scope = ResourceScope.open()) {
                    String what = outer.name + " of " + inner.name + " of " + name;
                    UnaryOperator<NDArray> both = outer.fast.apply(inner.fast.apply(f));
                    List<NDArray> expected =
                        List.of(outer.plain.apply(inner.plain.apply(f)).apply(x));
                    Way way =
                        List.of(Way.values()).get(number / pairs.size() % Way.values().length);
                    assertClose(expected, function(both).call(x), 1e-6, what);
                    assertClose(expected, way.call(function(both), x), 1e-6, what + ", " + way);
                    Pair third = pairs.get((number + number / 5 + number / 25) % pairs.size());
                    assertClose(
                        List.of(third.plain.apply(both).apply(x)),
                        List.of(third.fast.apply(both).apply(x)),
                        1e-6,
                        third.name + " of " + what);
                  }
                }
              }
            });
  }

  @Test
  void largeBatchesOfSmallSystemsMatchALoop() {
    ArrayFunction solve =
        in -> {
          ArrayFunction turn =
              s -> {
                List<NDArray> y = s.get(0).unstack();
                NDArray slope =
                    ND.stack(List.of(y.get(1).mul(y.get(2)), y.get(0).negative(), y.get(0).sin()));
                NDArray half = s.get(0).add(slope.mul(0.1));
                NDArray next =
                    in.get(1)
                        .matmul(half)
                        .mul(0.1)
                        .add(half.get("::-1"))
                        .add(slope.mul(half.get("1")));
                return List.of(next, half.get("1:"));
              };
          Control.Scanned scanned =
              Control.scan(turn, in.subList(0, 1), List.of(ND.arange(device(), 3)));
          return List.of(scanned.state().get(0), scanned.outputs().get(0));
        };
    NDArray starts = noise(1100, 3);
    NDArray matrices = noise(1100, 3, 3);
    List<NDArray> all = compile(vmap(solve)).call(starts, matrices);
    for (String n : List.of("0", "517", "-1")) {
      assertClose(
          solve.call(starts.get(n), matrices.get(n)), all.stream().map(y -> y.get(n)).toList());
    }
  }

  @Test
  void vmapTakesAnAxisForEachInputOrNone() {
    NDArray a = noise(2, 4);
    NDArray b = noise(4, 2, 3);
    NDArray c = noise(3);
    ArrayFunction f =
        in -> List.of(in.get(0).matmul(in.get(1)).add(in.get(2).set("0", 0)), in.get(2));
    NDArray shared = c.copy().set("0", 0);
    NDArray before = c.copy();
    List<NDArray> expected =
        List.of(ND.einsum("ib,bij->bj", List.of(a, b)).add(shared), shared.broadcastTo(4, 3));
    for (Way way : Way.values()) {
      assertClose(expected, way.call(vmap(f, -1, 0, NO_AXIS), a, b, c));
    }
    assertClose(List.of(before), List.of(c));
    ArrayFunction sums = Transforms.compileShapeless(vmap(function(NDArray::sum)));
    for (long size : new long[] {2, 0, 1, 40}) {
      NDArray batch = noise(size, 3);
      assertClose(List.of(batch.sum(1)), sums.call(batch));
    }
  }

  @Test
  void eachExampleGetsItsOwnDrawsAndItsGradientSeesTheSame() {
    NDArray ones = ND.ones(device(), DType.FLOAT64, 4, 3, 64);
    List<List<NDArray>> results = new ArrayList<>();
    for (Way way : List.of(Way.EAGER, Way.COMPILED)) {
      Generator generator = Generator.of(5);
      ArrayFunction dropped = recompute(function(x -> generator.dropout(x, 0.5)));
      ArrayFunction loss =
          in -> {
            NDArray y = dropped.apply(in).get(0);
            return List.of(y.sum(), y);
          };
      ArrayFunction f = way.of(vmap(vmap(Transforms.valueAndGrad(loss))));
      List<NDArray> first = f.call(ones);
      assertClose(first.subList(1, 2), first.subList(2, 3));
      NDArray masks = ND.concat(List.of(first.get(1), f.call(ones).get(1))).reshape(24, 64);
      assertEquals(
          24,
          masks.unstack().stream()
              .map(mask -> Arrays.toString(mask.toDoubleArray()))
              .distinct()
              .count());
      results.add(List.of(masks));
    }
    assertClose(results.get(0), results.get(1));
  }

  @Test
  void aHessianHasABlockForEachPairOfInputs() {
    NDArray x = noise(3);
    NDArray a = noise(3, 3);
    NDArray t = noise(1).squeeze();
    ArrayFunction f = in -> List.of(in.get(0).matmul(in.get(1)).matmul(in.get(0)).mul(in.get(2)));
    NDArray symmetric = a.add(a.transpose());
    for (Way way : Way.values()) {
      assertClose(
          List.of(ND.zerosLike(t), symmetric.matmul(x), symmetric.matmul(x), symmetric.mul(t)),
          way.call(hessian(f, 2, 0), x, a, t));
      assertClose(List.of(x.outer(x).mul(t)), way.call(jacobian(f, 1), x, a, t));
    }
  }

  @Test
  void jvpIgnoresIntegersAndTakesComplexNumbers() {
    NDArray x = noise(3);
    NDArray v = noise(3);
    NDArray picks = ND.array(device(), new long[] {2, 2, 0});
    ArrayFunction f = in -> List.of(in.get(0).take(in.get(1), 0).square(), in.get(0).argmax());
    List<NDArray> results = jvp(f).call(x, picks, v, picks);
    assertClose(
        List.of(x.mul(v).mul(2).take(picks, 0), ND.zerosLike(x.argmax())), results.subList(2, 4));
    NDArray z = ND.complex(x, v);
    assertClose(
        List.of(z.exp().mul(z).viewAsReal()),
        List.of(jvp(function(NDArray::exp)).call(z, z).get(1).viewAsReal()));
  }

  @Test
  void recomputeKeepsTheArraysOfOneLayerAtATime() {
    NDArray weights = ND.ones(device(), DType.FLOAT32, 16, 16);
    ArrayFunction layer =
        function(
            x ->
                IntStream.range(0, 8)
                    .boxed()
                    .reduce(x, (y, n) -> y.matmul(weights).sin(), (a, b) -> a));
    NDArray x = ND.ones(device(), DType.FLOAT32, 512, 16);
    Function<ArrayFunction, Long> bytes =
        f ->
            compile(
                    grad(
                        function(
                            y ->
                                IntStream.range(0, 12)
                                    .boxed()
                                    .reduce(y, (z, n) -> unary(f).apply(z), (a, b) -> a)
                                    .sum())))
                .plan(x)
                .activationBytes();
    assertTrue(3 * bytes.apply(recompute(layer)) < bytes.apply(layer));
  }

  @Test
  void anAssignmentUnderRecomputeHappensOnce() {
    NDArray calls = ND.zeros(device(), DType.FLOAT64);
    ArrayFunction f = recompute(function(x -> x.mul(calls.assign(calls.add(1))).square().sum()));
    NDArray x = ND.ones(device(), DType.FLOAT64, 1);
    assertValues(grad(f).call(x).get(0), 2);
    assertValues(compile(grad(f)).call(x).get(0), 8);
    assertValues(calls, 2);
  }

  @Test
  void misuseIsAClearError() {
    NDArray x = noise(2, 3);
    ArrayFunction same = in -> in;
    assertFails(
        ShapeException.class, () -> vmap(same).call(x, x.transpose()), "vmap", "2", "(3, 2)");
    assertFails(ShapeException.class, () -> vmap(same).call(x, x.sum()), "input 1", "NO_AXIS");
    assertFails(ArgumentException.class, () -> vmap(same, 0).call(x, x), "1 axes for 2 inputs");
    assertFails(ArgumentException.class, () -> vmap(same, NO_AXIS).call(x), "one input at least");
    assertFails(
        TraceException.class,
        () -> vmap(function(y -> y.get(y.greater(0)))).call(x),
        "shape depends on elements");
    assertFails(
        TraceException.class, () -> vmap(function(y -> y.mul(y.sum().toDouble()))).call(x), "vmap");
    NDArray outside = noise(3);
    assertFails(TraceException.class, () -> vmap(function(outside::assign)).call(x), "assigns");
    assertFails(
        IndexException.class,
        () -> vmap(function(n -> outside.take(n, 0))).call(ND.arange(device(), 4)));
    assertFails(ArgumentException.class, () -> jvp(same).call(x), "a tangent for each");
    assertFails(ShapeException.class, () -> jvp(same).call(x, outside), "tangent", "(2, 3)");
    assertFails(DTypeException.class, () -> hessian(same).call(x.argmax()), "hessian(f, 0)");
    assertFails(
        DTypeException.class, () -> jacobian(function(NDArray::argmax)).call(x), "real floats");
    assertFails(ArgumentException.class, () -> jacobian(in -> List.of()).call(x), "no output");
  }
}
