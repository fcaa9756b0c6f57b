package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Quantization;
import dev.tenure.QuantizedMatrix;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.memory.Memory;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The conformance suite checks the blocks themselves, against the gguf package. */
@ExtendWith(NoLeaks.class)
public class QuantizedTest {
  protected Device device() {
    return Device.cpu();
  }

  private NDArray noise(long... shape) {
    return Generator.of(1).normal(shape).to(device());
  }

  private static double error(NDArray actual, NDArray expected) {
    return actual.sub(expected).norm().div(expected.norm()).toDouble();
  }

  /** The figures are those of ggml_quantize_chunk in llama.cpp b9222, on the same weights. */
  @ParameterizedTest
  @CsvSource({
    "Q8_0, 0.00534, 0.00873",
    "Q4_0, 0.08604, 0.10969",
    "Q4_1, 0.07882, 0.11344",
    "Q5_0, 0.04277, 0.06010",
    "Q5_1, 0.03792, 0.05535",
    "Q4_K, 0.07165, 0.08896",
    "Q5_K, 0.03610, 0.04948",
    "Q6_K, 0.01772, 0.02428"
  })
  void theErrorIsWithinFivePercentOfLlamaCpps(
      Quantization format, double normal, double heavyTailed) {
    NDArray weights = noise(32, 1024);
    for (var entry :
        Map.of(normal, weights, heavyTailed, weights.mul(weights).mul(weights).mul(0.01))
            .entrySet()) {
      QuantizedMatrix matrix = QuantizedMatrix.of(entry.getValue(), format);
      double error = error(matrix.dequantize(), entry.getValue());
      assertTrue(error < 1.05 * entry.getKey(), error + " beside " + entry.getKey());
      assertEquals(weights.size() / format.blockSize() * format.blockBytes(), matrix.bytes());
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void productsLookUpsAndGradientsWorkInEveryWay(Way way) {
    QuantizedMatrix matrix = QuantizedMatrix.of(noise(40, 64), Quantization.Q5_1);
    NDArray wide = matrix.dequantize();
    NDArray bias = noise(40);
    NDArray rows = ND.array(device(), new long[] {39, 0, -1, 2}, 2, 2);
    ArrayFunction slope =
        Transforms.grad(in -> List.of(in.get(0).linear(matrix, bias).mul(bias).sum()));
    List<NDArray> results =
        way.call(
            in ->
                List.of(
                    in.get(0).linear(matrix, bias),
                    matrix.take(in.get(1)),
                    slope.call(in.get(0)).get(0)),
            noise(2, 3, 64),
            rows);
    assertEquals(0, error(results.get(0), noise(2, 3, 64).linear(wide, bias)), 0.01);
    assertEquals(wide.take(rows, 0).toList(), results.get(1).toList());
    assertEquals(0, error(results.get(2), bias.matmul(wide).broadcastTo(2, 3, 64)), 1e-6);
  }

  @Test
  void aGradientNeverHoldsAllTheWeightsAsFloats() {
    NDArray blocks = ND.ones(device(), DType.UINT8, 8192, 34 * 64);
    QuantizedMatrix matrix = QuantizedMatrix.fromBlocks(blocks, Quantization.Q8_0);
    CompiledFunction slope =
        Transforms.compile(Transforms.grad(in -> List.of(in.get(0).linear(matrix).sum())));
    NDArray x = noise(1, 2048);
    long before = Memory.stats(device()).liveBytes();
    assertTrue(slope.plan(x).activationBytes() < 4 * matrix.shape().size() / 6);
    assertTrue(Memory.stats(device()).liveBytes() - before < 1 << 20);
  }

  @Test
  void anInputThatIsNotFiniteSpoilsOnlyItsOwnRow() {
    NDArray x = noise(3, 32).set("0, 5", Double.NaN).set("1", 0);
    NDArray y = x.linear(QuantizedMatrix.of(noise(2, 32), Quantization.Q4_0));
    assertEquals(List.of(true, false, false), y.isnan().all(1).toList());
    assertEquals(0, y.get("1").abs().max().toDouble());
  }

  @Test
  void itIsAResourceOfItsOwn() {
    QuantizedMatrix matrix =
        ResourceScope.using(() -> QuantizedMatrix.of(noise(2, 32), Quantization.Q8_0));
    List<?> weights = matrix.dequantize().toList();
    NDArray blocks = matrix.blocks();
    QuantizedMatrix twin = QuantizedMatrix.fromBlocks(blocks, Quantization.Q8_0);
    blocks.set(":", 0).close();
    matrix.close();
    assertEquals(weights, twin.dequantize().toList());
    assertFails(ClosedResourceException.class, () -> noise(32).linear(matrix));
    assertFails(ShapeException.class, () -> noise(31).linear(twin), "(2, 32)", "(31,)");
    assertFails(
        ShapeException.class, () -> QuantizedMatrix.of(noise(2, 32), Quantization.Q4_K), "256");
    assertFails(IndexException.class, () -> twin.take(ND.array(device(), new long[] {2})));
  }
}
