package dev.tenure.internal.scope;

import dev.tenure.TenureException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Calls the public methods of Clojure's and Scala's types, which are no dependencies. */
final class Reflection {
  private Reflection() {}

  static Method method(Class<?> type, String name) {
    try {
      return type.getMethod(name);
    } catch (NoSuchMethodException cause) {
      throw new TenureException("this version of " + type.getName() + " has no " + name, cause);
    }
  }

  static @Nullable Object invoke(Method method, @Nullable Object receiver) {
    try {
      return method.invoke(receiver);
    } catch (InvocationTargetException wrapper) {
      // A lazy list runs the user's code here, and its exception is the body's.
      throw Reflection.<RuntimeException>rethrow(wrapper.getTargetException());
    } catch (IllegalAccessException cause) {
      throw new TenureException("cannot call " + method, cause);
    }
  }

  @SuppressWarnings("unchecked") // Those languages have no checked exceptions.
  private static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
