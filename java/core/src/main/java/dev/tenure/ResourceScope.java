package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.Access;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Member;
import dev.tenure.internal.scope.Results;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.ScopeStack;
import java.lang.ref.Reference;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Owns resources, and closes them, newest first, when it closes.
 *
 * <p>Every array, scalar and generator joins the innermost scope that is open on the thread that
 * makes it. With no scope, it lasts until it is closed or the garbage collector finds it
 * unreachable.
 *
 * <pre>{@code
 * NDArray gram = ResourceScope.using(() -> {
 *   NDArray centred = x.sub(x.mean(0));
 *   return centred.transpose().matmul(centred); // survives; the rest is freed
 * });
 * }</pre>
 *
 * <p>Any thread may call a scope's methods.
 */
public final class ResourceScope implements AutoCloseable {
  static {
    Access.grant(
        new Access() {
          @Override
          public Handle handleOf(ScopedResource resource) {
            return resource.handle;
          }

          @Override
          public NDArray adopt(long id, @Nullable Scope scope) {
            return NDArray.adopt(id, scope);
          }

          @Override
          public ResourceScope facadeFor(Scope scope) {
            return new ResourceScope(scope);
          }
        });
  }

  private final Scope scope;

  private ResourceScope(Scope scope) {
    this.scope = scope;
  }

  /** Opens a scope inside the calling thread's current one, and makes it current. */
  public static ResourceScope open() {
    return Scope.open(null).facade();
  }

  /** As {@link #open()}, with a name for error messages and memory reports. */
  public static ResourceScope open(String name) {
    return Scope.open(requireNonNull(name, "the name is null")).facade();
  }

  /** Returns the scope that a new resource would join on this thread. */
  public static Optional<ResourceScope> current() {
    return Optional.ofNullable(Scope.current()).map(Scope::facade);
  }

  /**
   * Runs {@code body} in a new scope, and frees all that it made but the resources in its result.
   * Those are {@linkplain #moveToOuter moved to the enclosing scope}.
   *
   * <p>If the body throws, everything is freed, and any failure to close is suppressed onto the
   * body's exception.
   */
  public static <T extends @Nullable Object, E extends Exception> T using(Body<T, E> body)
      throws E {
    return Results.keeping(Scope.open(null), body);
  }

  /** As {@link #using(Body)}, with a name for error messages and memory reports. */
  public static <T extends @Nullable Object, E extends Exception> T using(
      String name, Body<T, E> body) throws E {
    return Results.keeping(Scope.open(requireNonNull(name, "the name is null")), body);
  }

  /** Runs {@code body} in a new scope, and frees all that it made. */
  public static <E extends Exception> void run(Action<E> body) throws E {
    using(
        () -> {
          body.run();
          return true;
        });
  }

  /** Runs {@code body} with no current scope or workspace. Make what you cache this way. */
  public static <T extends @Nullable Object, E extends Exception> T unscoped(Body<T, E> body)
      throws E {
    return ScopeStack.within(null, body);
  }

  /** Runs {@code body} on the calling thread, whichever it is, with this scope current. */
  public <T extends @Nullable Object, E extends Exception> T within(Body<T, E> body) throws E {
    scope.checkOpen();
    return ScopeStack.within(scope, body);
  }

  /**
   * Returns an executor that hands tasks to {@code delegate} and runs them {@linkplain #within
   * within} this scope.
   *
   * <p>Once this scope is closed, the executor refuses tasks. One that it has accepted still runs,
   * so that no future is left waiting, and its resources join the nearest scope that is open.
   */
  public Executor executor(Executor delegate) {
    requireNonNull(delegate, "the executor is null");
    return task -> {
      requireNonNull(task, "the task is null");
      scope.checkOpen();
      delegate.execute(
          () ->
              ScopeStack.within(
                  scope,
                  () -> {
                    task.run();
                    return true;
                  }));
    };
  }

  /**
   * Makes this scope the owner of any {@code AutoCloseable}, and returns it. A resource has one
   * owner at a time, so it leaves any other scope.
   */
  public <T extends AutoCloseable> T add(T resource) {
    requireNonNull(resource, "the resource is null");
    if (resource == this) {
      throw new ArgumentException("a scope cannot own itself");
    }
    scope.checkOpen();
    try {
      Member.enrol(resource).moveTo(scope);
    } finally {
      Reference.reachabilityFence(resource);
    }
    return resource;
  }

  /** Gives up a resource without closing it, and returns whether this scope owned it. */
  public boolean remove(AutoCloseable resource) {
    Member member = owned(resource);
    try {
      if (member != null) {
        member.moveTo(null);
      }
    } finally {
      Reference.reachabilityFence(resource);
    }
    return member != null;
  }

  /** Returns whether this scope owns the resource. */
  public boolean contains(AutoCloseable resource) {
    return owned(resource) != null;
  }

  private @Nullable Member owned(AutoCloseable resource) {
    Member member = Member.find(requireNonNull(resource, "the resource is null"));
    return member != null && scope.owns(member) ? member : null;
  }

  /**
   * Hands the resources in {@code result} that this scope owns to the enclosing scope, or to the
   * collector if there is none, and returns {@code result}.
   *
   * <p>It finds them in collections, maps, arrays, {@code Optional}s, records, {@link
   * ResourceHolder}s, and Clojure and Scala data, however nested or cyclic. Lazy sequences are
   * realised, up to a million new elements in all. Other objects are opaque, so have your own
   * classes implement {@code ResourceHolder}.
   */
  public <T extends @Nullable Object> T moveToOuter(T result) {
    scope.checkOpen();
    Results.moveToOuter(scope, result);
    return result;
  }

  /** Returns whether this scope has been closed. */
  public boolean isClosed() {
    return scope.isClosed();
  }

  /**
   * Closes all that this scope owns, newest first. Closing again does nothing.
   *
   * <p>On the thread that opened it, any scopes still open inside it are closed first. From another
   * thread it alone is closed, and the opening thread goes on in the nearest scope that is open.
   *
   * <p>If members fail to close, the rest are closed all the same, and the first failure is thrown
   * with the others suppressed. A checked one is wrapped in a {@link TenureException}.
   */
  @Override
  public void close() {
    scope.close();
  }

  @Override
  public String toString() {
    return scope.toString();
  }
}
