package dev.tenure.graph;

import dev.tenure.DTypeException;
import dev.tenure.NDArray;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import java.util.List;
import java.util.Locale;

/** The nodes that differentiate part of a recording, from arrays that were watched to outputs. */
enum Derivative {
  /** For each watched array, given a cotangent for each output. */
  BACKWARD(0),
  /** For each output, given a tangent for each watched array. */
  FORWARD(1),
  /** For each output in turn, by each watched array. It takes no seeds. */
  JACOBIAN(2);

  /** The number by which rust/jni/src/recordings.rs knows it. */
  private final int code;

  Derivative(int code) {
    this.code = code;
  }

  List<NDArray> record(
      Recording recording, List<NDArray> outputs, List<NDArray> seeds, List<NDArray> watched) {
    return Batch.from(
        () ->
            Native.differentiate(
                recording.id(), code, Batch.ids(outputs), Batch.ids(seeds), Batch.ids(watched)));
  }

  /** Returns the same values, as arrays that one derivative can be taken by. */
  static List<NDArray> watch(Recording recording, List<NDArray> arrays) {
    return Batch.from(() -> Native.watch(recording.id(), Batch.ids(arrays)));
  }

  static boolean existsFor(NDArray input) {
    return input.dtype().isFloat() || input.dtype().isComplex();
  }

  static void checkFloat(String transform, int position, NDArray input, String advice) {
    if (!existsFor(input)) {
      Handle.Description description = Batch.handleOf(input).description();
      throw new DTypeException(
          "%s: only floats have gradients, and input %s is %s %s. %s"
              .formatted(
                  transform,
                  position,
                  description.dtype().name().toLowerCase(Locale.ROOT),
                  description.shape(),
                  advice));
    }
  }
}
