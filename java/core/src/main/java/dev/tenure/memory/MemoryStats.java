package dev.tenure.memory;

import java.util.Arrays;
import java.util.Locale;

/**
 * A device's counters at one moment. They are exact if no other thread was allocating or freeing.
 */
public final class MemoryStats {
  private final long[] counters;

  MemoryStats(long[] counters) {
    this.counters = counters;
  }

  /** Returns the number of open resources of all kinds, on all devices. */
  public long liveResources() {
    return counters[0];
  }

  /** Returns the bytes of the elements of open arrays. Shared storage counts once. */
  public long liveBytes() {
    return counters[1];
  }

  /** Returns the most that {@link #liveBytes} has been since {@link Memory#resetPeak}. */
  public long peakBytes() {
    return counters[2];
  }

  /** Returns the bytes that have been freed and are kept for reuse. */
  public long cachedBytes() {
    return counters[3];
  }

  /** Returns the working memory of operations: that in use, and that kept for the next. */
  public long scratchBytes() {
    return counters[4];
  }

  /**
   * Returns all the bytes held from the system: arrays rounded up to their size class, scratch, the
   * cache and workspaces in RAM.
   */
  public long reservedBytes() {
    return counters[5];
  }

  /**
   * Returns the bytes that describe arrays and computations: array headers, recorded operations,
   * symbols, plans, and the records of mapped files. They all lie in main memory, so a GPU has
   * none.
   */
  public long bookkeepingBytes() {
    return counters[8];
  }

  /**
   * Returns the most that {@link #reservedBytes} and {@link #bookkeepingBytes} may be together. The
   * first 4 MiB of bookkeeping do not count.
   */
  public long limit() {
    return counters[6];
  }

  /** Returns how many blocks have been taken from the system so far. */
  public long systemAllocations() {
    return counters[7];
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "liveResources=%d, liveBytes=%d, peakBytes=%d, cachedBytes=%d, scratchBytes=%d,"
            + " reservedBytes=%d, limit=%d, systemAllocations=%d, bookkeepingBytes=%d",
        Arrays.stream(counters).boxed().toArray());
  }
}
