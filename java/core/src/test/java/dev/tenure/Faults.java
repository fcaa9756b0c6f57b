package dev.tenure;

/** The hook of the test-only library: see rust/jni/src/faults.rs. */
final class Faults {
  private Faults() {}

  /**
   * Lets {@code allowed} more allocations succeed. Returns whether one failed since the last call.
   */
  static native boolean failAfter(long allowed, boolean panic);
}
