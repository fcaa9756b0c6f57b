package dev.tenure.benchmarks;

import dev.tenure.DType;
import java.util.stream.DoubleStream;

/** The machine's limits, which the bare loops of the crate {@code ceilings} measure. */
@SuppressWarnings("restricted")
final class Ceilings {
  /** More than any cache holds. Larger work is timed at this size, and scaled. */
  private static final long PAST_THE_CACHE = 512 << 20;

  private static final int CALLS = 200_000;

  static {
    System.load(System.getProperty("bench.ceilings"));
  }

  // The best seen so far, since other work on the host only ever slows them.
  private double flopsPerNano;
  private double callNanos = Double.POSITIVE_INFINITY;

  private static native void nothing();

  /** Returns the float32 multiplications and additions that so many threads do in a nanosecond. */
  private static native double multiplyAndAdd(int threads);

  /** Returns the nanoseconds in which threads read so many bytes and write so many others. */
  private static native double stream(int threads, long read, long written);

  /**
   * Measures the least time for a workload: that of its arithmetic, that of moving its bytes
   * through whichever cache holds them, or that of one native call to make its result and one to
   * free it.
   */
  double floor(Workload workload) {
    double flopsNow = sample();
    Demand demand = Demand.of(workload);
    double arithmetic = demand.flops() * (workload.dtype() == DType.FLOAT64 ? 2 : 1) / flopsNow;
    double calls = 2 * callNanos / Math.min(workload.callers(), Machine.THREADS);
    return Math.max(Math.max(arithmetic, calls), moving(demand.read(), demand.written()));
  }

  /** The three limits in words. */
  String describe() {
    sample();
    return "Ceilings: %.0f GFLOP/s in float32; %.1f GB/s read from memory, and %.1f GB/s with half of it written; %.1f ns for an empty JNI call."
        .formatted(
            flopsPerNano,
            bandwidth(PAST_THE_CACHE, 0),
            bandwidth(PAST_THE_CACHE / 2, PAST_THE_CACHE / 2),
            callNanos);
  }

  /** The bytes that are read from main memory in a second, at best of three tries. */
  static double readBandwidth() {
    return 1e9
        * DoubleStream.generate(() -> bandwidth(PAST_THE_CACHE, 0)).limit(3).max().orElseThrow();
  }

  private static double bandwidth(long read, long written) {
    return (read + written) / moving(read, written);
  }

  private static double moving(long read, long written) {
    double scale = Math.max(1, (double) (read + written) / PAST_THE_CACHE);
    return scale * stream(Machine.THREADS, (long) (read / scale), (long) (written / scale));
  }

  /** Updates the best figures, and returns the rate of arithmetic that the host allows just now. */
  private double sample() {
    double flopsNow = multiplyAndAdd(Machine.THREADS);
    flopsPerNano = Math.max(flopsPerNano, flopsNow);
    for (int attempt = 0; attempt < 4; attempt++) {
      callNanos = Math.min(callNanos, timeCalls());
    }
    return flopsNow;
  }

  private static double timeCalls() {
    long start = System.nanoTime();
    for (int call = 0; call < CALLS; call++) {
      nothing();
    }
    return (double) (System.nanoTime() - start) / CALLS;
  }
}
