package dev.tenure.graph;

import dev.tenure.NDArray;
import java.util.List;

/** A function from arrays to arrays: what {@link Transforms} takes and gives. */
@FunctionalInterface
public interface ArrayFunction {
  /** Returns the outputs for {@code inputs}. */
  List<NDArray> apply(List<NDArray> inputs);

  /** As {@link #apply}. */
  default List<NDArray> call(NDArray... inputs) {
    return apply(List.of(inputs));
  }
}
