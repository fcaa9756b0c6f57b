package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The gradient of a function. It records the function, and then one node for all the gradients. */
final class Gradient implements ArrayFunction {
  private final ArrayFunction function;

  /** The positions of the inputs to differentiate, or null for all. */
  private final int @Nullable [] chosen;

  private final boolean withOutputs;

  Gradient(ArrayFunction function, int @Nullable [] chosen, boolean withOutputs) {
    if (chosen != null
        && (chosen.length == 0
            || IntStream.of(chosen).filter(n -> n >= 0).distinct().count() < chosen.length)) {
      throw new ArgumentException(
          "grad: "
              + Arrays.toString(chosen)
              + " must be one or more different positions, counted from 0");
    }
    this.function = function;
    this.chosen = chosen;
    this.withOutputs = withOutputs;
  }

  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    int[] positions = chosen == null ? IntStream.range(0, given.size()).toArray() : chosen;
    if (IntStream.of(positions).anyMatch(n -> n >= given.size())) {
      throw new ArgumentException(
          "grad: cannot differentiate inputs %s of only %s"
              .formatted(Arrays.toString(positions), given.size()));
    }
    return recorded(recording -> record(recording, given, positions));
  }

  private List<NDArray> record(Recording recording, List<NDArray> inputs, int[] positions) {
    IntStream.of(positions)
        .forEach(
            n ->
                checkFloat(
                    "grad",
                    n,
                    inputs.get(n),
                    "Choose the inputs to differentiate, as in grad(f, 0)."));
    List<NDArray> watched =
        watch(recording, IntStream.of(positions).mapToObj(inputs::get).toList());
    NDArray[] arguments = inputs.toArray(new NDArray[0]);
    for (int i = 0; i < positions.length; i++) {
      arguments[positions[i]] = watched.get(i);
    }
    List<NDArray> outputs = Transforms.outputsOf(function, List.of(arguments));
    NDArray value = objective(outputs);
    List<NDArray> results =
        new ArrayList<>(gradients(recording, List.of(value), List.of(ND.onesLike(value)), watched));
    if (withOutputs) {
      List<NDArray> aliases = Transforms.aliases(outputs);
      results.add(0, aliases.get(0));
      results.addAll(aliases.subList(1, aliases.size()));
    }
    return results;
  }

  private static void checkFloat(String transform, int position, NDArray input, String advice) {
    Handle.Description description = Batch.handleOf(input).description();
    if (!description.dtype().isFloat() && !description.dtype().isComplex()) {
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
      checkFloat("vjp", n, inputs.get(n), "Let the function capture it instead.");
    }
    return recorded(
        recording -> {
          // The function may assign to what was passed as a cotangent.
          List<NDArray> weights = Transforms.aliases(cotangents);
          List<NDArray> watched = watch(recording, inputs);
          List<NDArray> outputs = Transforms.outputsOf(function, watched);
          List<NDArray> results = new ArrayList<>(Transforms.aliases(outputs));
          results.addAll(gradients(recording, outputs, weights, watched));
          return results;
        });
  }

  static List<NDArray> watch(Recording recording, List<NDArray> arrays) {
    return Batch.from(() -> Native.watch(recording.id(), Batch.ids(arrays)));
  }

  private static List<NDArray> gradients(
      Recording recording, List<NDArray> outputs, List<NDArray> cotangents, List<NDArray> watched) {
    return Batch.from(
        () ->
            Native.gradients(
                recording.id(), Batch.ids(outputs), Batch.ids(cotangents), Batch.ids(watched)));
  }

  /**
   * Runs {@code body} in the current recording, or else in one whose results are computed at once.
   */
  private static List<NDArray> recorded(Function<Recording, List<NDArray>> body) {
    return ResourceScope.using(
        "grad",
        () -> {
          try (Mode mode = Mode.joinOrBegin(Recording.Purpose.GRADIENT)) {
            Recording recording = mode.recording();
            // Temporaries are closed before anything is computed, so that none is stored.
            List<NDArray> pending =
                ResourceScope.using("grad", () -> List.copyOf(body.apply(recording)));
            return mode.isOutermost()
                ? Batch.from(() -> Native.settle(recording.id(), Batch.ids(pending)))
                : pending;
          }
        });
  }
}
