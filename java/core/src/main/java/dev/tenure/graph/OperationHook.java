package dev.tenure.graph;

import dev.tenure.NDArray;
import java.util.List;

/** Sees the operations of a compiled function, for {@link CompiledFunction#withInputHook}. */
@FunctionalInterface
public interface OperationHook {
  /** Sees one output of an operation, and the arrays that the operation took. */
  void accept(String operation, NDArray output, List<NDArray> inputs);
}
