package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which inputs of a function a transform differentiates. */
final class Choice {
  final String transform;

  /** Their positions, or null for all. */
  private final int @Nullable [] positions;

  private Choice(String transform, int @Nullable [] positions) {
    this.transform = transform;
    this.positions = positions;
  }

  static Choice all(String transform) {
    return new Choice(transform, null);
  }

  static Choice of(String transform, int[] chosen) {
    int[] positions = chosen.clone();
    if (positions.length == 0
        || IntStream.of(positions).filter(n -> n >= 0).distinct().count() < positions.length) {
      throw new ArgumentException(
          "%s: %s must be one or more different positions, counted from 0"
              .formatted(transform, Arrays.toString(positions)));
    }
    return new Choice(transform, positions);
  }

  /** Returns the chosen ones, which must be floats. */
  List<NDArray> pick(List<NDArray> inputs) {
    if (positions != null && IntStream.of(positions).anyMatch(n -> n >= inputs.size())) {
      throw new ArgumentException(
          "%s: cannot differentiate inputs %s of only %s"
              .formatted(transform, Arrays.toString(positions), inputs.size()));
    }
    NDArray[] chosen = new NDArray[positions == null ? inputs.size() : positions.length];
    String advice = "Choose the inputs to differentiate, as in " + transform + "(f, 0).";
    for (int i = 0; i < chosen.length; i++) {
      int position = positions == null ? i : positions[i];
      chosen[i] = inputs.get(position);
      Derivative.checkFloat(transform, position, chosen[i], advice);
    }
    return List.of(chosen);
  }

  /** Returns {@code inputs} with {@code others} in the place of the chosen ones. */
  List<NDArray> replace(List<NDArray> inputs, List<NDArray> others) {
    return positions == null ? others : replace(inputs, positions, others);
  }

  static List<NDArray> replace(List<NDArray> inputs, int[] positions, List<NDArray> others) {
    NDArray[] arguments = inputs.toArray(new NDArray[0]);
    for (int i = 0; i < positions.length; i++) {
      arguments[positions[i]] = others.get(i);
    }
    return List.of(arguments);
  }
}
