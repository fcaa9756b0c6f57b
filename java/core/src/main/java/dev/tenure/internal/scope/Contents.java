package dev.tenure.internal.scope;

import dev.tenure.ResourceHolder;
import dev.tenure.TenureException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * How to look inside the objects of one class. Clojure's and Scala's types are known by name, so
 * that neither is a dependency.
 *
 * @param reader gives the objects that one holds
 * @param isLazy whether reading computes them, and so may never end
 */
record Contents(Function<Object, Iterator<?>> reader, boolean isLazy) {
  /** Collections that hold only numbers, or that compute their elements anew at each reading. */
  private static final Set<String> OPAQUE =
      Set.of(
          "clojure.lang.LongRange",
          "clojure.lang.Range",
          "scala.collection.View",
          "scala.collection.immutable.NumericRange",
          "scala.collection.immutable.Range");

  /** The values are weak, or {@code ArrayList} would keep Tenure's class loader alive. */
  private static final ClassValue<WeakReference<Optional<Contents>>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected WeakReference<Optional<Contents>> computeValue(Class<?> type) {
          return new WeakReference<>(Optional.ofNullable(classify(type)));
        }
      };

  /** Returns null for a class whose objects are opaque. */
  static @Nullable Contents of(Class<?> type) {
    Optional<Contents> known;
    while ((known = BY_CLASS.get(type).get()) == null) {
      BY_CLASS.remove(type);
    }
    return known.orElse(null);
  }

  private static @Nullable Contents classify(Class<?> type) {
    Contents data = ofData(type);
    if (!ResourceHolder.class.isAssignableFrom(type)) {
      return data;
    }
    // The holder's collection is a container in its turn, since it may be lazy.
    Function<Object, Stream<?>> declared =
        holder -> Stream.ofNullable(((ResourceHolder) holder).resources());
    if (data == null) {
      return eager(holder -> declared.apply(holder).iterator());
    }
    return new Contents(
        holder -> Stream.concat(declared.apply(holder), data.stream(holder)).iterator(),
        data.isLazy);
  }

  private Stream<?> stream(Object container) {
    return StreamSupport.stream(
        Spliterators.spliteratorUnknownSize(reader.apply(container), 0), false);
  }

  /** Returns how to look inside a collection, a record or the like. */
  private static @Nullable Contents ofData(Class<?> type) {
    Map<String, Class<?>> supertypes = new HashMap<>();
    addSupertypes(type, supertypes);
    if (OPAQUE.stream().anyMatch(supertypes::containsKey)) {
      return null;
    }
    if (Object[].class.isAssignableFrom(type)) {
      return eager(array -> Arrays.asList((Object[]) array).iterator());
    }
    if (Collection.class.isAssignableFrom(type)) {
      boolean isLazy =
          supertypes.containsKey("clojure.lang.ISeq")
              && !supertypes.containsKey("clojure.lang.Counted");
      return new Contents(collection -> ((Collection<?>) collection).iterator(), isLazy);
    }
    // A Clojure record is a map, but its values() is null when it has no fields.
    if (supertypes.containsKey("clojure.lang.IRecord") && Iterable.class.isAssignableFrom(type)) {
      return eager(record -> ((Iterable<?>) record).iterator());
    }
    if (Map.class.isAssignableFrom(type)) {
      return eager(
          map ->
              Stream.concat(
                      ((Map<?, ?>) map).keySet().stream(), ((Map<?, ?>) map).values().stream())
                  .iterator());
    }
    if (Map.Entry.class.isAssignableFrom(type)) {
      return eager(
          entry ->
              Arrays.asList(
                      ((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue())
                  .iterator());
    }
    if (type == Optional.class) {
      return eager(optional -> ((Optional<?>) optional).stream().iterator());
    }
    if (type.isRecord()) {
      return ofRecord(type);
    }
    Class<?> iterable = supertypes.get("scala.collection.Iterable");
    if (iterable != null) {
      boolean isLazy =
          supertypes.keySet().stream()
              .anyMatch(name -> name.matches("scala\\.collection\\.immutable\\.(LazyList|Stream)"));
      return new Contents(scalaReader(iterable, "iterator"), isLazy);
    }
    Class<?> product = supertypes.get("scala.Product");
    return product == null ? null : eager(scalaReader(product, "productIterator"));
  }

  private static Contents eager(Function<Object, Iterator<?>> reader) {
    return new Contents(reader, false);
  }

  private static void addSupertypes(@Nullable Class<?> type, Map<String, Class<?>> supertypes) {
    if (type != null && supertypes.put(type.getName(), type) == null) {
      addSupertypes(type.getSuperclass(), supertypes);
      Arrays.stream(type.getInterfaces()).forEach(parent -> addSupertypes(parent, supertypes));
    }
  }

  /** Fields rather than accessors, which may be inaccessible, or overridden to copy or to throw. */
  private static Contents ofRecord(Class<?> type) {
    List<Field> fields =
        Arrays.stream(type.getDeclaredFields())
            .filter(
                field -> !Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive())
            .toList();
    return eager(
        record ->
            fields.stream()
                .<@Nullable Object>map(field -> RecordFields.read(record, field))
                .iterator());
  }

  /** Reads through a method that returns a {@code scala.collection.Iterator}. */
  private static Function<Object, Iterator<?>> scalaReader(Class<?> type, String name) {
    Method iterator = method(type, name);
    Method hasNext = method(iterator.getReturnType(), "hasNext");
    Method next = method(iterator.getReturnType(), "next");
    return container -> {
      Object items = invoke(iterator, container);
      return new Iterator<@Nullable Object>() {
        @Override
        public boolean hasNext() {
          return Boolean.TRUE.equals(invoke(hasNext, items));
        }

        @Override
        public @Nullable Object next() {
          return invoke(next, items);
        }
      };
    };
  }

  private static Method method(Class<?> type, String name) {
    try {
      return type.getMethod(name);
    } catch (NoSuchMethodException cause) {
      throw new TenureException(
          "this version of Scala has no " + type.getName() + "." + name, cause);
    }
  }

  private static @Nullable Object invoke(Method method, @Nullable Object receiver) {
    try {
      return method.invoke(receiver);
    } catch (InvocationTargetException wrapper) {
      // A lazy list runs the user's code here, and its exception is the body's.
      throw Contents.<RuntimeException>rethrow(wrapper.getTargetException());
    } catch (IllegalAccessException cause) {
      throw new TenureException("cannot call " + method, cause);
    }
  }

  @SuppressWarnings("unchecked") // Scala has no checked exceptions.
  private static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
