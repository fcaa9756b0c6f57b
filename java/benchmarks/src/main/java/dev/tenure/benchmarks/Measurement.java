package dev.tenure.benchmarks;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * How long one library took over one workload.
 *
 * <p>On a shared host, a neighbour can halve a core's speed for seconds on end, and so would decide
 * which median wins. Interference only ever adds time, so libraries are compared by their quick
 * samples, from several rounds that take turns.
 *
 * @param samples nanoseconds per run, in ascending order
 */
record Measurement(String version, List<Double> samples) {
  static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("BENCH_ROUNDS", "2"));
  static final int SAMPLES = 30;
  static final int SAMPLE_MILLIS = 30;

  static Measurement of(String version, DoubleStream nanos) {
    return new Measurement(version, nanos.sorted().boxed().toList());
  }

  /** Pools the samples of two rounds. */
  Measurement and(Measurement other) {
    return new Measurement(
        version, Stream.concat(samples.stream(), other.samples.stream()).sorted().toList());
  }

  /** The tenth percentile. */
  double nanos() {
    return samples.get(samples.size() / 10);
  }

  /** How far the median lies above {@link #nanos}, as a fraction of it. */
  double spread() {
    return samples.get(samples.size() / 2) / nanos() - 1;
  }
}
