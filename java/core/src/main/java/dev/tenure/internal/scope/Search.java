package dev.tenure.internal.scope;

import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import dev.tenure.ResourceHolder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the resources in a value, however nested or cyclic it is. */
public final class Search {
  /** The most elements of lazy sequences that one search may compute. */
  public static final int MAX_LAZY = 1_000_000;

  /** A collection that took fewer steps is not worth a place in {@link PlainData}. */
  private static final int WORTH_REMEMBERING = 256;

  /** A container that is being read. */
  private static final class Visit {
    final Object container;
    final Iterator<?> items;
    final boolean inClosure;
    final long firstStep;

    /** How many more of its items are there without being computed. */
    long ready = Long.MAX_VALUE;

    /** Whether it cannot change, and nothing in it so far could lead to a resource. */
    boolean isPlain;

    Visit(Object container, Iterator<?> items, boolean inClosure, long firstStep) {
      this.container = container;
      this.items = items;
      this.inClosure = inClosure;
      this.firstStep = firstStep;
    }
  }

  private final List<AutoCloseable> resources = new ArrayList<>();

  /** What has been met, and whether it proved plain. Closures are read otherwise, so apart. */
  private final IdentityHashMap<Object, Boolean> seen = new IdentityHashMap<>();

  private final IdentityHashMap<Object, Boolean> seenInClosures = new IdentityHashMap<>(2);

  /** There is no recursion, so depth does not matter. */
  private final Deque<Visit> path = new ArrayDeque<>();

  private long steps;
  private int computed;

  private Search() {}

  static Search of(@Nullable Object value) {
    Search search = new Search();
    var unused = search.meet(value, false);
    while (!search.path.isEmpty()) {
      Visit visit = search.path.getLast();
      try {
        search.advance(visit);
      } catch (ConcurrentModificationException changed) {
        if (!visit.inClosure) {
          throw changed;
        }
        // A function may capture what other threads use, and its scope must still close.
        search.path.removeLast();
        search.path.forEach(outer -> outer.isPlain = false);
      }
    }
    return search;
  }

  /** Returns whether there is an array anywhere in {@code value}. */
  public static boolean findsArray(Object value) {
    return of(value).resources.stream().anyMatch(NDArray.class::isInstance);
  }

  /** Returns each resource once. */
  List<AutoCloseable> resources() {
    return resources;
  }

  /** Returns how many objects it looked at. */
  long steps() {
    return steps;
  }

  private void advance(Visit visit) {
    if (visit.items.hasNext()) {
      if (--visit.ready < 0 && ++computed > MAX_LAZY) {
        throw new ArgumentException(
            "the result has a lazy sequence that is endless, or longer than the limit of 1,000,000"
                + " elements. It must be realised before its scope closes: take fewer elements, or"
                + " return a vector.");
      }
      visit.isPlain &= meet(visit.items.next(), visit.inClosure);
      return;
    }
    path.removeLast();
    if (visit.isPlain) {
      met(visit.inClosure).put(visit.container, true);
      if (steps - visit.firstStep >= WORTH_REMEMBERING) {
        known(visit.inClosure).add(visit.container);
      }
    } else if (!path.isEmpty()) {
      path.getLast().isPlain = false;
    }
  }

  /**
   * Returns false if the object is known not to be plain. One that it begins to read tells later.
   */
  private boolean meet(@Nullable Object object, boolean inClosure) {
    steps++;
    if (object == null) {
      return true;
    }
    if (object instanceof Closure closure) {
      var unused = meet(closure.value(), true);
      return false;
    }
    Contents contents = Contents.of(object.getClass());
    if (contents != null && contents.kind() == Contents.Kind.CAPTURING && !inClosure) {
      contents = null;
    }
    if (contents == null && !(object instanceof AutoCloseable)) {
      return true;
    }
    boolean isImmutable = contents != null && contents.isImmutable(inClosure);
    if (isImmutable && known(inClosure).contains(object)) {
      return true;
    }
    Boolean wasPlain = met(inClosure).putIfAbsent(object, false);
    if (wasPlain != null) {
      return wasPlain;
    }
    if (object instanceof AutoCloseable resource && !met(!inClosure).containsKey(object)) {
      resources.add(resource);
    }
    if (contents == null) {
      return false;
    }
    // Counting comes first, since even making an iterator may realise an element.
    boolean computes = contents.kind() == Contents.Kind.LAZY && !inClosure;
    long ready = computes ? LazySequences.realised(object) : Long.MAX_VALUE;
    Visit visit = new Visit(object, contents.read(object, inClosure), inClosure, steps);
    visit.ready = ready;
    visit.isPlain =
        isImmutable && !(object instanceof AutoCloseable || object instanceof ResourceHolder);
    path.addLast(visit);
    return true;
  }

  private static PlainData known(boolean inClosure) {
    return inClosure ? PlainData.IN_CLOSURES : PlainData.AS_DATA;
  }

  private IdentityHashMap<Object, Boolean> met(boolean inClosure) {
    return inClosure ? seenInClosures : seen;
  }
}
