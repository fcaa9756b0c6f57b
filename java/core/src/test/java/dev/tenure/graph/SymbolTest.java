package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class SymbolTest {
  /** Records {@code f} on {@code x}, with the names x and y. */
  static Symbol of(NDArray x, UnaryOperator<NDArray> f) {
    return ResourceScope.using(
        () -> {
          try (Deferred deferred = Deferred.open()) {
            return deferred.symbol(Map.of("x", x), Map.of("y", f.apply(x)));
          }
        });
  }

  static NDArray run(Symbol symbol, NDArray x) {
    return symbol.run(Map.of("x", x)).get("y");
  }

  @Test
  void itOwnsItsConstantsAndRunsAtOtherBatchSizes() {
    NDArray weights = ND.array(new float[] {1, 2, 3, 4}, 2, 2);
    Symbol symbol = of(ND.ones(3, 2), x -> x.matmul(weights).reshape(-1));
    weights.set("...", 0).close();
    assertValues(run(symbol, ND.array(new float[] {1, 0, 1, 1}, 2, 2)), 1, 2, 4, 6);
    assertArray(run(symbol, ND.ones(0, 2)), DType.FLOAT32, Shape.of(0));
    assertValues(run(symbol, ND.eye(2).get("::-1")), 3, 4, 1, 2);
    assertFails(ShapeException.class, () -> run(symbol, ND.ones(3, 5)), "matmul", "5 != 2");
    assertFails(ShapeException.class, () -> run(symbol, ND.ones(2)), "input 'x'", "(3, 2)");
    assertFails(
        DTypeException.class,
        () -> run(symbol, ND.ones(DType.FLOAT64, 3, 2)),
        "input 'x'",
        "float32");
    assertFails(
        ArgumentException.class, () -> symbol.run(Map.of("z", ND.ones(3, 2))), "[x]", "[z]");
  }

  @Test
  void itCanBeExtractedBeforeAndAfterEvaluationBetweenAnyArrays() {
    NDArray x = ND.arange(3);
    try (Deferred deferred = Deferred.open()) {
      NDArray middle = x.mul(10);
      NDArray y = middle.add(x);
      Symbol before = deferred.symbol(Map.of("x", x), Map.of("y", y));
      assertValues(y, 0, 11, 22);
      Symbol after = deferred.symbol(Map.of("x", x), Map.of("y", y));
      Symbol tail = deferred.symbol(Map.of("x", middle), Map.of("y", y));
      Symbol identity = deferred.symbol(Map.of("x", x), Map.of("y", x));
      Symbol closed = deferred.symbol(Map.of(), Map.of("y", y));
      assertEquals(before.toString(), after.toString());
      Deferred.paused(
          () -> {
            NDArray other = ND.full(Shape.of(3), 5L);
            assertValues(run(after, other), 55, 55, 55);
            assertValues(run(tail, other), 5, 6, 7);
            assertValues(run(identity, other), 5, 5, 5);
            assertValues(closed.run(Map.of()).get("y"), 0, 11, 22);
            return null;
          });
    }
  }

  @Test
  void mistakesInExtractingAreNamed() {
    NDArray x = ND.ones(2);
    NDArray other = ND.ones(2);
    Deferred deferred = Deferred.open();
    NDArray y = x.exp();
    assertFails(
        ArgumentException.class,
        () -> deferred.symbol(Map.of("x", x, "idle", other), Map.of("y", y)),
        "input 'idle'");
    assertFails(
        ArgumentException.class,
        () -> deferred.symbol(Map.of("a", x, "b", x), Map.of("y", y)),
        "inputs",
        "same array");
    assertFails(
        ArgumentException.class,
        () -> deferred.symbol(Map.of("x", x), Map.of("a", y, "b", y)),
        "outputs",
        "same array");
    assertFails(
        ArgumentException.class,
        () -> deferred.symbol(Map.of("x", x), Map.of("y", y, "z", other)),
        "output 'z' was not recorded");
    assertFails(
        ArgumentException.class, () -> deferred.symbol(Map.of(), Map.of()), "at least one output");
    deferred.close();
    assertFails(
        ClosedResourceException.class,
        () -> deferred.symbol(Map.of("x", x), Map.of("y", y)),
        "Deferred is closed");
    try (Deferred later = Deferred.open()) {
      assertFails(
          ArgumentException.class, () -> later.symbol(Map.of(), Map.of("y", y)), "not recorded");
    }
  }

  @Test
  void sizesThatJavaReadAreGuarded() {
    NDArray x = ND.ones(4, 3);
    Symbol bySize = of(x, a -> a.sum().div(a.size()));
    assertValues(run(bySize, ND.ones(2, 6)), 1);
    assertFails(ShapeException.class, () -> run(bySize, ND.ones(5, 3)), "(5, 3)", "(4, 3)", "read");

    Symbol byAxis = of(x, a -> a.reshape(-1, 1, a.dim(-1)));
    assertEquals(Shape.of(9, 1, 3), run(byAxis, ND.ones(9, 3)).shape());
    assertFails(ShapeException.class, () -> run(byAxis, ND.ones(4, 6)));

    // The array that was asked need not be one that the output is computed from.
    Symbol byBystander = of(x, a -> a.sum().div(a.get("1:").shape().dim(0)));
    assertFails(ShapeException.class, () -> run(byBystander, ND.ones(5, 3)));

    Symbol byCount = of(x, a -> a.unstack().get(0));
    assertFails(ShapeException.class, () -> run(byCount, ND.ones(5, 3)), "unstack", "5 arrays");
  }

  @Test
  void readingValuesRanksOrUnrelatedSizesGuardsNothing() {
    NDArray unrelated = ND.ones(7);
    Symbol symbol =
        of(
            ND.ones(4),
            a -> {
              assertEquals(4, a.toFloatArray().length + a.toList().size() - 4);
              return a.mul(a.rank() + unrelated.exp().size());
            });
    assertValues(run(symbol, ND.ones(2)), 8, 8);
    assertFalse(symbol.toString().contains("constant"), symbol::toString);
  }

  @Test
  void shapesThatDependOnElementsAreWorkedOutOnEachRun() {
    Symbol symbol = of(ND.arange(4), x -> x.get(x.greater(1)).uniqueValues().mul(2));
    assertValues(run(symbol, ND.array(new long[] {5, 0, 5, 3})), 6, 10);
    assertValues(run(symbol, ND.array(new long[] {9, 0, 0, 0})), 18);
  }

  @Test
  void itsDrawsAreThoseOfTheRecording() {
    Symbol symbol = of(ND.ones(50), x -> Generator.of(3).dropout(x));
    double[] expected = Generator.of(3).dropout(ND.ones(50)).toDoubleArray();
    assertValues(run(symbol, ND.ones(50)), expected);
    assertValues(run(symbol, ND.ones(50)), expected);
  }

  @Test
  void itCanBeRecordedCompiledAndDifferentiated() {
    Symbol cube = of(ND.ones(DType.FLOAT64, 1), x -> x.pow(3).sum());
    ArrayFunction f = inputs -> List.of(run(cube, inputs.get(0)));
    NDArray x = ND.array(new double[] {1, 2});
    assertValues(Transforms.compile(Transforms.grad(f)).call(x).get(0), 3, 12);

    Symbol slope = of(x, a -> Transforms.grad(f).call(a).get(0));
    assertValues(run(slope, ND.array(new double[] {1, 2, 3})), 3, 12, 27);

    Symbol mean = of(x, a -> a.sum().div(a.size()));
    Symbol outer = of(x, a -> run(mean, a.add(1)));
    assertFails(ShapeException.class, () -> run(outer, ND.ones(DType.FLOAT64, 3)));
  }

  @Test
  void itPrintsAsAListingAndAsGraphviz() {
    NDArray weights = ND.ones(3, 2);
    Symbol symbol =
        of(ND.ones(4, 3), x -> x.matmul(weights).get("1:, ::-1").mul(x.dim(1)).gelu("tanh"));
    assertEquals(
        """
        input x: float32 (4, 3)
        constant %1: float32 (3, 2)
        %2 = matmul(x, %1): float32 (4, 2)
        %3 = get(%2, [1:, ::-1]): float32 (3, 2)
        %4 = mul(%3, 3): float32 (3, 2)
        %5 = gelu(%4, approximate="tanh"): float32 (3, 2)
        guard x.dim(1) == 3
        output y = %5\
        """,
        symbol.toString());
    assertMentions(
        symbol.toDot(),
        "digraph",
        "v0 -> v2;",
        "v1 -> v2;",
        "v5 -> out0;",
        "approximate=\\\"tanh\\\"");
  }

  @Test
  void aScopeOwnsIt() {
    Symbol symbol;
    try (ResourceScope scope = ResourceScope.open("export")) {
      symbol = of(ND.ones(1), NDArray::exp);
      assertTrue(scope.contains(symbol));
    }
    assertTrue(symbol.isClosed());
    assertFails(
        ClosedResourceException.class, () -> run(symbol, ND.ones(1)), "symbol", "scope 'export'");
    assertEquals("symbol <closed>", symbol.toString());
  }
}
