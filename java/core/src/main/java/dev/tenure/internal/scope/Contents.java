package dev.tenure.internal.scope;

import static dev.tenure.internal.scope.Reflection.invoke;
import static dev.tenure.internal.scope.Reflection.method;

import dev.tenure.ResourceHolder;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * How to look inside the objects of one class. Clojure's and Scala's types are known by name, so
 * that neither is a dependency.
 *
 * @param reader gives the objects that one holds
 */
record Contents(Function<Object, Iterator<?>> reader, Kind kind) {
  enum Kind {
    /** It holds the same objects for good. */
    IMMUTABLE,
    MUTABLE,
    /** It goes over the rest of a vector, which is quicker to search as a whole. */
    VECTOR_SEQUENCE,
    /** Reading computes its elements, and so may never end. */
    LAZY,
    /** It is no data, and is read only for a {@link Closure}. */
    CAPTURING
  }

  private static final Pattern LAZY =
      anyOf("clojure.lang.ISeq", "scala.collection.immutable.(LazyList|Stream)");

  /** The Clojure sequences that only go over a collection. */
  private static final Pattern FINITE =
      anyOf("clojure.lang.Counted", "clojure.lang.A?Persistent\\w+\\$.+");

  private static final Pattern IMMUTABLE =
      anyOf(
          "clojure.lang.(APersistent(Map|Set|Vector)|ISeq|IRecord)",
          "java.util.(ImmutableCollections.+|Optional)",
          "scala.collection.immutable.(List|Vector|Map|Set)",
          "scala.(Option|Tuple\\d+)");

  /** Functions, what holds a value for them, and the parts of what is lazy. */
  private static final Pattern CAPTURING =
      anyOf(
          "dev.tenure.graph.(ArrayFunction|GradientRule)",
          "java.util.(Iterator|concurrent.(FutureTask|atomic.AtomicReference))",
          "clojure.lang.(Fn|MultiFn|IType|Atom|Agent|Ref(\\$TVal)?|Volatile|Delay|IChunk)",
          "clojure.lang.(ITransientCollection|Persistent\\w+\\$\\w*Node)",
          "clojure.lang.(RT|TransformerIterator)\\$.+",
          ".+\\$reify__\\d+",
          "scala.(Function\\d+|runtime.(Object|VolatileObject|Lazy)Ref)",
          "scala.collection.(Iterator|View|immutable.LazyList\\$.+)");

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

  private static Pattern anyOf(String... names) {
    return Pattern.compile(String.join("|", names));
  }

  private static @Nullable Contents classify(Class<?> type) {
    Map<String, Class<?>> supertypes = new HashMap<>();
    addSupertypes(type, supertypes);
    Contents data = ofData(type, supertypes);
    if (!ResourceHolder.class.isAssignableFrom(type)) {
      return data == null && captures(type, supertypes.keySet())
          ? new Contents(Contents::fields, Kind.CAPTURING)
          : data;
    }
    // The holder's collection is a container in its turn, since it may be lazy.
    Function<Object, Stream<?>> declared =
        holder -> Stream.ofNullable(((ResourceHolder) holder).resources());
    if (data == null) {
      return new Contents(holder -> declared.apply(holder).iterator(), Kind.MUTABLE);
    }
    return new Contents(
        holder -> Stream.concat(declared.apply(holder), data.stream(holder)).iterator(),
        data.kind == Kind.LAZY ? Kind.LAZY : Kind.MUTABLE);
  }

  /** Returns whether a search that has read such an object would find the same in it again. */
  boolean isImmutable(boolean inClosure) {
    return kind == Kind.IMMUTABLE
        || kind == Kind.VECTOR_SEQUENCE
        || (kind == Kind.LAZY && !inClosure);
  }

  Iterator<?> read(Object container, boolean inClosure) {
    boolean byFields = inClosure && (kind == Kind.LAZY || kind == Kind.VECTOR_SEQUENCE);
    return byFields ? fields(container) : reader.apply(container);
  }

  private Stream<?> stream(Object container) {
    return StreamSupport.stream(
        Spliterators.spliteratorUnknownSize(reader.apply(container), 0), false);
  }

  private static boolean captures(Class<?> type, Set<String> supertypes) {
    return type.isHidden() || anyMatches(CAPTURING, supertypes);
  }

  private static boolean anyMatches(Pattern pattern, Set<String> names) {
    return names.stream().anyMatch(pattern.asMatchPredicate());
  }

  /** Returns how to look inside a collection, a record or the like. */
  private static @Nullable Contents ofData(Class<?> type, Map<String, Class<?>> supertypes) {
    Function<Object, Iterator<?>> reader = readerOf(type, supertypes);
    if (reader == null) {
      return null;
    }
    Set<String> names = supertypes.keySet();
    if (anyMatches(LAZY, names) && !anyMatches(FINITE, names)) {
      return new Contents(reader, Kind.LAZY);
    }
    if (names.contains("clojure.lang.PersistentVector$ChunkedSeq")) {
      return new Contents(reader, Kind.VECTOR_SEQUENCE);
    }
    boolean isImmutable = type.isRecord() || anyMatches(IMMUTABLE, names);
    return new Contents(reader, isImmutable ? Kind.IMMUTABLE : Kind.MUTABLE);
  }

  private static @Nullable Function<Object, Iterator<?>> readerOf(
      Class<?> type, Map<String, Class<?>> supertypes) {
    if (OPAQUE.stream().anyMatch(supertypes::containsKey)) {
      return null;
    }
    if (Object[].class.isAssignableFrom(type)) {
      return array -> Arrays.asList((Object[]) array).iterator();
    }
    // A Clojure record is a map, but its values() is null when it has no fields.
    if (Collection.class.isAssignableFrom(type)
        || (supertypes.containsKey("clojure.lang.IRecord")
            && Iterable.class.isAssignableFrom(type))) {
      return collection -> ((Iterable<?>) collection).iterator();
    }
    if (Map.class.isAssignableFrom(type)) {
      return map ->
          Stream.concat(((Map<?, ?>) map).keySet().stream(), ((Map<?, ?>) map).values().stream())
              .iterator();
    }
    if (Map.Entry.class.isAssignableFrom(type)) {
      return entry ->
          Arrays.asList(((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue())
              .iterator();
    }
    if (type == Optional.class) {
      return optional -> ((Optional<?>) optional).stream().iterator();
    }
    // Fields rather than accessors, which may be inaccessible, or overridden to copy or to throw.
    if (type.isRecord() || supertypes.containsKey("clojure.lang.Reduced")) {
      return Contents::fields;
    }
    Class<?> iterable = supertypes.get("scala.collection.Iterable");
    if (iterable != null) {
      return scalaReader(iterable, "iterator");
    }
    Class<?> product = supertypes.get("scala.Product");
    return product == null ? null : scalaReader(product, "productIterator");
  }

  private static Iterator<?> fields(Object object) {
    return RecordFields.of(object).iterator();
  }

  private static void addSupertypes(@Nullable Class<?> type, Map<String, Class<?>> supertypes) {
    if (type != null && supertypes.put(type.getName(), type) == null) {
      addSupertypes(type.getSuperclass(), supertypes);
      Arrays.stream(type.getInterfaces()).forEach(parent -> addSupertypes(parent, supertypes));
    }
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
}
