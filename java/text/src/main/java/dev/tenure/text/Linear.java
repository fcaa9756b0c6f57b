package dev.tenure.text;

import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.QuantizedMatrix;
import dev.tenure.Shape;
import org.jspecify.annotations.Nullable;

/**
 * A matrix of weights, which is an {@link NDArray} of floats or a {@link QuantizedMatrix}, and any
 * bias.
 */
record Linear(NativeResource weight, @Nullable NDArray bias) {
  NDArray apply(NDArray x) {
    return weight instanceof QuantizedMatrix blocks
        ? x.linear(blocks, bias)
        : x.linear((NDArray) weight, bias);
  }

  /** Returns some of its rows, as {@code FLOAT32}. */
  NDArray rows(NDArray positions) {
    return weight instanceof QuantizedMatrix blocks
        ? blocks.take(positions)
        : ((NDArray) weight).take(positions, 0).astype(DType.FLOAT32);
  }

  Shape shape() {
    return weight instanceof QuantizedMatrix blocks ? blocks.shape() : ((NDArray) weight).shape();
  }
}
