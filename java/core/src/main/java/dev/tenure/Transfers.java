package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.io.Pipe;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copying elements, in row-major order, to and from buffers and callers' arrays. */
final class Transfers {
  /** The longest array that every JVM can allocate. */
  static final int MAX_JAVA_LENGTH = Integer.MAX_VALUE - 8;

  private Transfers() {}

  /** Copies a buffer's elements into a new array, of one axis if there is no shape. */
  static NDArray fromBuffer(Buffer data, @Nullable Shape shape) {
    requireNonNull(data, "the buffer is null");
    return fromRows(Rows.of(data), Primitive.of(data).dtype, shape);
  }

  /** As {@link #fromBuffer}, for the bytes of elements of {@code dtype}. */
  static NDArray fromBytes(ByteBuffer data, DType dtype, @Nullable Shape shape) {
    requireNonNull(data, "the buffer is null");
    return fromRows(wholeElements(data, requireNonNull(dtype, "the dtype is null")), dtype, shape);
  }

  static NDArray fromRows(Rows rows, DType dtype, @Nullable Shape shape) {
    long count = rows.size() / dtype.parts();
    if (shape != null && shape.size() != count) {
      throw new ShapeException(
          "shape %s takes %s elements, but the buffer has %s of %s between its position and limit"
              .formatted(shape, shape.size(), count, dtype));
    }
    Watch.check();
    long[] sizes = shape == null ? new long[] {count} : shape.toArray();
    Scope scope = Scope.current();
    return NDArray.adopt(
        Pipe.once(
            () ->
                Native.fromPipe(Scope.arenaOf(scope), rows.asSource(), Native.code(dtype), sizes)),
        scope);
  }

  /** Copies all of {@code array} to the start of a Java array of primitives. */
  static void copyAll(NDArray array, Object target) {
    long size = array.sizes().size();
    checkRoom(array, Array.getLength(requireNonNull(target, "the target is null")));
    copyTo(array, 0, target, 0, (int) size);
  }

  static void copyTo(NDArray array, long start, Object target, int offset, int count) {
    Watch.check();
    try {
      long id = array.idForReading();
      requireNonNull(target, "the target is null");
      Collector.retrying(
          () -> {
            Native.toJava(id, start, target, offset, count);
            return target;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  /** Copies all of {@code array} to a buffer, from its position on. */
  static void copyAllToBuffer(NDArray array, Buffer target) {
    DType dtype = dtypeIn(target, array);
    Rows rows = Rows.of(elements(writable(target), dtype));
    checkRoom(array, rows.size() / dtype.parts());
    read(array, 0, array.sizes().size(), rows, dtype);
  }

  static void fillBuffer(NDArray array, long start, Buffer target) {
    DType dtype = dtypeIn(target, array);
    Rows rows = wholeElements(writable(target), dtype);
    read(array, start, rows.size() / dtype.parts(), rows, dtype);
  }

  static ByteBuffer toByteBuffer(NDArray array) {
    int width = array.dtype().itemSize();
    if (array.sizes().size() > MAX_JAVA_LENGTH / width) {
      throw new ShapeException(
          "shape " + array.sizes() + " has too many bytes for a buffer. Read ranges with copyTo.");
    }
    ByteBuffer bytes =
        ByteBuffer.allocate((int) array.sizes().size() * width).order(ByteOrder.LITTLE_ENDIAN);
    copyAllToBuffer(array, bytes);
    return bytes;
  }

  static Complex[] toComplex(NDArray array) {
    if (!array.dtype().isComplex()) {
      double[] reals = array.toDoubleArray();
      return Arrays.stream(reals).mapToObj(real -> new Complex(real, 0)).toArray(Complex[]::new);
    }
    Shape shape = array.sizes();
    if (shape.size() > MAX_JAVA_LENGTH / 2) {
      throw new ShapeException(
          "shape " + shape + " has too many elements for a Java array. Read ranges with copyTo.");
    }
    double[] parts = new double[2 * (int) shape.size()];
    read(array, 0, shape.size(), Rows.of(DoubleBuffer.wrap(parts)), DType.COMPLEX128);
    Complex[] elements = new Complex[parts.length / 2];
    Arrays.setAll(elements, i -> new Complex(parts[2 * i], parts[2 * i + 1]));
    return elements;
  }

  static NDArray copyFrom(NDArray array, long start, Object source, int offset, int count) {
    Batch.handleOf(array).checkOpen();
    int length = Array.getLength(requireNonNull(source, "the source is null"));
    if (offset < 0 || count < 0 || count > length - offset) {
      throw new IndexException(
          "%s elements from %s are out of range for a source of %s"
              .formatted(count, offset, length));
    }
    Primitive primitive = requireNonNull(Primitive.of(source.getClass().componentType()));
    return write(
        array, start, new Rows(primitive, List.of(source), offset, count), primitive.dtype);
  }

  static NDArray copyFromBuffer(NDArray array, long start, Buffer source) {
    DType dtype = dtypeIn(source, array);
    return write(array, start, wholeElements(source, dtype), dtype);
  }

  /** Casts {@code count} elements to {@code dtype}, and hands them to {@code rows}. */
  static void read(NDArray array, long start, long count, Rows rows, DType dtype) {
    Watch.check();
    try {
      Pipe.once(
          () -> {
            Native.readRange(
                array.idForReading(), start, count, rows.asTarget(), Native.code(dtype));
            return rows;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  private static NDArray write(NDArray array, long start, Rows rows, DType dtype) {
    Recording.refuseInTrace("copyFrom", "Pass the elements as an input, and use set.");
    Watch.check();
    try {
      return Pipe.once(
          () -> {
            Native.writeRange(
                array.id(),
                start,
                rows.size() / dtype.parts(),
                rows.asSource(),
                Native.code(dtype));
            return array;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  /** Returns the dtype of a buffer's elements: for plain bytes, that of {@code array}. */
  private static DType dtypeIn(Buffer buffer, NDArray array) {
    DType own = array.dtype();
    requireNonNull(buffer, "the buffer is null");
    return buffer instanceof ByteBuffer ? own : Primitive.of(buffer).dtype;
  }

  /** Groups plain bytes into elements, so that Java's bulk copies put them in the right order. */
  private static Buffer elements(Buffer buffer, DType dtype) {
    return buffer instanceof ByteBuffer bytes ? Primitive.carrying(dtype).view(bytes) : buffer;
  }

  private static Rows wholeElements(Buffer buffer, DType dtype) {
    if (buffer instanceof ByteBuffer && buffer.remaining() % dtype.itemSize() != 0) {
      throw new ShapeException(
          "the buffer's %s remaining bytes are not a whole number of %s elements"
              .formatted(buffer.remaining(), dtype));
    }
    return Rows.of(elements(buffer, dtype));
  }

  private static Buffer writable(Buffer target) {
    if (target.isReadOnly()) {
      throw new ArgumentException("copyTo: the buffer is read-only");
    }
    return target;
  }

  private static void checkRoom(NDArray array, long room) {
    if (array.sizes().size() > room) {
      throw new ShapeException(
          "copyTo: shape %s has %s elements, but the target has room for %s. Copy a range."
              .formatted(array.sizes(), array.sizes().size(), room));
    }
  }
}
