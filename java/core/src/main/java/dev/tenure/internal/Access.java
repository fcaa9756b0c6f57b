package dev.tenure.internal;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.ScopedResource;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * The parts of package {@code dev.tenure} that the internal packages need and users must not see.
 */
public abstract class Access {
  private static @Nullable Access granted;

  /** For {@link ResourceScope} alone. */
  protected Access() {}

  /** Called once, as {@link ResourceScope} is initialised. */
  public static void grant(Access access) {
    granted = access;
  }

  public static Access get() {
    return Holder.ACCESS;
  }

  /** Returns a resource's handle, which is null in one of the {@link FieldCopies}. */
  public abstract Handle handleOf(ScopedResource resource);

  /** Wraps a new native array and gives it to {@code scope}. */
  public abstract NDArray adopt(long id, @Nullable Scope scope);

  /** Makes the public face of a new scope. */
  public abstract ResourceScope facadeFor(Scope scope);

  /** Makes it a constant, which the JIT compiler sees through. */
  private static final class Holder {
    static final Access ACCESS = fetch();

    private static Access fetch() {
      try {
        MethodHandles.lookup().ensureInitialized(ResourceScope.class);
      } catch (IllegalAccessException impossible) {
        throw new LinkageError("ResourceScope is public", impossible);
      }
      return requireNonNull(granted);
    }
  }
}
