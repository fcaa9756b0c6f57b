package dev.tenure.internal.recording;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.ScopedResource;
import dev.tenure.TraceException;
import dev.tenure.graph.Operator;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeCalls;
import dev.tenure.internal.bridge.NativeOperators;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.ScopeStack;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A native recording. It joins no scope, and the {@link Mode} that began it ends it. */
public final class Recording extends ScopedResource {
  /** What it is for, with the number by which that crosses. */
  public enum Purpose {
    DEFERRED(0),
    GRADIENT(1),
    TRACE(2),
    BODY(3);

    private final int code;

    Purpose(int code) {
      this.code = code;
    }
  }

  /** The traces that are in progress, on all threads. */
  private static final Set<Recording> TRACES = ConcurrentHashMap.newKeySet();

  private final Purpose purpose;

  /** The arrays that a trace has assigned to, which still hold their values from before it. */
  private final Set<Handle> assigned = Collections.newSetFromMap(new IdentityHashMap<>(4));

  /** For a body, the recording that its loop or branch is in. */
  private @Nullable Recording outer;

  /** The operators that it has recorded, with those of its bodies. Null until there is one. */
  private @Nullable Set<Operator> operators;

  private Recording(long id, Purpose purpose) {
    super(Handle.Kind.RECORDING, id);
    this.purpose = purpose;
  }

  static Recording begin(Purpose purpose) {
    return adopt(
        Collector.retrying(() -> Native.newRecording(purpose.code, Mode.unpausedThread())),
        purpose);
  }

  /** Begins the recording of a loop's or a branch's body in this one. The caller must end it. */
  public Recording beginBody() {
    Recording body = adopt(Batch.fenced(() -> Native.newBody(id())), Purpose.BODY);
    body.outer = this;
    return body;
  }

  /** Notes that the loop or the branch with this body is part of the recording around it. */
  public void passAssignmentsOut() {
    assigned.forEach(requireNonNull(outer)::noteAssignment);
  }

  /** Keeps operators reachable for as long as its results may need them. */
  public void hold(Collection<Operator> used) {
    if (outer != null) {
      outer.hold(used);
    } else if (operators != null) {
      operators.addAll(used);
    } else if (!used.isEmpty()) {
      Set<Operator> held = new HashSet<>(used);
      NativeOperators.keep(id(), held);
      operators = held;
    }
  }

  /** Returns the operators that a function or a symbol must hold, if it is made from this. */
  public List<Operator> operators() {
    if (outer != null) {
      return outer.operators();
    }
    return operators == null ? List.of() : List.copyOf(operators);
  }

  private boolean isTraced() {
    return purpose == Purpose.TRACE || purpose == Purpose.BODY;
  }

  private static Recording adopt(long id, Purpose purpose) {
    Recording recording =
        Handle.adopt(id, made -> new Recording(made, purpose), made -> made.handle, null);
    if (recording.isTraced()) {
      TRACES.add(recording);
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

  public void end() {
    if (isTraced()) {
      TRACES.remove(this);
    }
    handle.close();
  }

  public void noteAssignment(Handle target) {
    if (isTraced()) {
      assigned.add(target);
    }
  }

  /** Tells the recordings concerned that the caller knows some axes of an array, or its size. */
  public static void noteSizesRead(Handle array, long axes, boolean size) {
    Recording recording = current();
    try {
      if (recording != null) {
        Native.guard(recording.id(), array.id(), axes, size);
      }
      // A traced array's size may be read in a pause, or by another thread.
      noteInTraces(array, axes, size);
    } finally {
      Reference.reachabilityFence(recording);
    }
  }

  /** As {@link #noteSizesRead}, but only if the array is traced, and on whichever thread. */
  public static void noteInTraces(Handle array, long axes, boolean size) {
    if (!TRACES.isEmpty()) {
      for (Recording trace : TRACES) {
        NativeCalls.guardIfOwn(trace.handle.uncheckedId(), array.id(), axes, size);
      }
    }
  }

  /** Returns the id of an array whose elements are about to be read. */
  public static long idForReading(Handle array) {
    for (Recording recording = current(); recording != null; recording = recording.outer) {
      if (recording.assigned.contains(array)) {
        throw new TraceException(
            "%s has been assigned a traced value, so it cannot be read until the %s has returned"
                .formatted(
                    array, recording.outer == null ? "compiled function" : "loop or branch"));
      }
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
    String thread = current() == null && !TRACES.isEmpty() ? Mode.unpausedThread() : null;
    return new TraceException(thread == null ? message : "on thread '" + thread + "': " + message);
  }

  /** Refuses, during a trace, a change that later calls of the function would not repeat. */
  public static void refuseInTrace(String method, String advice) {
    Recording recording = current();
    if (recording != null && recording.isTraced()) {
      throw new TraceException(
          method
              + (recording.outer == null
                  ? ": in a compiled function this would happen once, and not on every call. "
                  : ": in a loop, a branch, vmap or recompute, this would happen just once. ")
              + advice);
    }
  }
}
