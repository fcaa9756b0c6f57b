package dev.tenure.internal.scope;

import dev.tenure.ScopedResource;
import dev.tenure.internal.Access;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A resource's place in a scope's list. Tenure's own have a {@link Handle}, others a {@link Guest}.
 */
public abstract sealed class Member permits Handle, Guest {
  // These change under the owner's lock.
  @Nullable Scope owner;
  @Nullable Member older;
  @Nullable Member newer;

  /** Its rank in the order in which members joined the owner. */
  long order;

  /** Returns the member that stands for an object, if there is one. */
  public static @Nullable Member find(Object object) {
    Handle handle = handleOf(object);
    return handle != null
        ? handle
        : object instanceof AutoCloseable resource ? Guest.lookUp(resource) : null;
  }

  /** Returns the member that stands for a resource, and makes one if there is none. */
  public static Member enrol(AutoCloseable resource) {
    Handle handle = handleOf(resource);
    return handle != null ? handle : Guest.of(resource);
  }

  private static @Nullable Handle handleOf(Object object) {
    Handle handle = object instanceof ScopedResource own ? Access.get().handleOf(own) : null;
    // To a scope the default generator is a stranger, whose close() does nothing.
    return handle == null || handle.id == Native.DEFAULT_GENERATOR ? null : handle;
  }

  /** Leaves its owner for {@code target}, or for no scope at all. */
  public final void moveTo(@Nullable Scope target) {
    synchronized (this) {
      Scope from = owner;
      prepareFor(target);
      if (from == target && from != null) {
        return;
      }
      if (from != null && !from.unlink(this)) {
        throw from.closedError();
      }
      join(target, Scope.MOVED_BYTES);
      if (from != null) {
        from.passWeightTo(target);
      }
    }
    Collector.checkGrowth();
  }

  /** Joins the first of {@code scope} and those around it that is open. It has no owner now. */
  final void join(@Nullable Scope scope, long extraBytes) {
    for (; scope != null; scope = scope.outer) {
      if (scope.link(this, extraBytes)) {
        return;
      }
    }
    orphan();
  }

  /** Does what can fail in a move to {@code target}, without changing its owner. */
  abstract void prepareFor(@Nullable Scope target);

  /** Called when it is left with no owner. */
  abstract void orphan();
}
