package dev.tenure.interop.spark;

import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** An input or output of a symbol, with the dtype and shape that it has for one batch. */
record Port(String name, DType dtype, List<Long> sizes) implements Serializable {
  static Port of(String name, NDArray batch) {
    return new Port(name, batch.dtype(), Arrays.stream(batch.shape().toArray()).boxed().toList());
  }

  Shape shape() {
    return Shape.of(sizes.stream().mapToLong(Long::longValue).toArray());
  }
}
