package dev.tenure.benchmarks;

import java.util.stream.DoubleStream;

/**
 * How long one library took over one workload.
 *
 * @param median nanoseconds per run
 * @param spread half the interquartile range, as a fraction of the median
 */
record Measurement(String version, double median, double spread) {
  /** With nine samples, the median and both quartiles are samples themselves. */
  static final int SAMPLES = 9;

  static final int SAMPLE_MILLIS = 120;

  static Measurement of(String version, DoubleStream nanos) {
    double[] sorted = nanos.sorted().toArray();
    int last = sorted.length - 1;
    double median = sorted[last / 2];
    double range = sorted[last - last / 4] - sorted[last / 4];
    return new Measurement(version, median, range / 2 / median);
  }
}
