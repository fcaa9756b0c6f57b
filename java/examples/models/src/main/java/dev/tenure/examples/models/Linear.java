package dev.tenure.examples.models;

import dev.tenure.ND;
import dev.tenure.NDArray;
import java.util.List;

/** An affine map of the last axis. Compiling packs its weights and folds in the bias. */
record Linear(NDArray weights, NDArray bias) {
  /** Joins layers that read the same input: one wide product is faster than several narrow ones. */
  static Linear sideBySide(List<Linear> layers) {
    return new Linear(
        ND.concat(layers.stream().map(Linear::weights).toList(), 1),
        ND.concat(layers.stream().map(Linear::bias).toList()));
  }

  NDArray apply(NDArray x) {
    return x.matmul(weights).add(bias);
  }
}
