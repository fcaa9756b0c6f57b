package dev.tenure.train;

import dev.tenure.DType;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An array that the caller owns, and what is kept for it. One of 16 bits has a {@code master} in
 * {@code FLOAT32}, in which steps that are too small for the array itself add up.
 *
 * @param sum its gradients since the last step, if those are accumulated
 */
record Parameter(
    String name,
    NDArray value,
    Group group,
    @Nullable NDArray master,
    List<NDArray> moments,
    @Nullable NDArray sum) {

  static Parameter of(String name, NDArray value, Group group, boolean accumulates) {
    // The first step fills the master, as after any other write to the array.
    return new Parameter(
        name,
        value,
        group,
        value.dtype() == working(value) ? null : zeros("float32 copy of " + name, value),
        group.rule().moments().stream().map(kind -> zeros(kind + " of " + name, value)).toList(),
        accumulates ? zeros("sum of gradients of " + name, value) : null);
  }

  private static NDArray zeros(String name, NDArray like) {
    return ND.zeros(like.device(), working(like), like.shape()).named(name);
  }

  /** In 16 bits, a squared gradient and epsilon would both round to zero. */
  static DType working(NDArray value) {
    return value.dtype().promote(DType.FLOAT32);
  }

  /** Returns its value in the dtype of its state. */
  NDArray widened() {
    return master == null ? value : value.astype(DType.FLOAT32);
  }

  /**
   * Returns the value from which a step starts. Where the master does not round to the array, the
   * caller has written to that. Comparing elements lets the others keep their small steps.
   */
  NDArray precise() {
    return master == null
        ? value
        : ND.where(master.astype(value.dtype()).equal(value), master, widened());
  }

  /** Takes a step. If there is a boolean {@code gate}, it does so only where that is true. */
  void advance(Rule.Step step, NDArray gradient, @Nullable NDArray gate) {
    NDArray start = precise();
    List<NDArray> before = moments.stream().map(moment -> moment.get(Index.ellipsis())).toList();
    NDArray next = step.advance(start, gradient, moments);
    if (gate != null) {
      next = ND.where(gate, next, start);
      for (int i = 0; i < moments.size(); i++) {
        moments.get(i).assign(ND.where(gate, moments.get(i), before.get(i)));
      }
    }
    value.assign(next);
    if (master != null) {
      master.assign(next);
    }
  }
}
