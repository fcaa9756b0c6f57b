package dev.tenure.internal.scope;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers large immutable collections that hold no resource and never can, so that returning one
 * again costs no search. It is a cache: an entry may give way to another.
 */
final class PlainData {
  private static final int SLOTS = 1024;

  private static final AtomicReferenceArray<@Nullable WeakReference<Object>> KNOWN =
      new AtomicReferenceArray<>(SLOTS);

  private PlainData() {}

  static boolean contains(Object collection) {
    WeakReference<Object> entry = KNOWN.get(slotOf(collection));
    return entry != null && entry.refersTo(collection);
  }

  static void add(Object collection) {
    KNOWN.set(slotOf(collection), new WeakReference<>(collection));
  }

  private static int slotOf(Object collection) {
    return System.identityHashCode(collection) & (SLOTS - 1);
  }
}
