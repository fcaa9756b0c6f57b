package dev.tenure.interop.arrow;

import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.internal.ArrowBridge;
import java.lang.invoke.MethodHandles;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;

/** Moves the numbers of a flat vector through one structure of Arrow's C data interface. */
final class CData implements AutoCloseable {
  private static final ArrowBridge BRIDGE = ArrowBridge.openFor(MethodHandles.lookup());

  /** More than Arrow allocates for its own copy of a structure. */
  private static final long STRUCTURE_BYTES = 256;

  private final ArrowArray structure;

  private CData(BufferAllocator allocator) {
    structure = ArrowArray.allocateNew(allocator);
  }

  /** Makes an array of the first values of a vector, whose buffer is known to have them. */
  static NDArray read(FieldVector values, DType dtype, long[] shape, boolean keep) {
    try (CData crossing = new CData(values.getAllocator())) {
      return BRIDGE.importArray(() -> crossing.fillFrom(values), dtype, shape, keep);
    }
  }

  /** Gives an empty vector the elements of an array. */
  static void write(NDArray array, FieldVector values, boolean share) {
    BufferAllocator allocator = values.getAllocator();
    try (CData crossing = new CData(allocator)) {
      // Arrow never releases a structure whose buffer its allocator refuses.
      long needed = array.size() * array.dtype().itemSize() + STRUCTURE_BYTES;
      if (needed > allocator.getHeadroom()) {
        throw new OutOfMemoryException(
            "shape %s takes %s bytes, and allocator '%s' has room for %s"
                .formatted(array.shape(), needed, allocator.getName(), allocator.getHeadroom()));
      }
      BRIDGE.exportArray(array, crossing.structure.memoryAddress(), share);
      Data.importIntoVector(allocator, crossing.structure, values, null, false);
    }
  }

  private long fillFrom(FieldVector values) {
    structure.release();
    Data.exportVector(values.getAllocator(), values, null, structure);
    return structure.memoryAddress();
  }

  /** Releases the content, unless the other side has taken it. */
  @Override
  public void close() {
    try (structure) {
      structure.release();
    }
  }
}
