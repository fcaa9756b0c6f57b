package dev.tenure.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The native methods for calls by name, for single elements, and for sizes in traces. What {@link
 * Native} says of ids holds here.
 */
public final class NativeCalls extends NativeMethods {
  static {
    Native.link();
  }

  /** As a float this is a NaN. An integer that equals it takes the long way, to the same result. */
  public static final long NOT_AT_HAND = Long.MAX_VALUE;

  private NativeCalls() {}

  /**
   * Describes an operation, or returns null if none has this name. A {@code long[]} has its number,
   * whether it gives a list, and whether each parameter is optional. The name, the kind and the
   * default of each follow, where the empty string is no default.
   */
  public static native Object @Nullable [] signature(String name);

  /** As {@link Native#item}, for the element at the first {@code count} of three positions. */
  public static native long element(long id, int dtype, int count, long i, long j, long k);

  /**
   * As {@link #element}, where {@code dtype} holds every value of the array's. It returns {@link
   * #NOT_AT_HAND} in place of throwing, and unless the element can be read where it lies.
   */
  public static native long elementAtHand(long id, int dtype, int count, long i, long j, long k);

  /**
   * Makes an array of rank 0 from what {@link #elementAtHand} gave for an array of {@code dtype}.
   */
  public static native long arrayOfElement(int dtype, long bits);

  /** Changes that element if that can be done where it lies, and returns whether it could. */
  public static native boolean setElement(
      long id, int dtype, long bits, int count, long i, long j, long k);

  /**
   * As {@link Native#call}, for sixteen words. So many arguments cross in less time than an array.
   * An operation of -1 stands for {@link Native#set}.
   */
  public static native long callWide(
      int operation,
      long arena,
      long w0,
      long w1,
      long w2,
      long w3,
      long w4,
      long w5,
      long w6,
      long w7,
      long w8,
      long w9,
      long w10,
      long w11,
      long w12,
      long w13,
      long w14,
      long w15);

  /** As {@link Native#guard}, if the trace has not ended and the array is one of its own. */
  public static native void guardIfOwn(long trace, long array, long axes, boolean size);
}
