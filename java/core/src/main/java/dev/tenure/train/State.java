package dev.tenure.train;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Scalar;
import dev.tenure.Shape;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that changes as an optimiser runs, and how one step changes it. A step that may not happen
 * chooses with {@code where}, which fuses into the update, and makes no GPU wait.
 *
 * @param groups the last has the optimiser's own settings, and takes the remaining parameters
 * @param norm the joint norm of the last step's gradients
 * @param batches how many gradients have been summed since the last step
 * @param streak how many steps have been taken since the loss's scale last changed
 */
record State(
    Settings settings,
    List<Group> groups,
    List<Parameter> parameters,
    Scalar rate,
    NDArray steps,
    NDArray norm,
    NDArray batches,
    NDArray skipped,
    NDArray scale,
    NDArray streak) {

  /** Halving must not reach 0, from which doubling cannot come back. */
  private static final double LEAST_SCALE = 0x1p-24;

  static State initial(
      Settings settings, List<Group> groups, Map<String, NDArray> values, double rate) {
    List<Parameter> parameters = new ArrayList<>();
    values.forEach(
        (name, value) -> {
          Group group =
              groups.stream().filter(g -> g.members().test(name)).findFirst().orElseThrow();
          parameters.add(Parameter.of(name, value, group, settings.accumulates()));
        });
    for (int i = 0; i < groups.size() - 1; i++) {
      if (!parameters.stream().map(Parameter::group).toList().contains(groups.get(i))) {
        throw new ArgumentException(
            "build: group %s gets none of the parameters, whose names are like '%s'"
                .formatted(i, parameters.get(0).name()));
      }
    }
    Device device = parameters.get(0).value().device();
    double scale = settings.scales() ? settings.firstScale() : 1;
    return new State(
        settings,
        groups,
        parameters,
        Scalar.of(rate).named("learning rate"),
        ND.zeros(device, DType.INT64).named("steps"),
        ND.full(device, DType.FLOAT64, Shape.of(), Double.NaN).named("norm of the gradients"),
        ND.zeros(device, DType.INT64).named("batches"),
        ND.zeros(device, DType.INT64).named("skipped steps"),
        ND.full(device, DType.FLOAT64, Shape.of(), scale).named("scale of the loss"),
        ND.zeros(device, DType.INT64).named("steps at this scale"));
  }

  Group mainGroup() {
    return groups.get(groups.size() - 1);
  }

  /** Takes a gradient for each parameter in order. With none, it steps on those that it has. */
  void advance(List<NDArray> given) {
    List<NDArray> gradients =
        IntStream.range(0, given.size())
            .mapToObj(i -> given.get(i).astype(Parameter.working(parameters.get(i).value())))
            .toList();
    if (settings.scales()) {
      gradients = times(gradients, scale.reciprocal());
    }
    if (!settings.accumulates()) {
      step(gradients, null);
      return;
    }
    List<NDArray> sums = parameters.stream().map(each -> requireNonNull(each.sum())).toList();
    for (int i = 0; i < gradients.size(); i++) {
      sums.get(i).assign(sums.get(i).add(gradients.get(i)));
    }
    NDArray count = batches.add(given.isEmpty() ? 0 : 1);
    NDArray isDue = count.greaterEqual(given.isEmpty() ? 1 : settings.batches());
    step(times(sums, count.astype(DType.FLOAT64).reciprocal()), isDue);
    sums.forEach(sum -> sum.assign(choose(isDue, ND.zerosLike(sum), sum)));
    batches.assign(choose(isDue, ND.zerosLike(count), count));
  }

  /** Takes a step if it {@code isDue}, where null stands for true. */
  private void step(List<NDArray> gradients, @Nullable NDArray isDue) {
    NDArray gate = isDue;
    if (settings.measures()) {
      NDArray length = gradients.stream().map(State::length).reduce(NDArray::hypot).orElseThrow();
      norm.assign(choose(isDue, length, norm));
      if (settings.clips()) {
        gradients = times(gradients, ND.div(settings.maxNorm(), length.add(1e-6)).minimum(1));
      }
      if (settings.skips()) {
        NDArray isFinite = length.isfinite();
        gate = isDue == null ? isFinite : isDue.logicalAnd(isFinite);
        noteOutcome(isDue, isFinite);
      }
    }
    // As an operand the rate is an input of the plan. Given to full, each value would get a plan.
    NDArray base = ND.ones(steps.device(), DType.FLOAT64).mul(rate);
    NDArray count = steps.add(1);
    IdentityHashMap<Group, Rule.Step> begun = new IdentityHashMap<>();
    for (int i = 0; i < gradients.size(); i++) {
      Rule.Step step =
          begun.computeIfAbsent(
              parameters.get(i).group(),
              group -> group.rule().begin(group.scale(base, steps), count.astype(DType.FLOAT64)));
      parameters.get(i).advance(step, gradients.get(i), gate);
    }
    steps.assign(choose(gate, count, steps));
  }

  /**
   * Counts a skipped step, and adapts the scale of the loss as PyTorch's {@code GradScaler} does.
   */
  private void noteOutcome(@Nullable NDArray isDue, NDArray isFinite) {
    skipped.assign(choose(isDue, choose(isFinite, skipped, skipped.add(1)), skipped));
    if (settings.scales()) {
      NDArray longer = streak.add(1);
      NDArray grows = longer.greaterEqual(settings.patience());
      NDArray next =
          choose(isFinite, choose(grows, scale.mul(2), scale), scale.div(2).maximum(LEAST_SCALE));
      NDArray goesOn = isFinite.logicalAnd(grows.logicalNot());
      streak.assign(choose(isDue, choose(goesOn, longer, ND.zerosLike(streak)), streak));
      scale.assign(choose(isDue, choose(next.isfinite(), next, scale), scale));
    }
  }

  private static NDArray choose(@Nullable NDArray test, NDArray ifTrue, NDArray ifFalse) {
    return test == null ? ifTrue : ND.where(test, ifTrue, ifFalse);
  }

  private static List<NDArray> times(List<NDArray> arrays, NDArray factor) {
    return arrays.stream().map(array -> array.mul(factor.astype(array.dtype()))).toList();
  }

  /** Gives it in {@code FLOAT64}, since gradients that need clipping can have any size. */
  private static NDArray length(NDArray gradient) {
    return gradient.dtype() == DType.FLOAT64
        ? gradient.norm()
        : gradient.astype(DType.FLOAT64).square().sum().sqrt();
  }

  /** Frees all but the caller's arrays. */
  void close() {
    for (Parameter parameter : parameters) {
      parameter.moments().forEach(NDArray::close);
      Stream.ofNullable(parameter.master()).forEach(NDArray::close);
      Stream.ofNullable(parameter.sum()).forEach(NDArray::close);
    }
    List.of(steps, norm, batches, skipped, scale, streak).forEach(NDArray::close);
    rate.close();
  }
}
