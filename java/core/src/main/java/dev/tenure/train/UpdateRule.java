package dev.tenure.train;

import dev.tenure.NDArray;
import java.util.List;

/**
 * The formula of an optimiser of your own, for {@link Optimizer#custom}. It is traced, as a
 * compiled function is, so it cannot read the values of its arrays.
 */
@FunctionalInterface
public interface UpdateRule {
  /**
   * Returns the next value of one parameter, and assigns the next values to its {@code state}. All
   * the arrays have one dtype, which is {@code FLOAT32} for a parameter of 16 bits.
   *
   * @param gradient the gradient, once it has been accumulated, unscaled and clipped
   * @param state one array for each name that the optimiser was given, in the parameter's shape. It
   *     begins as zeros, and is saved in checkpoints.
   * @param learningRate the rate of this step for this parameter's group, of rank 0
   * @param step the number of this step, counted from 1, of rank 0
   */
  NDArray next(
      NDArray parameter, NDArray gradient, List<NDArray> state, NDArray learningRate, NDArray step);
}
