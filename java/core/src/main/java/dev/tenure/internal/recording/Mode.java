package dev.tenure.internal.recording;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.scope.ScopeStack;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one thread's work during which operations go to one recording, or to none. Modes
 * nest, and closing one closes those inside it.
 */
public final class Mode implements AutoCloseable {
  private final ScopeStack stack;
  private final @Nullable Mode outer;
  private final @Nullable Recording recording;
  private final boolean owner;

  /** Whether it is a pause, or lies inside one. */
  private final boolean paused;

  /** The recording that it pauses, until it ends. */
  private @Nullable Recording interrupted;

  /** Another thread may set it, and leave the mode for its own thread to step out of. */
  private volatile boolean closed;

  private Mode(ScopeStack stack, @Nullable Recording recording, boolean owner) {
    this.stack = stack;
    this.outer = stack.mode;
    this.recording = recording;
    this.owner = owner;
    this.paused = recording == null || (outer != null && outer.paused);
  }

  /** Enters a new recording. */
  public static Mode begin(Recording.Purpose purpose) {
    return enter(Recording.begin(purpose), true);
  }

  /** Enters a recording that outlasts the mode. */
  public static Mode visit(Recording recording) {
    return enter(recording, false);
  }

  /** Goes on with the current recording, or if there is none enters a new one. */
  public static Mode joinOrBegin(Recording.Purpose purpose) {
    Recording current = Recording.current();
    return current == null ? begin(purpose) : enter(current, false);
  }

  /** Enters a mode in which operations run at once. */
  public static Mode pause() {
    Recording current = Recording.current();
    Mode pause = enter(null, false);
    if (current != null) {
      current.setPaused(true);
      pause.interrupted = current;
    }
    return pause;
  }

  /**
   * Returns the calling thread's name, or null during a pause. Native code asks when the thread
   * computes with an array that another is differentiating.
   */
  static @Nullable String unpausedThread() {
    ScopeStack stack = ScopeStack.get();
    var unused = recordingOf(stack); // Steps out of the modes that have been closed.
    if (stack.mode != null && stack.mode.paused) {
      return null;
    }
    Thread thread = Thread.currentThread();
    return thread.getName().isEmpty() ? thread.toString() : thread.getName();
  }

  private static Mode enter(@Nullable Recording recording, boolean owner) {
    ScopeStack stack = ScopeStack.get();
    Mode mode = new Mode(stack, recording, owner);
    stack.mode = mode;
    return mode;
  }

  /** Returns the recording of the innermost open mode of a thread, which is the calling one. */
  public static @Nullable Recording recordingOf(ScopeStack stack) {
    while (stack.mode != null && stack.mode.isClosed()) {
      stack.mode = stack.mode.outer;
    }
    return stack.mode == null ? null : stack.mode.recording;
  }

  /** Returns its recording. It is not a pause. */
  public Recording recording() {
    return requireNonNull(recording);
  }

  /** Returns whether it began its recording. */
  public boolean isOutermost() {
    return owner;
  }

  public boolean isClosed() {
    return closed || (recording != null && recording.hasEnded());
  }

  @Override
  public void close() {
    if (!closed && stack == ScopeStack.get() && isOnStack()) {
      for (Mode inner = stack.mode; inner != null && inner != this; inner = inner.outer) {
        inner.end();
      }
      stack.mode = outer;
    }
    end();
  }

  private boolean isOnStack() {
    Mode mode = stack.mode;
    while (mode != null && mode != this) {
      mode = mode.outer;
    }
    return mode == this;
  }

  private void end() {
    closed = true;
    if (interrupted != null) {
      interrupted.setPaused(false);
      interrupted = null;
    }
    if (owner) {
      recording().end();
    }
  }
}
