package dev.tenure.interop.arrow;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/**
 * Converts between arrays and Arrow's vectors.
 *
 * <p>A vector's rows are the first axis. A vector of numbers or booleans has no other, each level
 * of fixed-size lists adds one, and {@code arrow.fixed_shape_tensor} adds those of its shape.
 *
 * <p>An array and a vector may be closed in either order, while the allocator is open.
 */
public final class ArrowVectors {
  private ArrowVectors() {}

  /** A choice for {@link #toVector}. */
  public enum Option {
    /**
     * Lets the vector use the array's memory, where its layout allows. The vector must then not be
     * written to, since the array would change too. Changing the array leaves the vector as it was.
     */
    SHARE,

    /** Makes each row an {@code arrow.fixed_shape_tensor}, not nested fixed-size lists. */
    TENSOR
  }

  /**
   * Copies a vector into a new array, which joins the current scope.
   *
   * @throws dev.tenure.ArgumentException if it has a null
   * @throws dev.tenure.DTypeException if it is of a type that no array can hold
   */
  public static NDArray toArray(FieldVector vector) {
    return Import.of(vector, null).copy();
  }

  /**
   * As {@link #toArray(FieldVector)}, with {@code fill} for each null and throughout a null row.
   */
  public static NDArray toArray(FieldVector vector, Number fill) {
    return Import.of(vector, requireNonNull(fill, "the fill value is null")).copy();
  }

  /**
   * As {@link #toArray(FieldVector)}, but takes over the vector's buffers and leaves it empty. The
   * allocator counts them until the array and its views are closed. Buffers that another vector
   * also uses are copied. If it fails, the vector is unchanged.
   */
  public static NDArray moveToArray(FieldVector vector) {
    return Import.of(vector, null).move();
  }

  /** As {@link #moveToArray(FieldVector)}, with {@code fill} for nulls, which takes a copy. */
  public static NDArray moveToArray(FieldVector vector, Number fill) {
    return Import.of(vector, requireNonNull(fill, "the fill value is null")).move();
  }

  /**
   * Returns a new vector with a copy of the array, unless an option says otherwise. It joins no
   * scope and outlives any workspace; the caller closes it.
   *
   * @throws dev.tenure.ShapeException if the array has no axis, or too many elements for Arrow
   * @throws dev.tenure.DTypeException for {@code BFLOAT16} and the complex types, which Arrow lacks
   */
  public static FieldVector toVector(
      NDArray array, String name, BufferAllocator allocator, Option... options) {
    List<Option> chosen = List.of(options);
    return Export.toVector(
        requireNonNull(array, "the array is null"),
        requireNonNull(name, "the name is null"),
        requireNonNull(allocator, "the allocator is null"),
        chosen.contains(Option.SHARE),
        chosen.contains(Option.TENSOR));
  }
}
