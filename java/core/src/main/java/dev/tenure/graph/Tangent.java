package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.recording.Recording;
import java.util.List;
import java.util.stream.IntStream;

/** A function with its derivative along a direction, which is one node after it. */
record Tangent(ArrayFunction function) implements ArrayFunction {
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    int count = given.size() / 2;
    if (given.size() % 2 != 0) {
      throw new ArgumentException(
          "jvp: it takes the inputs and then a tangent for each, so not %s arrays"
              .formatted(given.size()));
    }
    return Transforms.recorded(
        "jvp",
        recording -> record(recording, given.subList(0, count), given.subList(count, 2 * count)));
  }

  private List<NDArray> record(Recording recording, List<NDArray> inputs, List<NDArray> tangents) {
    int[] moving =
        IntStream.range(0, inputs.size())
            .filter(n -> Derivative.existsFor(inputs.get(n)))
            .toArray();
    // The function may assign to what was passed as a tangent.
    List<NDArray> seeds = Transforms.aliases(IntStream.of(moving).mapToObj(tangents::get).toList());
    List<NDArray> watched =
        Derivative.watch(recording, IntStream.of(moving).mapToObj(inputs::get).toList());
    List<NDArray> outputs = Transforms.outputsOf(function, Choice.replace(inputs, moving, watched));
    return Transforms.joined(
        Transforms.aliases(outputs),
        watched.isEmpty()
            ? outputs.stream().map(ND::zerosLike).toList()
            : Derivative.FORWARD.record(recording, outputs, seeds, watched));
  }
}
