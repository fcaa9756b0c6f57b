package dev.tenure.internal;

import dev.tenure.ScopedResource;
import dev.tenure.internal.scope.Handle;

/**
 * It adds nothing. Compilers have written its name into users' classes, as the common type of a
 * symbol and a compiled function, so those two must go on extending it.
 */
public abstract class Owned extends ScopedResource {
  protected Owned(Handle.Kind kind, long id) {
    super(kind, id);
  }

  protected Owned(Owned original) {
    super(original);
  }
}
