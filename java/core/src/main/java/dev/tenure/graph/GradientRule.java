package dev.tenure.graph;

import dev.tenure.NDArray;
import java.util.List;

/** The gradient of a function, for {@link Transforms#customGradient}. */
@FunctionalInterface
public interface GradientRule {
  /**
   * Returns a gradient for each of the function's {@code inputs}, in its shape, given the gradient
   * of each of its {@code outputs}. What it returns for an input that is not a float is ignored.
   *
   * <p>It is recorded when the function is called, so it cannot read the values of {@code outputs}
   * or of {@code cotangents}.
   */
  List<NDArray> apply(List<NDArray> inputs, List<NDArray> outputs, List<NDArray> cotangents);
}
