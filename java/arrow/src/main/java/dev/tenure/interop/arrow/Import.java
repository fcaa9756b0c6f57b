package dev.tenure.interop.arrow;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.internal.ArrowBridge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.jspecify.annotations.Nullable;

/** A vector on its way to being an array. */
final class Import {
  private final FieldVector vector;
  private final @Nullable Number fill;

  /** One vector for each axis: the lists from the outside in, and last the elements. */
  private final List<FieldVector> levels = new ArrayList<>();

  private final FieldVector elements;
  private final DType dtype;
  private final long[] shape;

  private Import(FieldVector vector, @Nullable Number fill) {
    this.vector = vector;
    this.fill = fill;
    List<Long> sizes = new ArrayList<>(List.of((long) vector.getValueCount()));
    FieldVector level = storageOf(vector);
    for (; level instanceof FixedSizeListVector list; level = storageOf(list.getDataVector())) {
      levels.add(list);
      sizes.add((long) list.getListSize());
    }
    levels.add(level);
    elements = level;
    dtype = ElementTypes.of(elements.getField(), vector.getName());
    shape = sizes.stream().mapToLong(Long::longValue).toArray();
  }

  /** Checks everything, so that native code reads no byte that the vector lacks. */
  static Import of(FieldVector vector, @Nullable Number fill) {
    ArrowBridge.checkCancelled();
    Import checked = new Import(requireNonNull(vector, "the vector is null"), fill);
    for (int axis = 0; axis < checked.levels.size(); axis++) {
      checked.checkLevel(axis);
    }
    if (fill != null && !checked.dtype.isFloat() && !isWhole(fill)) {
      throw new DTypeException(
          "vector '%s' holds %s, so its fill value must be a long, not %s"
              .formatted(vector.getName(), checked.dtype, fill));
    }
    return checked;
  }

  private static FieldVector storageOf(FieldVector vector) {
    return vector instanceof ExtensionTypeVector<?> extension
        ? extension.getUnderlyingVector()
        : vector;
  }

  private static boolean isWhole(Number number) {
    return number.doubleValue() == (double) number.longValue();
  }

  private void checkLevel(int axis) {
    FieldVector level = levels.get(axis);
    long needed = shapeThrough(axis).size();
    long claimed = level.getValueCount();
    // A reader of Arrow's files believes the counts in them, whatever the sizes of the buffers.
    long held = level.getValidityBuffer().capacity() * Byte.SIZE;
    if (level == elements) {
      int bits = dtype == DType.BOOL ? 1 : dtype.itemSize() * Byte.SIZE;
      held = Math.min(held, level.getDataBuffer().capacity() * Byte.SIZE / bits);
    }
    if (claimed < needed || held < claimed) {
      throw new ArgumentException(
          "vector '%s' is inconsistent: axis %s needs %s values, counts %s and has room for %s"
              .formatted(vector.getName(), axis, needed, claimed, held));
    }
  }

  NDArray copy() {
    return toArray(false);
  }

  NDArray move() {
    NDArray array = toArray(ownsItsValues());
    vector.clear();
    return array;
  }

  /**
   * Returns whether no other vector could write to the values, as far as Arrow tells. A slice and
   * its source share one allocation, as do the columns of a batch that was read from a stream.
   */
  private boolean ownsItsValues() {
    ReferenceManager allocation = elements.getDataBuffer().getReferenceManager();
    long ownUses =
        levels.stream()
            .flatMap(level -> level.getFieldBuffers().stream())
            .filter(buffer -> buffer.getReferenceManager().equals(allocation))
            .count();
    return allocation.getRefCount() == ownUses
        && allocation.getAccountedSize() == allocation.getSize();
  }

  private NDArray toArray(boolean keep) {
    long rowSize = Shape.of(Arrays.copyOfRange(shape, 1, shape.length)).size();
    TensorType tensor = TensorType.of(vector.getField(), rowSize);
    return ResourceScope.using(
        () -> {
          NDArray array = values(keep);
          for (int axis = 0; axis < shape.length; axis++) {
            if (levels.get(axis).getNullCount() > 0) {
              fillNulls(array, axis);
            }
          }
          return tensor == null ? array : tensor.arrange(array);
        });
  }

  private NDArray values(boolean keep) {
    if (Shape.of(shape).size() == 0) {
      return ND.zeros(dtype, shape);
    }
    return elements instanceof BitVector bits
        ? flags(Shape.of(shape), i -> !bits.isNull(i) && bits.get(i) != 0)
        : CData.read(elements, dtype, shape, keep);
  }

  private void fillNulls(NDArray array, int axis) {
    FieldVector level = levels.get(axis);
    Shape part = shapeThrough(axis);
    if (fill == null) {
      int first =
          IntStream.range(0, (int) part.size()).filter(level::isNull).findFirst().orElse(-1);
      if (first >= 0) {
        throw new ArgumentException(
            "vector '%s' has a null in row %s, and an array cannot. Give a fill value."
                .formatted(vector.getName(), first / (part.size() / shape[0])));
      }
    } else if (dtype.isFloat()) {
      array.set(flags(part, level::isNull), fill.doubleValue());
    } else {
      array.set(flags(part, level::isNull), fill.longValue());
    }
  }

  private Shape shapeThrough(int axis) {
    return Shape.of(Arrays.copyOf(shape, axis + 1));
  }

  private static NDArray flags(Shape shape, IntPredicate isSet) {
    boolean[] flags = new boolean[(int) shape.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = isSet.test(i);
    }
    return ND.array(flags, shape);
  }
}
