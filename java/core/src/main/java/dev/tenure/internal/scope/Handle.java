package dev.tenure.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.Shape;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeCalls;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.collector.Tracker;
import dev.tenure.internal.diagnostics.AllocationSites;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of one native resource: its id, its owner and its fate.
 *
 * <p>At first a handle holds its public object strongly, which costs nothing. Once it is
 * {@linkplain #track tracked} it lets go, and is freed when that object is collected.
 *
 * <p>No field is volatile. The native table is what decides whether an id is live, so a thread that
 * has not yet seen a close just learns of it there.
 *
 * <p>An array of one element may {@linkplain #hold start as a number here}. It gets its native
 * resource when its id is first asked for, which for most such arrays is never.
 */
public final class Handle extends Member implements Tracker.Target {
  /** The bits above these hold the base-2 logarithm of the resource's size. */
  private static final int WEIGHT_SHIFT = 58;

  private static final String ADVICE =
      "Return it from using(), or call detach(). In Scala, using() is scoped. If using() returned"
          + " an object of your own class that holds it, let that class implement ResourceHolder."
          + " If a cache, a delay, memoize, a lazy val or a Scala object was first filled inside"
          + " that scope, make what it holds inside ResourceScope.unscoped(), which is unscoped in"
          + " Clojure and Scala.";

  private static final String ADVICE_FOR_TRACES =
      "What a compiled function makes lasts only while it is traced. Return it from the function,"
          + " assign it to an array that was made outside, or make it before the first call. If a"
          + " cache or a delay was first filled there, fill it before, or inside unscoped and"
          + " paused.";

  private static final String WHERE =
      " To see where it was made and closed, pass -Dtenure.tracing=true.";

  /** What a handle stands for. */
  public enum Kind {
    ARRAY,
    SCALAR,
    GENERATOR,
    WORKSPACE,
    RECORDING,
    SYMBOL,
    FUNCTION
  }

  /** What never changes about an array. */
  public record Description(Shape shape, DType dtype, int device) {}

  /** What closed a resource, if it was not a scope. */
  private enum Closer {
    USER,
    COLLECTOR
  }

  /** The id of an array that is still only a number. The native table passes over it. */
  public static final long UNMADE = 0;

  private final Kind kind;

  /** It changes only from {@link #UNMADE}, under this handle's lock. */
  long id;

  private long number;
  private final @Nullable AllocationSites sites;
  private @Nullable Object resource;
  private @Nullable Tracker tracker;
  private @Nullable Object closer;
  private @Nullable String name;
  private @Nullable Description description;

  /** Makes the handle of {@code resource}, from its constructor. */
  public Handle(Kind kind, long id, Object resource) {
    this.kind = kind;
    this.id = id;
    this.resource = resource;
    this.sites = AllocationSites.begin();
  }

  /**
   * Wraps a new native resource and gives it to {@code scope}, or to the collector. If the heap or
   * the stack runs out on the way, the resource is freed.
   */
  public static <T> T adopt(
      long id, LongFunction<T> wrap, Function<T, Handle> handleOf, @Nullable Scope scope) {
    try {
      T resource = wrap.apply(id);
      Handle handle = handleOf.apply(resource);
      if (handle.sites != null) {
        handle.sites.created(handle);
      }
      handle.join(scope, 0);
      Collector.checkGrowth();
      return resource;
    } catch (Throwable failure) {
      Native.free(id);
      throw failure;
    }
  }

  /** Returns the id. The caller must keep the public object reachable while it uses it. */
  public long id() {
    checkOpen();
    long known = id;
    return known != UNMADE ? known : make();
  }

  /**
   * Says what an {@link #UNMADE} array is, and the bits of its element in the widest such dtype.
   */
  public void hold(Description description, long number) {
    this.description = description;
    this.number = number;
  }

  /** Returns what it was given to {@link #hold}, which is its value while it is {@link #UNMADE}. */
  public long number() {
    return number;
  }

  private long make() {
    int dtype = Native.code(description().dtype());
    long made = Collector.retrying(() -> NativeCalls.arrayOfElement(dtype, number));
    synchronized (this) {
      if (id == UNMADE && closer == null) {
        id = made;
        return made;
      }
    }
    Native.free(made);
    return id();
  }

  /** Returns the id even if it is closed, for a native call that passes over stale ones. */
  public long uncheckedId() {
    return id;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns the scope that owns it. Without that scope's lock, this is only a hint. */
  public @Nullable Scope owner() {
    return owner;
  }

  public @Nullable AllocationSites sites() {
    return sites;
  }

  public void checkOpen() {
    if (closer != null) {
      throw closedError();
    }
  }

  public boolean isClosed() {
    return closer != null;
  }

  /**
   * Returns the shape and dtype of an array. Few temporaries are asked, so they are fetched late.
   */
  public Description description() {
    checkOpen();
    Description known = description;
    if (known == null) {
      long[] words = Native.describe(id);
      int rank = words.length - 2;
      description =
          known =
              new Description(
                  Shape.of(Arrays.copyOf(words, rank)),
                  Native.dtype(words[rank]),
                  (int) words[rank + 1]);
    }
    return known;
  }

  public void name(String name) {
    checkOpen();
    this.name = requireNonNull(name, "the name is null");
    noteDescription();
  }

  /** Fetches an array's description, if it is still to be had, for the sake of later messages. */
  public void noteDescription() {
    try {
      if (kind == Kind.ARRAY) {
        var unused = description();
      }
    } catch (ClosedResourceException closedMeanwhile) {
      // The messages do without it.
    }
  }

  /** Returns its bytes, bookkeeping included, rounded down to a power of two. */
  long weight() {
    return 1L << (id >>> WEIGHT_SHIFT);
  }

  boolean isTracked() {
    return tracker != null;
  }

  /** Lets go of the public object. The caller holds the owner's lock, if there is an owner. */
  void track() {
    if (resource != null && closer == null) {
      tracker = Tracker.start(resource, this, weight());
      resource = null;
    }
  }

  @Override
  void orphan() {
    track();
  }

  @Override
  void prepareFor(@Nullable Scope target) {
    checkOpen();
    long arena = Scope.arenaOf(target);
    if (kind == Kind.ARRAY && Scope.arenaOf(owner) != 0 && Scope.arenaOf(owner) != arena) {
      Collector.retrying(
          () -> {
            Native.relocate(id(), arena);
            return 0;
          });
    }
  }

  public void close() {
    end(Closer.USER);
  }

  @Override
  public void reclaim() {
    if (closer == null) {
      AllocationSites.collected(this, owner);
    }
    end(Closer.COLLECTOR);
  }

  private void end(Closer by) {
    Scope scope = owner;
    if (scope != null) {
      scope.unlink(this);
    }
    markClosed(by);
    if (id != UNMADE) {
      Native.free(id);
    }
  }

  /** Records that it is about to be freed, by a scope or a {@link Closer}. */
  void markClosed(Object by) {
    if (closer != null) {
      return;
    }
    if (sites != null && by != Closer.COLLECTOR) {
      sites.closed(this);
    }
    if (id != UNMADE) {
      closer = by;
    } else {
      synchronized (this) {
        closer = by;
      }
    }
    if (tracker != null) {
      tracker.stop();
    }
  }

  /** Returns an exception that says what closed it, and how to keep it next time. */
  public ClosedResourceException closedError() {
    String why =
        closer instanceof Scope scope
            ? scope + " freed it. " + (scope.isTracing() ? ADVICE_FOR_TRACES : ADVICE)
            : "close() was called on it.";
    return sites == null
        ? new ClosedResourceException(this + " is closed: " + why + WHERE)
        : sites.closedError(this + " is closed: " + why);
  }

  /** Returns what is known of it, such as {@code array 'hidden' (32, 128)}. */
  @Override
  public String toString() {
    Description known = description;
    return kind.name().toLowerCase(Locale.ROOT)
        + (name == null ? "" : " '" + name + "'")
        + (known == null ? "" : " " + known.shape());
  }
}
