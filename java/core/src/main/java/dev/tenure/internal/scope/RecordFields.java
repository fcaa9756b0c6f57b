package dev.tenure.internal.scope;

import dev.tenure.ArgumentException;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeMethods;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a user's record, which reflection may not. */
final class RecordFields extends NativeMethods {
  static {
    Native.link();
  }

  private RecordFields() {}

  /** Reads a reference-typed instance field, whether or not its module is open. */
  static @Nullable Object read(Object object, Field field) {
    if (!field.getDeclaringClass().isInstance(object)
        || field.getType().isPrimitive()
        || Modifier.isStatic(field.getModifiers())) {
      throw new ArgumentException(field + " is not a reference in " + object.getClass());
    }
    return readField(object, field);
  }

  private static native @Nullable Object readField(Object object, Field field);
}
