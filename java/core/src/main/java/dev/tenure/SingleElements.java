package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeCalls;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.ScopeStack;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;

/**
 * Reading and writing one element. A value crosses as the bits of a {@code BOOL}, an {@code INT64}
 * or a {@code FLOAT64}.
 *
 * <p>The usual case is one native call that makes nothing. Any other goes the way of {@code get}
 * and {@code set}, and so means what they do.
 */
final class SingleElements {
  /** The most positions that cross as arguments of their own. */
  private static final int DIRECT = 3;

  /** That of an array of rank 0 on the CPU, for each dtype. */
  private static final List<Handle.Description> DESCRIPTIONS =
      Arrays.stream(DType.values())
          .map(dtype -> new Handle.Description(Shape.of(), dtype, Device.cpu().index()))
          .toList();

  private SingleElements() {}

  static NDArray select(int operation, NDArray array, String index) {
    return select(operation, array, IndexParser.shared(index));
  }

  /** Runs {@code get}. One element stays a number in its handle until more is asked of it. */
  static NDArray select(int operation, NDArray array, Index[] index) {
    ScopeStack stack = ScopeStack.get();
    Scope scope = stack.current();
    if (isOneElement(array, index)
        && stack.recording() == null
        && Scope.arenaOf(scope) == 0
        && !array.dtype().isComplex()) {
      stack.checkCancelled();
      DType dtype = array.dtype();
      long bits = elementAtHand(array, widest(dtype), index);
      if (bits != NativeCalls.NOT_AT_HAND) {
        return NDArray.adoptElement(DESCRIPTIONS.get(Native.code(dtype)), bits, scope);
      }
    }
    return new Call(operation).put(array).put(index).run();
  }

  private static long elementAtHand(NDArray array, DType dtype, Index[] index) {
    try {
      return NativeCalls.elementAtHand(
          array.id(), Native.code(dtype), index.length, at(index, 0), at(index, 1), at(index, 2));
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  /** As {@link Resource#item}, with no native call for most elements that are still numbers. */
  static long item(NDArray array, DType dtype) {
    Handle handle = array.handle();
    if (handle.uncheckedId() == Handle.UNMADE && isEager()) {
      DType held = widest(array.dtype());
      if (held == dtype) {
        return handle.number();
      } else if (dtype == DType.FLOAT64) {
        return Double.doubleToRawLongBits((double) handle.number());
      }
    }
    return array.item(dtype);
  }

  /** Runs {@code set} for a number. */
  static void set(NDArray array, DType dtype, long bits, Index[] index) {
    if (isOneElement(array, index)) {
      set(array, dtype, bits, index.length, at(index, 0), at(index, 1), at(index, 2));
    } else {
      Call.updating(array).put(index).put(dtype).put(bits).set();
    }
  }

  private static boolean isOneElement(NDArray array, Index[] index) {
    for (Index item : requireNonNull(index, "the index is null")) {
      if (!requireNonNull(item, "an item of the index is null").isPosition()) {
        return false;
      }
    }
    return index.length > 0 && index.length <= DIRECT && index.length == array.rank();
  }

  private static DType widest(DType dtype) {
    return dtype.isFloat() ? DType.FLOAT64 : dtype.isInteger() ? DType.INT64 : DType.BOOL;
  }

  private static long at(Index[] index, int axis) {
    return axis < index.length ? index[axis].position() : 0;
  }

  static long get(NDArray array, DType dtype, long[] index) {
    return requireNonNull(index, "the index is null").length <= DIRECT
        ? get(array, dtype, index.length, at(index, 0), at(index, 1), at(index, 2))
        : throughView(array, dtype, index);
  }

  static long get(NDArray array, DType dtype, int count, long i, long j, long k) {
    if (isEager()) {
      try {
        return NativeCalls.element(array.id(), Native.code(dtype), count, i, j, k);
      } catch (Shortage pending) {
        // The other way frees memory and tries again.
      } finally {
        Reference.reachabilityFence(array);
      }
    }
    return throughView(array, dtype, Arrays.copyOf(new long[] {i, j, k}, count));
  }

  static void set(NDArray array, DType dtype, long bits, long[] index) {
    if (requireNonNull(index, "the index is null").length <= DIRECT) {
      set(array, dtype, bits, index.length, at(index, 0), at(index, 1), at(index, 2));
    } else {
      throughUpdate(array, dtype, bits, index);
    }
  }

  static void set(NDArray array, DType dtype, long bits, int count, long i, long j, long k) {
    try {
      if (isEager()
          && NativeCalls.setElement(array.id(), Native.code(dtype), bits, count, i, j, k)) {
        return;
      }
    } finally {
      Reference.reachabilityFence(array);
    }
    throughUpdate(array, dtype, bits, Arrays.copyOf(new long[] {i, j, k}, count));
  }

  private static boolean isEager() {
    ScopeStack stack = ScopeStack.get();
    stack.checkCancelled();
    return stack.recording() == null;
  }

  private static long at(long[] index, int axis) {
    return axis < index.length ? index[axis] : 0;
  }

  static Complex getComplex(NDArray array, long[] index) {
    try (NDArray element = array.get(items(array, requireNonNull(index, "the index is null")))) {
      return element.toComplex();
    }
  }

  private static long throughView(NDArray array, DType dtype, long[] index) {
    try (NDArray element = array.get(items(array, index))) {
      return element.item(dtype);
    }
  }

  private static void throughUpdate(NDArray array, DType dtype, long bits, long[] index) {
    Call.updating(array).put(items(array, index)).put(dtype).put(bits).set();
  }

  private static Index[] items(NDArray array, long[] index) {
    if (index.length != array.rank()) {
      throw new IndexException(
          "one element of shape %s takes a position for each axis, and not %d"
              .formatted(array.sizes(), index.length));
    }
    return Arrays.stream(index).mapToObj(Index::at).toArray(Index[]::new);
  }
}
