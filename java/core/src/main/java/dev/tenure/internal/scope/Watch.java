package dev.tenure.internal.scope;

import dev.tenure.Body;
import dev.tenure.CancelledException;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeMethods;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one thread's work during which its calls can be cancelled. Watches nest.
 *
 * <p>Java {@linkplain #check checks} before each call that computes. During a long one, native code
 * {@linkplain #state asks} about once a millisecond, for as long as any thread has a watch.
 */
public final class Watch extends NativeMethods {
  /** What can cancel a watch. */
  @FunctionalInterface
  public interface Trigger {
    /** Returns why it has fired, or null. It takes no lock, since native code may hold some. */
    @Nullable String reason();
  }

  // The answers of state(), which rust/jni/src/watch.rs reads.
  private static final int UNWATCHED = 0;
  private static final int WATCHED = 1;
  private static final int FIRED = 2;

  private static final long WAIT_MILLIS = 2;

  private final Trigger trigger;
  private final @Nullable Watch outer;

  private Watch(Trigger trigger, @Nullable Watch outer) {
    this.trigger = trigger;
    this.outer = outer;
  }

  /** Runs {@code body}, whose calls stop if {@code trigger} fires or the thread is interrupted. */
  public static <T extends @Nullable Object, E extends Exception> T within(
      Trigger trigger, Body<T, E> body) throws E {
    Native.link();
    ScopeStack stack = ScopeStack.get();
    Watch outer = stack.watch;
    Watch watch = new Watch(trigger, outer);
    begin();
    try {
      stack.watch = watch;
      return body.run();
    } finally {
      stack.watch = outer;
      end();
    }
  }

  /** Runs {@code body} to its end, for calls that must all be made once the first has been. */
  public static <T extends @Nullable Object, E extends Exception> T shielded(Body<T, E> body)
      throws E {
    ScopeStack stack = ScopeStack.get();
    Watch outer = stack.watch;
    stack.watch = null;
    try {
      return body.run();
    } finally {
      stack.watch = outer;
    }
  }

  /** Throws if the calling thread's calls are to stop. */
  public static void check() {
    ScopeStack.get().checkCancelled();
  }

  /** Takes a lock that another call may hold for long, unless this one is cancelled first. */
  public static void lock(Lock lock) {
    if (ScopeStack.get().watch == null) {
      lock.lock();
      return;
    }
    try {
      do {
        check();
      } while (!lock.tryLock(WAIT_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw stopped();
    }
  }

  /** Returns why the calling thread, whose watch this is, must stop, or null. */
  @Nullable String reason() {
    for (Watch watch = this; watch != null; watch = watch.outer) {
      String reason = watch.trigger.reason();
      if (reason != null) {
        return reason;
      }
    }
    return Thread.currentThread().isInterrupted() ? "the thread was interrupted" : null;
  }

  /** Returns the exception for a call of this thread that has been stopped. */
  public static CancelledException stopped() {
    Watch watch = ScopeStack.get().watch;
    String reason = watch == null ? null : watch.reason();
    return new CancelledException(
        "the call was stopped, because "
            + (reason == null ? "it was cancelled" : reason)
            + ". It has changed nothing, and can be made again outside this Cancellation.within.");
  }

  /** Called by native code, on the thread whose call is running. */
  static int state() {
    Watch watch = ScopeStack.get().watch;
    if (watch == null) {
      return UNWATCHED;
    }
    return watch.reason() == null ? WATCHED : FIRED;
  }

  private static native void begin();

  private static native void end();
}
