package dev.tenure.internal;

import dev.tenure.internal.scope.Handle;
import java.lang.ref.Reference;

/**
 * The base of every resource that a scope owns through a handle.
 *
 * <p>It keeps this name and package, which compilers have written into users' classes as the common
 * type of two resources. It has no public method, since reflection from another module could not
 * call one.
 */
public abstract class Owned {
  /** In another JVM its id would be some other resource's, so no serialiser may copy it. */
  protected final transient Handle handle;

  /** Makes the handle, which the caller must then have {@linkplain Handle#adopt adopted}. */
  @SuppressWarnings("this-escape") // The handle only keeps it.
  protected Owned(Handle.Kind kind, long id) {
    this.handle = new Handle(kind, id, this);
  }

  /** Returns its handle. This costs no more than the null check that any use of the field has. */
  protected final Handle handle() {
    return FieldCopies.require(handle, this);
  }

  protected final void leaveScope() {
    try {
      handle().moveTo(null);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
