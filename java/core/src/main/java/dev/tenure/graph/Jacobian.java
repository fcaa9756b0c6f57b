package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.recording.Recording;
import java.util.List;

/** All the derivatives of a function's first output, of one {@code order}. */
record Jacobian(ArrayFunction function, Choice choice, int order) implements ArrayFunction {
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    return Transforms.recorded(
        choice.transform, recording -> record(recording, given, choice.pick(given), order));
  }

  private List<NDArray> record(
      Recording recording, List<NDArray> inputs, List<NDArray> chosen, int times) {
    if (times > 0) {
      List<NDArray> watched = Derivative.watch(recording, chosen);
      List<NDArray> lower = record(recording, inputs, watched, times - 1);
      return Derivative.JACOBIAN.record(recording, lower, List.of(), watched);
    }
    List<NDArray> outputs = Transforms.outputsOf(function, choice.replace(inputs, chosen));
    if (outputs.isEmpty()) {
      throw new ArgumentException(
          choice.transform + ": the function gave no output to differentiate");
    }
    return outputs.subList(0, 1);
  }
}
