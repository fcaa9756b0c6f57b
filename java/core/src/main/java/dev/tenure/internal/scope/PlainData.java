package dev.tenure.internal.scope;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers large immutable collections that hold no resource and never can, so that returning one
 * again costs no search. It is a cache: an entry may give way to another.
 */
final class PlainData {
  /** For a search that passes over functions. */
  static final PlainData AS_DATA = new PlainData();

  /** For the search of a {@link Closure}. */
  static final PlainData IN_CLOSURES = new PlainData();

  private static final int SLOTS = 1024;

  private final AtomicReferenceArray<@Nullable WeakReference<Object>> known =
      new AtomicReferenceArray<>(SLOTS);

  private PlainData() {}

  boolean contains(Object collection) {
    WeakReference<Object> entry = known.get(slotOf(collection));
    return entry != null && entry.refersTo(collection);
  }

  void add(Object collection) {
    known.set(slotOf(collection), new WeakReference<>(collection));
  }

  private static int slotOf(Object collection) {
    return System.identityHashCode(collection) & (SLOTS - 1);
  }
}
