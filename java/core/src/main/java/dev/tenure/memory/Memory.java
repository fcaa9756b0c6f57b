package dev.tenure.memory;

import static java.util.Objects.requireNonNull;

import dev.tenure.Action;
import dev.tenure.ArgumentException;
import dev.tenure.Device;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.diagnostics.AllocationSites;
import dev.tenure.internal.diagnostics.Report;

/** Shows and bounds the native memory that Tenure holds. */
public final class Memory {
  private Memory() {}

  /** Returns the counters of the CPU. They are always on. */
  public static MemoryStats stats() {
    return stats(Device.cpu());
  }

  /** Returns the counters of a device. */
  public static MemoryStats stats(Device device) {
    return new MemoryStats(Native.stats(index(device)));
  }

  /** Lowers {@link MemoryStats#peakBytes} to the bytes now live, on every device. */
  public static void resetPeak() {
    Native.resetPeak();
  }

  /**
   * Bounds {@link MemoryStats#reservedBytes} and, on the CPU, {@link MemoryStats#bookkeepingBytes}
   * beyond its first 4 MiB. A request that would pass the limit empties the cache, asks for a
   * garbage collection, and then throws {@link dev.tenure.OutOfNativeMemoryException}.
   *
   * <p>The default is what the maximum heap leaves of nine tenths of the memory that the process's
   * control group allows, and at least a quarter of that memory. On a GPU it is all of the card.
   * Lowering the limit closes nothing.
   */
  public static void setLimit(Device device, long bytes) {
    Native.setLimit(index(device), checked(bytes));
  }

  /**
   * Bounds {@link MemoryStats#cachedBytes}, and empties the cache. The default is 1 GiB, or a
   * quarter of the default limit if that is less. On a GPU it is half of the card.
   */
  public static void setCacheLimit(Device device, long bytes) {
    Native.setCacheLimit(index(device), checked(bytes));
  }

  private static int index(Device device) {
    return requireNonNull(device, "the device is null").index();
  }

  private static long checked(long bytes) {
    if (bytes < 0) {
      throw new ArgumentException("a limit cannot be negative, and this one is " + bytes);
    }
    return bytes;
  }

  /** Gives back every device's cache, and the workspaces of threads that have ended. */
  public static void trim() {
    Collector.sweep();
    Native.trim();
  }

  /**
   * Sets whether new resources record where they are made and closed, as {@code
   * -Dtenure.tracing=true} does from the start. It costs some microseconds for each.
   *
   * <p>{@link #report} then groups them by that place, using one after it is closed names both
   * places, and one that the collector has to free is logged to {@code dev.tenure}, once per place.
   */
  public static void setTracing(boolean on) {
    AllocationSites.setOn(on);
  }

  /** Describes the counters and the live resources, largest first. The wording may change. */
  public static String report() {
    return stats() + "\n" + Report.liveResources();
  }

  /**
   * Runs {@code body} with tracing on, for use in tests.
   *
   * @throws AssertionError naming where they were made, if resources that any thread made meanwhile
   *     are still open or were left to the collector. A thread's own workspaces do not count, and
   *     nor does what belonged to a scope that has closed.
   */
  public static <E extends Exception> void assertNoLeaks(Action<E> body) throws E {
    AllocationSites.assertNoLeaks(body);
  }

  /**
   * Registers a {@link NativeMemoryMXBean} with the platform's server, unless that has been done.
   */
  public static void registerMXBean() {
    NativeMemoryBean.register();
  }
}
