package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.ArraySpec;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.IndexException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The elements of one array in row-major order, as the kernel of an {@link Operator} reads and
 * writes them. Any accessor serves any dtype, and converts as a cast in Java does. That of the
 * array's own dtype is the fastest. A boolean reads as 0 or 1, and any value but 0 sets it.
 *
 * <p>An index out of bounds throws {@link IndexException}, and a write to an input throws {@link
 * ArgumentException}. Any access after the kernel has returned, or from another thread, throws
 * {@link ClosedResourceException}.
 */
public final class Elements {
  /** A piece has 2 to this power of bytes, unless it is the last. rust/jni cuts them so. */
  private static final int PIECE_BITS = 30;

  private static final ByteBuffer NONE =
      ByteBuffer.allocateDirect(0).order(ByteOrder.nativeOrder());

  /**
   * Who may touch the memory of one call. The field need not be volatile: only the owner writes it,
   * and no value that another thread could see is that thread.
   */
  static final class Lease {
    @Nullable Thread owner = Thread.currentThread();
  }

  private final Lease lease;
  private final String operator;
  private final String role;
  private final int position;
  private final ArraySpec spec;
  private final DType stored;
  private final boolean isWritable;
  private final ByteBuffer[] pieces;

  // The first piece under its own dtype, and empty under the others. These are the fast paths.
  private final FloatBuffer floats;
  private final DoubleBuffer doubles;
  private final LongBuffer longs;

  /** Takes as many pieces from {@code memory} as the array has. */
  Elements(
      Lease lease,
      String operator,
      String role,
      int position,
      ArraySpec spec,
      Iterator<ByteBuffer> memory) {
    this.lease = lease;
    this.operator = operator;
    this.role = role;
    this.position = position;
    this.spec = spec;
    boolean isHalf = spec.dtype().isFloat() && spec.dtype().itemSize() == 2;
    this.stored = isHalf ? DType.FLOAT32 : spec.dtype();
    this.isWritable = !role.equals("input");
    this.pieces = new ByteBuffer[(int) ((size() * stored.itemSize() - 1) >> PIECE_BITS) + 1];
    for (int n = 0; n < pieces.length; n++) {
      pieces[n] = memory.next().order(ByteOrder.nativeOrder());
    }
    this.floats = firstPieceAs(DType.FLOAT32).asFloatBuffer();
    this.doubles = firstPieceAs(DType.FLOAT64).asDoubleBuffer();
    this.longs = firstPieceAs(DType.INT64).asLongBuffer();
  }

  private ByteBuffer firstPieceAs(DType dtype) {
    return stored == dtype && pieces.length > 0 ? pieces[0] : NONE;
  }

  /** Returns the dtype and the shape of the array. */
  public ArraySpec spec() {
    return spec;
  }

  /** Returns the number of elements. */
  public long size() {
    return spec.shape().size();
  }

  /** Returns an element as a {@code float}. */
  public float getFloat(long index) {
    if (isNear(index, floats.limit())) {
      return floats.get((int) index);
    }
    return (float) getDouble(index);
  }

  /** Returns an element as a {@code double}. */
  public double getDouble(long index) {
    if (isNear(index, doubles.limit())) {
      return doubles.get((int) index);
    }
    return isNear(index, floats.limit()) ? floats.get((int) index) : readReal(index);
  }

  /** Returns an element as a {@code long}. One of {@code UINT64} keeps its bits. */
  public long getLong(long index) {
    return isNear(index, longs.limit()) ? longs.get((int) index) : readInteger(index);
  }

  /** Sets an element. */
  public void setFloat(long index, float value) {
    if (isWritable && isNear(index, floats.limit())) {
      floats.put((int) index, value);
    } else {
      setDouble(index, value);
    }
  }

  /** Sets an element. */
  public void setDouble(long index, double value) {
    if (isWritable && isNear(index, doubles.limit())) {
      doubles.put((int) index, value);
    } else if (isWritable && isNear(index, floats.limit())) {
      floats.put((int) index, (float) value);
    } else {
      writeReal(index, value);
    }
  }

  /** Sets an element. An integer dtype that is narrower keeps the low bits. */
  public void setLong(long index, long value) {
    if (isWritable && isNear(index, longs.limit())) {
      longs.put((int) index, value);
    } else {
      writeInteger(index, value);
    }
  }

  /** Returns whether this thread may use a view of {@code limit} elements at {@code index}. */
  private boolean isNear(long index, int limit) {
    int narrow = (int) index;
    return narrow == index
        && narrow >= 0
        && narrow < limit
        && lease.owner == Thread.currentThread();
  }

  private double readReal(long index) {
    if (stored.isFloat()) {
      ByteBuffer piece = pieceOf(index);
      return stored == DType.FLOAT32
          ? piece.getFloat(byteOf(index))
          : piece.getDouble(byteOf(index));
    }
    long bits = readInteger(index);
    // The low bit goes along, so that halving does not change how it rounds.
    return bits < 0 && stored == DType.UINT64
        ? 2.0 * (double) ((bits >>> 1) | (bits & 1))
        : (double) bits;
  }

  private long readInteger(long index) {
    if (stored.isFloat()) {
      return (long) readReal(index);
    }
    ByteBuffer piece = pieceOf(index);
    int width = stored.itemSize();
    long signed =
        switch (width) {
          case 1 -> piece.get(byteOf(index));
          case 2 -> piece.getShort(byteOf(index));
          case 4 -> piece.getInt(byteOf(index));
          default -> piece.getLong(byteOf(index));
        };
    return stored.isUnsigned() ? signed & (-1L >>> (64 - 8 * width)) : signed;
  }

  private void writeReal(long index, double value) {
    if (stored.isFloat()) {
      ByteBuffer piece = pieceOf(index);
      checkWritable();
      var unused =
          stored == DType.FLOAT32
              ? piece.putFloat(byteOf(index), (float) value)
              : piece.putDouble(byteOf(index), value);
    } else if (stored == DType.BOOL) {
      writeInteger(index, value == 0 ? 0 : 1);
    } else {
      boolean isHigh = stored == DType.UINT64 && value >= 0x1p63;
      writeInteger(index, isHigh ? (long) (value - 0x1p63) | Long.MIN_VALUE : (long) value);
    }
  }

  private void writeInteger(long index, long value) {
    if (stored.isFloat()) {
      writeReal(index, (double) value);
      return;
    }
    ByteBuffer piece = pieceOf(index);
    checkWritable();
    // Native code relies on every boolean being 0 or 1.
    long bits = stored == DType.BOOL && value != 0 ? 1 : value;
    var unused =
        switch (stored.itemSize()) {
          case 1 -> piece.put(byteOf(index), (byte) bits);
          case 2 -> piece.putShort(byteOf(index), (short) bits);
          case 4 -> piece.putInt(byteOf(index), (int) bits);
          default -> piece.putLong(byteOf(index), bits);
        };
  }

  private ByteBuffer pieceOf(long index) {
    checkLease();
    if (index < 0 || index >= size()) {
      throw new IndexException("index " + index + " is out of bounds for " + this);
    }
    return pieces[(int) ((index * stored.itemSize()) >> PIECE_BITS)];
  }

  private int byteOf(long index) {
    return (int) (index * stored.itemSize()) & ((1 << PIECE_BITS) - 1);
  }

  /**
   * Copies {@code count} elements, from index {@code start} on, into {@code target} at {@code
   * offset}. It is a plain copy of memory where the types agree.
   */
  public void copyTo(long start, float[] target, int offset, int count) {
    checkRange(start, target.length, offset, count);
    if (isStoredAs(DType.FLOAT32)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asFloatBuffer().get(target, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        target[offset + i] = getFloat(start + i);
      }
    }
  }

  /** Copies {@code count} elements of {@code source}, from {@code offset} on, to {@code start}. */
  public void copyFrom(long start, float[] source, int offset, int count) {
    checkRange(start, source.length, offset, count);
    checkWritable();
    if (isStoredAs(DType.FLOAT32)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asFloatBuffer().put(source, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        setFloat(start + i, source[offset + i]);
      }
    }
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, double[] target, int offset, int count) {
    checkRange(start, target.length, offset, count);
    if (isStoredAs(DType.FLOAT64)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asDoubleBuffer().get(target, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        target[offset + i] = getDouble(start + i);
      }
    }
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public void copyFrom(long start, double[] source, int offset, int count) {
    checkRange(start, source.length, offset, count);
    checkWritable();
    if (isStoredAs(DType.FLOAT64)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asDoubleBuffer().put(source, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        setDouble(start + i, source[offset + i]);
      }
    }
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, long[] target, int offset, int count) {
    checkRange(start, target.length, offset, count);
    if (isStoredAs(DType.INT64)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asLongBuffer().get(target, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        target[offset + i] = getLong(start + i);
      }
    }
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public void copyFrom(long start, long[] source, int offset, int count) {
    checkRange(start, source.length, offset, count);
    checkWritable();
    if (isStoredAs(DType.INT64)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asLongBuffer().put(source, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        setLong(start + i, source[offset + i]);
      }
    }
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, int[] target, int offset, int count) {
    checkRange(start, target.length, offset, count);
    if (isStoredAs(DType.INT32)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asIntBuffer().get(target, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        target[offset + i] = (int) getLong(start + i);
      }
    }
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public void copyFrom(long start, int[] source, int offset, int count) {
    checkRange(start, source.length, offset, count);
    checkWritable();
    if (isStoredAs(DType.INT32)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.asIntBuffer().put(source, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        setLong(start + i, source[offset + i]);
      }
    }
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, byte[] target, int offset, int count) {
    checkRange(start, target.length, offset, count);
    if (isStoredAs(DType.INT8)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.get(0, target, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        target[offset + i] = (byte) getLong(start + i);
      }
    }
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public void copyFrom(long start, byte[] source, int offset, int count) {
    checkRange(start, source.length, offset, count);
    checkWritable();
    if (isStoredAs(DType.INT8)) {
      inPieces(start, offset, count, (piece, at, n) -> piece.put(0, source, at, n));
    } else {
      for (int i = 0; i < count; i++) {
        setLong(start + i, source[offset + i]);
      }
    }
  }

  private boolean isStoredAs(DType dtype) {
    return stored == dtype
        || (stored.isInteger() && dtype.isInteger() && stored.itemSize() == dtype.itemSize());
  }

  @FunctionalInterface
  private interface Copy {
    void run(ByteBuffer piece, int offset, int count);
  }

  /** Gives {@code copy} each part of a range that lies in one piece. */
  private void inPieces(long start, int offset, int count, Copy copy) {
    for (int done = 0; done < count; ) {
      ByteBuffer piece = pieceOf(start + done);
      int from = byteOf(start + done);
      int length = Math.min(count - done, (piece.limit() - from) / stored.itemSize());
      ByteBuffer part = piece.slice(from, length * stored.itemSize());
      copy.run(part.order(ByteOrder.nativeOrder()), offset + done, length);
      done += length;
    }
  }

  private void checkRange(long start, int length, int offset, int count) {
    checkLease();
    if (count < 0 || start < 0 || start > size() - count) {
      throw new IndexException(
          "%s elements from index %s are out of bounds for %s".formatted(count, start, this));
    }
    if (offset < 0 || offset > length - count) {
      throw new IndexException(
          "%s elements from offset %s are out of bounds for a Java array of %s"
              .formatted(count, offset, length));
    }
  }

  private void checkLease() {
    if (lease.owner != Thread.currentThread()) {
      throw new ClosedResourceException(
          this
              + " can be used only while the kernel runs, and on its thread. Copy the elements to"
              + " a Java array, to keep them or to share them.");
    }
  }

  private void checkWritable() {
    if (!isWritable) {
      throw new ArgumentException(this + " is read-only. Declare scratch to work in.");
    }
  }

  /** Returns which array it is, as in {@code input 0 of 'warp', float32 (2, 3)}. */
  @Override
  public String toString() {
    return "%s %s of '%s', %s".formatted(role, position, operator, spec);
  }
}
