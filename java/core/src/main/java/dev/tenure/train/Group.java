package dev.tenure.train;

import dev.tenure.ArraySpec;
import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.graph.Operator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The parameters that share a rule and a learning rate.
 *
 * @param ratio its rate over that of the optimiser
 */
record Group(Predicate<String> members, Rule rule, double ratio, @Nullable Schedule schedule) {
  /** Returns it with {@code fallback} as its schedule, unless it has its own. */
  Group orOn(@Nullable Schedule fallback) {
    return schedule == null ? new Group(members, rule, ratio, fallback) : this;
  }

  /** Returns what the optimiser's rate is multiplied by once so many steps have been taken. */
  double factor(long steps) {
    return schedule == null
        ? ratio
        : ratio
            * Ranges.nonNegative("the schedule's factor at step " + steps, schedule.factor(steps));
  }

  /** As {@link #factor}, in a step. Only an operator can call a schedule from a compiled one. */
  NDArray scale(NDArray rate, NDArray steps) {
    if (schedule == null) {
      return ratio == 1 ? rate : rate.mul(ratio);
    }
    Operator factor =
        Operator.named("schedule")
            .outputs(inputs -> List.of(ArraySpec.of(DType.FLOAT64)))
            .kernel((in, out, scratch) -> out.get(0).setDouble(0, factor(in.get(0).getLong(0))))
            .build();
    return rate.mul(factor.call(steps).get(0));
  }
}
