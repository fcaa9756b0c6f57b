package dev.tenure.memory;

/** Native memory, as JMX shows it once {@link Memory#registerMXBean} has been called. */
public interface NativeMemoryMXBean {
  /** The name under which it is registered. */
  String NAME = "dev.tenure:type=NativeMemory";

  /** Returns {@link MemoryStats#liveResources}. */
  long getLiveResources();

  /** Returns {@link MemoryStats#liveBytes}. */
  long getLiveBytes();

  /** Returns {@link MemoryStats#peakBytes}. */
  long getPeakBytes();

  /** Returns {@link MemoryStats#cachedBytes}. */
  long getCachedBytes();

  /** Returns {@link MemoryStats#scratchBytes}. */
  long getScratchBytes();

  /** Returns {@link MemoryStats#reservedBytes}. */
  long getReservedBytes();

  /** Returns {@link MemoryStats#bookkeepingBytes}. */
  default long getBookkeepingBytes() {
    return Memory.stats().bookkeepingBytes();
  }

  /** Returns {@link MemoryStats#limit}. */
  long getLimit();

  /** Returns {@link MemoryStats#systemAllocations}. */
  long getSystemAllocations();

  /** Returns {@link Memory#report}. */
  String report();

  /** Calls {@link Memory#trim}. */
  void trim();
}
