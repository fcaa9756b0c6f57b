package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ShapeException;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import java.util.ArrayList;
import java.util.List;

/** The gradient of a function. It records the function, and then one node for all the gradients. */
record Gradient(ArrayFunction function, Choice choice, boolean withOutputs)
    implements ArrayFunction {
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    return Transforms.recorded("grad", recording -> record(recording, given));
  }

  private List<NDArray> record(Recording recording, List<NDArray> inputs) {
    List<NDArray> watched = Derivative.watch(recording, choice.pick(inputs));
    List<NDArray> outputs = Transforms.outputsOf(function, choice.replace(inputs, watched));
    NDArray value = objective(outputs);
    List<NDArray> results =
        new ArrayList<>(
            Derivative.BACKWARD.record(
                recording, List.of(value), List.of(ND.onesLike(value)), watched));
    if (withOutputs) {
      List<NDArray> aliases = Transforms.aliases(outputs);
      results.add(0, aliases.get(0));
      results.addAll(aliases.subList(1, aliases.size()));
    }
    return results;
  }

  private static NDArray objective(List<NDArray> outputs) {
    if (outputs.isEmpty()) {
      throw new ArgumentException("grad: the function gave no output to differentiate");
    }
    // The description is asked directly, since this check need not become a guard.
    Handle.Description first = Batch.handleOf(outputs.get(0)).description();
    if (!first.dtype().isFloat()) {
      throw new DTypeException("grad: the first output must be a float, not " + first.dtype());
    }
    if (first.shape().size() != 1) {
      throw new ShapeException(
          "grad: the first output must have one element, not shape "
              + first.shape()
              + ". Sum it, or use vjp.");
    }
    if (first.shape().rank() > 0) {
      // A trace may meet sizes for which the check fails.
      Recording.noteInTraces(Batch.handleOf(outputs.get(0)), 0, true);
    }
    return outputs.get(0);
  }

  static List<NDArray> vjp(ArrayFunction function, List<NDArray> inputs, List<NDArray> cotangents) {
    for (int n = 0; n < inputs.size(); n++) {
      Derivative.checkFloat("vjp", n, inputs.get(n), "Let the function capture it instead.");
    }
    return Transforms.recorded(
        "grad",
        recording -> {
          // The function may assign to what was passed as a cotangent.
          List<NDArray> weights = Transforms.aliases(cotangents);
          List<NDArray> watched = Derivative.watch(recording, inputs);
          List<NDArray> outputs = Transforms.outputsOf(function, watched);
          List<NDArray> results = new ArrayList<>(Transforms.aliases(outputs));
          results.addAll(Derivative.BACKWARD.record(recording, outputs, weights, watched));
          return results;
        });
  }
}
