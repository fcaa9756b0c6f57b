package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.scope.Watch;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Stops calls that are no longer wanted: on request, at a deadline, or on an interrupt.
 *
 * <pre>{@code
 * NDArray scores = Cancellation.after(Duration.ofMillis(200)).within(() -> x.matmul(w).softmax(1));
 * }</pre>
 *
 * <p>A call that is stopped throws a {@link CancelledException} within 50 ms. It has assigned
 * nothing, drawn no random numbers and leaked nothing. A factorization stops only between the
 * matrices of a stack, and a GPU finishes the kernels that it has been given.
 *
 * <p>Any number of threads may share one. It holds no native memory, and needs no closing.
 */
public final class Cancellation {
  private static final Duration LONGEST = Duration.ofNanos(Long.MAX_VALUE);

  private final @Nullable Duration limit;
  private final long start = System.nanoTime();
  private final long nanos;
  private volatile boolean requested;

  private Cancellation(@Nullable Duration limit) {
    this.limit = limit;
    if (limit == null || limit.compareTo(LONGEST) >= 0) {
      nanos = Long.MAX_VALUE;
    } else {
      nanos = limit.isNegative() ? 0 : limit.toNanos();
    }
  }

  /** Returns one with no deadline. */
  public static Cancellation create() {
    return new Cancellation(null);
  }

  /**
   * Returns one that cancels itself once {@code limit} has passed, counted from now. With a limit
   * of zero or less, it is cancelled already.
   */
  public static Cancellation after(Duration limit) {
    return new Cancellation(requireNonNull(limit, "the limit is null"));
  }

  /** Cancels it for good, from any thread. This does not wait for calls to stop. */
  public void cancel() {
    requested = true;
  }

  /** Returns whether {@link #cancel} has been called, or the deadline has passed. */
  public boolean isCancelled() {
    return requested || isOverdue();
  }

  private boolean isOverdue() {
    return nanos != Long.MAX_VALUE && System.nanoTime() - start >= nanos;
  }

  /**
   * Runs {@code body} on the calling thread, and returns its result. Once this is cancelled, the
   * call into Tenure that the body is making throws a {@link CancelledException}, and so does each
   * later one that computes. Closing still works, and the body's own code is not stopped.
   *
   * <p>An interrupt of the calling thread has the same effect on that thread alone. The thread
   * stays interrupted. If calls of this method nest, any of their cancellations stops the inner
   * body. Other threads that the body uses are not affected, unless they call this method too.
   *
   * <p>This opens no scope. Use {@link ResourceScope#using} to free what the body had made.
   */
  public <T extends @Nullable Object, E extends Exception> T within(Body<T, E> body) throws E {
    return Watch.within(this::reason, requireNonNull(body, "the body is null"));
  }

  private @Nullable String reason() {
    if (requested) {
      return "cancel() was called";
    }
    return isOverdue() ? "the deadline of " + describeLimit() + " has passed" : null;
  }

  private String describeLimit() {
    return nanos % 1_000_000 == 0 ? nanos / 1_000_000 + " ms" : nanos / 1e6 + " ms";
  }

  @Override
  public String toString() {
    String text = limit == null ? "cancellation" : "cancellation after " + describeLimit();
    return isCancelled() ? text + " <cancelled>" : text;
  }
}
