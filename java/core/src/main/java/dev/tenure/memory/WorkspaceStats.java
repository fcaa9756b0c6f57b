package dev.tenure.memory;

import java.util.Arrays;
import java.util.Locale;

/**
 * A workspace's counters at one moment. Each array is rounded up to 64 bytes. A cycle's
 * <em>need</em> is the least capacity with which none of it would have spilled.
 */
public final class WorkspaceStats {
  private final long[] counters;

  WorkspaceStats(long[] counters) {
    this.counters = counters;
  }

  /** Returns the size of the arena. */
  public long capacity() {
    return counters[0];
  }

  /** Returns the bytes of its open arrays, spilled ones included. */
  public long currentBytes() {
    return counters[1];
  }

  /** Returns the need of the last cycle that ended. */
  public long lastBytes() {
    return counters[2];
  }

  /** Returns the greatest need of any cycle. */
  public long peakBytes() {
    return counters[3];
  }

  /** Returns the bytes of all the arrays that have spilled so far. */
  public long spilledBytes() {
    return counters[4];
  }

  /** Returns the number of cycles that have ended. */
  public long cycles() {
    return counters[5];
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "capacity=%d, currentBytes=%d, lastBytes=%d, peakBytes=%d, spilledBytes=%d, cycles=%d",
        Arrays.stream(counters).boxed().toArray());
  }
}
