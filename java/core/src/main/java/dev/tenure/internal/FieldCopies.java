package dev.tenure.internal;

import dev.tenure.ClosedResourceException;
import dev.tenure.internal.scope.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a resource that a serialiser such as Kryo has copied field by field. Its handle is
 * transient, so the copy has none, and behaves as a resource that is closed.
 */
public final class FieldCopies {
  private FieldCopies() {}

  /** Returns the handle of {@code resource}, unless that is such a copy. */
  public static Handle require(@Nullable Handle handle, Object resource) {
    if (handle == null) {
      throw failure(resource);
    }
    return handle;
  }

  /** Returns what {@code toString} says of a resource that is closed or is such a copy. */
  public static String describeClosed(@Nullable Handle handle, Object resource) {
    return handle == null
        ? resource.getClass().getSimpleName() + " <copied without its content, as by Kryo>"
        : handle + " <closed>";
  }

  private static ClosedResourceException failure(Object resource) {
    return new ClosedResourceException(
        "this "
            + resource.getClass().getSimpleName()
            + " has no content, because Kryo or another serialiser copied only its fields. Register"
            + " Kryo's JavaSerializer for NDArray and Symbol. In Spark, set"
            + " spark.kryo.registrator=dev.tenure.interop.spark.TenureRegistrator.");
  }
}
