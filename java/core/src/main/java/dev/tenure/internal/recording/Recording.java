package dev.tenure.internal.recording;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.TraceException;
import dev.tenure.internal.Owned;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.ScopeStack;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A native recording. It joins no scope, and the {@link Mode} that began it ends it. */
public final class Recording extends Owned {
  /** What it is for, with the number by which that crosses. */
  public enum Purpose {
    DEFERRED(0),
    GRADIENT(1),
    TRACE(2);

    private final int code;

    Purpose(int code) {
      this.code = code;
    }
  }

  /** The traces that are in progress, on all threads. */
  private static final AtomicInteger TRACES = new AtomicInteger();

  private final Purpose purpose;

  /** The arrays that a trace has assigned to, which still hold their values from before it. */
  private final Set<Handle> assigned = Collections.newSetFromMap(new IdentityHashMap<>(4));

  private Recording(long id, Purpose purpose) {
    super(Handle.Kind.RECORDING, id);
    this.purpose = purpose;
  }

  static Recording begin(Purpose purpose) {
    long id = Collector.retrying(() -> Native.newRecording(purpose.code, Mode.unpausedThread()));
    Recording recording =
        Handle.adopt(id, made -> new Recording(made, purpose), made -> made.handle, null);
    if (purpose == Purpose.TRACE) {
      TRACES.incrementAndGet();
    }
    return recording;
  }

  /** Returns the one that the calling thread's operations go to, or null if they run at once. */
  public static @Nullable Recording current() {
    return ScopeStack.get().recording();
  }

  public long id() {
    return handle.id();
  }

  void setPaused(boolean paused) {
    Native.setPaused(handle.uncheckedId(), paused);
  }

  boolean hasEnded() {
    return handle.isClosed();
  }

  void end() {
    if (purpose == Purpose.TRACE && !hasEnded()) {
      TRACES.decrementAndGet();
    }
    handle.close();
  }

  public void noteAssignment(Handle target) {
    if (purpose == Purpose.TRACE) {
      assigned.add(target);
    }
  }

  /** Tells the current recording that the caller knows some axes of an array, or its size. */
  public static void noteSizesRead(Handle array, long axes, boolean size) {
    Recording recording = current();
    try {
      if (recording != null) {
        Native.guard(recording.id(), array.id(), axes, size);
      }
    } finally {
      Reference.reachabilityFence(recording);
    }
  }

  /** Returns the id of an array whose elements are about to be read. */
  public static long idForReading(Handle array) {
    Recording recording = current();
    if (recording != null && recording.assigned.contains(array)) {
      throw new TraceException(
          array
              + " has been assigned a traced value, so it cannot be read until the compiled"
              + " function has returned");
    }
    return array.id();
  }

  /**
   * Returns whether {@code output} has a gradient for any of the arrays that are being
   * differentiated.
   */
  public static boolean dependsOn(NDArray output, List<NDArray> watched) {
    Recording recording = requireNonNull(current());
    return !watched.isEmpty()
        && Batch.fenced(
            () ->
                Native.reaches(
                    recording.id(),
                    Batch.handleOf(output).id(),
                    Batch.handleOf(watched.get(0)).id()));
  }

  /**
   * Makes the exception for a native error. During a trace, it names any other thread that meets
   * one.
   */
  public static TraceException traceError(String message) {
    String thread = current() == null && TRACES.get() > 0 ? Mode.unpausedThread() : null;
    return new TraceException(thread == null ? message : "on thread '" + thread + "': " + message);
  }

  /** Refuses, during a trace, a change that later calls of the function would not repeat. */
  public static void refuseInTrace(String method, String advice) {
    Recording recording = current();
    if (recording != null && recording.purpose == Purpose.TRACE) {
      throw new TraceException(
          method
              + ": in a compiled function this would happen once, and not on every call. "
              + advice);
    }
  }
}
