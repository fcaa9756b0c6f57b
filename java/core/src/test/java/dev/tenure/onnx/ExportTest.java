package dev.tenure.onnx;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.onnx.Proto.load;
import static dev.tenure.onnx.Proto.saved;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Operations;
import dev.tenure.graph.Control;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What single operations cannot show. The conformance suite exports each of those. */
@ExtendWith(NoLeaks.class)
class ExportTest {
  private static Symbol symbolOf(UnaryOperator<NDArray> f) {
    NDArray x = Generator.of(1).normal(4, 6);
    try (Deferred deferred = Deferred.open()) {
      return deferred.symbol(Map.of("x", x), Map.of("y", f.apply(x)));
    }
  }

  private static void assertExports(UnaryOperator<NDArray> f) throws IOException {
    Symbol symbol = symbolOf(f);
    Symbol again = load(saved(symbol));
    for (NDArray x : List.of(Generator.of(2).normal(7, 6), Generator.of(3).normal(3, 6).abs())) {
      NDArray expected = f.apply(x);
      NDArray actual = again.run(Map.of("x", x)).get("y");
      assertEquals(expected.shape(), actual.shape());
      assertTrue(actual.allclose(expected, 1e-4, 1e-5).toBoolean(), actual + " for " + expected);
    }
  }

  @Test
  void freeSizesStayFreeAndThoseThatWereReadAreFixed() throws IOException {
    Symbol symbol = symbolOf(x -> x.reshape(-1, 2, x.dim(1) / 2));
    assertEquals("[x: float32 (?, 6)]", load(saved(symbol)).inputs().toString());
  }

  @Test
  void sizesThatAreArraysAreComputed() throws IOException {
    assertExports(x -> Operations.call("reshape", x, ND.shapeOf(x).flip()));
    assertExports(x -> Operations.call("reshape", x, ND.dimOf(x, 0), -1, 3));
    assertExports(x -> Operations.call("arange", ND.dimOf(x, 0)).reshape(-1, 1).mul(x));
    assertExports(
        x -> Operations.call("ones", ND.shapeOf(x)).add(Operations.call("zeros", ND.shapeOf(x))));
    assertExports(x -> Operations.call("full", ND.shapeOf(x), 2.5));
    assertExports(x -> x.get(Index.between(0, ND.dimOf(x, 0).floorDivide(2))));
    assertExports(x -> x.get(Index.of(x.greater(0))));
  }

  @Test
  void branchesAndLoopsBecomeIfLoopAndScan() throws IOException {
    NDArray weights = Generator.of(4).normal(6, 6);
    assertExports(
        x ->
            Control.cond(
                    x.min().greater(0),
                    in -> List.of(in.get(0).matmul(weights)),
                    in -> List.of(x.sin()),
                    List.of(x))
                .get(0));
    assertExports(
        x ->
            Control.whileLoop(
                    state -> List.of(state.get(0).abs().max().less(100)),
                    state -> List.of(state.get(0).mul(2).add(x)),
                    List.of(x))
                .get(0));
    assertExports(
        x ->
            Control.scan(
                    in -> {
                      NDArray next = in.get(0).matmul(weights).add(in.get(1)).tanh();
                      return List.of(next, next);
                    },
                    List.of(ND.zeros(6)),
                    List.of(x))
                .outputs()
                .get(0));
  }

  @Test
  void aModelIsExportedWithTheCodeAroundIt() throws IOException {
    Symbol inner = load(saved(symbolOf(x -> x.softmax().mul(x))));
    UnaryOperator<NDArray> once = x -> inner.run(Map.of("x", x)).get("y");
    assertExports(x -> once.apply(once.apply(x.sub(x.mean(0))).add(1)).argmax(1));
  }

  @Test
  void whatOnnxLacksIsListedAndNothingIsWritten(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("model.onnx"), "old");
    Symbol symbol = symbolOf(x -> x.pinv().add(Generator.of(1).normal(1)).median());
    assertFails(ArgumentException.class, () -> Onnx.save(file, symbol), "median; normal; pinv");
    assertEquals("old", Files.readString(file));
    assertExports(x -> x.matmul(ND.eye(6).mul(2).pinv()));
  }
}
