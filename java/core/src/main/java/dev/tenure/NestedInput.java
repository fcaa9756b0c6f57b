package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes an array of nested Java arrays and lists. The first item at each depth sets the shape and
 * the dtype, and an item that differs is named by its path.
 */
final class NestedInput {
  private static final int MAX_RANK = 64;

  private final long[] sizes;
  private final Primitive primitive;

  /** The class of each element that is an object. */
  private final Class<?> box;

  /** The innermost rows, in order. */
  private final List<Object> rows = new ArrayList<>();

  /** The position along each axis of the item that is being checked. */
  private final int[] path;

  private NestedInput(Object data) {
    long[] found = new long[MAX_RANK];
    int rank = 0;
    Object item = data;
    Class<?> type = data.getClass();
    // Past an empty row there are no items, but the class of an array still tells what they are.
    while (item instanceof List || type.isArray()) {
      if (rank == MAX_RANK) {
        throw new ShapeException("array: the data nests more than " + MAX_RANK + " deep");
      }
      int length = item == null ? 0 : lengthOf(item);
      found[rank++] = length;
      if (item != null && length > 0) {
        item = item instanceof List<?> list ? list.get(0) : Array.get(item, 0);
        type = item == null ? Object.class : item.getClass();
      } else {
        item = null;
        type = type.isArray() ? type.componentType() : Object.class;
      }
    }
    Primitive first = Primitive.of(type);
    // If there is a first element and it is no number, the check of its row will say so.
    primitive = first == null ? Primitive.FLOAT : first;
    box = type == Complex.class ? type : primitive.box;
    sizes = Arrays.copyOf(found, rank);
    path = new int[rank];
  }

  static NDArray toArray(Object data) {
    NestedInput input = new NestedInput(requireNonNull(data, "the data is null"));
    Shape shape = Shape.of(input.sizes);
    input.collect(data, 0);
    if (input.box == Complex.class) {
      List<double[]> parts = input.rows.stream().map(NestedInput::partsOf).toList();
      Rows pairs = new Rows(Primitive.DOUBLE, parts, 0, 2 * (int) shape.dim(-1));
      return Transfers.fromRows(pairs, DType.COMPLEX128, shape);
    }
    Rows rows = new Rows(input.primitive, input.rows, 0, (int) shape.dim(-1));
    return Transfers.fromRows(rows, input.primitive.dtype, shape);
  }

  private static double[] partsOf(Object row) {
    double[] parts = new double[Math.multiplyExact(2, Array.getLength(row))];
    for (int i = 0; i < parts.length; i += 2) {
      Complex element = (Complex) Array.get(row, i / 2);
      parts[i] = element.real();
      parts[i + 1] = element.imag();
    }
    return parts;
  }

  private void collect(@Nullable Object item, int depth) {
    if (item == null) {
      throw new ArgumentException("array: " + name(depth) + " is null");
    }
    // A list is copied, so that it is read once and in linear time whatever its kind.
    Object row = item instanceof List<?> list ? list.toArray() : item;
    if (!row.getClass().isArray()) {
      throw ragged(depth, "is " + describe(item), "is a row");
    }
    if (lengthOf(row) != sizes[depth]) {
      throw ragged(depth, "has length " + lengthOf(row), "has length " + sizes[depth]);
    }
    boolean innermost = depth == sizes.length - 1;
    if (row instanceof Object[] items) {
      for (int i = 0; i < items.length; i++) {
        path[depth] = i;
        if (innermost) {
          checkElement(items[i]);
        } else {
          collect(items[i], depth + 1);
        }
      }
    } else if (sizes[depth] > 0
        && (!innermost || row.getClass().componentType() != elementType())) {
      // Its first element shows what is wrong with all of them.
      path[depth] = 0;
      if (innermost) {
        checkElement(Array.get(row, 0));
      } else {
        collect(Array.get(row, 0), depth + 1);
      }
    }
    if (innermost) {
      rows.add(row);
    }
  }

  private void checkElement(@Nullable Object element) {
    int depth = sizes.length;
    if (element == null) {
      throw new ArgumentException("array: " + name(depth) + " is null");
    }
    if (element.getClass() == box) {
      return;
    }
    if (element instanceof List || element.getClass().isArray()) {
      throw ragged(depth, "is a row", "is not");
    }
    String found = "array: " + name(depth) + " is " + describe(element);
    throw new DTypeException(
        Primitive.of(element.getClass()) == null && !(element instanceof Complex)
            ? found + ", not a primitive or its box"
            : "%s, but %s is of type %s. Give all elements one type."
                .formatted(found, nameOfFirst(depth), elementType().getTypeName()));
  }

  private Class<?> elementType() {
    return box == Complex.class ? box : primitive.type;
  }

  private ShapeException ragged(int depth, String found, String expected) {
    return new ShapeException(
        "array: the data is ragged: %s %s, but %s %s"
            .formatted(name(depth), found, nameOfFirst(depth), expected));
  }

  private String name(int depth) {
    StringBuilder name = new StringBuilder("data");
    for (int axis = 0; axis < depth; axis++) {
      name.append('[').append(path[axis]).append(']');
    }
    return name.toString();
  }

  private static String nameOfFirst(int depth) {
    return "data" + "[0]".repeat(depth);
  }

  private static String describe(Object item) {
    Primitive primitive = Primitive.of(item.getClass());
    return "of type " + (primitive == null ? item.getClass() : primitive.type).getTypeName();
  }

  private static int lengthOf(Object row) {
    return row instanceof List<?> list ? list.size() : Array.getLength(row);
  }
}
