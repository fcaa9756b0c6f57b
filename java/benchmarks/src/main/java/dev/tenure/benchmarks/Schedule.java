package dev.tenure.benchmarks;

import dev.tenure.benchmarks.twins.Twin;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;

/** For how long each library runs a workload, in each of several rounds. */
record Schedule(int rounds, int warmUpMillis, int samples, int sampleMillis) {
  static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("BENCH_ROUNDS", "2"));

  static Schedule of(Workload workload) {
    if (workload.operation() == Operation.MIXED) {
      // A sample must outlast the turns that so many threads take on the cores.
      return new Schedule(ROUNDS, 500, 5, 400);
    }
    // A warm-up also outlasts the spinning of the previous library's idle threads.
    return workload.isolated()
        ? new Schedule(ROUNDS, 300, 30, 30)
        : new Schedule(2 * ROUNDS, 40, 6, 5);
  }

  static Schedule of(Twin twin) {
    return twin.name().startsWith("op-")
        ? new Schedule(ROUNDS, 8, 5, 2)
        : new Schedule(ROUNDS, 200, 12, 10);
  }

  /**
   * Warms up, and then takes the samples. {@code time} gives the nanoseconds of one of so many
   * runs.
   */
  DoubleStream sample(LongToDoubleFunction time) {
    long runs = 1;
    double nanos;
    while ((nanos = time.applyAsDouble(runs)) * runs < warmUpMillis * 1e6 / 2) {
      runs *= 2;
    }
    long perSample = Math.max(1, Math.round(sampleMillis * 1e6 / nanos));
    return DoubleStream.generate(() -> time.applyAsDouble(perSample)).limit(samplesOf(nanos));
  }

  /** How many samples to take, which is fewer where one run outlasts a sample. */
  int samplesOf(double nanosPerRun) {
    long fitting = Math.round(samples * 1e6 * sampleMillis / nanosPerRun);
    return (int) Math.max(samples / 6 + 2, Math.min(samples, fitting));
  }
}
