package dev.tenure.interop.arrow;

import dev.tenure.NDArray;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.internal.ArrowBridge;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Builds the vector for an array: its elements, inside a fixed-size list for each later axis. */
final class Export {
  /** What Arrow's other libraries call the elements of a list. */
  private static final String ITEM = "item";

  private Export() {}

  static FieldVector toVector(
      NDArray array, String name, BufferAllocator allocator, boolean share, boolean tensor) {
    ArrowBridge.checkCancelled();
    long[] shape = array.shape().toArray();
    if (shape.length == 0) {
      throw new ShapeException("toVector: an array of shape () has no rows. Use reshape(1).");
    }
    long[] row = Arrays.copyOfRange(shape, 1, shape.length);
    long[] lists = tensor ? new long[] {Shape.of(row).size()} : row;
    checkCounts(array.shape(), lists);

    Map<String, String> metadata = tensor ? TensorType.metadata(row) : Map.of();
    FieldVector vector =
        field(name, ElementTypes.of(array.dtype()), lists, metadata).createVector(allocator);
    try {
      load(vector, (int) shape[0], array, share);
      return vector;
    } catch (Throwable failure) {
      vector.close();
      throw failure;
    }
  }

  private static void checkCounts(Shape shape, long[] lists) {
    double count = (double) shape.dim(0);
    double largest = count;
    for (long size : lists) {
      count *= (double) size;
      largest = Math.max(largest, Math.max((double) size, count));
    }
    if (largest > Integer.MAX_VALUE) {
      throw new ShapeException(
          "toVector: shape " + shape + " is too large for a vector. Export its rows in parts.");
    }
  }

  private static Field field(
      String name, ArrowType element, long[] lists, Map<String, String> metadata) {
    if (lists.length == 0) {
      return Field.nullable(name, element);
    }
    // Only a tensor has metadata, and arrow-rs refuses one whose elements may be null.
    Field item =
        metadata.isEmpty()
            ? field(ITEM, element, Arrays.copyOfRange(lists, 1, lists.length), Map.of())
            : Field.notNullable(ITEM, element);
    ArrowType list = new ArrowType.FixedSizeList((int) lists[0]);
    return new Field(name, new FieldType(true, list, null, metadata), List.of(item));
  }

  private static void load(FieldVector vector, int count, NDArray array, boolean share) {
    if (vector instanceof FixedSizeListVector list) {
      // With no nulls and no bitmap, Arrow makes a bitmap of ones.
      list.loadFieldBuffers(new ArrowFieldNode(count, 0), List.of(list.getAllocator().getEmpty()));
      load(list.getDataVector(), count * list.getListSize(), array, share);
    } else if (vector instanceof BitVector bits) {
      boolean[] flags = array.toBooleanArray();
      bits.allocateNew(count);
      for (int i = 0; i < count; i++) {
        bits.set(i, flags[i] ? 1 : 0);
      }
      bits.setValueCount(count);
    } else {
      CData.write(array, vector, share);
    }
  }
}
