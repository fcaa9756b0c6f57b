package dev.tenure.graph;

import static dev.tenure.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The gradients of layers, at sizes where they are computed in parts. */
@ExtendWith(NoLeaks.class)
class LayerGradientsTest {
  private static ArrayFunction gradient(Function<List<NDArray>, NDArray> layer) {
    return Transforms.grad(in -> List.of(layer.apply(in).sin().sum()));
  }

  private static void assertSameGradients(
      Function<List<NDArray>, NDArray> layer,
      Function<List<NDArray>, NDArray> plain,
      NDArray... inputs) {
    List<NDArray> expected = gradient(plain).call(inputs);
    List<NDArray> found = gradient(layer).call(inputs);
    for (int n = 0; n < inputs.length; n++) {
      assertArrayEquals(expected.get(n).toDoubleArray(), found.get(n).toDoubleArray(), 1e-11);
    }
  }

  @Test
  void attentionInBlocksAgreesWithItsFormula() {
    Generator draws = Generator.of(1);
    for (long[] lengths : new long[][] {{300, 300}, {290, 150}, {140, 400}}) {
      NDArray seen = ND.ones(lengths).tril();
      for (boolean causal : new boolean[] {false, true}) {
        assertSameGradients(
            in -> ND.scaledDotProductAttention(in.get(0), in.get(1), in.get(2), in.get(3), causal),
            in -> {
              NDArray scores = in.get(0).matmul(in.get(1).matrixTranspose()).div(2).add(in.get(3));
              return (causal ? ND.where(seen, scores, Double.NEGATIVE_INFINITY) : scores)
                  .softmax(-1)
                  .matmul(in.get(2));
            },
            draws.normal(FLOAT64, 2, lengths[0], 4),
            draws.normal(FLOAT64, 2, lengths[1], 4),
            draws.normal(FLOAT64, 2, lengths[1], 3),
            draws.normal(FLOAT64, lengths));
      }
    }
  }

  @Test
  void theGradientOfAttentionTakesMemoryLinearInTheLength() {
    for (boolean causal : new boolean[] {false, true}) {
      CompiledFunction f =
          Transforms.compile(
              gradient(
                  in ->
                      ND.scaledDotProductAttention(in.get(0), in.get(1), in.get(2), null, causal)));
      LongUnaryOperator bytes =
          length ->
              f.plan(ND.ones(2, length, 8), ND.ones(2, length, 8), ND.ones(2, length, 8))
                  .activationBytes();
      assertTrue(bytes.applyAsLong(4096) < 4.5 * bytes.applyAsLong(1024));
    }
  }

  @Test
  void maxPoolingOfWideImagesAgreesWithAMaximumOfSlices() {
    assertSameGradients(
        in -> in.get(0).maxPool2d(3, 2, 1),
        in -> {
          NDArray padded = in.get(0).pad(new int[] {0, 0, 0, 0, 1, 1, 1, 1}, "constant", -99);
          List<NDArray> taps = new ArrayList<>();
          for (int tap = 0; tap < 9; tap++) {
            taps.add(
                padded.get(
                    "..., %d:%d:2, %d:%d:2"
                        .formatted(tap / 3, tap / 3 + 7, tap % 3, tap % 3 + 531)));
          }
          return ND.stack(taps).max(0);
        },
        Generator.of(2).normal(FLOAT64, 2, 3, 7, 531));
  }

  @Test
  void convolutionHasTheAdjointsOfBothOperands() {
    Generator draws = Generator.of(3);
    Random random = new Random(3);
    for (int turn = 0; turn < 200; turn++) {
      int[] taps = random.ints(2, 1, 5).toArray();
      int[] stride = random.ints(2, 0, 3).map(n -> Math.max(n, 1)).toArray();
      int[] padding = random.ints(2, 0, 4).toArray();
      int[] dilation = random.ints(2, 1, 3).toArray();
      int groups = random.nextInt(1, 3);
      int channels = random.nextInt(1, 5);
      NDArray x =
          draws.normal(
              FLOAT64,
              random.nextInt(1, 4),
              (long) groups * channels,
              random.nextInt(7, 12),
              random.nextInt(7, 12));
      NDArray w =
          draws.normal(FLOAT64, (long) groups * random.nextInt(1, 40), channels, taps[0], taps[1]);
      ArrayFunction layer =
          in -> List.of(in.get(0).conv2d(in.get(1), null, stride, padding, dilation, groups));
      NDArray g = draws.normal(FLOAT64, layer.call(x, w).get(0).shape());
      ArrayFunction total = in -> List.of(layer.apply(in).get(0).mul(g).sum());
      List<NDArray> gradients = Transforms.grad(total).call(x, w);
      // The total is linear in each, so a gradient gives it for any other value of that operand.
      assertEquals(
          total.call(x.cos(), w).get(0).toDouble(),
          gradients.get(0).mul(x.cos()).sum().toDouble(),
          1e-9);
      assertEquals(
          total.call(x, w.cos()).get(0).toDouble(),
          gradients.get(1).mul(w.cos()).sum().toDouble(),
          1e-9);
    }
  }
}
