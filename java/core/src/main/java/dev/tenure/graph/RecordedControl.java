package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Scope;
import java.util.ArrayList;
import java.util.List;

/**
 * The calls that have bodies, in a recording. Each body is traced, and all together become one
 * node.
 */
final class RecordedControl {
  // The numbers by which rust/jni/src/control.rs knows the constructs.
  private static final int COND = 0;
  private static final int WHILE = 1;
  private static final int SCAN = 2;
  private static final int MAP = 3;
  private static final int RECOMPUTE = 4;

  private RecordedControl() {}

  static List<NDArray> cond(
      NDArray test, ArrayFunction then, ArrayFunction otherwise, List<NDArray> operands) {
    return record(COND, 0, Transforms.joined(List.of(test), operands), then, otherwise);
  }

  static List<NDArray> whileLoop(ArrayFunction test, ArrayFunction body, List<NDArray> state) {
    return record(WHILE, state.size(), state, test, body);
  }

  static List<NDArray> scan(ArrayFunction step, List<NDArray> state, List<NDArray> sequences) {
    return record(SCAN, state.size(), Transforms.joined(state, sequences), step);
  }

  static List<NDArray> map(ArrayFunction body, List<NDArray> batches) {
    return record(MAP, 0, batches, body);
  }

  static List<NDArray> recompute(ArrayFunction body, List<NDArray> operands) {
    return record(RECOMPUTE, 0, operands, body);
  }

  private static List<NDArray> record(
      int construct, int state, List<NDArray> operands, ArrayFunction... functions) {
    Recording outer = requireNonNull(Recording.current());
    List<Recording> bodies = new ArrayList<>();
    try {
      for (ArrayFunction function : functions) {
        Recording body = outer.beginBody();
        bodies.add(body);
        // Once its scope has closed, what the function made can be told from what it captured.
        try (Mode mode = Mode.visit(body);
            ResourceScope scope = Scope.openForTrace().facade()) {
          Transforms.trace(
              body,
              function,
              Batch.from(
                  () -> Native.bodyInputs(body.id(), construct, state, Batch.ids(operands))));
        }
      }
      long[] ids = bodies.stream().mapToLong(Recording::id).toArray();
      List<NDArray> results =
          Batch.from(() -> Native.control(outer.id(), construct, state, ids, Batch.ids(operands)));
      bodies.forEach(Recording::passAssignmentsOut);
      return results;
    } finally {
      bodies.forEach(Recording::end);
    }
  }
}
