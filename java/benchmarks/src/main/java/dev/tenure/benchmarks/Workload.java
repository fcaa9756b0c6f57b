package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.Shape;
import java.util.List;

/**
 * One row of the table: an operation on operands of given shapes, and what Tenure should reach.
 *
 * @param callers how many threads run it at once, each on operands of its own
 */
record Workload(
    String name,
    Operation operation,
    DType dtype,
    List<Shape> operands,
    int callers,
    List<Target> targets) {

  static Workload of(String name, Operation operation, DType dtype, Shape... operands) {
    return new Workload(name, operation, dtype, List.of(operands), 1, List.of());
  }

  Workload aimingAt(Target... targets) {
    return new Workload(name, operation, dtype, operands, callers, List.of(targets));
  }

  /** The same work from several threads at once. */
  Workload fromThreads(int count) {
    String renamed = name + "-" + count + "-threads";
    return new Workload(renamed, operation, dtype, operands, count, List.of());
  }

  /** Python has no scopes, and its threads take turns on small calls. NumPy has no convolution. */
  boolean appliesTo(Library library) {
    return switch (library) {
      case TENURE -> true;
      case DJL, ND4J -> operation.hasJvmPeers();
      case NUMPY, PYTORCH ->
          operation != Operation.EMPTY_SCOPE
              && callers == 1
              && !(library == Library.NUMPY && operation == Operation.CONV2D);
    };
  }
}
