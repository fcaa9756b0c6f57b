package dev.tenure.internal;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeMethods;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.util.function.LongSupplier;

/**
 * What tenure-arrow needs to move flat, numeric data through the {@code ArrowArray} structure of
 * Arrow's C data interface.
 *
 * <p>These are the only calls that take an address, which nothing can check. So they are lent to
 * that package alone.
 */
public final class ArrowBridge extends NativeMethods {
  private ArrowBridge() {}

  /** Returns the bridge to a caller that proves to be tenure-arrow. */
  public static ArrowBridge openFor(MethodHandles.Lookup caller) {
    if (!caller.hasFullPrivilegeAccess()
        || !caller.lookupClass().getPackageName().equals("dev.tenure.interop.arrow")) {
      throw new ArgumentException("ArrowBridge is for tenure-arrow, not " + caller);
    }
    return new ArrowBridge();
  }

  /** Throws if the calling thread's calls have been cancelled. */
  public static void checkCancelled() {
    Watch.check();
  }

  /**
   * Makes an array in the current scope of the values in a structure, and ignores their validity.
   *
   * @param structure fills a structure, whose buffer has all the values that it claims, and gives
   *     its address. It is asked again if memory was short.
   * @param keep whether the array may keep the buffer, and mark the structure as released
   */
  public NDArray importArray(LongSupplier structure, DType dtype, long[] shape, boolean keep) {
    Scope scope = Scope.current();
    long arena = Scope.arenaOf(scope);
    long id =
        Collector.retrying(
            () -> importArrow(arena, structure.getAsLong(), Native.code(dtype), shape, keep));
    return Access.get().adopt(id, scope);
  }

  /** Fills an empty structure with the elements of an array, in row-major order. */
  public void exportArray(NDArray array, long structure, boolean share) {
    try {
      long id = Recording.idForReading(Batch.handleOf(array));
      Collector.retrying(
          () -> {
            if (share) {
              Native.relocate(id, 0);
            }
            exportArrow(id, structure, share);
            return array;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  private static native long importArrow(
      long arena, long address, int dtype, long[] shape, boolean keep);

  private static native void exportArrow(long id, long address, boolean share);
}
