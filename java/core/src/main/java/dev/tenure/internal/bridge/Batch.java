package dev.tenure.internal.bridge;

import static java.util.Objects.requireNonNull;

import dev.tenure.Body;
import dev.tenure.NDArray;
import dev.tenure.internal.Access;
import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.lang.ref.Reference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists of arrays, on their way to and from native code. */
public final class Batch {
  private Batch() {}

  /** Returns a copy that no other thread can change, after checking for nulls. */
  public static List<NDArray> snapshot(List<NDArray> arrays, String what) {
    NDArray[] copy =
        requireNonNull(arrays, () -> "the list of " + what + " is null").toArray(new NDArray[0]);
    for (NDArray array : copy) {
      requireNonNull(array, () -> "one of the " + what + " is null");
    }
    return List.of(copy);
  }

  /** Returns their ids, which hold for as long as the arrays are reachable. */
  public static long[] ids(List<NDArray> arrays) {
    long[] ids = new long[arrays.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = handleOf(arrays.get(i)).id();
    }
    return ids;
  }

  public static Handle handleOf(NDArray array) {
    return FieldCopies.require(Access.get().handleOf(array), array);
  }

  /** Gives new native arrays to the current scope. If it fails, all are freed. */
  public static List<NDArray> adopt(long[] ids) {
    try {
      Scope scope = Scope.current();
      NDArray[] arrays = new NDArray[ids.length];
      for (int i = 0; i < ids.length; i++) {
        arrays[i] = Access.get().adopt(ids[i], scope);
      }
      return List.of(arrays);
    } catch (Throwable failure) {
      Native.freeAll(ids, ids.length);
      throw failure;
    }
  }

  /**
   * Makes a native call, again if memory is short, while what {@code call} captures stays
   * reachable.
   */
  public static <T extends @Nullable Object, E extends Exception> T fenced(Body<T, E> call)
      throws E {
    try {
      return Collector.retrying(call);
    } finally {
      Reference.reachabilityFence(call);
    }
  }

  /** As {@link #fenced}, for a call that gives new arrays, and so can be cancelled. */
  public static List<NDArray> from(Body<long[], RuntimeException> call) {
    Watch.check();
    return adopt(fenced(call));
  }
}
