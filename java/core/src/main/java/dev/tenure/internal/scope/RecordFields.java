package dev.tenure.internal.scope;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeMethods;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a user's record or function, which reflection may not. */
final class RecordFields extends NativeMethods {
  static {
    Native.link();
  }

  /** The instance fields that hold references, inherited ones included. */
  private static final ClassValue<List<Field>> REFERENCES =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
                fields.add(field);
              }
            }
          }
          return List.copyOf(fields);
        }
      };

  private RecordFields() {}

  /** Returns the objects in its fields, whether or not its module is open. */
  static List<?> of(Object object) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Field field : REFERENCES.get(object.getClass())) {
      values.add(readField(object, field));
    }
    return values;
  }

  private static native @Nullable Object readField(Object object, Field field);
}
