package dev.tenure;

import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.scope.Handle;
import java.lang.ref.Reference;

/**
 * The base of Tenure's own resources, which a scope owns through a handle. It has nothing for users
 * to call, and is not for them to extend: use {@link NativeResource} as the common type.
 *
 * <p>It is public because a compiler infers it for a list of an array and a symbol.
 */
public abstract class ScopedResource {
  /** In another JVM its id would be some other resource's, so no serialiser may copy it. */
  protected final transient Handle handle;

  /** Makes the handle, which the caller must then have {@linkplain Handle#adopt adopted}. */
  @SuppressWarnings("this-escape") // The handle only keeps it.
  protected ScopedResource(Handle.Kind kind, long id) {
    this.handle = new Handle(kind, id, this);
  }

  /** Makes another face of a resource. The caller must keep {@code original} reachable. */
  protected ScopedResource(ScopedResource original) {
    this.handle = original.handle();
  }

  /** Returns its handle. This costs no more than the null check that any use of the field has. */
  protected final Handle handle() {
    return FieldCopies.require(handle, this);
  }

  /** Takes it out of its scope. */
  protected final void leaveScope() {
    try {
      handle().moveTo(null);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
