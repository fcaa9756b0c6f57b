package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Operations.call;
import static dev.tenure.Operations.callForList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.tenure.ArgumentException;
import dev.tenure.Catalogue;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Integer arguments that are arrays give what the typed methods give for their values. */
@ExtendWith(NoLeaks.class)
class ArrayIntegersTest {
  private static final int[] COUNTS = {2, 3, 1, 2};

  /** Two ways to compute something of {@code x}, which has shape (n + 1, 6), and of {@code n}. */
  record Case(
      String name, BinaryOperator<NDArray> byArray, BiFunction<NDArray, Integer, NDArray> typed) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
        new Case("a size", (x, n) -> call("reshape", x, n, -1), (x, n) -> x.reshape(n, -1)),
        new Case(
            "all sizes",
            (x, n) -> call("tile", x, ND.stack(List.of(n, n.add(1)))),
            (x, n) -> x.tile(n, n + 1)),
        new Case(
            "an axis",
            (x, n) -> call("cumulativeSum", x, n.remainder(2).astype(DType.INT8)),
            (x, n) -> x.cumulativeSum(n % 2)),
        new Case(
            "axes",
            (x, n) -> call("sum", x, n.remainder(2).expandDims(0), true),
            (x, n) -> x.sum(new int[] {n % 2}, true)),
        new Case(
            "pads and a number",
            (x, n) -> call("pad", x, List.of(n, 0, 1, n), null, n),
            (x, n) -> x.pad(new int[] {n, 0, 1, n}, "constant", n)),
        new Case("k", (x, n) -> callForList("topk", x, n).get(0), (x, n) -> x.topk(n).get(0)),
        new Case("a shift", (x, n) -> call("roll", x, n.negative(), 1), (x, n) -> x.roll(-n, 1)),
        new Case(
            "a range",
            (x, n) -> x.take(call("arange", 1, n.add(3), n), 1),
            (x, n) -> x.take(ND.arange(1, n + 3, n), 1)),
        new Case(
            "an optional size",
            (x, n) -> x.matmul(call("eye", DType.FLOAT64, 6, n)),
            (x, n) -> x.matmul(ND.eye(DType.FLOAT64, 6, n))),
        new Case(
            "a pair",
            (x, n) -> call("maxPool2d", x.get("None, None"), List.of(2, n), n),
            (x, n) -> x.get("None, None").maxPool2d(new int[] {2, n}, new int[] {n, n})),
        new Case(
            "bounds",
            (x, n) -> x.get(Index.between(null, n), Index.between(n.negative(), 0, n.negative())),
            (x, n) -> x.get(Index.until(n), Index.slice(-n, 0).step(-n))),
        new Case(
            "a write",
            (x, n) -> x.copy().set(new Index[] {Index.of(n), Index.between(n, null).step(2)}, 9),
            (x, n) -> x.copy().set(new Index[] {Index.at(n), Index.from(n).step(2)}, 9)),
        new Case(
            "the size of a draw",
            (x, n) -> x.sum().mul(call("normal", Generator.of(3), DType.FLOAT64, n)),
            (x, n) -> x.sum().mul(Generator.of(3).normal(DType.FLOAT64, new long[] {n}))));
  }

  private static NDArray x(int n) {
    return Generator.of(n).normal(DType.FLOAT64, new long[] {n + 1, 6});
  }

  private static NDArray integer(long n) {
    return ND.full(DType.INT64, Shape.of(), n);
  }

  private static void assertAlike(NDArray expected, NDArray actual, String way) {
    assertEquals(expected.shape(), actual.shape(), way);
    assertEquals(expected.dtype(), actual.dtype(), way);
    assertArrayEquals(expected.toDoubleArray(), actual.toDoubleArray(), 1e-12, way);
  }

  private static Symbol reloaded(ArrayFunction f) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    NDArray x = x(2);
    NDArray n = integer(2);
    try (Deferred deferred = Deferred.open()) {
      deferred
          .symbol(Map.of("x", x, "n", n), Map.of("y", f.call(x, n).get(0), "m", n.add(0)))
          .save(out);
    }
    return Symbol.load(new ByteArrayInputStream(out.toByteArray()));
  }

  /** Checks a function of {@code x} and {@code n} in every way that it can be run. */
  private static void check(
      ArrayFunction f, BiFunction<NDArray, Integer, NDArray> expected, String how)
      throws IOException {
    Symbol symbol = reloaded(f);
    ArrayFunction run = in -> List.of(symbol.run(Map.of("x", in.get(0), "n", in.get(1))).get("y"));
    ArrayFunction deferred =
        in -> {
          try (Deferred recording = Deferred.open()) {
            return f.apply(in);
          }
        };
    CompiledFunction shapeless = Transforms.compileShapeless(f);
    CompiledFunction replayed = Transforms.compileShapeless(run);
    Map<String, ArrayFunction> ways =
        Map.of(
            "eager", f,
            "deferred", deferred,
            "compiled", Transforms.compile(f),
            "shapeless", shapeless,
            "reloaded", run,
            "replayed", replayed);
    for (int n : COUNTS) {
      NDArray wanted = expected.apply(x(n), n);
      ways.forEach(
          (way, g) -> assertAlike(wanted, g.call(x(n), integer(n)).get(0), how + ", " + way));
    }
    assertEquals(1, shapeless.traceCount(), how);
    assertEquals(1, replayed.traceCount(), how);
  }

  private static NDArray slope(UnaryOperator<NDArray> f, NDArray x) {
    return Transforms.grad(in -> List.of(f.apply(in.get(0)).sin().sum())).call(x).get(0);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void anIntegerComesFromSizesOrFromElements(Case given) throws IOException {
    for (String source : List.of("sizes", "elements")) {
      BinaryOperator<NDArray> count =
          (x, n) -> source.equals("sizes") ? ND.dimOf(x, 0).sub(1) : n.add(1).sub(1);
      BinaryOperator<NDArray> f = (x, n) -> given.byArray.apply(x, count.apply(x, n));
      check(in -> List.of(f.apply(in.get(0), in.get(1))), given.typed, source);
      check(
          in -> List.of(slope(x -> f.apply(x, in.get(1)), in.get(0))),
          (x, n) -> slope(y -> given.typed.apply(y, n), x),
          source + " under grad");

      ArrayFunction inBranch =
          in -> {
            ArrayFunction then = own -> List.of(f.apply(own.get(0), own.get(1)));
            ArrayFunction otherwise = own -> List.of(then.apply(own).get(0).negative());
            return Control.cond(in.get(0).abs().sum(), then, otherwise, in);
          };
      check(inBranch, given.typed, source + " in a branch");

      BinaryOperator<NDArray> scanned =
          (x, n) -> {
            NDArray captured = count.apply(x, n);
            ArrayFunction step = own -> List.of(given.byArray.apply(own.get(0), captured));
            return Control.scan(step, List.of(), List.of(ND.stack(List.of(x, x))))
                .outputs()
                .get(0)
                .get("1");
          };
      check(in -> List.of(scanned.apply(in.get(0), in.get(1))), given.typed, source + " in a scan");
      check(
          in -> List.of(slope(x -> scanned.apply(x, in.get(1)), in.get(0))),
          (x, n) -> slope(y -> given.typed.apply(y, n), x),
          source + " in a scan under grad");
    }
  }

  @Test
  void aBoundMayChangeFromTurnToTurn() throws IOException {
    BinaryOperator<NDArray> prefixes =
        (x, n) ->
            Control.whileLoop(
                    state -> List.of(state.get(0).lessEqual(n)),
                    state ->
                        List.of(
                            state.get(0).add(1),
                            state.get(1).add(x.get(Index.between(0, state.get(0))).sum())),
                    List.of(integer(0), ND.zeros(DType.FLOAT64)))
                .get(1);
    BiFunction<NDArray, Integer, NDArray> weighted =
        (x, n) -> x.sum(1).mul(ND.arange(n, -1, -1)).sum();
    check(in -> List.of(prefixes.apply(in.get(0), in.get(1))), weighted, "a loop");
    check(
        in -> List.of(slope(x -> prefixes.apply(x, in.get(1)), in.get(0))),
        (x, n) -> slope(y -> weighted.apply(y, n), x),
        "a loop under grad");
  }

  @Test
  void aBodyKnowsAnIntegerThatIsPendingOutsideIt() throws IOException {
    ArrayFunction f =
        in -> {
          NDArray rows = in.get(1).add(1);
          ArrayFunction branch = own -> List.of(call("reshape", own.get(0), rows, 6));
          return Control.cond(rows, branch, branch, List.of(in.get(0).flatten()));
        };
    check(f, (x, n) -> x, "a branch");
  }

  @Test
  void anIntegerThatDecidesARankOrACountIsTracedAgain() {
    CompiledFunction reshape =
        Transforms.compileShapeless(in -> List.of(call("reshape", in.get(0), in.get(1))));
    CompiledFunction split = Transforms.compile(in -> callForList("split", in.get(0), in.get(1)));
    for (long[] shape : new long[][] {{2, 3}, {3, 2}, {1, 2, 3}, {6}}) {
      assertEquals(Shape.of(shape), reshape.call(ND.ones(6), ND.array(shape)).get(0).shape());
      assertEquals(shape[0], split.call(ND.ones(6), integer(shape[0])).size());
    }
    assertEquals(3, reshape.traceCount());
  }

  @Test
  void argumentsTakeTheFormsOfTheTypedMethods() {
    NDArray x = x(1);
    assertAlike(ND.arange(4), call("arange", 4), "one bound");
    assertAlike(ND.arange(DType.INT8, 1, 4), call("arange", DType.INT8, 1, 4L), "a dtype");
    assertAlike(ND.arange(0.5, 2), call("arange", null, null, 0.5f, Scalar.of(2)), "nulls");
    assertAlike(ND.zeros(2, 6), call("zeros", x.shape()), "a shape");
    assertAlike(ND.zeros(2, 6), call("zeros", (Object) new long[] {2, 6}), "longs");
    assertAlike(x.sum(), call("sum", x), "all axes");
    assertAlike(x, call("sum", x, new int[0]), "no axes");
    assertAlike(x.sum().reshape(1, 1), call("sum", x, true), "a flag alone");
    assertAlike(x.gelu(), call("gelu", x), "a default text");
    assertAlike(x.layerNorm(), call("layerNorm", x), "a default double");
    assertAlike(ND.sub(1, x), call("sub", 1, x), "a number on the left");
    assertAlike(ND.concat(List.of(x, x), 1), call("concat", List.of(x, x), 1), "arrays");
    assertAlike(x.get("1, None, 2:"), call("get", x, 1, "None", Index.from(2)), "an index");

    NDArray n = integer(1);
    assertEquals(Index.slice(1, 5).step(2), Index.between(1, 5L, 2));
    assertEquals(Index.between(n, 5), Index.between(n, 5, n).step(1));
    assertNotEquals(Index.between(n, 5), Index.between(integer(1), 5));
    assertEquals("<array>::<array>", Index.between(n, null, n).toString());
  }

  @Test
  void misuseIsNamed() {
    NDArray x = x(1);
    assertFails(ArgumentException.class, () -> call("broadcast_to", x), "'broadcast_to'");
    assertFails(ArgumentException.class, () -> call("topk", x, 1), "callForList");
    assertFails(ArgumentException.class, () -> callForList("exp", x), "one array");
    assertFails(ArgumentException.class, () -> call("roll", x), "shift is missing", "[axis]");
    assertFails(ArgumentException.class, () -> call("exp", x, x), "exp: 2 arguments");
    assertFails(ArgumentException.class, () -> call("roll", x, 1.5), "roll: shift", "Double");
    assertFails(ArgumentException.class, () -> call("exp", "x"), "NDArray, not String");
    assertFails(ArgumentException.class, () -> call("flip", x, 1L << 32), "range for an int");
    assertFails(NullPointerException.class, () -> call("roll", x, null), "shift is null");
    assertFails(DTypeException.class, () -> call("roll", x, x.sum()), "roll: shift", "astype");
    assertFails(ShapeException.class, () -> call("roll", x, ND.arange(2)), "one integer", "(2,)");
    assertFails(ShapeException.class, () -> call("tile", x, ND.ones(DType.INT8, 1, 1)), "vector");
    assertFails(DTypeException.class, () -> Index.between(0, x.any()), "between: stop", "bool");
    assertFails(ArgumentException.class, () -> Index.between("1", 2), "between: start");
    Index stale = ResourceScope.using(() -> List.of(Index.between(integer(1), null))).get(0);
    assertFails(ClosedResourceException.class, () -> x.get(stale));
  }

  @Test
  void aBadIntegerIsRefusedInAnyCall() {
    ArrayFunction f = in -> List.of(call("softmax", in.get(0), in.get(1)));
    for (ArrayFunction g : List.of(f, Transforms.compile(f), Transforms.compileShapeless(f))) {
      assertValues(g.call(ND.ones(2), ND.array(new long[] {0})).get(0), 0.5, 0.5);
      NDArray huge = ND.array(new long[] {1L << 32});
      assertFails(
          ArgumentException.class, () -> g.call(ND.ones(2), huge), "softmax: axis: 4294967296");
      NDArray unsigned = ND.array(new long[] {-1}).astype(DType.UINT64);
      assertFails(
          ArgumentException.class, () -> g.call(ND.ones(2), unsigned), "18446744073709551615");
      assertFails(ShapeException.class, () -> g.call(ND.ones(2), ND.arange(2)), "one integer");
    }
  }

  @Test
  void noArgumentsGiveAnyOperationAnInternalError() throws IOException {
    List<String> names = Catalogue.names();
    NDArray x = x(1);
    List<Object> samples =
        List.of(
            x,
            x,
            x,
            integer(1),
            integer(-3),
            ND.arange(2),
            2,
            0.5,
            true,
            List.of(),
            Scalar.of(1),
            Generator.of(0),
            DType.INT8,
            ":");
    Random random = new Random(1);
    for (int round = 0; round < 20 * names.size(); round++) {
      String name = names.get(round / 20);
      Object[] arguments =
          random.ints(1 + round % 4, 0, samples.size()).mapToObj(samples::get).toArray();
      try (ResourceScope scope = ResourceScope.open();
          Deferred deferred = random.nextBoolean() ? Deferred.open() : null) {
        var unused = call(name, arguments).toDoubleArray();
      } catch (TenureException refused) {
        assertNotEquals(TenureException.class, refused.getClass(), refused::toString);
      }
    }
  }
}
