package dev.tenure.internal.scope;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells how much of a Clojure sequence has been computed already, and computes no more. */
public final class LazySequences {
  private final Map<List<Object>, Method> methods = new HashMap<>();
  private long count;

  private LazySequences() {}

  /** Returns how many elements of {@code sequence} are known to be there. */
  public static long realised(Object sequence) {
    LazySequences walk = new LazySequences();
    // A sequence can be its own tail. Such a loop comes back to a cell that was marked.
    Object marked = null;
    long cells = 0;
    for (Object cell = sequence; cell != null && cell != marked; cell = walk.pass(cell)) {
      if (Long.bitCount(++cells) == 1) {
        marked = cell;
      }
    }
    return walk.count;
  }

  /** Counts the elements of one cell, and returns the next if it is there. */
  private @Nullable Object pass(Object cell) {
    switch (cell.getClass().getName()) {
      case "clojure.lang.LazySeq" -> {
        return Boolean.TRUE.equals(call(cell, "isRealized")) ? call(cell, "seq") : null;
      }
      case "clojure.lang.Cons" -> {
        count++;
        return call(cell, "more");
      }
      case "clojure.lang.ChunkedCons" -> {
        Object chunk = requireNonNull(call(cell, "chunkedFirst"));
        count += (Integer) requireNonNull(call(chunk, "count"));
        return call(cell, "chunkedMore");
      }
      default -> {
        Contents contents = Contents.of(cell.getClass());
        if (contents != null
            && contents.kind() != Contents.Kind.LAZY
            && cell instanceof Collection<?> rest) {
          count += rest.size();
        }
        return null;
      }
    }
  }

  private @Nullable Object call(Object receiver, String name) {
    Class<?> type = receiver.getClass();
    return Reflection.invoke(
        methods.computeIfAbsent(List.of(type, name), key -> Reflection.method(type, name)),
        receiver);
  }
}
