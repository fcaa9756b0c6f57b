package dev.tenure.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.tenure.Body;
import dev.tenure.internal.collector.Tracker;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scopes of one thread. They are chained through {@link Scope#outer}; {@link #within} begins
 * another chain for the length of its body.
 *
 * <p>Only that thread changes a stack. Others read it to report on memory or to relieve it, and can
 * live with a stale view.
 */
public sealed class ScopeStack implements Tracker.Target {
  /**
   * The collector packs long-lived objects together, and two threads must not share a cache line.
   */
  @SuppressWarnings("UnusedVariable")
  private static final class Padded extends ScopeStack {
    long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13;
  }

  /** A chain that {@link #within} has set aside. */
  private record Saved(@Nullable Scope top, @Nullable Scope base, @Nullable Saved below) {}

  /**
   * Only its thread holds an anchor, so the anchor's collection means that the thread has ended.
   * Until then its tracker holds the stack. The anchor is weak, or a thread that outlives Tenure's
   * class loader would keep that alive.
   */
  private static final ThreadLocal<WeakReference<ScopeStack>> ANCHORS =
      new ThreadLocal<>() {
        @Override
        protected WeakReference<ScopeStack> initialValue() {
          ScopeStack stack = new Padded();
          WeakReference<ScopeStack> anchor = new WeakReference<>(stack);
          Tracker.start(anchor, stack, 0);
          return anchor;
        }
      };

  private final Thread thread = Thread.currentThread();
  private @Nullable Scope top;

  /** Where the current chain begins. It and those around it are not this chain's to close. */
  private @Nullable Scope base;

  private @Nullable Saved saved;

  /** The innermost mode, which is kept here so that an operation needs one thread-local only. */
  public @Nullable Mode mode;

  /** The innermost watch, which is kept here for the same reason. */
  @Nullable Watch watch;

  private ScopeStack() {}

  /** Returns that of the calling thread. */
  public static ScopeStack get() {
    return requireNonNull(ANCHORS.get().get());
  }

  /** Runs {@code body} with {@code scope}, or none, current on the calling thread. */
  public static <T extends @Nullable Object, E extends Exception> T within(
      @Nullable Scope scope, Body<T, E> body) throws E {
    ScopeStack stack = get();
    Saved before = new Saved(stack.top, stack.base, stack.saved);
    stack.saved = before;
    stack.top = stack.base = scope;
    try {
      return body.run();
    } finally {
      Scope leftOpen = stack.top;
      stack.top = before.top;
      stack.base = before.base;
      stack.saved = before.below;
      for (; leftOpen != null && leftOpen != scope; leftOpen = leftOpen.outer) {
        leftOpen.chain = null;
        leftOpen.abandon();
      }
    }
  }

  /** Returns the end of the chain, having dropped any scopes there that other threads closed. */
  @Nullable Scope top() {
    while (top != null && top.isClosed() && top != base) {
      drop(top);
    }
    return top;
  }

  /** Returns the recording that operations go to, or null if they run at once. */
  public @Nullable Recording recording() {
    return mode == null ? null : Mode.recordingOf(this);
  }

  /** Throws if the calls of its thread, which is the calling one, are to stop. */
  public void checkCancelled() {
    if (watch != null && watch.reason() != null) {
      throw Watch.stopped();
    }
  }

  /** Returns the innermost open scope. */
  public @Nullable Scope current() {
    Scope scope = top;
    return scope == null || !scope.isClosed() ? scope : Scope.nearestOpen(top());
  }

  Scope push(Scope scope) {
    scope.chain = chain();
    top = scope;
    return scope;
  }

  /**
   * If {@code scope} is on the calling thread's current chain, closes those inside it. Returns
   * {@code failure} combined with those of closing.
   */
  @Nullable Throwable unwind(Scope scope, @Nullable Throwable failure) {
    if (thread != Thread.currentThread()) {
      return failure;
    }
    // A member's close() could itself close `scope`, so the chain is checked each time.
    while (top != null && top != scope && scope.chain == chain()) {
      failure = top.close(failure);
    }
    return failure;
  }

  /**
   * Takes a closed scope off the end of the chain, if that is where it is and this is its thread.
   */
  void pop(Scope scope) {
    if (thread == Thread.currentThread() && top == scope && top != base) {
      drop(scope);
    }
  }

  private void drop(Scope end) {
    end.chain = null;
    top = end.outer;
  }

  /** Returns what stands for the current chain, and for no other before or after it. */
  private Object chain() {
    return saved == null ? this : saved;
  }

  /** Returns the scopes that this thread opened and has on any of its chains. */
  List<Scope> scopes() {
    List<Scope> scopes = new ArrayList<>();
    for (Saved chain = new Saved(top, base, saved); chain != null; chain = chain.below) {
      for (Scope scope = chain.top; scope != null && scope != chain.base; scope = scope.outer) {
        scopes.add(scope);
      }
    }
    return scopes;
  }

  /** The thread has ended. Another may still use its scopes, so they are not closed. */
  @Override
  public void reclaim() {
    scopes().forEach(Scope::abandon);
  }
}
