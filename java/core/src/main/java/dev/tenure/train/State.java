package dev.tenure.train;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that changes as an optimiser runs, and how one step changes it. */
record State(Rule rule, double maxNorm, List<Parameter> parameters, NDArray steps, Scalar rate) {
  /** The value of {@code maxNorm} that stands for no clipping. */
  static final double UNCLIPPED = Double.POSITIVE_INFINITY;

  /**
   * An array that the caller owns, and what is kept for it. One of 16 bits has a {@code master} in
   * {@code FLOAT32}, in which steps that are too small for the array itself add up.
   */
  record Parameter(String name, NDArray value, @Nullable NDArray master, List<NDArray> moments) {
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

    void assign(NDArray next) {
      value.assign(next);
      if (master != null) {
        master.assign(next);
      }
    }
  }

  static State initial(Rule rule, double maxNorm, Map<String, NDArray> values, double rate) {
    List<Parameter> parameters = new ArrayList<>();
    values.forEach(
        (name, value) -> {
          List<NDArray> moments =
              rule.moments().stream()
                  .map(
                      kind ->
                          ND.zeros(value.device(), working(value), value.shape())
                              .named(kind + " of " + name))
                  .toList();
          // The first step fills it, as after any other write to the array.
          NDArray master =
              value.dtype() == working(value)
                  ? null
                  : ND.zeros(value.device(), working(value), value.shape())
                      .named("float32 copy of " + name);
          parameters.add(new Parameter(name, value, master, moments));
        });
    NDArray steps = ND.zeros(parameters.get(0).value.device(), DType.INT64).named("steps");
    return new State(rule, maxNorm, parameters, steps, Scalar.of(rate).named("learning rate"));
  }

  /** In 16 bits, a squared gradient and epsilon would both round to zero. */
  private static DType working(NDArray value) {
    return value.dtype().promote(DType.FLOAT32);
  }

  /** Takes a step, given a gradient for each parameter in order. */
  void advance(List<NDArray> gradients) {
    steps.assign(steps.add(1));
    // As an operand the rate is an input of the plan. Given to full, each value would get a plan.
    Rule.Step step =
        rule.begin(ND.ones(steps.device(), DType.FLOAT64).mul(rate), steps.astype(DType.FLOAT64));
    List<NDArray> widened = new ArrayList<>();
    for (int i = 0; i < gradients.size(); i++) {
      widened.add(gradients.get(i).astype(working(parameters.get(i).value)));
    }
    List<NDArray> clipped = maxNorm == UNCLIPPED ? widened : clip(widened);
    for (int i = 0; i < clipped.size(); i++) {
      Parameter parameter = parameters.get(i);
      parameter.assign(step.advance(parameter.precise(), clipped.get(i), parameter.moments));
    }
  }

  private List<NDArray> clip(List<NDArray> gradients) {
    NDArray norm = gradients.stream().map(State::norm).reduce(NDArray::hypot).orElseThrow();
    NDArray scale = ND.div(maxNorm, norm.add(1e-6)).minimum(1);
    return gradients.stream().map(g -> g.mul(scale.astype(g.dtype()))).toList();
  }

  /** Gives it in {@code FLOAT64}, since gradients that need clipping can have any size. */
  private static NDArray norm(NDArray gradient) {
    return gradient.dtype() == DType.FLOAT64
        ? gradient.norm()
        : gradient.astype(DType.FLOAT64).square().sum().sqrt();
  }

  /** Frees all but the caller's arrays. */
  void close() {
    for (Parameter parameter : parameters) {
      parameter.moments.forEach(NDArray::close);
      if (parameter.master != null) {
        parameter.master.close();
      }
    }
    steps.close();
    rate.close();
  }
}
