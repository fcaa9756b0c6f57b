package dev.tenure.train;

import static dev.tenure.train.Ranges.atLeast;
import static dev.tenure.train.Ranges.nonNegative;
import static java.util.Objects.requireNonNull;

import java.util.stream.LongStream;

/**
 * What the learning rate is multiplied by at each step.
 *
 * <pre>{@code
 * Optimizer.adamW(3e-4).schedule(Schedule.cosine(9_000, 0.1).afterWarmup(1_000))
 * }</pre>
 *
 * <p>Any function of the step alone will do. An optimiser calls it once for each step, even a
 * compiled one.
 */
@FunctionalInterface
public interface Schedule {
  /** Returns the factor once so many steps have been taken. It is finite, and not negative. */
  double factor(long steps);

  /** Goes in a line from one factor to another in so many steps, and then stays there. */
  static Schedule linear(long steps, double from, double to) {
    atLeast(1, "linear: the steps", steps);
    nonNegative("linear: the first factor", from);
    nonNegative("linear: the last factor", to);
    return taken -> taken >= steps ? to : from + (to - from) * taken / steps;
  }

  /** Falls from 1 to {@code least} along half a cosine in so many steps, and then stays there. */
  static Schedule cosine(long steps, double least) {
    atLeast(1, "cosine: the steps", steps);
    nonNegative("cosine: the least factor", least);
    return taken -> halfCosine(1, least, Math.min(1, (double) taken / steps));
  }

  /** Multiplies by {@code ratio} each time that so many more steps have been taken. */
  static Schedule exponential(long steps, double ratio) {
    atLeast(1, "exponential: the steps", steps);
    nonNegative("exponential: the ratio", ratio);
    return taken -> Math.pow(ratio, (double) Math.floorDiv(taken, steps));
  }

  /** Multiplies by {@code ratio} at each of these numbers of steps. */
  static Schedule milestones(double ratio, long... steps) {
    nonNegative("milestones: the ratio", ratio);
    long[] milestones = steps.clone();
    return taken ->
        Math.pow(ratio, (double) LongStream.of(milestones).filter(n -> n <= taken).count());
  }

  /** Rises in a line to 1 over so many steps, and then falls as 1 over the root of the step. */
  static Schedule inverseSqrt(long warmup) {
    atLeast(1, "inverseSqrt: the warm-up", warmup);
    return taken -> Math.min((taken + 1.0) / warmup, Math.sqrt(warmup / (taken + 1.0)));
  }

  /**
   * Rises from 1/25 to 1 in the first 30% of so many steps, and then falls to 1/250,000. Each part
   * is half a cosine. These are the rates of PyTorch's {@code OneCycleLR}.
   */
  static Schedule oneCycle(long steps) {
    atLeast(4, "oneCycle: the steps", steps);
    double peak = 0.3 * steps - 1;
    return taken ->
        taken <= peak
            ? halfCosine(0.04, 1, taken / peak)
            : halfCosine(1, 4e-6, Math.min(1, (taken - peak) / (steps - 1 - peak)));
  }

  /** Follows this schedule for so many steps, and then {@code next} from its own beginning. */
  default Schedule then(long steps, Schedule next) {
    atLeast(0, "then: the steps", steps);
    requireNonNull(next, "the next schedule is null");
    return taken -> taken < steps ? factor(taken) : next.factor(taken - steps);
  }

  /** Rises in a line from near 0 for so many steps, and then begins this schedule. */
  default Schedule afterWarmup(long steps) {
    Schedule warmup = taken -> factor(0) * (taken + 1) / steps;
    return warmup.then(atLeast(0, "afterWarmup: the steps", steps), this);
  }

  /** Begins this schedule again each time that so many steps have been taken. */
  default Schedule restarting(long steps) {
    atLeast(1, "restarting: the steps", steps);
    return taken -> factor(taken % steps);
  }

  private static double halfCosine(double from, double to, double progress) {
    return to + (from - to) * (1 + Math.cos(Math.PI * progress)) / 2;
  }
}
