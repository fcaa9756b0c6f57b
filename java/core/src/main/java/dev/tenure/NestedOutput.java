package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes nested Java arrays and lists of an array. */
final class NestedOutput {
  private NestedOutput() {}

  static <T> T toArrays(NDArray array, Class<T> type) {
    int[] sizes = sizesOf(array, "toNestedArray");
    Class<?> element = requireNonNull(type, "the type is null");
    int depth = 0;
    for (; element.isArray(); depth++) {
      element = element.componentType();
    }
    Primitive primitive = Primitive.of(element);
    if (element != Complex.class && (primitive == null || !element.isPrimitive())) {
      throw new DTypeException(
          "toNestedArray: " + type.getTypeName() + " does not hold primitives, as float[][] does");
    }
    if (depth != sizes.length) {
      throw new ShapeException(
          "toNestedArray: shape %s needs %s%s, not %s"
              .formatted(
                  array.sizes(),
                  element.getSimpleName(),
                  "[]".repeat(sizes.length),
                  type.getTypeName()));
    }
    Object result = Array.newInstance(element, sizes);
    List<Object> rows = List.of(result);
    for (int axis = 1; axis < depth; axis++) {
      List<Object> inner = new ArrayList<>();
      rows.forEach(row -> inner.addAll(Arrays.asList((Object[]) row)));
      rows = inner;
    }
    int length = sizes[depth - 1];
    if (primitive == null) {
      Complex[] elements = array.toComplexArray();
      for (int n = 0; n < rows.size(); n++) {
        System.arraycopy(elements, n * length, rows.get(n), 0, length);
      }
    } else {
      Rows target = new Rows(primitive, rows, 0, length);
      Transfers.read(array, 0, array.sizes().size(), target, primitive.dtype);
    }
    return type.cast(result);
  }

  static List<?> toLists(NDArray array) {
    int[] sizes = sizesOf(array, "toList");
    return nest(sizes, 0, 0, boxes(array));
  }

  /** Returns the elements by their row-major positions, in boxes that hold any of their values. */
  private static IntFunction<Object> boxes(NDArray array) {
    DType dtype = array.dtype();
    if (dtype == DType.BOOL) {
      boolean[] flags = array.toBooleanArray();
      return i -> flags[i];
    }
    if (dtype.isFloat()) {
      double[] floats = array.toDoubleArray();
      return i -> floats[i];
    }
    if (dtype.isComplex()) {
      Complex[] numbers = array.toComplexArray();
      return i -> numbers[i];
    }
    long[] integers = array.toLongArray();
    return dtype == DType.UINT64
        ? i -> new BigInteger(Long.toUnsignedString(integers[i]))
        : i -> integers[i];
  }

  /** Returns the list that is the {@code index}th of all those along {@code axis}. */
  private static List<?> nest(int[] sizes, int axis, int index, IntFunction<Object> elements) {
    IntFunction<Object> items =
        axis == sizes.length - 1 ? elements : i -> nest(sizes, axis + 1, i, elements);
    return IntStream.range(0, sizes[axis])
        .mapToObj(i -> items.apply(index * sizes[axis] + i))
        .toList();
  }

  private static int[] sizesOf(NDArray array, String operation) {
    Shape shape = array.sizes();
    if (shape.rank() == 0) {
      throw new ShapeException(
          operation + ": an array of rank 0 has no rows. Use toDouble, toLong or toBoolean.");
    }
    long rows = 1;
    for (long size : shape.toArray()) {
      if (Math.max(size, rows) > Transfers.MAX_JAVA_LENGTH) {
        throw new ShapeException(
            operation + ": shape " + shape + " is too large for Java. Read ranges with copyTo.");
      }
      rows *= size;
    }
    return Arrays.stream(shape.toArray()).mapToInt(Math::toIntExact).toArray();
  }
}
