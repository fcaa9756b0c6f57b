package dev.tenure.graph;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Recording;
import java.util.List;

/**
 * A function with a rule of its own. Gradients are worked out long after Java has returned, so the
 * rule is recorded with each call, on stand-ins, and becomes part of the graph.
 */
record CustomGradient(ArrayFunction function, GradientRule rule) implements ArrayFunction {
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    Recording recording = Recording.current();
    return ResourceScope.using(
        () -> recording == null ? Transforms.outputsOf(function, given) : record(recording, given));
  }

  private List<NDArray> record(Recording recording, List<NDArray> inputs) {
    List<NDArray> arguments = Derivative.watch(recording, inputs);
    List<NDArray> outputs = Transforms.outputsOf(function, arguments);
    List<NDArray> standIns = Batch.from(() -> Native.standIns(recording.id(), Batch.ids(outputs)));
    int count = outputs.size();
    List<NDArray> gradients =
        Batch.snapshot(
            rule.apply(arguments, standIns.subList(0, count), standIns.subList(count, 2 * count)),
            "gradients");
    return Batch.from(
        () ->
            Native.withGradients(
                recording.id(),
                Batch.ids(outputs),
                Batch.ids(arguments),
                Batch.ids(standIns),
                Batch.ids(gradients)));
  }
}
