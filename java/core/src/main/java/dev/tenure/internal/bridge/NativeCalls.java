package dev.tenure.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The native methods for calls by name, and for sizes in traces. What {@link Native} says of ids
 * holds here.
 */
public final class NativeCalls extends NativeMethods {
  static {
    Native.link();
  }

  private NativeCalls() {}

  /**
   * Describes an operation, or returns null if none has this name. A {@code long[]} has its number,
   * whether it gives a list, and whether each parameter is optional. The name, the kind and the
   * default of each follow, where the empty string is no default.
   */
  public static native Object @Nullable [] signature(String name);

  /** As {@link Native#guard}, if the trace has not ended and the array is one of its own. */
  public static native void guardIfOwn(long trace, long array, long axes, boolean size);
}
