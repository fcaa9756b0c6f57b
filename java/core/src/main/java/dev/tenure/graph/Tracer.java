package dev.tenure.graph;

import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.TraceException;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.scope.Handle;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides when a compiled function is traced and by which thread, and warns if that is always. */
final class Tracer {
  /** As many as native code keeps, unless it is told otherwise. */
  private static final int DEFAULT_KEPT = 32;

  /** A new trace fits at once, unless another thread changes what decides a shape in between. */
  private static final int MOST_TRACES = 8;

  /** So many traces in a row are a warm-up, however few signatures are kept. */
  private static final int WARM_UP = 16;

  /** How many traces a warm call makes up for. Two calls in three may trace with no warning. */
  private static final int FORGIVEN = 2;

  private static final int MOST_KINDS = 256;

  /** What a shapeless function is traced for, of one input. */
  private record Kind(DType dtype, int rank, int device) {
    static Kind of(Handle.Description input) {
      return new Kind(input.dtype(), input.shape().rank(), input.device());
    }
  }

  private final boolean shapeless;
  private final Claims claims = new Claims();
  private final AtomicLong traces = new AtomicLong();

  /** The inputs for which a shapeless function has had a first trace. */
  private final Set<List<Kind>> kindsMet = ConcurrentHashMap.newKeySet();

  private volatile int kept = DEFAULT_KEPT;

  /** The traces that no warm call has made up for. Races on it only shift the warning a little. */
  private int excess;

  private boolean hasWarned;

  Tracer(boolean shapeless) {
    this.shapeless = shapeless;
  }

  long count() {
    return traces.get();
  }

  void setKept(int count) {
    kept = count;
  }

  /** Notes a call that needed no trace. Once the function has settled, this writes nothing. */
  void noteWarmCall() {
    if (excess > 0) {
      excess -= FORGIVEN;
    }
  }

  /** Repeats a {@code call} that gave null, once this thread or another has run {@code trace}. */
  <T> T traceAndCall(List<NDArray> inputs, Runnable trace, Supplier<@Nullable T> call) {
    List<Handle.Description> signature =
        inputs.stream().map(input -> Batch.handleOf(input).description()).toList();
    List<Kind> kinds = signature.stream().map(Kind::of).toList();
    while (true) {
      // A first trace may serve all sizes, so calls of other sizes wait for it too.
      boolean isFirst = shapeless && !kindsMet.contains(kinds);
      try (Claims.Claim claim = claims.takeOrAwait(isFirst ? kinds : signature)) {
        if (claim != null && !isFirst) {
          return callOrTrace(signature, trace, call);
        }
        if (claim != null && !kindsMet.contains(kinds)) {
          trace(signature, trace);
          if (kindsMet.size() >= MOST_KINDS) {
            kindsMet.clear();
          }
          kindsMet.add(kinds);
        }
      }
      T result = call.get();
      if (result != null) {
        return result;
      }
    }
  }

  private <T> T callOrTrace(
      List<Handle.Description> signature, Runnable trace, Supplier<@Nullable T> call) {
    // Another thread may have traced it since this one's last try.
    T result = call.get();
    for (int misfits = 0; result == null; ) {
      if (misfits == MOST_TRACES) {
        throw new TraceException(
            "the function reads a shape that changes between each trace and its run. Do not let"
                + " other threads change the arrays, scalars or generators that decide it.");
      }
      long before = count();
      trace(signature, trace);
      result = call.get();
      // Enough traces by other threads push this one out, which is not its fault.
      misfits += count() - before > kept ? 0 : 1;
    }
    return result;
  }

  private void trace(List<Handle.Description> signature, Runnable trace) {
    trace.run();
    traces.incrementAndGet();
    if (isTimeToWarn()) {
      System.getLogger("dev.tenure").log(Level.WARNING, warning(signature));
    }
  }

  private synchronized boolean isTimeToWarn() {
    if (hasWarned) {
      return false;
    }
    excess = Math.max(excess, 0) + 1;
    hasWarned = excess > Math.max(kept, WARM_UP);
    return hasWarned;
  }

  private String warning(List<Handle.Description> signature) {
    String advice =
        shapeless
            ? "Its code reads a size that changes, with shape(), dim(), size() or unstack(). Take"
                + " that size from ND.dimOf or ND.shapeOf and pass it to Operations.call, or use"
                + " -1 in reshape."
            : "If its inputs' sizes vary, use Transforms.compileShapeless, or pad them to a few"
                + " sizes.";
    return ("%s: nearly every call of a function traces it again, which is slower than not"
            + " compiling it. It has been traced %s times, last for inputs of shapes %s. %s If"
            + " more than %s signatures recur, raise keepSignatures.")
        .formatted(
            shapeless ? "compileShapeless" : "compile",
            count(),
            signature.stream().limit(8).map(Handle.Description::shape).toList(),
            advice,
            kept);
  }
}
