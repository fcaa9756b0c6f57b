package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One item of an index, for {@link NDArray#get(Index...)}: what NumPy has between two commas.
 * Negative positions count from the end.
 */
public final class Index {
  // The tags that rust/jni/src/words.rs reads. Those of slices are the bounds that they have.
  private static final int HAS_START = 1;
  private static final int HAS_STOP = 2;
  private static final int AT = 4;
  private static final int NEW_AXIS = 5;
  private static final int ELLIPSIS = 6;
  private static final int ARRAY = 7;

  /** The bit of an encoded item that says that its numbers are in the same word. */
  private static final int SHORT = 8;

  private final int tag;
  private final long start;
  private final long stop;
  private final long step;

  private final @Nullable NDArray array;

  /** Null, unless arrays stand for some of a slice's numbers. */
  private final @Nullable Bounds bounds;

  private record Bounds(
      @Nullable IntegerSource start, @Nullable IntegerSource stop, @Nullable IntegerSource step) {}

  private Index(int tag, long start, long stop, long step) {
    this(tag, start, stop, step, null, null);
  }

  private Index(
      int tag, long start, long stop, long step, @Nullable NDArray array, @Nullable Bounds bounds) {
    this.array = array;
    this.bounds = bounds;
    this.tag = tag;
    this.start = start;
    this.stop = stop;
    this.step = step;
  }

  /** Reads the items of an index string, such as {@code "1:, ::-1, None"}. */
  public static Index[] parse(String index) {
    return IndexParser.shared(index).clone();
  }

  /** Returns {@code position}: one position, which drops its axis. */
  public static Index at(long position) {
    return new Index(AT, position, 0, 1);
  }

  /** Returns {@code :}, a whole axis. */
  public static Index all() {
    return new Index(0, 0, 0, 1);
  }

  /** Returns {@code start:stop}. Bounds beyond the axis are clamped, as in Python. */
  public static Index slice(long start, long stop) {
    return new Index(HAS_START | HAS_STOP, start, stop, 1);
  }

  /** Returns {@code start:}. */
  public static Index from(long start) {
    return new Index(HAS_START, start, 0, 1);
  }

  /** Returns {@code :stop}. */
  public static Index until(long stop) {
    return new Index(HAS_STOP, 0, stop, 1);
  }

  /**
   * Returns {@code start:stop}, where each bound is an {@code int}, a {@code long}, null for none,
   * or an integer array of one element. Such an array is read whenever the item is used, also in
   * each call of a compiled function, and must be open then.
   *
   * @see ND#dimOf
   */
  public static Index between(@Nullable Object start, @Nullable Object stop) {
    return between(start, stop, null);
  }

  /** As {@link #between(Object, Object)}, for {@code start:stop:step}. */
  public static Index between(
      @Nullable Object start, @Nullable Object stop, @Nullable Object step) {
    return sliceOf(
        (start == null ? 0 : HAS_START) | (stop == null ? 0 : HAS_STOP),
        number("start", start, 0),
        number("stop", stop, 0),
        number("step", step, 1),
        new Bounds(source("start", start), source("stop", stop), source("step", step)));
  }

  private static Index sliceOf(int tag, long start, long stop, long step, Bounds bounds) {
    boolean isPlain = bounds.start == null && bounds.stop == null && bounds.step == null;
    return new Index(tag, start, stop, step, null, isPlain ? null : bounds);
  }

  private static long number(String name, @Nullable Object bound, long otherwise) {
    return bound == null || bound instanceof NDArray
        ? otherwise
        : IntegerSource.literal("between: " + name, bound, false);
  }

  private static @Nullable IntegerSource source(String name, @Nullable Object bound) {
    return bound instanceof NDArray array
        ? IntegerSource.one("between: " + name, array, false)
        : null;
  }

  /** Returns {@code None}, a new axis of size 1. */
  public static Index newAxis() {
    return new Index(NEW_AXIS, 0, 0, 1);
  }

  /** Returns {@code ...}, all the axes that the other items leave. */
  public static Index ellipsis() {
    return new Index(ELLIPSIS, 0, 0, 1);
  }

  /**
   * Returns an item that selects by an array: integers are positions along one axis, and booleans
   * are a mask over as many axes as they have. The array must be open whenever the item is used.
   */
  public static Index of(NDArray array) {
    return new Index(ARRAY, 0, 0, 1, requireNonNull(array, "the index array is null"), null);
  }

  /** Returns this slice with another step: {@code Index.all().step(-1)} is {@code ::-1}. */
  public Index step(long step) {
    if (tag >= AT) {
      throw new ArgumentException("only a slice has a step, and " + this + " is not one");
    }
    return bounds == null
        ? new Index(tag, start, stop, step)
        : sliceOf(tag, start, stop, step, new Bounds(bounds.start, bounds.stop, null));
  }

  /** Puts it as the item at {@code position} in an index. */
  void encode(Call call, int position) {
    if (array != null) {
      call.put(tag).put(array);
    } else if (bounds != null) {
      call.put(tag);
      put(call, 3 * position, bounds.start, start);
      if (tag < AT) {
        put(call, 3 * position + 1, bounds.stop, stop);
        put(call, 3 * position + 2, bounds.step, step);
      }
    } else if (tag >= AT && fits(start, 60)) {
      call.put(start << 4 | SHORT | tag);
    } else if (tag >= AT) {
      call.put(tag).put(start);
    } else if (fits(start, 26) && fits(stop, 26) && fits(step, 8)) {
      call.put(start << 38 | (stop & (1 << 26) - 1) << 12 | (step & 0xff) << 4 | SHORT | tag);
    } else {
      call.put(tag).put(start).put(stop).put(step);
    }
  }

  /** Returns whether it is a position that is given as a number. */
  boolean isPosition() {
    return tag == AT && bounds == null;
  }

  long position() {
    return start;
  }

  private static boolean fits(long number, int bits) {
    return number << -bits >> -bits == number;
  }

  private static void put(Call call, int part, @Nullable IntegerSource source, long number) {
    call.put(source == null ? number : call.integers(Call.INDEX, part, source)[0]);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Index index
        && array == index.array
        && Objects.equals(bounds, index.bounds)
        && toString().equals(index.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** Returns it as it is written in an index string, with {@code <array>} for an array. */
  @Override
  public String toString() {
    return switch (tag) {
      case AT -> Long.toString(start);
      case ARRAY -> "<array>";
      case NEW_AXIS -> "None";
      case ELLIPSIS -> "...";
      default -> sliceText(bounds == null ? new Bounds(null, null, null) : bounds);
    };
  }

  private String sliceText(Bounds arrays) {
    return (arrays.start != null ? "<array>" : (tag & HAS_START) == 0 ? "" : start)
        + ":"
        + (arrays.stop != null ? "<array>" : (tag & HAS_STOP) == 0 ? "" : stop)
        + (arrays.step != null ? ":<array>" : step == 1 ? "" : ":" + step);
  }
}
