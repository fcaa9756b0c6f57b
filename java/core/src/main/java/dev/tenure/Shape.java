package dev.tenure;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The size of each axis of an array. It is an immutable value that needs no closing. */
public final class Shape {
  private final long[] dims;
  private final long size;

  private Shape(long[] dims) {
    this.dims = dims;
    long span = 1;
    boolean empty = false;
    for (long dim : dims) {
      if (dim < 0) {
        throw new ShapeException("shape " + this + " has a negative size");
      }
      if (dim > Long.MAX_VALUE / span) {
        throw new ShapeException("shape " + this + " has too many elements");
      }
      span *= Math.max(dim, 1);
      empty |= dim == 0;
    }
    this.size = empty ? 0 : span;
  }

  /** Returns the shape with these sizes, none of them negative. No sizes means rank 0. */
  public static Shape of(long... dims) {
    return new Shape(dims.clone());
  }

  /** Returns the number of axes. */
  public int rank() {
    return dims.length;
  }

  /** Returns the number of elements. */
  public long size() {
    return size;
  }

  /** Returns the size of an axis. Negative axes count from the end. */
  public long dim(int axis) {
    if (axis < -rank() || axis >= rank()) {
      throw new ShapeException("axis " + axis + " is out of range for shape " + this);
    }
    return dims[axis < 0 ? axis + rank() : axis];
  }

  /** Returns the shape to which this one and {@code other} both broadcast. */
  public Shape broadcast(Shape other) {
    long[] common = new long[Math.max(rank(), other.rank())];
    for (int back = 1; back <= common.length; back++) {
      long mine = back <= rank() ? dim(-back) : 1;
      long theirs = back <= other.rank() ? other.dim(-back) : 1;
      if (mine != theirs && mine != 1 && theirs != 1) {
        throw new ShapeException("cannot broadcast " + this + " with " + other);
      }
      common[common.length - back] = mine == 1 ? theirs : mine;
    }
    return new Shape(common);
  }

  /** Returns the sizes, in a new array. */
  public long[] toArray() {
    return dims.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape shape && Arrays.equals(dims, shape.dims);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(dims);
  }

  /** Returns it as NumPy prints it: {@code (2, 3)}, {@code (3,)} or {@code ()}. */
  @Override
  public String toString() {
    return Arrays.stream(dims)
        .mapToObj(Long::toString)
        .collect(joining(", ", "(", rank() == 1 ? ",)" : ")"));
  }
}
