package dev.tenure.internal;

import java.lang.ref.Reference;

/** A resource of another package than {@code dev.tenure} that a scope owns through a handle. */
public abstract class Owned {
  /** In another JVM its id would be some other resource's, so no serialiser may copy it. */
  protected final transient Handle handle;

  /** Makes the handle, which the caller must then have {@linkplain Handle#adopt adopted}. */
  @SuppressWarnings("this-escape") // The handle only keeps it.
  protected Owned(Handle.Kind kind, long id) {
    this.handle = new Handle(kind, id, this);
  }

  protected final void leaveScope() {
    try {
      handle.moveTo(null);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
