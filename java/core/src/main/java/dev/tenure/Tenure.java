package dev.tenure;

import static java.util.Objects.requireNonNullElse;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.loader.Loader;

/** Settings of the whole process. */
public final class Tenure {
  private Tenure() {}

  /**
   * Sets the most threads that work on one operation, the caller's included. It starts as the
   * processors that the container allows. No result depends on it.
   */
  public static void setThreads(int count) {
    Native.setThreads(count);
  }

  /** Returns the most threads that work on one operation. */
  public static int threads() {
    return Native.threads();
  }

  /**
   * Describes the version, platform, kernels, threads and GPUs, or why they cannot be used. It
   * never throws.
   */
  public static String info() {
    try {
      return Native.info();
    } catch (LinkageError | TenureException cause) {
      return "Tenure cannot be loaded: " + requireNonNullElse(Loader.failure(), cause.toString());
    }
  }
}
