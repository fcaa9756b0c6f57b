package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.Shape;
import java.util.List;
import java.util.OptionalLong;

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

  /** Python's threads take turns on small calls, so it runs no workload with several. */
  boolean appliesTo(Library peer) {
    return operation.peers().contains(peer) && (callers == 1 || peer.runsOnJvm());
  }

  /** How many tokens one run generates, if it generates any. */
  OptionalLong tokens() {
    return operation == Operation.GENERATE
        ? OptionalLong.of(operands.get(1).dim(0))
        : OptionalLong.empty();
  }

  DType resultType() {
    return tokens().isPresent() ? DType.INT64 : dtype;
  }
}
