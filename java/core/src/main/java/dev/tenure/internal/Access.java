package dev.tenure.internal;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The parts of package {@code dev.tenure} that this package needs and users must not see. */
public abstract class Access {
  private static @Nullable Access granted;

  /** For {@link ResourceScope} alone. */
  protected Access() {}

  /** Called once, as {@link ResourceScope} is initialised. */
  public static void grant(Access access) {
    granted = access;
  }

  static Access get() {
    return Holder.ACCESS;
  }

  /** Returns the handle of one of Tenure's scoped resources, or null for any other object. */
  protected abstract @Nullable Handle handleOf(Object object);

  /** Wraps a new native array and gives it to {@code scope}. */
  protected abstract NDArray adopt(long id, @Nullable Scope scope);

  /** Makes the public face of a new scope. */
  protected abstract ResourceScope facadeFor(Scope scope);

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
