package dev.tenure.graph;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Generator;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the planner recognises in code that is written out, and only if it may. */
@ExtendWith(NoLeaks.class)
class RewritesTest {
  private static NDArray noise(long... shape) {
    return Generator.of(shape[0]).normal(shape);
  }

  /** Checks the result against eager code's, and returns the kernels. */
  private static List<String> kernels(UnaryOperator<NDArray> f, NDArray x, boolean relaxes) {
    CompiledFunction compiled = Transforms.compile(in -> List.of(f.apply(in.get(0))));
    if (relaxes) {
      compiled.relaxRounding();
    }
    NDArray expected = f.apply(x);
    double error = compiled.call(x).get(0).sub(expected).abs().max().toDouble();
    assertTrue(error <= 2e-5 * expected.abs().max().toDouble(), "the error is " + error);
    return compiled.plan(x).kernels().stream().map(Plan.Kernel::description).toList();
  }

  private static void assertOneKernelIfRelaxed(UnaryOperator<NDArray> f, NDArray x, String name) {
    List<String> relaxed = kernels(f, x, true);
    assertEquals(1, relaxed.size(), relaxed::toString);
    assertMentions(relaxed.get(0), name);
    assertFalse(kernels(f, x, false).toString().contains(name));
  }

  @Test
  void layerNormGeluAndAttentionAreRecognised() {
    NDArray weight = noise(24);
    assertOneKernelIfRelaxed(
        x -> {
          NDArray centred = x.sub(x.mean(new int[] {-1}, true));
          return centred
              .div(centred.square().mean(new int[] {-1}, true).add(1e-5).sqrt())
              .mul(weight);
        },
        noise(5, 24),
        "normalize");
    assertOneKernelIfRelaxed(
        x -> x.mul(x.div(Math.sqrt(2)).erf().add(1)).mul(0.5), noise(90), "gelu");
    assertOneKernelIfRelaxed(
        x -> x.matmul(x.matrixTranspose()).div(4).softmax().matmul(x),
        noise(2, 30, 16),
        "attention");
  }

  @Test
  void aResidualBlockIsOneKernelForEachConvolution() {
    NDArray first = noise(32, 3, 3, 3);
    NDArray second = noise(32, 32, 3, 3).div(10);
    NDArray mean = noise(32);
    NDArray variance = mean.abs().add(0.5);
    UnaryOperator<NDArray> block =
        x -> {
          NDArray y = x.conv2d(first, mean, 2, 1).relu();
          return y.conv2d(second, null, 1, 1).batchNorm(mean, variance).add(y).relu().mean(2, 3);
        };
    NDArray x = noise(2, 3, 17, 20);
    assertMentions(kernels(block, x, false).get(0), "packed convolve, bias, clip");
    assertMentions(kernels(block, x, true).toString(), "convolve, scale, bias, residual, clip");
  }

  @Test
  void packedFiltersFollowAChange() {
    NDArray filters = noise(16, 4, 3, 3);
    NDArray x = noise(1, 4, 6, 6);
    CompiledFunction compiled = Transforms.compile(in -> List.of(in.get(0).conv2d(filters)));
    compiled.call(x);
    filters.set("0", 0);
    assertEquals(0, compiled.call(x).get(0).get("0, 0").abs().max().toDouble());
  }
}
