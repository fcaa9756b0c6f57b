package dev.tenure;

import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.io.Serial;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An N-dimensional array in native memory. {@link ND} makes one.
 *
 * <p>An array is a value. Operations return new arrays, which join the innermost {@link
 * ResourceScope} of the calling thread. Some share storage with their operand, but that never
 * shows: {@link #assign} and {@link #set} change one array alone, and closing one leaves the others
 * whole. Its shape, dtype and device never change.
 *
 * <p>Any thread may use an array. Once it is closed, every method but {@link #close}, {@link
 * #isClosed} and {@link #toString} throws {@link ClosedResourceException}. {@code equals} is
 * identity; {@link #equal} compares elements.
 *
 * <p>An array is serialised by value. One that is deserialised has been checked as a file is, and
 * joins no scope.
 */
@SuppressWarnings("serial") // It is written as a SerialArray, and cannot be read as itself.
public final class NDArray extends Resource implements NativeResource, Serializable {
  private NDArray(long id) {
    super(Handle.Kind.ARRAY, id);
  }

  /** Wraps a new native array and gives it to {@code scope}. */
  static NDArray adopt(long id, @Nullable Scope scope) {
    return Handle.adopt(id, NDArray::new, array -> array.handle, scope);
  }

  /** As {@link #adopt}, for one element that has no native resource yet. */
  static NDArray adoptElement(Handle.Description description, long bits, @Nullable Scope scope) {
    NDArray element = new NDArray(Handle.UNMADE);
    element.handle.hold(description, bits);
    return Handle.adopt(Handle.UNMADE, id -> element, array -> array.handle, scope);
  }

  /** Returns the size of each axis. */
  public Shape shape() {
    return read(-1, false);
  }

  /** As {@link #shape}, for sizes that do not reach the caller's code, and so need no guard. */
  Shape sizes() {
    return description().shape();
  }

  /** Returns the shape, and tells any recording which of its sizes the caller will know. */
  private Shape read(long axes, boolean size) {
    try {
      Shape shape = sizes();
      Recording.noteSizesRead(handle, axes, size);
      return shape;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Returns the type of the elements. */
  public DType dtype() {
    return description().dtype();
  }

  /** Returns where the elements lie. */
  public Device device() {
    return Device.of(description().device());
  }

  /** Returns the number of axes. */
  public int rank() {
    return sizes().rank();
  }

  /** Returns the number of elements. */
  public long size() {
    return read(0, true).size();
  }

  /** Returns the size of an axis. Negative axes count from the end. */
  public long dim(int axis) {
    long size = sizes().dim(axis);
    var unused = read(1L << Math.floorMod(axis, rank()), false);
    return size;
  }

  private Handle.Description description() {
    try {
      return handle().description();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Changes this array's value to {@code value}, broadcast to its shape and cast to its dtype, and
   * returns this array. It keeps its owner, so an inner scope can update an outer scope's array.
   */
  public NDArray assign(NDArray value) {
    return set(new Index[0], value);
  }

  /**
   * Changes the part that {@link #get(String)} would select to {@code value}, broadcast and cast,
   * and returns this array. No other array changes, even one that shares its storage.
   */
  public NDArray set(String index, NDArray value) {
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, with a number. */
  public NDArray set(String index, double value) {
    return set(IndexParser.shared(index), value);
  }

  /** As {@link #set(String, NDArray)}, with a number. */
  public NDArray set(String index, long value) {
    return set(IndexParser.shared(index), value);
  }

  /** As {@link #set(String, NDArray)}, with a number. */
  public NDArray set(String index, Scalar value) {
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, with a typed index. */
  public NDArray set(Index[] index, NDArray value) {
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, with a typed index and a number. */
  public NDArray set(Index[] index, double value) {
    SingleElements.set(this, DType.FLOAT64, Double.doubleToRawLongBits(value), index);
    return this;
  }

  /** As {@link #set(String, NDArray)}, with a typed index and a number. */
  public NDArray set(Index[] index, long value) {
    SingleElements.set(this, DType.INT64, value, index);
    return this;
  }

  /** As {@link #set(String, NDArray)}, with a typed index and a number. */
  public NDArray set(Index[] index, Scalar value) {
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, for the part that {@link #get(NDArray)} would select. */
  public NDArray set(NDArray index, NDArray value) {
    return set(new Index[] {Index.of(index)}, value);
  }

  /** As {@link #set(NDArray, NDArray)}, with a number. */
  public NDArray set(NDArray index, double value) {
    return set(new Index[] {Index.of(index)}, value);
  }

  /** As {@link #set(NDArray, NDArray)}, with a number. */
  public NDArray set(NDArray index, long value) {
    return set(new Index[] {Index.of(index)}, value);
  }

  /** As {@link #set(NDArray, NDArray)}, with a number. */
  public NDArray set(NDArray index, Scalar value) {
    return set(new Index[] {Index.of(index)}, value);
  }

  /**
   * Selects by a boolean mask, or by integer positions along the first axis: NumPy's {@code
   * x[index]}.
   */
  public NDArray get(NDArray index) {
    return get(Index.of(index));
  }

  private NDArray update(Call call) {
    call.set();
    return this;
  }

  /**
   * Returns this array times the transpose of a quantised {@code weight}, whose blocks are read as
   * they are. {@link ND#quantizedLinear(NDArray, NDArray, String)} says how that rounds. A gradient
   * reaches this array, and the weight stays frozen.
   */
  public NDArray linear(QuantizedMatrix weight) {
    return linear(weight, null);
  }

  /** As {@link #linear(QuantizedMatrix)}, plus any {@code bias}. */
  public NDArray linear(QuantizedMatrix weight, @Nullable NDArray bias) {
    return ND.quantizedLinear(this, weight.blocks, weight.format().name(), bias);
  }

  /**
   * Takes this array out of its scope, and out of any workspace, and returns it. It then lasts
   * until it is closed or collected.
   */
  public NDArray detach() {
    leaveScope();
    return this;
  }

  /** Gives this array a name for error messages and memory reports, and returns it. */
  public NDArray named(String name) {
    rename(name);
    return this;
  }

  /** Returns the elements in row-major order, cast as by {@code astype(BOOL)}. */
  public boolean[] toBooleanArray() {
    return toJava(boolean[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(INT8)}. */
  public byte[] toByteArray() {
    return toJava(byte[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(INT16)}. */
  public short[] toShortArray() {
    return toJava(short[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(INT32)}. */
  public int[] toIntArray() {
    return toJava(int[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(INT64)}. */
  public long[] toLongArray() {
    return toJava(long[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(FLOAT32)}. */
  public float[] toFloatArray() {
    return toJava(float[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(FLOAT64)}. */
  public double[] toDoubleArray() {
    return toJava(double[]::new);
  }

  /** Returns the elements in row-major order, cast as by {@code astype(COMPLEX128)}. */
  public Complex[] toComplexArray() {
    return Transfers.toComplex(this);
  }

  private <T> T toJava(IntFunction<T> allocate) {
    Shape shape = sizes();
    if (shape.size() > Transfers.MAX_JAVA_LENGTH) {
      throw new ShapeException(
          "shape " + shape + " has too many elements for a Java array. Read ranges with copyTo.");
    }
    int count = (int) shape.size();
    T target = allocate.apply(count);
    Transfers.copyTo(this, 0, target, 0, count);
    return target;
  }

  /**
   * Returns the elements in nested arrays of primitives or of {@link Complex}, cast as by {@code
   * astype}. A matrix takes {@code float[][].class}, for example.
   */
  public <T> T toNestedArray(Class<T> type) {
    return NestedOutput.toArrays(this, type);
  }

  /**
   * Returns the elements in nested unmodifiable lists, one level for each axis. They are {@code
   * Boolean}, {@code Long} or {@code Double}, {@code BigInteger} for {@code UINT64}, and {@link
   * Complex} for the complex types.
   */
  public List<?> toList() {
    return NestedOutput.toLists(this);
  }

  /** Returns the bytes of the elements, in row-major order, in a new little-endian heap buffer. */
  public ByteBuffer toByteBuffer() {
    return Transfers.toByteBuffer(this);
  }

  /**
   * Copies the elements, in row-major order and cast as by {@code astype}, to the start of {@code
   * target}.
   *
   * @throws ShapeException if they do not fit
   */
  public void copyTo(float[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(boolean[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(byte[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(short[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(int[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(long[] target) {
    Transfers.copyAll(this, target);
  }

  /** As {@link #copyTo(float[])}. */
  public void copyTo(double[] target) {
    Transfers.copyAll(this, target);
  }

  /**
   * As {@link #copyTo(float[])}, to a buffer from its position on, which does not move. A {@code
   * ByteBuffer} gets the bytes of this array's own dtype, in the buffer's byte order.
   */
  public void copyTo(Buffer target) {
    Transfers.copyAllToBuffer(this, target);
  }

  /**
   * Copies {@code count} elements, from the row-major position {@code start} on and cast as by
   * {@code astype}, to {@code target} from {@code offset} on.
   *
   * @throws IndexException if either range is out of bounds
   */
  public void copyTo(long start, float[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, boolean[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, byte[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, short[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, int[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, long[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /** As {@link #copyTo(long, float[], int, int)}. */
  public void copyTo(long start, double[] target, int offset, int count) {
    Transfers.copyTo(this, start, target, offset, count);
  }

  /**
   * As {@link #copyTo(Buffer)}, but fills the buffer up to its limit with the elements from the
   * row-major position {@code start} on.
   */
  public void copyTo(long start, Buffer target) {
    Transfers.fillBuffer(this, start, target);
  }

  /**
   * Changes {@code count} elements, from the row-major position {@code start} on, to those of
   * {@code source} from {@code offset} on, cast as by {@code astype}, and returns this array. As
   * with {@link #set(String, NDArray)}, no other array changes.
   *
   * @throws IndexException if either range is out of bounds
   */
  public NDArray copyFrom(long start, float[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, boolean[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, byte[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, short[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, int[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, long[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /** As {@link #copyFrom(long, float[], int, int)}. */
  public NDArray copyFrom(long start, double[] source, int offset, int count) {
    return Transfers.copyFrom(this, start, source, offset, count);
  }

  /**
   * As {@link #copyFrom(long, float[], int, int)}, for the elements between a buffer's position and
   * its limit, which do not move. A {@code ByteBuffer} holds the bytes of this array's own dtype,
   * in the buffer's byte order.
   */
  public NDArray copyFrom(long start, Buffer source) {
    return Transfers.copyFromBuffer(this, start, source);
  }

  /**
   * Returns the element at one position for each axis. Negative positions count from the end.
   *
   * <p>It makes no array, so a loop over elements needs no scope.
   *
   * @throws IndexException if a position is out of range, or there is not one for each axis
   */
  public double getDouble(long... index) {
    return Double.longBitsToDouble(SingleElements.get(this, DType.FLOAT64, index));
  }

  /** As {@link #getDouble(long...)}, for a vector. */
  public double getDouble(long i) {
    return Double.longBitsToDouble(SingleElements.get(this, DType.FLOAT64, 1, i, 0, 0));
  }

  /** As {@link #getDouble(long...)}, for a matrix. */
  public double getDouble(long row, long column) {
    return Double.longBitsToDouble(SingleElements.get(this, DType.FLOAT64, 2, row, column, 0));
  }

  /**
   * Changes the element at one position for each axis, as {@link #set(Index[], double)} would, and
   * returns this array. It makes no array, and takes no native memory unless the storage is shared.
   *
   * @throws IndexException if a position is out of range, or there is not one for each axis
   */
  public NDArray setDouble(long[] index, double value) {
    SingleElements.set(this, DType.FLOAT64, Double.doubleToRawLongBits(value), index);
    return this;
  }

  /** As {@link #setDouble(long[], double)}, for a vector. */
  public NDArray setDouble(long i, double value) {
    SingleElements.set(this, DType.FLOAT64, Double.doubleToRawLongBits(value), 1, i, 0, 0);
    return this;
  }

  /** As {@link #setDouble(long[], double)}, for a matrix. */
  public NDArray setDouble(long row, long column, double value) {
    SingleElements.set(this, DType.FLOAT64, Double.doubleToRawLongBits(value), 2, row, column, 0);
    return this;
  }

  /** As {@link #getDouble(long...)}, converted as by {@link #toLong}. */
  public long getLong(long... index) {
    return SingleElements.get(this, DType.INT64, index);
  }

  /** As {@link #getLong(long...)}, for a vector. */
  public long getLong(long i) {
    return SingleElements.get(this, DType.INT64, 1, i, 0, 0);
  }

  /** As {@link #getLong(long...)}, for a matrix. */
  public long getLong(long row, long column) {
    return SingleElements.get(this, DType.INT64, 2, row, column, 0);
  }

  /** As {@link #setDouble(long[], double)}, with a {@code long}. */
  public NDArray setLong(long[] index, long value) {
    SingleElements.set(this, DType.INT64, value, index);
    return this;
  }

  /** As {@link #setLong(long[], long)}, for a vector. */
  public NDArray setLong(long i, long value) {
    SingleElements.set(this, DType.INT64, value, 1, i, 0, 0);
    return this;
  }

  /** As {@link #setLong(long[], long)}, for a matrix. */
  public NDArray setLong(long row, long column, long value) {
    SingleElements.set(this, DType.INT64, value, 2, row, column, 0);
    return this;
  }

  /** As {@link #getDouble(long...)}, converted as by {@link #toBoolean}. */
  public boolean getBoolean(long... index) {
    return SingleElements.get(this, DType.BOOL, index) != 0;
  }

  /** As {@link #getBoolean(long...)}, for a vector. */
  public boolean getBoolean(long i) {
    return SingleElements.get(this, DType.BOOL, 1, i, 0, 0) != 0;
  }

  /** As {@link #getBoolean(long...)}, for a matrix. */
  public boolean getBoolean(long row, long column) {
    return SingleElements.get(this, DType.BOOL, 2, row, column, 0) != 0;
  }

  /** As {@link #setDouble(long[], double)}, with a {@code boolean}. */
  public NDArray setBoolean(long[] index, boolean value) {
    SingleElements.set(this, DType.BOOL, value ? 1 : 0, index);
    return this;
  }

  /** As {@link #setBoolean(long[], boolean)}, for a vector. */
  public NDArray setBoolean(long i, boolean value) {
    SingleElements.set(this, DType.BOOL, value ? 1 : 0, 1, i, 0, 0);
    return this;
  }

  /** As {@link #setBoolean(long[], boolean)}, for a matrix. */
  public NDArray setBoolean(long row, long column, boolean value) {
    SingleElements.set(this, DType.BOOL, value ? 1 : 0, 2, row, column, 0);
    return this;
  }

  /** As {@link #getDouble(long...)}, for a complex number. */
  public Complex getComplex(long... index) {
    return SingleElements.getComplex(this, index);
  }

  /** Returns the only element of an array of size 1, as a complex number. */
  public Complex toComplex() {
    if (sizes().size() != 1) {
      throw new ShapeException("toComplex: shape " + sizes() + " does not hold just one element");
    }
    return toComplexArray()[0];
  }

  /** Returns the only element of an array of size 1. */
  public double toDouble() {
    return Double.longBitsToDouble(SingleElements.item(this, DType.FLOAT64));
  }

  /**
   * Returns the only element of an array of size 1, without any fraction.
   *
   * @throws ArgumentException if it is NaN or beyond the range of a {@code long}
   */
  public long toLong() {
    return SingleElements.item(this, DType.INT64);
  }

  /** Returns whether the only element of an array of size 1 is nonzero. */
  public boolean toBoolean() {
    return SingleElements.item(this, DType.BOOL) != 0;
  }

  @Override
  public void close() {
    if (handle != null) {
      handle.close();
    }
  }

  @Override
  public boolean isClosed() {
    return handle == null || handle.isClosed();
  }

  /**
   * Returns the text of NumPy's {@code repr}, which elides large arrays. It never throws: of an
   * array that is closed, is traced or fails to compute, it says so.
   */
  @Override
  public String toString() {
    try {
      var unused = handle().description();
      return Collector.retrying(() -> Native.print(idForReading()));
    } catch (ClosedResourceException closed) {
      return FieldCopies.describeClosed(handle, this);
    } catch (TraceException traced) {
      return handle + " <traced>";
    } catch (TenureException failed) {
      return handle + " <" + failed.getMessage() + ">";
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Serial
  private Object writeReplace() {
    handle().checkOpen();
    return new SerialArray(this);
  }

  // The rest is generated from the catalogue in rust/ops by ./dev codegen.

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(NDArray other) {
    return Call.onTwo(18, this, other);
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(double other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(long other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(Scalar other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(NDArray other) {
    return Call.onTwo(19, this, other);
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(double other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(long other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(Scalar other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(NDArray other) {
    return Call.onTwo(20, this, other);
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(double other) {
    return new Call(20).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(long other) {
    return new Call(20).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(Scalar other) {
    return new Call(20).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(NDArray other) {
    return Call.onTwo(21, this, other);
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(double other) {
    return new Call(21).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(long other) {
    return new Call(21).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(Scalar other) {
    return new Call(21).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(NDArray other) {
    return Call.onTwo(22, this, other);
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(double other) {
    return new Call(22).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(long other) {
    return new Call(22).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(Scalar other) {
    return new Call(22).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(NDArray other) {
    return Call.onTwo(23, this, other);
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(double other) {
    return new Call(23).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(long other) {
    return new Call(23).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(Scalar other) {
    return new Call(23).operand(this).operand(other).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(NDArray exponent) {
    return Call.onTwo(24, this, exponent);
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(double exponent) {
    return new Call(24).operand(this).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(long exponent) {
    return new Call(24).operand(this).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(Scalar exponent) {
    return new Call(24).operand(this).operand(exponent).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(NDArray other) {
    return Call.onTwo(25, this, other);
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(double other) {
    return new Call(25).operand(this).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(long other) {
    return new Call(25).operand(this).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(Scalar other) {
    return new Call(25).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(NDArray other) {
    return Call.onTwo(26, this, other);
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(double other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(long other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(Scalar other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Negates each element. Integers wrap, and booleans are an error. */
  public NDArray negative() {
    return new Call(27).put(this).run();
  }

  /**
   * Gives the absolute value of each element. The least signed integer stays as it is. A complex
   * number gives its magnitude, which is real.
   */
  public NDArray abs() {
    return new Call(28).put(this).run();
  }

  /** Gives the same values. Booleans are an error. */
  public NDArray positive() {
    return new Call(29).put(this).run();
  }

  /**
   * Gives -1, 0 or 1 for each element, or NaN for NaN. A complex number gives itself divided by its
   * magnitude. Booleans are an error.
   */
  public NDArray sign() {
    return new Call(30).put(this).run();
  }

  /** Multiplies each element by itself. */
  public NDArray square() {
    return new Call(31).put(this).run();
  }

  /** Divides 1 by each element. Integers and booleans give {@code float64}. */
  public NDArray reciprocal() {
    return new Call(32).put(this).run();
  }

  /** Rounds each element down to a whole number. */
  public NDArray floor() {
    return new Call(33).put(this).run();
  }

  /** Rounds each element up to a whole number. */
  public NDArray ceil() {
    return new Call(34).put(this).run();
  }

  /** Rounds each element toward zero to a whole number. */
  public NDArray trunc() {
    return new Call(35).put(this).run();
  }

  /**
   * Rounds each element to so many {@code decimals}, with ties going to the even neighbour.
   * Negative {@code decimals} round to tens, hundreds and so on.
   *
   * <p>Here {@code decimals} is 0.
   */
  public NDArray round() {
    return new Call(36).put(this).put(0).run();
  }

  /**
   * Rounds each element to so many {@code decimals}, with ties going to the even neighbour.
   * Negative {@code decimals} round to tens, hundreds and so on.
   */
  public NDArray round(int decimals) {
    return new Call(36).put(this).put(decimals).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(NDArray min, NDArray max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(NDArray min, double max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(NDArray min, long max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(NDArray min, Scalar max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(double min, NDArray max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(double min, double max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(double min, long max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(double min, Scalar max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(long min, NDArray max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(long min, double max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(long min, long max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(long min, Scalar max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(Scalar min, NDArray max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(Scalar min, double max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(Scalar min, long max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Limits each element to the range from {@code min} to {@code max}. NaN stays. */
  public NDArray clip(Scalar min, Scalar max) {
    return new Call(37).put(this).operand(min).operand(max).run();
  }

  /** Raises each element to {@code min} at least. It is {@code clip} with no upper bound. */
  public NDArray clipMin(NDArray min) {
    return Call.onTwo(38, this, min);
  }

  /** Raises each element to {@code min} at least. It is {@code clip} with no upper bound. */
  public NDArray clipMin(double min) {
    return new Call(38).put(this).operand(min).run();
  }

  /** Raises each element to {@code min} at least. It is {@code clip} with no upper bound. */
  public NDArray clipMin(long min) {
    return new Call(38).put(this).operand(min).run();
  }

  /** Raises each element to {@code min} at least. It is {@code clip} with no upper bound. */
  public NDArray clipMin(Scalar min) {
    return new Call(38).put(this).operand(min).run();
  }

  /** Lowers each element to {@code max} at most. It is {@code clip} with no lower bound. */
  public NDArray clipMax(NDArray max) {
    return Call.onTwo(39, this, max);
  }

  /** Lowers each element to {@code max} at most. It is {@code clip} with no lower bound. */
  public NDArray clipMax(double max) {
    return new Call(39).put(this).operand(max).run();
  }

  /** Lowers each element to {@code max} at most. It is {@code clip} with no lower bound. */
  public NDArray clipMax(long max) {
    return new Call(39).put(this).operand(max).run();
  }

  /** Lowers each element to {@code max} at most. It is {@code clip} with no lower bound. */
  public NDArray clipMax(Scalar max) {
    return new Call(39).put(this).operand(max).run();
  }

  /** Raises e to each element, within 1.5 ULP. */
  public NDArray exp() {
    return new Call(40).put(this).run();
  }

  /** Gives the natural logarithm of each element, within 1.5 ULP. */
  public NDArray log() {
    return new Call(41).put(this).run();
  }

  /** Gives the square root of each element, correctly rounded. */
  public NDArray sqrt() {
    return new Call(42).put(this).run();
  }

  /** Gives the hyperbolic tangent of each element, within 3 ULP. */
  public NDArray tanh() {
    return new Call(43).put(this).run();
  }

  /** Gives {@code exp(x) - 1} for each element, accurately near zero, within 1.5 ULP. */
  public NDArray expm1() {
    return new Call(44).put(this).run();
  }

  /** Gives {@code log(1 + x)} for each element, accurately near zero, within 1.5 ULP. */
  public NDArray log1p() {
    return new Call(45).put(this).run();
  }

  /** Gives the base-2 logarithm of each element, within 1.5 ULP. */
  public NDArray log2() {
    return new Call(46).put(this).run();
  }

  /** Gives the base-10 logarithm of each element, within 1.5 ULP. */
  public NDArray log10() {
    return new Call(47).put(this).run();
  }

  /** Gives the sine of each element, in radians, within 1.5 ULP. */
  public NDArray sin() {
    return new Call(48).put(this).run();
  }

  /** Gives the cosine of each element, in radians, within 1.5 ULP. */
  public NDArray cos() {
    return new Call(49).put(this).run();
  }

  /** Gives the tangent of each element, in radians, within 1.5 ULP. */
  public NDArray tan() {
    return new Call(50).put(this).run();
  }

  /** Gives the inverse sine of each element, within 1.5 ULP. */
  public NDArray asin() {
    return new Call(51).put(this).run();
  }

  /** Gives the inverse cosine of each element, within 1.5 ULP. */
  public NDArray acos() {
    return new Call(52).put(this).run();
  }

  /** Gives the inverse tangent of each element, within 1.5 ULP. */
  public NDArray atan() {
    return new Call(53).put(this).run();
  }

  /** Gives the hyperbolic sine of each element, within 2.5 ULP. */
  public NDArray sinh() {
    return new Call(54).put(this).run();
  }

  /** Gives the hyperbolic cosine of each element, within 2.5 ULP. */
  public NDArray cosh() {
    return new Call(55).put(this).run();
  }

  /** Gives the inverse hyperbolic sine of each element, within 2.5 ULP. */
  public NDArray asinh() {
    return new Call(56).put(this).run();
  }

  /** Gives the inverse hyperbolic cosine of each element, within 2.5 ULP. */
  public NDArray acosh() {
    return new Call(57).put(this).run();
  }

  /** Gives the inverse hyperbolic tangent of each element, within 2.5 ULP. */
  public NDArray atanh() {
    return new Call(58).put(this).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public NDArray atan2(NDArray other) {
    return Call.onTwo(59, this, other);
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public NDArray atan2(double other) {
    return new Call(59).operand(this).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public NDArray atan2(long other) {
    return new Call(59).operand(this).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public NDArray atan2(Scalar other) {
    return new Call(59).operand(this).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public NDArray hypot(NDArray other) {
    return Call.onTwo(60, this, other);
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public NDArray hypot(double other) {
    return new Call(60).operand(this).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public NDArray hypot(long other) {
    return new Call(60).operand(this).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public NDArray hypot(Scalar other) {
    return new Call(60).operand(this).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public NDArray logaddexp(NDArray other) {
    return Call.onTwo(61, this, other);
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public NDArray logaddexp(double other) {
    return new Call(61).operand(this).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public NDArray logaddexp(long other) {
    return new Call(61).operand(this).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public NDArray logaddexp(Scalar other) {
    return new Call(61).operand(this).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public NDArray copysign(NDArray other) {
    return Call.onTwo(62, this, other);
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public NDArray copysign(double other) {
    return new Call(62).operand(this).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public NDArray copysign(long other) {
    return new Call(62).operand(this).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public NDArray copysign(Scalar other) {
    return new Call(62).operand(this).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public NDArray nextafter(NDArray other) {
    return Call.onTwo(63, this, other);
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public NDArray nextafter(double other) {
    return new Call(63).operand(this).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public NDArray nextafter(long other) {
    return new Call(63).operand(this).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public NDArray nextafter(Scalar other) {
    return new Call(63).operand(this).operand(other).run();
  }

  /**
   * Gives the distance from each element to the next float away from zero, with the element's sign.
   */
  public NDArray spacing() {
    return new Call(64).put(this).run();
  }

  /** Converts angles from degrees to radians. */
  public NDArray deg2rad() {
    return new Call(65).put(this).run();
  }

  /** Converts angles from radians to degrees. */
  public NDArray rad2deg() {
    return new Call(66).put(this).run();
  }

  /**
   * Replaces NaN by {@code nan}, and the infinities by {@code posinf} and {@code neginf}. By
   * default those are the greatest and the least finite values of the dtype.
   *
   * <p>Here {@code nan} is 0.0.
   */
  public NDArray nanToNum() {
    return new Call(67).put(this).put(0.0).absent().absent().run();
  }

  /**
   * Replaces NaN by {@code nan}, and the infinities by {@code posinf} and {@code neginf}. By
   * default those are the greatest and the least finite values of the dtype.
   */
  public NDArray nanToNum(double nan) {
    return new Call(67).put(this).put(nan).absent().absent().run();
  }

  /**
   * Replaces NaN by {@code nan}, and the infinities by {@code posinf} and {@code neginf}. By
   * default those are the greatest and the least finite values of the dtype.
   */
  public NDArray nanToNum(double nan, double posinf) {
    return new Call(67).put(this).put(nan).present().put(posinf).absent().run();
  }

  /**
   * Replaces NaN by {@code nan}, and the infinities by {@code posinf} and {@code neginf}. By
   * default those are the greatest and the least finite values of the dtype.
   */
  public NDArray nanToNum(double nan, double posinf, double neginf) {
    return new Call(67).put(this).put(nan).present().put(posinf).present().put(neginf).run();
  }

  /** Gives the real part of each element. It shares storage. */
  public NDArray real() {
    return new Call(69).put(this).run();
  }

  /** Gives the imaginary part of each element, which is zero for a real one. It shares storage. */
  public NDArray imag() {
    return new Call(70).put(this).run();
  }

  /** Gives the complex conjugate of each element. A real one stays as it is. */
  public NDArray conj() {
    return new Call(71).put(this).run();
  }

  /** Gives the angle of each element from the positive real axis, from -π to π, within 1.5 ULP. */
  public NDArray angle() {
    return new Call(72).put(this).run();
  }

  /**
   * Gives a complex array as a real one, with a new last axis for the real and the imaginary part
   * of each element. It shares storage.
   */
  public NDArray viewAsReal() {
    return new Call(73).put(this).run();
  }

  /**
   * Undoes {@code viewAsReal}, for {@code float32} or {@code float64} with a last axis of size 2.
   * It shares storage where the strides allow.
   */
  public NDArray viewAsComplex() {
    return new Call(74).put(this).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public NDArray bitwiseAnd(NDArray other) {
    return Call.onTwo(75, this, other);
  }

  /** Gives the bitwise and of integers or booleans. */
  public NDArray bitwiseAnd(double other) {
    return new Call(75).operand(this).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public NDArray bitwiseAnd(long other) {
    return new Call(75).operand(this).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public NDArray bitwiseAnd(Scalar other) {
    return new Call(75).operand(this).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public NDArray bitwiseOr(NDArray other) {
    return Call.onTwo(76, this, other);
  }

  /** Gives the bitwise or of integers or booleans. */
  public NDArray bitwiseOr(double other) {
    return new Call(76).operand(this).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public NDArray bitwiseOr(long other) {
    return new Call(76).operand(this).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public NDArray bitwiseOr(Scalar other) {
    return new Call(76).operand(this).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public NDArray bitwiseXor(NDArray other) {
    return Call.onTwo(77, this, other);
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public NDArray bitwiseXor(double other) {
    return new Call(77).operand(this).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public NDArray bitwiseXor(long other) {
    return new Call(77).operand(this).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public NDArray bitwiseXor(Scalar other) {
    return new Call(77).operand(this).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public NDArray bitwiseLeftShift(NDArray other) {
    return Call.onTwo(78, this, other);
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public NDArray bitwiseLeftShift(double other) {
    return new Call(78).operand(this).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public NDArray bitwiseLeftShift(long other) {
    return new Call(78).operand(this).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public NDArray bitwiseLeftShift(Scalar other) {
    return new Call(78).operand(this).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public NDArray bitwiseRightShift(NDArray other) {
    return Call.onTwo(79, this, other);
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public NDArray bitwiseRightShift(double other) {
    return new Call(79).operand(this).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public NDArray bitwiseRightShift(long other) {
    return new Call(79).operand(this).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public NDArray bitwiseRightShift(Scalar other) {
    return new Call(79).operand(this).operand(other).run();
  }

  /** Flips every bit of an integer, and negates a boolean. */
  public NDArray bitwiseInvert() {
    return new Call(80).put(this).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(NDArray other) {
    return Call.onTwo(81, this, other);
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(double other) {
    return new Call(81).operand(this).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(long other) {
    return new Call(81).operand(this).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(Scalar other) {
    return new Call(81).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(NDArray other) {
    return Call.onTwo(82, this, other);
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(double other) {
    return new Call(82).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(long other) {
    return new Call(82).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(Scalar other) {
    return new Call(82).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(NDArray other) {
    return Call.onTwo(83, this, other);
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(double other) {
    return new Call(83).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(long other) {
    return new Call(83).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(Scalar other) {
    return new Call(83).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(NDArray other) {
    return Call.onTwo(84, this, other);
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(double other) {
    return new Call(84).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(long other) {
    return new Call(84).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(Scalar other) {
    return new Call(84).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(NDArray other) {
    return Call.onTwo(85, this, other);
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(double other) {
    return new Call(85).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(long other) {
    return new Call(85).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(Scalar other) {
    return new Call(85).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(NDArray other) {
    return Call.onTwo(86, this, other);
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(double other) {
    return new Call(86).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(long other) {
    return new Call(86).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(Scalar other) {
    return new Call(86).operand(this).operand(other).run();
  }

  /** Tests elementwise whether both are nonzero. */
  public NDArray logicalAnd(NDArray other) {
    return Call.onTwo(87, this, other);
  }

  /** Tests elementwise whether both are nonzero. */
  public NDArray logicalAnd(boolean other) {
    return new Call(87).operand(this).operand(other).run();
  }

  /** Tests elementwise whether either is nonzero. */
  public NDArray logicalOr(NDArray other) {
    return Call.onTwo(88, this, other);
  }

  /** Tests elementwise whether either is nonzero. */
  public NDArray logicalOr(boolean other) {
    return new Call(88).operand(this).operand(other).run();
  }

  /** Tests elementwise whether exactly one is nonzero. */
  public NDArray logicalXor(NDArray other) {
    return Call.onTwo(89, this, other);
  }

  /** Tests elementwise whether exactly one is nonzero. */
  public NDArray logicalXor(boolean other) {
    return new Call(89).operand(this).operand(other).run();
  }

  /** Tests whether each element is zero. */
  public NDArray logicalNot() {
    return new Call(90).put(this).run();
  }

  /** Tests whether each element is NaN. */
  public NDArray isnan() {
    return new Call(92).put(this).run();
  }

  /** Tests whether each element is infinite. */
  public NDArray isinf() {
    return new Call(93).put(this).run();
  }

  /** Tests whether each element is positive infinity. */
  public NDArray isposinf() {
    return new Call(94).put(this).run();
  }

  /** Tests whether each element is negative infinity. */
  public NDArray isneginf() {
    return new Call(95).put(this).run();
  }

  /** Tests whether each element is neither infinite nor NaN. */
  public NDArray isfinite() {
    return new Call(96).put(this).run();
  }

  /** Tests whether the sign bit of each element is set, as it is for -0.0. */
  public NDArray signbit() {
    return new Call(97).put(this).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(NDArray other) {
    return new Call(98).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(double other) {
    return new Call(98).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(long other) {
    return new Call(98).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(Scalar other) {
    return new Call(98).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(NDArray other, double rtol) {
    return new Call(98).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(double other, double rtol) {
    return new Call(98).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(long other, double rtol) {
    return new Call(98).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray isclose(Scalar other, double rtol) {
    return new Call(98).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray isclose(NDArray other, double rtol, double atol) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray isclose(double other, double rtol, double atol) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray isclose(long other, double rtol, double atol) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray isclose(Scalar other, double rtol, double atol) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   */
  public NDArray isclose(NDArray other, double rtol, double atol, boolean equalNan) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   */
  public NDArray isclose(double other, double rtol, double atol, boolean equalNan) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   */
  public NDArray isclose(long other, double rtol, double atol, boolean equalNan) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /**
   * Tests elementwise whether {@code abs(x - other) <= atol + rtol * abs(other)}. Equal infinities
   * are close, and with {@code equalNan} so are two NaNs.
   */
  public NDArray isclose(Scalar other, double rtol, double atol, boolean equalNan) {
    return new Call(98).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(NDArray other) {
    return new Call(99).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(double other) {
    return new Call(99).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(long other) {
    return new Call(99).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code rtol} is 1e-5 and {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(Scalar other) {
    return new Call(99).put(this).operand(other).put(1e-5).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(NDArray other, double rtol) {
    return new Call(99).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(double other, double rtol) {
    return new Call(99).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(long other, double rtol) {
    return new Call(99).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code atol} is 1e-8 and {@code equalNan} is false.
   */
  public NDArray allclose(Scalar other, double rtol) {
    return new Call(99).put(this).operand(other).put(rtol).put(1e-8).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray allclose(NDArray other, double rtol, double atol) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray allclose(double other, double rtol, double atol) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray allclose(long other, double rtol, double atol) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /**
   * Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray allclose(Scalar other, double rtol, double atol) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(false).run();
  }

  /** Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0. */
  public NDArray allclose(NDArray other, double rtol, double atol, boolean equalNan) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /** Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0. */
  public NDArray allclose(double other, double rtol, double atol, boolean equalNan) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /** Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0. */
  public NDArray allclose(long other, double rtol, double atol, boolean equalNan) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /** Tests whether {@code isclose} holds for every element, and gives a boolean array of rank 0. */
  public NDArray allclose(Scalar other, double rtol, double atol, boolean equalNan) {
    return new Call(99).put(this).operand(other).put(rtol).put(atol).put(equalNan).run();
  }

  /**
   * Tests whether two arrays have the same shape and equal elements, and gives a boolean array of
   * rank 0. With {@code equalNan}, two NaNs are equal.
   *
   * <p>Here {@code equalNan} is false.
   */
  public NDArray arrayEqual(NDArray other) {
    return new Call(100).put(this).put(other).put(false).run();
  }

  /**
   * Tests whether two arrays have the same shape and equal elements, and gives a boolean array of
   * rank 0. With {@code equalNan}, two NaNs are equal.
   */
  public NDArray arrayEqual(NDArray other, boolean equalNan) {
    return new Call(100).put(this).put(other).put(equalNan).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray sum() {
    return new Call(101).put(this).absent().put(false).absent().run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray sum(DType dtype) {
    return new Call(101).put(this).absent().put(false).present().put(dtype).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   */
  public NDArray sum(boolean keepDims) {
    return new Call(101).put(this).absent().put(keepDims).absent().run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   */
  public NDArray sum(boolean keepDims, DType dtype) {
    return new Call(101).put(this).absent().put(keepDims).present().put(dtype).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray sum(int... axes) {
    return new Call(101).put(this).axesIfAny(axes).put(false).absent().run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray sum(int[] axes, DType dtype) {
    return new Call(101).put(this).present().put(axes).put(false).present().put(dtype).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   */
  public NDArray sum(int[] axes, boolean keepDims) {
    return new Call(101).put(this).present().put(axes).put(keepDims).absent().run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}. With a {@code dtype}, the elements are first
   * converted to that, and so is the result.
   */
  public NDArray sum(int[] axes, boolean keepDims, DType dtype) {
    return new Call(101).put(this).present().put(axes).put(keepDims).present().put(dtype).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray mean() {
    return new Call(102).put(this).absent().put(false).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   */
  public NDArray mean(boolean keepDims) {
    return new Call(102).put(this).absent().put(keepDims).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray mean(int... axes) {
    return new Call(102).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   */
  public NDArray mean(int[] axes, boolean keepDims) {
    return new Call(102).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray max() {
    return new Call(103).put(this).absent().put(false).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   */
  public NDArray max(boolean keepDims) {
    return new Call(103).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray max(int... axes) {
    return new Call(103).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   */
  public NDArray max(int[] axes, boolean keepDims) {
    return new Call(103).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray min() {
    return new Call(104).put(this).absent().put(false).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   */
  public NDArray min(boolean keepDims) {
    return new Call(104).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray min(int... axes) {
    return new Call(104).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   */
  public NDArray min(int[] axes, boolean keepDims) {
    return new Call(104).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray argmax() {
    return new Call(105).put(this).absent().put(false).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmax(boolean keepDims) {
    return new Call(105).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray argmax(int... axes) {
    return new Call(105).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmax(int[] axes, boolean keepDims) {
    return new Call(105).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray argmin() {
    return new Call(106).put(this).absent().put(false).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmin(boolean keepDims) {
    return new Call(106).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray argmin(int... axes) {
    return new Call(106).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmin(int[] axes, boolean keepDims) {
    return new Call(106).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray prod() {
    return new Call(107).put(this).absent().put(false).absent().run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray prod(DType dtype) {
    return new Call(107).put(this).absent().put(false).present().put(dtype).run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray prod(boolean keepDims) {
    return new Call(107).put(this).absent().put(keepDims).absent().run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray prod(boolean keepDims, DType dtype) {
    return new Call(107).put(this).absent().put(keepDims).present().put(dtype).run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray prod(int... axes) {
    return new Call(107).put(this).axesIfAny(axes).put(false).absent().run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray prod(int[] axes, DType dtype) {
    return new Call(107).put(this).present().put(axes).put(false).present().put(dtype).run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray prod(int[] axes, boolean keepDims) {
    return new Call(107).put(this).present().put(axes).put(keepDims).absent().run();
  }

  /**
   * Multiplies the elements, in the dtype that {@code sum} gives. Floats are multiplied in {@code
   * float64}, and the product is rounded once.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray prod(int[] axes, boolean keepDims, DType dtype) {
    return new Call(107).put(this).present().put(axes).put(keepDims).present().put(dtype).run();
  }

  /**
   * Gives the greatest element less the least. Integers wrap.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray ptp() {
    return new Call(108).put(this).absent().put(false).run();
  }

  /**
   * Gives the greatest element less the least. Integers wrap.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray ptp(boolean keepDims) {
    return new Call(108).put(this).absent().put(keepDims).run();
  }

  /**
   * Gives the greatest element less the least. Integers wrap.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray ptp(int... axes) {
    return new Call(108).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Gives the greatest element less the least. Integers wrap.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray ptp(int[] axes, boolean keepDims) {
    return new Call(108).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Tests whether every element is nonzero, as holds for none at all.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray all() {
    return new Call(109).put(this).absent().put(false).run();
  }

  /**
   * Tests whether every element is nonzero, as holds for none at all.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray all(boolean keepDims) {
    return new Call(109).put(this).absent().put(keepDims).run();
  }

  /**
   * Tests whether every element is nonzero, as holds for none at all.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray all(int... axes) {
    return new Call(109).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Tests whether every element is nonzero, as holds for none at all.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray all(int[] axes, boolean keepDims) {
    return new Call(109).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Tests whether some element is nonzero.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray any() {
    return new Call(110).put(this).absent().put(false).run();
  }

  /**
   * Tests whether some element is nonzero.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray any(boolean keepDims) {
    return new Call(110).put(this).absent().put(keepDims).run();
  }

  /**
   * Tests whether some element is nonzero.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray any(int... axes) {
    return new Call(110).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Tests whether some element is nonzero.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray any(int[] axes, boolean keepDims) {
    return new Call(110).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Counts the nonzero elements, as {@code int64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray countNonzero() {
    return new Call(111).put(this).absent().put(false).run();
  }

  /**
   * Counts the nonzero elements, as {@code int64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray countNonzero(boolean keepDims) {
    return new Call(111).put(this).absent().put(keepDims).run();
  }

  /**
   * Counts the nonzero elements, as {@code int64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray countNonzero(int... axes) {
    return new Call(111).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Counts the nonzero elements, as {@code int64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray countNonzero(int[] axes, boolean keepDims) {
    return new Call(111).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   */
  public NDArray variance() {
    return new Call(112).put(this).absent().put(false).put(0.0).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray variance(boolean keepDims) {
    return new Call(112).put(this).absent().put(keepDims).put(0.0).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray variance(boolean keepDims, double correction) {
    return new Call(112).put(this).absent().put(keepDims).put(correction).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray variance(int... axes) {
    return new Call(112).put(this).axesIfAny(axes).put(false).put(0.0).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray variance(int[] axes, boolean keepDims) {
    return new Call(112).put(this).present().put(axes).put(keepDims).put(0.0).run();
  }

  /**
   * Gives the sum of squared distances from the mean, divided by their count less {@code
   * correction}. A {@code correction} of 1 gives the sample variance. Integers and booleans give
   * {@code float64}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray variance(int[] axes, boolean keepDims, double correction) {
    return new Call(112).put(this).present().put(axes).put(keepDims).put(correction).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   */
  public NDArray std() {
    return new Call(113).put(this).absent().put(false).put(0.0).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray std(boolean keepDims) {
    return new Call(113).put(this).absent().put(keepDims).put(0.0).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray std(boolean keepDims, double correction) {
    return new Call(113).put(this).absent().put(keepDims).put(correction).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray std(int... axes) {
    return new Call(113).put(this).axesIfAny(axes).put(false).put(0.0).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray std(int[] axes, boolean keepDims) {
    return new Call(113).put(this).present().put(axes).put(keepDims).put(0.0).run();
  }

  /**
   * Gives the standard deviation: the square root of {@code variance}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray std(int[] axes, boolean keepDims, double correction) {
    return new Call(113).put(this).present().put(axes).put(keepDims).put(correction).run();
  }

  /**
   * Gives the mean in which each element counts as much as its weight. {@code weights} has the
   * shape of {@code x}, or is a vector along the one axis that is averaged. Weights that sum to
   * zero give NaN or an infinity.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray average(NDArray weights) {
    return new Call(114).put(this).put(weights).absent().put(false).run();
  }

  /**
   * Gives the mean in which each element counts as much as its weight. {@code weights} has the
   * shape of {@code x}, or is a vector along the one axis that is averaged. Weights that sum to
   * zero give NaN or an infinity.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray average(NDArray weights, boolean keepDims) {
    return new Call(114).put(this).put(weights).absent().put(keepDims).run();
  }

  /**
   * Gives the mean in which each element counts as much as its weight. {@code weights} has the
   * shape of {@code x}, or is a vector along the one axis that is averaged. Weights that sum to
   * zero give NaN or an infinity.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray average(NDArray weights, int... axes) {
    return new Call(114).put(this).put(weights).axesIfAny(axes).put(false).run();
  }

  /**
   * Gives the mean in which each element counts as much as its weight. {@code weights} has the
   * shape of {@code x}, or is a vector along the one axis that is averaged. Weights that sum to
   * zero give NaN or an infinity.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray average(NDArray weights, int[] axes, boolean keepDims) {
    return new Call(114).put(this).put(weights).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives {@code log(sum(exp(x)))}, with no overflow for large elements.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray logsumexp() {
    return new Call(115).put(this).absent().put(false).run();
  }

  /**
   * Gives {@code log(sum(exp(x)))}, with no overflow for large elements.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray logsumexp(boolean keepDims) {
    return new Call(115).put(this).absent().put(keepDims).run();
  }

  /**
   * Gives {@code log(sum(exp(x)))}, with no overflow for large elements.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray logsumexp(int... axes) {
    return new Call(115).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Gives {@code log(sum(exp(x)))}, with no overflow for large elements.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray logsumexp(int[] axes, boolean keepDims) {
    return new Call(115).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeSum() {
    return new Call(116).put(this).absent().put(false).absent().run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeSum(DType dtype) {
    return new Call(116).put(this).absent().put(false).present().put(dtype).run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   */
  public NDArray cumulativeSum(boolean includeInitial) {
    return new Call(116).put(this).absent().put(includeInitial).absent().run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   */
  public NDArray cumulativeSum(boolean includeInitial, DType dtype) {
    return new Call(116).put(this).absent().put(includeInitial).present().put(dtype).run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeSum(int axis) {
    return new Call(116).put(this).present().put(axis).put(false).absent().run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeSum(int axis, DType dtype) {
    return new Call(116).put(this).present().put(axis).put(false).present().put(dtype).run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   */
  public NDArray cumulativeSum(int axis, boolean includeInitial) {
    return new Call(116).put(this).present().put(axis).put(includeInitial).absent().run();
  }

  /**
   * Gives the running sums along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 0, and is one
   * longer.
   *
   * <p>Floats are summed in {@code float64}, so a long sum does not drift.
   */
  public NDArray cumulativeSum(int axis, boolean includeInitial, DType dtype) {
    return new Call(116)
        .put(this)
        .present()
        .put(axis)
        .put(includeInitial)
        .present()
        .put(dtype)
        .run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeProd() {
    return new Call(117).put(this).absent().put(false).absent().run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeProd(DType dtype) {
    return new Call(117).put(this).absent().put(false).present().put(dtype).run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   */
  public NDArray cumulativeProd(boolean includeInitial) {
    return new Call(117).put(this).absent().put(includeInitial).absent().run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   */
  public NDArray cumulativeProd(boolean includeInitial, DType dtype) {
    return new Call(117).put(this).absent().put(includeInitial).present().put(dtype).run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeProd(int axis) {
    return new Call(117).put(this).present().put(axis).put(false).absent().run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   *
   * <p>Here {@code includeInitial} is false.
   */
  public NDArray cumulativeProd(int axis, DType dtype) {
    return new Call(117).put(this).present().put(axis).put(false).present().put(dtype).run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   */
  public NDArray cumulativeProd(int axis, boolean includeInitial) {
    return new Call(117).put(this).present().put(axis).put(includeInitial).absent().run();
  }

  /**
   * Gives the running products along {@code axis}, or by default along the flattened array, in the
   * dtype that {@code sum} gives. With {@code includeInitial} the result starts with 1, and is one
   * longer.
   *
   * <p>Floats are multiplied in {@code float64}.
   */
  public NDArray cumulativeProd(int axis, boolean includeInitial, DType dtype) {
    return new Call(117)
        .put(this)
        .present()
        .put(axis)
        .put(includeInitial)
        .present()
        .put(dtype)
        .run();
  }

  /**
   * Gives the differences between neighbours along {@code axis}, {@code n} times over. For
   * booleans, it tests whether they differ.
   *
   * <p>{@code prepend} and {@code append} are first joined to the array. One of rank 0 is
   * broadcast.
   *
   * <p>Here {@code n} is 1 and {@code axis} is -1.
   */
  public NDArray diff() {
    return new Call(118).put(this).put(1).put(-1).absent().absent().run();
  }

  /**
   * Gives the differences between neighbours along {@code axis}, {@code n} times over. For
   * booleans, it tests whether they differ.
   *
   * <p>{@code prepend} and {@code append} are first joined to the array. One of rank 0 is
   * broadcast.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray diff(int n) {
    return new Call(118).put(this).put(n).put(-1).absent().absent().run();
  }

  /**
   * Gives the differences between neighbours along {@code axis}, {@code n} times over. For
   * booleans, it tests whether they differ.
   *
   * <p>{@code prepend} and {@code append} are first joined to the array. One of rank 0 is
   * broadcast.
   */
  public NDArray diff(int n, int axis) {
    return new Call(118).put(this).put(n).put(axis).absent().absent().run();
  }

  /**
   * Gives the differences between neighbours along {@code axis}, {@code n} times over. For
   * booleans, it tests whether they differ.
   *
   * <p>{@code prepend} and {@code append} are first joined to the array. One of rank 0 is
   * broadcast.
   *
   * <p>Take care: a null {@code prepend} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray diff(int n, int axis, @Nullable NDArray prepend) {
    return new Call(118).put(this).put(n).put(axis).nullable(prepend).absent().run();
  }

  /**
   * Gives the differences between neighbours along {@code axis}, {@code n} times over. For
   * booleans, it tests whether they differ.
   *
   * <p>{@code prepend} and {@code append} are first joined to the array. One of rank 0 is
   * broadcast.
   *
   * <p>Take care: a null {@code prepend} or {@code append} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray diff(int n, int axis, @Nullable NDArray prepend, @Nullable NDArray append) {
    return new Call(118).put(this).put(n).put(axis).nullable(prepend).nullable(append).run();
  }

  /**
   * Finds the middle element, or the mean of the middle two, over {@code axes}, by default all.
   * With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The median is NaN if any element is, or there is
   * none.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray median() {
    return new Call(119).put(this).absent().put(false).run();
  }

  /**
   * Finds the middle element, or the mean of the middle two, over {@code axes}, by default all.
   * With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The median is NaN if any element is, or there is
   * none.
   */
  public NDArray median(boolean keepDims) {
    return new Call(119).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the middle element, or the mean of the middle two, over {@code axes}, by default all.
   * With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The median is NaN if any element is, or there is
   * none.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray median(int... axes) {
    return new Call(119).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the middle element, or the mean of the middle two, over {@code axes}, by default all.
   * With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The median is NaN if any element is, or there is
   * none.
   */
  public NDArray median(int[] axes, boolean keepDims) {
    return new Call(119).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray quantile(NDArray q) {
    return new Call(120).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray quantile(double q) {
    return new Call(120).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray quantile(long q) {
    return new Call(120).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray quantile(Scalar q) {
    return new Call(120).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(NDArray q, boolean keepDims) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(double q, boolean keepDims) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(long q, boolean keepDims) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(Scalar q, boolean keepDims) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(NDArray q, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(double q, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(long q, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(Scalar q, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray quantile(NDArray q, int... axes) {
    return new Call(120).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray quantile(double q, int... axes) {
    return new Call(120).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray quantile(long q, int... axes) {
    return new Call(120).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray quantile(Scalar q, int... axes) {
    return new Call(120).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(NDArray q, int[] axes, boolean keepDims) {
    return new Call(120)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(double q, int[] axes, boolean keepDims) {
    return new Call(120)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(long q, int[] axes, boolean keepDims) {
    return new Call(120)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray quantile(Scalar q, int[] axes, boolean keepDims) {
    return new Call(120)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(NDArray q, int[] axes, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(double q, int[] axes, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(long q, int[] axes, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Finds the value below which the fraction {@code q} of the elements lies, over {@code axes}, by
   * default all, or NaN if there is one. With {@code keepDims} the axes stay, with size 1. If
   * {@code q} is an array, its axes come first in the result.
   *
   * <p>Between two elements, {@code method} decides: {@code "linear"} interpolates and {@code
   * "midpoint"} averages, which gives {@code float64} for integers; {@code "lower"}, {@code
   * "higher"} and {@code "nearest"} pick one.
   *
   * <p>A quantile that falls on an element is that element. One that falls between a number and an
   * infinity is that infinity.
   */
  public NDArray quantile(Scalar q, int[] axes, boolean keepDims, String method) {
    return new Call(120).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Sums the elements that are not NaN.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nansum() {
    return new Call(121).put(this).absent().put(false).run();
  }

  /**
   * Sums the elements that are not NaN.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nansum(boolean keepDims) {
    return new Call(121).put(this).absent().put(keepDims).run();
  }

  /**
   * Sums the elements that are not NaN.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nansum(int... axes) {
    return new Call(121).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Sums the elements that are not NaN.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nansum(int[] axes, boolean keepDims) {
    return new Call(121).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Averages the elements that are not NaN, and gives NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nanmean() {
    return new Call(122).put(this).absent().put(false).run();
  }

  /**
   * Averages the elements that are not NaN, and gives NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmean(boolean keepDims) {
    return new Call(122).put(this).absent().put(keepDims).run();
  }

  /**
   * Averages the elements that are not NaN, and gives NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanmean(int... axes) {
    return new Call(122).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Averages the elements that are not NaN, and gives NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmean(int[] axes, boolean keepDims) {
    return new Call(122).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the least element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nanmin() {
    return new Call(123).put(this).absent().put(false).run();
  }

  /**
   * Finds the least element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmin(boolean keepDims) {
    return new Call(123).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the least element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanmin(int... axes) {
    return new Call(123).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the least element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmin(int[] axes, boolean keepDims) {
    return new Call(123).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the greatest element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nanmax() {
    return new Call(124).put(this).absent().put(false).run();
  }

  /**
   * Finds the greatest element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmax(boolean keepDims) {
    return new Call(124).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the greatest element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanmax(int... axes) {
    return new Call(124).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the greatest element that is not NaN, and gives NaN if there is none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmax(int[] axes, boolean keepDims) {
    return new Call(124).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   */
  public NDArray nanvar() {
    return new Call(125).put(this).absent().put(false).put(0.0).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray nanvar(boolean keepDims) {
    return new Call(125).put(this).absent().put(keepDims).put(0.0).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanvar(boolean keepDims, double correction) {
    return new Call(125).put(this).absent().put(keepDims).put(correction).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanvar(int... axes) {
    return new Call(125).put(this).axesIfAny(axes).put(false).put(0.0).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray nanvar(int[] axes, boolean keepDims) {
    return new Call(125).put(this).present().put(axes).put(keepDims).put(0.0).run();
  }

  /**
   * Gives the {@code variance} of the elements that are not NaN. It is NaN if their count is no
   * more than {@code correction}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanvar(int[] axes, boolean keepDims, double correction) {
    return new Call(125).put(this).present().put(axes).put(keepDims).put(correction).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   */
  public NDArray nanstd() {
    return new Call(126).put(this).absent().put(false).put(0.0).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray nanstd(boolean keepDims) {
    return new Call(126).put(this).absent().put(keepDims).put(0.0).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanstd(boolean keepDims, double correction) {
    return new Call(126).put(this).absent().put(keepDims).put(correction).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code correction} is 0.0.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanstd(int... axes) {
    return new Call(126).put(this).axesIfAny(axes).put(false).put(0.0).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code correction} is 0.0.
   */
  public NDArray nanstd(int[] axes, boolean keepDims) {
    return new Call(126).put(this).present().put(axes).put(keepDims).put(0.0).run();
  }

  /**
   * Gives the square root of {@code nanvar}.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanstd(int[] axes, boolean keepDims, double correction) {
    return new Call(126).put(this).present().put(axes).put(keepDims).put(correction).run();
  }

  /**
   * Gives the {@code median} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nanmedian() {
    return new Call(127).put(this).absent().put(false).run();
  }

  /**
   * Gives the {@code median} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmedian(boolean keepDims) {
    return new Call(127).put(this).absent().put(keepDims).run();
  }

  /**
   * Gives the {@code median} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanmedian(int... axes) {
    return new Call(127).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Gives the {@code median} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanmedian(int[] axes, boolean keepDims) {
    return new Call(127).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray nanquantile(NDArray q) {
    return new Call(128).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray nanquantile(double q) {
    return new Call(128).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray nanquantile(long q) {
    return new Call(128).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   */
  public NDArray nanquantile(Scalar q) {
    return new Call(128).put(this).operand(q).absent().put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(NDArray q, boolean keepDims) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(double q, boolean keepDims) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(long q, boolean keepDims) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(Scalar q, boolean keepDims) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(NDArray q, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(double q, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(long q, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(Scalar q, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).absent().put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanquantile(NDArray q, int... axes) {
    return new Call(128).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanquantile(double q, int... axes) {
    return new Call(128).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanquantile(long q, int... axes) {
    return new Call(128).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code keepDims} is false and {@code method} is "linear".
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray nanquantile(Scalar q, int... axes) {
    return new Call(128).put(this).operand(q).axesIfAny(axes).put(false).text("linear").run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(NDArray q, int[] axes, boolean keepDims) {
    return new Call(128)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(double q, int[] axes, boolean keepDims) {
    return new Call(128)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(long q, int[] axes, boolean keepDims) {
    return new Call(128)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Here {@code method} is "linear".
   */
  public NDArray nanquantile(Scalar q, int[] axes, boolean keepDims) {
    return new Call(128)
        .put(this)
        .operand(q)
        .present()
        .put(axes)
        .put(keepDims)
        .text("linear")
        .run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(NDArray q, int[] axes, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(double q, int[] axes, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(long q, int[] axes, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Gives the {@code quantile} of the elements that are not NaN, and NaN if there are none.
   *
   * <p>It works over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   */
  public NDArray nanquantile(Scalar q, int[] axes, boolean keepDims, String method) {
    return new Call(128).put(this).operand(q).present().put(axes).put(keepDims).text(method).run();
  }

  /**
   * Gives the covariance of each pair of variables, as {@code float64}. Each row is a variable and
   * each column an observation, or without {@code rowvar} the other way round. {@code other} has
   * more variables.
   *
   * <p>The sums are divided by the number of observations less {@code correction}. One variable
   * gives rank 0.
   *
   * <p>Here {@code rowvar} is true and {@code correction} is 1.0.
   */
  public NDArray cov() {
    return new Call(129).put(this).absent().put(true).put(1.0).run();
  }

  /**
   * Gives the covariance of each pair of variables, as {@code float64}. Each row is a variable and
   * each column an observation, or without {@code rowvar} the other way round. {@code other} has
   * more variables.
   *
   * <p>The sums are divided by the number of observations less {@code correction}. One variable
   * gives rank 0.
   *
   * <p>Here {@code rowvar} is true and {@code correction} is 1.0.
   *
   * <p>Take care: a null {@code other} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray cov(@Nullable NDArray other) {
    return new Call(129).put(this).nullable(other).put(true).put(1.0).run();
  }

  /**
   * Gives the covariance of each pair of variables, as {@code float64}. Each row is a variable and
   * each column an observation, or without {@code rowvar} the other way round. {@code other} has
   * more variables.
   *
   * <p>The sums are divided by the number of observations less {@code correction}. One variable
   * gives rank 0.
   *
   * <p>Here {@code correction} is 1.0.
   *
   * <p>Take care: a null {@code other} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray cov(@Nullable NDArray other, boolean rowvar) {
    return new Call(129).put(this).nullable(other).put(rowvar).put(1.0).run();
  }

  /**
   * Gives the covariance of each pair of variables, as {@code float64}. Each row is a variable and
   * each column an observation, or without {@code rowvar} the other way round. {@code other} has
   * more variables.
   *
   * <p>The sums are divided by the number of observations less {@code correction}. One variable
   * gives rank 0.
   *
   * <p>Take care: a null {@code other} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray cov(@Nullable NDArray other, boolean rowvar, double correction) {
    return new Call(129).put(this).nullable(other).put(rowvar).put(correction).run();
  }

  /**
   * Gives Pearson's correlation of each pair of variables, which are as in {@code cov}.
   *
   * <p>Here {@code rowvar} is true.
   */
  public NDArray corrcoef() {
    return new Call(130).put(this).absent().put(true).run();
  }

  /**
   * Gives Pearson's correlation of each pair of variables, which are as in {@code cov}.
   *
   * <p>Here {@code rowvar} is true.
   *
   * <p>Take care: a null {@code other} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray corrcoef(@Nullable NDArray other) {
    return new Call(130).put(this).nullable(other).put(true).run();
  }

  /**
   * Gives Pearson's correlation of each pair of variables, which are as in {@code cov}.
   *
   * <p>Take care: a null {@code other} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray corrcoef(@Nullable NDArray other, boolean rowvar) {
    return new Call(130).put(this).nullable(other).put(rowvar).run();
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code bins} is 10 and {@code density} is false.
   */
  public Histogram histogram() {
    return Histogram.of(
        new Call(131).put(this).operand(10).absent().absent().absent().put(false).runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code bins} is 10 and {@code density} is false.
   */
  public Histogram histogram(double low, double high) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(10)
            .present()
            .put(low)
            .present()
            .put(high)
            .absent()
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   */
  public Histogram histogram(NDArray bins) {
    return Histogram.of(
        new Call(131).put(this).operand(bins).absent().absent().absent().put(false).runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   */
  public Histogram histogram(long bins) {
    return Histogram.of(
        new Call(131).put(this).operand(bins).absent().absent().absent().put(false).runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(NDArray bins, @Nullable NDArray weights) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .absent()
            .absent()
            .nullable(weights)
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(long bins, @Nullable NDArray weights) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .absent()
            .absent()
            .nullable(weights)
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(NDArray bins, @Nullable NDArray weights, boolean density) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .absent()
            .absent()
            .nullable(weights)
            .put(density)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(long bins, @Nullable NDArray weights, boolean density) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .absent()
            .absent()
            .nullable(weights)
            .put(density)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   */
  public Histogram histogram(NDArray bins, double low, double high) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .absent()
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   */
  public Histogram histogram(long bins, double low, double high) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .absent()
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(NDArray bins, double low, double high, @Nullable NDArray weights) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .nullable(weights)
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Here {@code density} is false.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(long bins, double low, double high, @Nullable NDArray weights) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .nullable(weights)
            .put(false)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(
      NDArray bins, double low, double high, @Nullable NDArray weights, boolean density) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .nullable(weights)
            .put(density)
            .runForList());
  }

  /**
   * Counts the elements in each of some {@code bins}, as {@code int64}, and gives the edges of
   * those too. A bin includes its lower edge, and the last one also its upper edge.
   *
   * <p>{@code bins} is an ascending vector of edges, or a count of equal bins from {@code low} to
   * {@code high}. By default those are the least and the greatest element. NaN is in no bin.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones. With {@code
   * density}, each count is divided by their total and by its bin's width. Either gives {@code
   * float64}.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public Histogram histogram(
      long bins, double low, double high, @Nullable NDArray weights, boolean density) {
    return Histogram.of(
        new Call(131)
            .put(this)
            .operand(bins)
            .present()
            .put(low)
            .present()
            .put(high)
            .nullable(weights)
            .put(density)
            .runForList());
  }

  /**
   * Sorts along {@code axis}. Equal elements, such as 0.0 and -0.0, keep their order, and NaN comes
   * last, also if {@code descending}.
   *
   * <p>Here {@code axis} is -1 and {@code descending} is false.
   */
  public NDArray sort() {
    return new Call(132).put(this).put(-1).put(false).run();
  }

  /**
   * Sorts along {@code axis}. Equal elements, such as 0.0 and -0.0, keep their order, and NaN comes
   * last, also if {@code descending}.
   *
   * <p>Here {@code descending} is false.
   */
  public NDArray sort(int axis) {
    return new Call(132).put(this).put(axis).put(false).run();
  }

  /**
   * Sorts along {@code axis}. Equal elements, such as 0.0 and -0.0, keep their order, and NaN comes
   * last, also if {@code descending}.
   */
  public NDArray sort(int axis, boolean descending) {
    return new Call(132).put(this).put(axis).put(descending).run();
  }

  /**
   * Gives the {@code int64} positions along {@code axis} that sort it. Equal elements keep their
   * order, and NaN comes last, also if {@code descending}.
   *
   * <p>Here {@code axis} is -1 and {@code descending} is false.
   */
  public NDArray argsort() {
    return new Call(133).put(this).put(-1).put(false).run();
  }

  /**
   * Gives the {@code int64} positions along {@code axis} that sort it. Equal elements keep their
   * order, and NaN comes last, also if {@code descending}.
   *
   * <p>Here {@code descending} is false.
   */
  public NDArray argsort(int axis) {
    return new Call(133).put(this).put(axis).put(false).run();
  }

  /**
   * Gives the {@code int64} positions along {@code axis} that sort it. Equal elements keep their
   * order, and NaN comes last, also if {@code descending}.
   */
  public NDArray argsort(int axis, boolean descending) {
    return new Call(133).put(this).put(axis).put(descending).run();
  }

  /**
   * Gives {@code int64} positions along {@code axis}, of which the {@code k}th is the one that
   * {@code argsort} gives for an element of that value. Those of the lesser elements come before
   * it, and those of the greater after it. It is quicker than sorting.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray argpartition(long k) {
    return new Call(134).put(this).put(k).put(-1).run();
  }

  /**
   * Gives {@code int64} positions along {@code axis}, of which the {@code k}th is the one that
   * {@code argsort} gives for an element of that value. Those of the lesser elements come before
   * it, and those of the greater after it. It is quicker than sorting.
   */
  public NDArray argpartition(long k, int axis) {
    return new Call(134).put(this).put(k).put(axis).run();
  }

  /**
   * Picks the {@code k} greatest elements along {@code axis}, or the least unless {@code largest}.
   * It gives two arrays: the elements, with the most extreme first, and their {@code int64}
   * positions.
   *
   * <p>The earlier of two equal elements wins. NaN counts as the greatest, as in PyTorch.
   *
   * <p>Here {@code axis} is -1 and {@code largest} is true.
   */
  public List<NDArray> topk(long k) {
    return new Call(136).put(this).put(k).put(-1).put(true).runForList();
  }

  /**
   * Picks the {@code k} greatest elements along {@code axis}, or the least unless {@code largest}.
   * It gives two arrays: the elements, with the most extreme first, and their {@code int64}
   * positions.
   *
   * <p>The earlier of two equal elements wins. NaN counts as the greatest, as in PyTorch.
   *
   * <p>Here {@code largest} is true.
   */
  public List<NDArray> topk(long k, int axis) {
    return new Call(136).put(this).put(k).put(axis).put(true).runForList();
  }

  /**
   * Picks the {@code k} greatest elements along {@code axis}, or the least unless {@code largest}.
   * It gives two arrays: the elements, with the most extreme first, and their {@code int64}
   * positions.
   *
   * <p>The earlier of two equal elements wins. NaN counts as the greatest, as in PyTorch.
   */
  public List<NDArray> topk(long k, int axis, boolean largest) {
    return new Call(136).put(this).put(k).put(axis).put(largest).runForList();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Here {@code side} is "left".
   */
  public NDArray searchsorted(NDArray values) {
    return new Call(137).put(this).operand(values).text("left").absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Here {@code side} is "left".
   */
  public NDArray searchsorted(double values) {
    return new Call(137).put(this).operand(values).text("left").absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Here {@code side} is "left".
   */
  public NDArray searchsorted(long values) {
    return new Call(137).put(this).operand(values).text("left").absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Here {@code side} is "left".
   */
  public NDArray searchsorted(Scalar values) {
    return new Call(137).put(this).operand(values).text("left").absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   */
  public NDArray searchsorted(NDArray values, String side) {
    return new Call(137).put(this).operand(values).text(side).absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   */
  public NDArray searchsorted(double values, String side) {
    return new Call(137).put(this).operand(values).text(side).absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   */
  public NDArray searchsorted(long values, String side) {
    return new Call(137).put(this).operand(values).text(side).absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   */
  public NDArray searchsorted(Scalar values, String side) {
    return new Call(137).put(this).operand(values).text(side).absent().run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Take care: a null {@code sorter} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray searchsorted(NDArray values, String side, @Nullable NDArray sorter) {
    return new Call(137).put(this).operand(values).text(side).nullable(sorter).run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Take care: a null {@code sorter} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray searchsorted(double values, String side, @Nullable NDArray sorter) {
    return new Call(137).put(this).operand(values).text(side).nullable(sorter).run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Take care: a null {@code sorter} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray searchsorted(long values, String side, @Nullable NDArray sorter) {
    return new Call(137).put(this).operand(values).text(side).nullable(sorter).run();
  }

  /**
   * Finds the {@code int64} position at which each of {@code values} would keep a sorted vector in
   * order: before any equal elements if {@code side} is {@code "left"}, and after them if it is
   * {@code "right"}.
   *
   * <p>For a vector that is not sorted, {@code sorter} has the positions that sort it, from {@code
   * argsort}.
   *
   * <p>Take care: a null {@code sorter} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray searchsorted(Scalar values, String side, @Nullable NDArray sorter) {
    return new Call(137).put(this).operand(values).text(side).nullable(sorter).run();
  }

  /**
   * Gives the distinct elements as a sorted vector. Every NaN is distinct, and the first of 0.0 and
   * -0.0 stands for both. Complex numbers are sorted by their real parts first.
   */
  public NDArray uniqueValues() {
    return new Call(138).put(this).run();
  }

  /**
   * Gives two vectors: the distinct elements, sorted, and the {@code int64} count of each. Every
   * NaN is distinct.
   */
  public List<NDArray> uniqueCounts() {
    return new Call(139).put(this).runForList();
  }

  /**
   * Gives two arrays: the distinct elements, sorted, and the {@code int64} position among them of
   * every element, in the original shape. Every NaN is distinct.
   */
  public List<NDArray> uniqueInverse() {
    return new Call(140).put(this).runForList();
  }

  /**
   * Gives four arrays: the distinct elements, sorted; the row-major position at which each first
   * occurs; the position among them of every element, in the original shape; and the count of each.
   * The last three are {@code int64}. Every NaN is distinct.
   */
  public List<NDArray> uniqueAll() {
    return new Call(141).put(this).runForList();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(NDArray members) {
    return new Call(142).put(this).operand(members).absent().run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(double members) {
    return new Call(142).put(this).operand(members).absent().run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(long members) {
    return new Call(142).put(this).operand(members).absent().run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(Scalar members) {
    return new Call(142).put(this).operand(members).absent().run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(NDArray members, boolean invert) {
    return new Call(142).put(this).operand(members).present().put(invert).run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(double members, boolean invert) {
    return new Call(142).put(this).operand(members).present().put(invert).run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(long members, boolean invert) {
    return new Call(142).put(this).operand(members).present().put(invert).run();
  }

  /**
   * Tests whether each element equals any of {@code members}, which may have any shape. NaN equals
   * nothing. With {@code invert}, it tests whether it equals none.
   */
  public NDArray isin(Scalar members, boolean invert) {
    return new Call(142).put(this).operand(members).present().put(invert).run();
  }

  /** Gives the distinct elements of {@code x} that are not in {@code other}, as a sorted vector. */
  public NDArray setdiff1d(NDArray other) {
    return Call.onTwo(143, this, other);
  }

  /** Gives the distinct elements that are in both arrays, as a sorted vector. */
  public NDArray intersect1d(NDArray other) {
    return Call.onTwo(144, this, other);
  }

  /** Gives the distinct elements that are in either array, as a sorted vector. */
  public NDArray union1d(NDArray other) {
    return Call.onTwo(145, this, other);
  }

  /**
   * Counts how often each integer from 0 to the greatest occurs in a vector, as {@code int64}. The
   * result has at least {@code minlength} elements.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones, as {@code float64}.
   *
   * <p>Here {@code minlength} is 0.
   */
  public NDArray bincount() {
    return new Call(146).put(this).absent().put(0).run();
  }

  /**
   * Counts how often each integer from 0 to the greatest occurs in a vector, as {@code int64}. The
   * result has at least {@code minlength} elements.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones, as {@code float64}.
   *
   * <p>Here {@code minlength} is 0.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray bincount(@Nullable NDArray weights) {
    return new Call(146).put(this).nullable(weights).put(0).run();
  }

  /**
   * Counts how often each integer from 0 to the greatest occurs in a vector, as {@code int64}. The
   * result has at least {@code minlength} elements.
   *
   * <p>With {@code weights} of the same shape, it sums those in place of ones, as {@code float64}.
   *
   * <p>Take care: a null {@code weights} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray bincount(@Nullable NDArray weights, long minlength) {
    return new Call(146).put(this).nullable(weights).put(minlength).run();
  }

  /**
   * Gives the same elements, in row-major order, another {@code shape}. One size may be -1, to be
   * inferred. It shares storage where the strides allow.
   */
  public NDArray reshape(long... shape) {
    return new Call(147).put(this).put(shape).run();
  }

  /**
   * Gives the same elements, in row-major order, another {@code shape}. One size may be -1, to be
   * inferred. It shares storage where the strides allow.
   */
  public NDArray reshape(Shape shape) {
    return new Call(147).put(this).put(shape).run();
  }

  /** Puts the axes in the order {@code axes}, by default reversed. It shares storage. */
  public NDArray transpose() {
    return new Call(148).put(this).absent().run();
  }

  /**
   * Puts the axes in the order {@code axes}, by default reversed. It shares storage.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes.
   */
  public NDArray transpose(int... axes) {
    return new Call(148).put(this).axesIfAny(axes).run();
  }

  /** Repeats the elements to fill {@code shape}. It shares storage. */
  public NDArray broadcastTo(long... shape) {
    return new Call(149).put(this).put(shape).run();
  }

  /** Repeats the elements to fill {@code shape}. It shares storage. */
  public NDArray broadcastTo(Shape shape) {
    return new Call(149).put(this).put(shape).run();
  }

  /**
   * Inserts an axis of size 1, which is {@code axis} of the result, or one for each of several. It
   * shares storage.
   */
  public NDArray expandDims(int axis) {
    return new Call(150).put(this).put(new int[] {axis}).run();
  }

  /**
   * Inserts an axis of size 1, which is {@code axis} of the result, or one for each of several. It
   * shares storage.
   */
  public NDArray expandDims(int[] axis) {
    return new Call(150).put(this).put(axis).run();
  }

  /** Removes {@code axes}, which must have size 1; by default all that have. It shares storage. */
  public NDArray squeeze() {
    return new Call(151).put(this).absent().run();
  }

  /**
   * Removes {@code axes}, which must have size 1; by default all that have. It shares storage.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes.
   */
  public NDArray squeeze(int... axes) {
    return new Call(151).put(this).axesIfAny(axes).run();
  }

  /**
   * Converts the elements to {@code dtype}. Integers wrap, and floats lose their fraction. Complex
   * numbers convert only to each other, and to {@code bool}.
   */
  public NDArray astype(DType dtype) {
    return new Call(154).put(this).put(dtype).run();
  }

  /** Gives the same value on {@code device}. If {@code x} is there already, nothing is copied. */
  public NDArray to(Device device) {
    return new Call(155).put(this).put(device).run();
  }

  /**
   * Copies the elements into contiguous storage of their own. A small slice keeps all the storage
   * of its source alive, and a copy of it does not.
   */
  public NDArray copy() {
    return new Call(156).put(this).run();
  }

  /** Gives the elements in row-major order, along one axis. It shares storage where it can. */
  public NDArray flatten() {
    return new Call(159).put(this).run();
  }

  /**
   * Moves the axis {@code source} to {@code destination}, and keeps the order of the rest. Each may
   * be several axes. It shares storage.
   */
  public NDArray moveaxis(int source, int destination) {
    return new Call(160).put(this).put(new int[] {source}).put(new int[] {destination}).run();
  }

  /**
   * Moves the axis {@code source} to {@code destination}, and keeps the order of the rest. Each may
   * be several axes. It shares storage.
   */
  public NDArray moveaxis(int[] source, int[] destination) {
    return new Call(160).put(this).put(source).put(destination).run();
  }

  /** Exchanges two axes. It shares storage. */
  public NDArray swapaxes(int first, int second) {
    return new Call(161).put(this).put(first).put(second).run();
  }

  /** Reverses {@code axes}, by default all. It shares storage. */
  public NDArray flip() {
    return new Call(162).put(this).absent().run();
  }

  /**
   * Reverses {@code axes}, by default all. It shares storage.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes.
   */
  public NDArray flip(int... axes) {
    return new Call(162).put(this).axesIfAny(axes).run();
  }

  /**
   * Cuts {@code axis} into so many equal {@code sections}, and gives a list of them. They share
   * storage.
   *
   * <p>Here {@code axis} is 0.
   */
  public List<NDArray> split(int sections) {
    return new Call(164).put(this).put(sections).put(0).runForList();
  }

  /**
   * Cuts {@code axis} into so many equal {@code sections}, and gives a list of them. They share
   * storage.
   */
  public List<NDArray> split(int sections, int axis) {
    return new Call(164).put(this).put(sections).put(axis).runForList();
  }

  /**
   * Gives a list of the parts at each position of {@code axis}, without that axis. They share
   * storage.
   *
   * <p>Here {@code axis} is 0.
   */
  public List<NDArray> unstack() {
    return new Call(165).put(this).put(0).runForList();
  }

  /**
   * Gives a list of the parts at each position of {@code axis}, without that axis. They share
   * storage.
   */
  public List<NDArray> unstack(int axis) {
    return new Call(165).put(this).put(axis).runForList();
  }

  /** Gives an array of rank 0 one axis, and leaves any other as it is. It shares storage. */
  public NDArray atleast1d() {
    return new Call(166).put(this).run();
  }

  /** Adds leading axes of size 1 until there are two. It shares storage. */
  public NDArray atleast2d() {
    return new Call(167).put(this).run();
  }

  /** As {@code atleast2d}, and then adds a last axis of size 1 if there are only two. */
  public NDArray atleast3d() {
    return new Call(168).put(this).run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(NDArray values) {
    return new Call(174).put(this).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(double values) {
    return new Call(174).put(this).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(long values) {
    return new Call(174).put(this).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(Scalar values) {
    return new Call(174).put(this).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(NDArray values, int axis) {
    return new Call(174).put(this).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(double values, int axis) {
    return new Call(174).put(this).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(long values, int axis) {
    return new Call(174).put(this).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} joined to the end of {@code axis}. Without an axis, both are
   * flattened.
   */
  public NDArray append(Scalar values, int axis) {
    return new Call(174).put(this).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy without some {@code positions} along {@code axis}, or by default along the
   * flattened array. They are one position, an integer array, or a boolean mask.
   */
  public NDArray delete(NDArray positions) {
    return new Call(175).put(this).operand(positions).absent().run();
  }

  /**
   * Gives a copy without some {@code positions} along {@code axis}, or by default along the
   * flattened array. They are one position, an integer array, or a boolean mask.
   */
  public NDArray delete(long positions) {
    return new Call(175).put(this).operand(positions).absent().run();
  }

  /**
   * Gives a copy without some {@code positions} along {@code axis}, or by default along the
   * flattened array. They are one position, an integer array, or a boolean mask.
   */
  public NDArray delete(NDArray positions, int axis) {
    return new Call(175).put(this).operand(positions).present().put(axis).run();
  }

  /**
   * Gives a copy without some {@code positions} along {@code axis}, or by default along the
   * flattened array. They are one position, an integer array, or a boolean mask.
   */
  public NDArray delete(long positions, int axis) {
    return new Call(175).put(this).operand(positions).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, NDArray values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, double values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, long values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, Scalar values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, NDArray values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, double values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, long values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, Scalar values) {
    return new Call(176).put(this).operand(positions).operand(values).absent().run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, NDArray values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, double values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, long values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(NDArray positions, Scalar values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, NDArray values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, double values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, long values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * Gives a copy with {@code values} put before some {@code positions} along {@code axis}, or by
   * default along the flattened array. The values are broadcast, and converted to the array's
   * dtype.
   *
   * <p>One position takes any number of parts. An integer vector takes one part for each.
   */
  public NDArray insert(long positions, Scalar values, int axis) {
    return new Call(176).put(this).operand(positions).operand(values).present().put(axis).run();
  }

  /**
   * As {@code split}, but the size need not divide. The first sections are then one longer than the
   * rest.
   *
   * <p>Here {@code axis} is 0.
   */
  public List<NDArray> arraySplit(int sections) {
    return new Call(177).put(this).put(sections).put(0).runForList();
  }

  /**
   * As {@code split}, but the size need not divide. The first sections are then one longer than the
   * rest.
   */
  public List<NDArray> arraySplit(int sections, int axis) {
    return new Call(177).put(this).put(sections).put(axis).runForList();
  }

  /**
   * Lays copies of the array side by side, as many along each of the last axes as {@code counts}
   * says.
   */
  public NDArray tile(long... counts) {
    return new Call(178).put(this).put(counts).run();
  }

  /**
   * Lays copies of the array side by side, as many along each of the last axes as {@code counts}
   * says.
   */
  public NDArray tile(Shape counts) {
    return new Call(178).put(this).put(counts).run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(NDArray repeats) {
    return new Call(179).put(this).operand(repeats).absent().run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(double repeats) {
    return new Call(179).put(this).operand(repeats).absent().run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(long repeats) {
    return new Call(179).put(this).operand(repeats).absent().run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(Scalar repeats) {
    return new Call(179).put(this).operand(repeats).absent().run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(NDArray repeats, int axis) {
    return new Call(179).put(this).operand(repeats).present().put(axis).run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(double repeats, int axis) {
    return new Call(179).put(this).operand(repeats).present().put(axis).run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(long repeats, int axis) {
    return new Call(179).put(this).operand(repeats).present().put(axis).run();
  }

  /**
   * Repeats each position along {@code axis}, or by default along the flattened array. {@code
   * repeats} is one count for all positions, or an integer array with a count for each.
   */
  public NDArray repeat(Scalar repeats, int axis) {
    return new Call(179).put(this).operand(repeats).present().put(axis).run();
  }

  /**
   * Shifts the elements by {@code shift} along {@code axis}, or by default along the flattened
   * array. Those that pass one end come in at the other.
   */
  public NDArray roll(long shift) {
    return new Call(180).put(this).put(shift).absent().run();
  }

  /**
   * Shifts the elements by {@code shift} along {@code axis}, or by default along the flattened
   * array. Those that pass one end come in at the other.
   */
  public NDArray roll(long shift, int axis) {
    return new Call(180).put(this).put(shift).present().put(axis).run();
  }

  /**
   * Shifts the elements as {@code roll} does, along each of {@code axes} by its fellow in {@code
   * shifts}.
   */
  public NDArray rollAxes(int[] shifts, int... axes) {
    return new Call(181).put(this).put(shifts).put(axes).run();
  }

  /**
   * Gives every window of {@code size} neighbours along {@code axis}. That axis then counts the
   * windows, and a new last axis has the elements of each. It shares storage.
   *
   * <p>Several sizes and as many axes give windows of several dimensions. By default the axes are
   * the last ones.
   */
  public NDArray slidingWindowView(int size) {
    return new Call(182).put(this).put(new int[] {size}).absent().run();
  }

  /**
   * Gives every window of {@code size} neighbours along {@code axis}. That axis then counts the
   * windows, and a new last axis has the elements of each. It shares storage.
   *
   * <p>Several sizes and as many axes give windows of several dimensions. By default the axes are
   * the last ones.
   */
  public NDArray slidingWindowView(int[] size) {
    return new Call(182).put(this).put(size).absent().run();
  }

  /**
   * Gives every window of {@code size} neighbours along {@code axis}. That axis then counts the
   * windows, and a new last axis has the elements of each. It shares storage.
   *
   * <p>Several sizes and as many axes give windows of several dimensions. By default the axes are
   * the last ones.
   */
  public NDArray slidingWindowView(int size, int axis) {
    return new Call(182).put(this).put(new int[] {size}).put(new int[] {axis}).run();
  }

  /**
   * Gives every window of {@code size} neighbours along {@code axis}. That axis then counts the
   * windows, and a new last axis has the elements of each. It shares storage.
   *
   * <p>Several sizes and as many axes give windows of several dimensions. By default the axes are
   * the last ones.
   */
  public NDArray slidingWindowView(int[] size, int[] axis) {
    return new Call(182).put(this).put(size).present().put(axis).run();
  }

  /**
   * Extends the array at both ends of its axes. {@code widths} has the amounts before and after
   * each axis in turn; or one such pair, or one number, for all axes.
   *
   * <p>The {@code mode} is {@code constant}, which fills with {@code value}, or {@code edge},
   * {@code reflect}, {@code symmetric} or {@code wrap}.
   *
   * <p>Here {@code mode} is "constant" and {@code value} is 0.
   */
  public NDArray pad(int... widths) {
    return new Call(183).put(this).put(widths).text("constant").operand(0).run();
  }

  /**
   * Extends the array at both ends of its axes. {@code widths} has the amounts before and after
   * each axis in turn; or one such pair, or one number, for all axes.
   *
   * <p>The {@code mode} is {@code constant}, which fills with {@code value}, or {@code edge},
   * {@code reflect}, {@code symmetric} or {@code wrap}.
   *
   * <p>Here {@code value} is 0.
   */
  public NDArray pad(int[] widths, String mode) {
    return new Call(183).put(this).put(widths).text(mode).operand(0).run();
  }

  /**
   * Extends the array at both ends of its axes. {@code widths} has the amounts before and after
   * each axis in turn; or one such pair, or one number, for all axes.
   *
   * <p>The {@code mode} is {@code constant}, which fills with {@code value}, or {@code edge},
   * {@code reflect}, {@code symmetric} or {@code wrap}.
   */
  public NDArray pad(int[] widths, String mode, double value) {
    return new Call(183).put(this).put(widths).text(mode).operand(value).run();
  }

  /**
   * Extends the array at both ends of its axes. {@code widths} has the amounts before and after
   * each axis in turn; or one such pair, or one number, for all axes.
   *
   * <p>The {@code mode} is {@code constant}, which fills with {@code value}, or {@code edge},
   * {@code reflect}, {@code symmetric} or {@code wrap}.
   */
  public NDArray pad(int[] widths, String mode, long value) {
    return new Call(183).put(this).put(widths).text(mode).operand(value).run();
  }

  /**
   * Extends the array at both ends of its axes. {@code widths} has the amounts before and after
   * each axis in turn; or one such pair, or one number, for all axes.
   *
   * <p>The {@code mode} is {@code constant}, which fills with {@code value}, or {@code edge},
   * {@code reflect}, {@code symmetric} or {@code wrap}.
   */
  public NDArray pad(int[] widths, String mode, Scalar value) {
    return new Call(183).put(this).put(widths).text(mode).operand(value).run();
  }

  /**
   * Zeroes what lies above the {@code k}th diagonal of the last two axes. A positive {@code k} is
   * above the main one.
   *
   * <p>Here {@code k} is 0.
   */
  public NDArray tril() {
    return new Call(184).put(this).put(0).run();
  }

  /**
   * Zeroes what lies above the {@code k}th diagonal of the last two axes. A positive {@code k} is
   * above the main one.
   */
  public NDArray tril(long k) {
    return new Call(184).put(this).put(k).run();
  }

  /**
   * Zeroes what lies below the {@code k}th diagonal of the last two axes. A positive {@code k} is
   * above the main one.
   *
   * <p>Here {@code k} is 0.
   */
  public NDArray triu() {
    return new Call(185).put(this).put(0).run();
  }

  /**
   * Zeroes what lies below the {@code k}th diagonal of the last two axes. A positive {@code k} is
   * above the main one.
   */
  public NDArray triu(long k) {
    return new Call(185).put(this).put(k).run();
  }

  /**
   * Selects a part as NumPy's brackets do. Positions, slices with any step, new axes and an
   * ellipsis, as in {@code "1:, ::-1, None"}, share storage. Integer arrays, boolean masks and a
   * single element are copied.
   */
  public NDArray get(String index) {
    return SingleElements.select(187, this, index);
  }

  /**
   * Selects a part as NumPy's brackets do. Positions, slices with any step, new axes and an
   * ellipsis, as in {@code "1:, ::-1, None"}, share storage. Integer arrays, boolean masks and a
   * single element are copied.
   */
  public NDArray get(Index... index) {
    return SingleElements.select(187, this, index);
  }

  /**
   * Picks the positions in the integer array {@code indices} along {@code axis}, which the axes of
   * {@code indices} replace. Without an axis, it picks from the flattened array. Negative positions
   * count from the end.
   */
  public NDArray take(NDArray indices) {
    return new Call(188).put(this).put(indices).absent().run();
  }

  /**
   * Picks the positions in the integer array {@code indices} along {@code axis}, which the axes of
   * {@code indices} replace. Without an axis, it picks from the flattened array. Negative positions
   * count from the end.
   */
  public NDArray take(NDArray indices, int axis) {
    return new Call(188).put(this).put(indices).present().put(axis).run();
  }

  /**
   * Picks, for each element of the integer array {@code indices}, the element at that position
   * along {@code axis}. The two have the same rank, and their other axes broadcast. It undoes
   * {@code argsort}.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray takeAlongAxis(NDArray indices) {
    return new Call(189).put(this).put(indices).put(-1).run();
  }

  /**
   * Picks, for each element of the integer array {@code indices}, the element at that position
   * along {@code axis}. The two have the same rank, and their other axes broadcast. It undoes
   * {@code argsort}.
   */
  public NDArray takeAlongAxis(NDArray indices, int axis) {
    return new Call(189).put(this).put(indices).put(axis).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(String index, NDArray values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(String index, double values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(String index, long values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(String index, Scalar values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(Index[] index, NDArray values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(Index[] index, double values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(Index[] index, long values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with {@code values} added to the part that {@code index} selects. Unlike {@code
   * set}, it adds once for each time that a position is repeated, as NumPy's {@code add.at} does.
   */
  public NDArray addAt(Index[] index, Scalar values) {
    return new Call(190).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(String index, NDArray values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(String index, double values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(String index, long values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(String index, Scalar values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(Index[] index, NDArray values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(Index[] index, double values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(Index[] index, long values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy in which the part that {@code index} selects is {@code values}, broadcast and
   * cast. It is {@code set} without the change to the array itself. Of repeated positions, the last
   * wins.
   */
  public NDArray setAt(Index[] index, Scalar values) {
    return new Call(191).put(this).put(index).operand(values).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterAdd(NDArray indices, NDArray values) {
    return new Call(192).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterAdd(NDArray indices, double values) {
    return new Call(192).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterAdd(NDArray indices, long values) {
    return new Call(192).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterAdd(NDArray indices, Scalar values) {
    return new Call(192).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   */
  public NDArray scatterAdd(NDArray indices, NDArray values, int axis) {
    return new Call(192).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   */
  public NDArray scatterAdd(NDArray indices, double values, int axis) {
    return new Call(192).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   */
  public NDArray scatterAdd(NDArray indices, long values, int axis) {
    return new Call(192).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with each of {@code values} added where {@code takeAlongAxis} would read for
   * {@code indices}. The sums are made in a fixed order.
   */
  public NDArray scatterAdd(NDArray indices, Scalar values, int axis) {
    return new Call(192).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray putAlongAxis(NDArray indices, NDArray values) {
    return new Call(193).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray putAlongAxis(NDArray indices, double values) {
    return new Call(193).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray putAlongAxis(NDArray indices, long values) {
    return new Call(193).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray putAlongAxis(NDArray indices, Scalar values) {
    return new Call(193).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   */
  public NDArray putAlongAxis(NDArray indices, NDArray values, int axis) {
    return new Call(193).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   */
  public NDArray putAlongAxis(NDArray indices, double values, int axis) {
    return new Call(193).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   */
  public NDArray putAlongAxis(NDArray indices, long values, int axis) {
    return new Call(193).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a copy with {@code values} written where {@code takeAlongAxis} would read for {@code
   * indices}. Of repeated positions, the last wins.
   */
  public NDArray putAlongAxis(NDArray indices, Scalar values, int axis) {
    return new Call(193).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMax(NDArray indices, NDArray values) {
    return new Call(194).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMax(NDArray indices, double values) {
    return new Call(194).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMax(NDArray indices, long values) {
    return new Call(194).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMax(NDArray indices, Scalar values) {
    return new Call(194).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   */
  public NDArray scatterMax(NDArray indices, NDArray values, int axis) {
    return new Call(194).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   */
  public NDArray scatterMax(NDArray indices, double values, int axis) {
    return new Call(194).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   */
  public NDArray scatterMax(NDArray indices, long values, int axis) {
    return new Call(194).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * As {@code scatterAdd}, but each element becomes the greatest of itself and its {@code values},
   * or NaN if one is. It gives the maximum of each group, as NumPy's {@code maximum.at} does.
   */
  public NDArray scatterMax(NDArray indices, Scalar values, int axis) {
    return new Call(194).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * As {@code scatterMax}, with the least.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMin(NDArray indices, NDArray values) {
    return new Call(195).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterMax}, with the least.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMin(NDArray indices, double values) {
    return new Call(195).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterMax}, with the least.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMin(NDArray indices, long values) {
    return new Call(195).put(this).put(indices).operand(values).put(-1).run();
  }

  /**
   * As {@code scatterMax}, with the least.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray scatterMin(NDArray indices, Scalar values) {
    return new Call(195).put(this).put(indices).operand(values).put(-1).run();
  }

  /** As {@code scatterMax}, with the least. */
  public NDArray scatterMin(NDArray indices, NDArray values, int axis) {
    return new Call(195).put(this).put(indices).operand(values).put(axis).run();
  }

  /** As {@code scatterMax}, with the least. */
  public NDArray scatterMin(NDArray indices, double values, int axis) {
    return new Call(195).put(this).put(indices).operand(values).put(axis).run();
  }

  /** As {@code scatterMax}, with the least. */
  public NDArray scatterMin(NDArray indices, long values, int axis) {
    return new Call(195).put(this).put(indices).operand(values).put(axis).run();
  }

  /** As {@code scatterMax}, with the least. */
  public NDArray scatterMin(NDArray indices, Scalar values, int axis) {
    return new Call(195).put(this).put(indices).operand(values).put(axis).run();
  }

  /**
   * Gives a list with an {@code int64} array for each axis: the coordinates of the nonzero
   * elements, in row-major order.
   */
  public List<NDArray> nonzero() {
    return new Call(196).put(this).runForList();
  }

  /** Gives the {@code int64} row-major positions of the nonzero elements. */
  public NDArray flatnonzero() {
    return new Call(197).put(this).run();
  }

  /**
   * Gives an {@code int64} matrix with a row for each nonzero element, which holds its coordinates.
   */
  public NDArray argwhere() {
    return new Call(198).put(this).run();
  }

  /**
   * Turns row-major positions in an array of this {@code shape} into coordinates: an {@code int64}
   * array for each axis. Negative positions count from the end.
   */
  public List<NDArray> unravelIndex(long... shape) {
    return new Call(199).put(this).put(shape).runForList();
  }

  /**
   * Turns row-major positions in an array of this {@code shape} into coordinates: an {@code int64}
   * array for each axis. Negative positions count from the end.
   */
  public List<NDArray> unravelIndex(Shape shape) {
    return new Call(199).put(this).put(shape).runForList();
  }

  /**
   * Multiplies matrices, which are the last two axes; the other axes broadcast. A vector is taken
   * as a row on the left and as a column on the right.
   *
   * <p>The 16-bit floats are accumulated in {@code float32}.
   */
  public NDArray matmul(NDArray other) {
    return Call.onTwo(206, this, other);
  }

  /**
   * Sums products over so many last {@code axes} of {@code x}, and as many first ones of {@code
   * other}. The result has the remaining axes of {@code x} and then those of {@code other}.
   *
   * <p>Here {@code axes} is 2.
   */
  public NDArray tensordot(NDArray other) {
    return new Call(208).put(this).put(other).put(2).run();
  }

  /**
   * Sums products over so many last {@code axes} of {@code x}, and as many first ones of {@code
   * other}. The result has the remaining axes of {@code x} and then those of {@code other}.
   */
  public NDArray tensordot(NDArray other, int axes) {
    return new Call(208).put(this).put(other).put(axes).run();
  }

  /**
   * Sums products as {@code tensordot} does, over the listed {@code axes} of {@code x}, each paired
   * with its fellow in {@code otherAxes}.
   */
  public NDArray tensordotAxes(NDArray other, int[] axes, int... otherAxes) {
    return new Call(209).put(this).put(other).put(axes).put(otherAxes).run();
  }

  /**
   * Gives the dot products of the vectors along {@code axis} of each array. The other axes
   * broadcast. Complex elements of {@code x} are conjugated.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray vecdot(NDArray other) {
    return new Call(210).put(this).put(other).put(-1).run();
  }

  /**
   * Gives the dot products of the vectors along {@code axis} of each array. The other axes
   * broadcast. Complex elements of {@code x} are conjugated.
   */
  public NDArray vecdot(NDArray other, int axis) {
    return new Call(210).put(this).put(other).put(axis).run();
  }

  /**
   * Multiplies each element of {@code x}, down the rows, by each element of {@code other}, across
   * the columns. Both are flattened.
   */
  public NDArray outer(NDArray other) {
    return Call.onTwo(211, this, other);
  }

  /** Swaps the last two axes. It shares storage. */
  public NDArray matrixTranspose() {
    return new Call(212).put(this).run();
  }

  /**
   * Replaces {@code axis1} and {@code axis2} by a last axis along their diagonal, or along the one
   * that lies {@code offset} above it. It shares storage.
   *
   * <p>Here {@code offset} is 0 and {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray diagonal() {
    return new Call(213).put(this).put(0).put(0).put(1).run();
  }

  /**
   * Replaces {@code axis1} and {@code axis2} by a last axis along their diagonal, or along the one
   * that lies {@code offset} above it. It shares storage.
   *
   * <p>Here {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray diagonal(long offset) {
    return new Call(213).put(this).put(offset).put(0).put(1).run();
  }

  /**
   * Replaces {@code axis1} and {@code axis2} by a last axis along their diagonal, or along the one
   * that lies {@code offset} above it. It shares storage.
   *
   * <p>Here {@code axis2} is 1.
   */
  public NDArray diagonal(long offset, int axis1) {
    return new Call(213).put(this).put(offset).put(axis1).put(1).run();
  }

  /**
   * Replaces {@code axis1} and {@code axis2} by a last axis along their diagonal, or along the one
   * that lies {@code offset} above it. It shares storage.
   */
  public NDArray diagonal(long offset, int axis1, int axis2) {
    return new Call(213).put(this).put(offset).put(axis1).put(axis2).run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code offset} is 0 and {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray trace() {
    return new Call(214).put(this).put(0).put(0).put(1).absent().run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code offset} is 0 and {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray trace(DType dtype) {
    return new Call(214).put(this).put(0).put(0).put(1).present().put(dtype).run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray trace(long offset) {
    return new Call(214).put(this).put(offset).put(0).put(1).absent().run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code axis1} is 0 and {@code axis2} is 1.
   */
  public NDArray trace(long offset, DType dtype) {
    return new Call(214).put(this).put(offset).put(0).put(1).present().put(dtype).run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code axis2} is 1.
   */
  public NDArray trace(long offset, int axis1) {
    return new Call(214).put(this).put(offset).put(axis1).put(1).absent().run();
  }

  /**
   * Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does.
   *
   * <p>Here {@code axis2} is 1.
   */
  public NDArray trace(long offset, int axis1, DType dtype) {
    return new Call(214).put(this).put(offset).put(axis1).put(1).present().put(dtype).run();
  }

  /** Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does. */
  public NDArray trace(long offset, int axis1, int axis2) {
    return new Call(214).put(this).put(offset).put(axis1).put(axis2).absent().run();
  }

  /** Sums the elements that {@code diagonal} gives, in the dtype that {@code sum} does. */
  public NDArray trace(long offset, int axis1, int axis2, DType dtype) {
    return new Call(214).put(this).put(offset).put(axis1).put(axis2).present().put(dtype).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   *
   * <p>Here {@code keepDims} is false and {@code ord} is 2.0.
   */
  public NDArray norm() {
    return new Call(215).put(this).absent().put(false).put(2.0).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   *
   * <p>Here {@code ord} is 2.0.
   */
  public NDArray norm(boolean keepDims) {
    return new Call(215).put(this).absent().put(keepDims).put(2.0).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   */
  public NDArray norm(boolean keepDims, double ord) {
    return new Call(215).put(this).absent().put(keepDims).put(ord).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   *
   * <p>Here {@code keepDims} is false and {@code ord} is 2.0.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes. In the form that also takes {@code keepDims}, it means none.
   */
  public NDArray norm(int... axes) {
    return new Call(215).put(this).axesIfAny(axes).put(false).put(2.0).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   *
   * <p>Here {@code ord} is 2.0.
   */
  public NDArray norm(int[] axes, boolean keepDims) {
    return new Call(215).put(this).present().put(axes).put(keepDims).put(2.0).run();
  }

  /**
   * Gives the vector norm of order {@code ord} over {@code axes}, by default all. With {@code
   * keepDims} they stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; {@code
   * matrixNorm} has the others.
   *
   * <p>Order 0 counts the elements that are not zero, and the infinities find the greatest and the
   * least magnitude. Powers of the elements may be out of range, so long as the norm is not.
   * Integers and booleans give {@code float64}.
   */
  public NDArray norm(int[] axes, boolean keepDims, double ord) {
    return new Call(215).put(this).present().put(axes).put(keepDims).put(ord).run();
  }

  /**
   * Makes a square matrix that has a vector on its {@code k}th diagonal, and zeros elsewhere. Of a
   * matrix, it gives that diagonal instead. A positive {@code k} is above the main one.
   *
   * <p>Here {@code k} is 0.
   */
  public NDArray diag() {
    return new Call(216).put(this).put(0).run();
  }

  /**
   * Makes a square matrix that has a vector on its {@code k}th diagonal, and zeros elsewhere. Of a
   * matrix, it gives that diagonal instead. A positive {@code k} is above the main one.
   */
  public NDArray diag(long k) {
    return new Call(216).put(this).put(k).run();
  }

  /**
   * Gives a copy in which the elements whose positions are all equal are {@code values}, broadcast
   * and cast.
   */
  public NDArray fillDiagonal(NDArray values) {
    return Call.onTwo(217, this, values);
  }

  /**
   * Gives a copy in which the elements whose positions are all equal are {@code values}, broadcast
   * and cast.
   */
  public NDArray fillDiagonal(double values) {
    return new Call(217).put(this).operand(values).run();
  }

  /**
   * Gives a copy in which the elements whose positions are all equal are {@code values}, broadcast
   * and cast.
   */
  public NDArray fillDiagonal(long values) {
    return new Call(217).put(this).operand(values).run();
  }

  /**
   * Gives a copy in which the elements whose positions are all equal are {@code values}, broadcast
   * and cast.
   */
  public NDArray fillDiagonal(Scalar values) {
    return new Call(217).put(this).operand(values).run();
  }

  /**
   * Gives the Kronecker product, in which each element of {@code x} becomes its product with all of
   * {@code other}.
   */
  public NDArray kron(NDArray other) {
    return Call.onTwo(218, this, other);
  }

  /**
   * Gives the cross products of the vectors of three along {@code axis}. The other axes broadcast.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray cross(NDArray other) {
    return new Call(219).put(this).put(other).put(-1).run();
  }

  /**
   * Gives the cross products of the vectors of three along {@code axis}. The other axes broadcast.
   */
  public NDArray cross(NDArray other, int axis) {
    return new Call(219).put(this).put(other).put(axis).run();
  }

  /**
   * Multiplies each square matrix in the last two axes by itself, to the power {@code n}. A
   * negative power is one of the inverse.
   */
  public NDArray matrixPower(long n) {
    return new Call(220).put(this).put(n).run();
  }

  /**
   * Counts, as {@code int64}, the singular values of each matrix in the last two axes that are
   * above {@code rtol} times the greatest. By default that is the longer side times the gap after 1
   * in the dtype.
   */
  public NDArray matrixRank() {
    return new Call(221).put(this).absent().run();
  }

  /**
   * Counts, as {@code int64}, the singular values of each matrix in the last two axes that are
   * above {@code rtol} times the greatest. By default that is the longer side times the gap after 1
   * in the dtype.
   */
  public NDArray matrixRank(double rtol) {
    return new Call(221).put(this).present().put(rtol).run();
  }

  /**
   * Gives the Frobenius norm of each matrix in the last two axes, or that of order {@code ord}.
   * With {@code keepDims} those axes stay, with size 1.
   *
   * <p>Order 2 is the greatest singular value. Order 1 is the greatest sum of magnitudes in a
   * column, and infinity that in a row. Their negatives take the least instead.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray matrixNorm() {
    return new Call(222).put(this).absent().put(false).run();
  }

  /**
   * Gives the Frobenius norm of each matrix in the last two axes, or that of order {@code ord}.
   * With {@code keepDims} those axes stay, with size 1.
   *
   * <p>Order 2 is the greatest singular value. Order 1 is the greatest sum of magnitudes in a
   * column, and infinity that in a row. Their negatives take the least instead.
   */
  public NDArray matrixNorm(boolean keepDims) {
    return new Call(222).put(this).absent().put(keepDims).run();
  }

  /**
   * Gives the Frobenius norm of each matrix in the last two axes, or that of order {@code ord}.
   * With {@code keepDims} those axes stay, with size 1.
   *
   * <p>Order 2 is the greatest singular value. Order 1 is the greatest sum of magnitudes in a
   * column, and infinity that in a row. Their negatives take the least instead.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray matrixNorm(double ord) {
    return new Call(222).put(this).present().put(ord).put(false).run();
  }

  /**
   * Gives the Frobenius norm of each matrix in the last two axes, or that of order {@code ord}.
   * With {@code keepDims} those axes stay, with size 1.
   *
   * <p>Order 2 is the greatest singular value. Order 1 is the greatest sum of magnitudes in a
   * column, and infinity that in a row. Their negatives take the least instead.
   */
  public NDArray matrixNorm(double ord, boolean keepDims) {
    return new Call(222).put(this).present().put(ord).put(keepDims).run();
  }

  /**
   * Sums the singular values of each matrix in the last two axes. With {@code keepDims} those axes
   * stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray nuclearNorm() {
    return new Call(223).put(this).put(false).run();
  }

  /**
   * Sums the singular values of each matrix in the last two axes. With {@code keepDims} those axes
   * stay, with size 1.
   */
  public NDArray nuclearNorm(boolean keepDims) {
    return new Call(223).put(this).put(keepDims).run();
  }

  /**
   * Solves {@code x @ solution = b} for each square matrix in the last two axes. {@code b} is one
   * vector if it has rank 1, and otherwise matrices whose leading axes broadcast.
   *
   * <p>A singular matrix is an error. One that only rounding keeps from being so gives huge
   * elements.
   */
  public NDArray solve(NDArray b) {
    return Call.onTwo(224, this, b);
  }

  /**
   * Inverts each square matrix in the last two axes. A singular one is an error.
   *
   * <p>To multiply by an inverse, {@code solve} is faster and more accurate.
   */
  public NDArray inv() {
    return new Call(225).put(this).run();
  }

  /** Gives the determinant of each square matrix in the last two axes. */
  public NDArray det() {
    return new Call(226).put(this).run();
  }

  /**
   * Gives the sign of each determinant and then the logarithm of its magnitude, which stays in
   * range where {@code det} does not. A singular matrix gives 0 and minus infinity.
   */
  public List<NDArray> slogdet() {
    return new Call(227).put(this).runForList();
  }

  /**
   * Gives the lower triangular {@code L} with {@code L @ Lᵀ = x} for each matrix in the last two
   * axes, or with {@code upper} its transpose. Only that triangle of {@code x} is read. For complex
   * numbers, the transposes are conjugate ones.
   *
   * <p>A matrix that is not positive definite, or not finite, is an error.
   *
   * <p>Here {@code upper} is false.
   */
  public NDArray cholesky() {
    return new Call(228).put(this).put(false).run();
  }

  /**
   * Gives the lower triangular {@code L} with {@code L @ Lᵀ = x} for each matrix in the last two
   * axes, or with {@code upper} its transpose. Only that triangle of {@code x} is read. For complex
   * numbers, the transposes are conjugate ones.
   *
   * <p>A matrix that is not positive definite, or not finite, is an error.
   */
  public NDArray cholesky(boolean upper) {
    return new Call(228).put(this).put(upper).run();
  }

  /**
   * Factors each {@code m} by {@code n} matrix in the last two axes, and gives {@code Q}, whose
   * columns are orthonormal, and then the upper triangular {@code R}. For a real matrix the signs
   * are LAPACK's, and so NumPy's. For a complex one, the diagonal of {@code R} is real and not
   * negative.
   *
   * <p>{@code Q} has {@code min(m, n)} columns if {@code mode} is "reduced", and {@code m} if it is
   * "complete". With "r", the list holds {@code R} alone.
   *
   * <p>Here {@code mode} is "reduced".
   */
  public List<NDArray> qr() {
    return new Call(229).put(this).text("reduced").runForList();
  }

  /**
   * Factors each {@code m} by {@code n} matrix in the last two axes, and gives {@code Q}, whose
   * columns are orthonormal, and then the upper triangular {@code R}. For a real matrix the signs
   * are LAPACK's, and so NumPy's. For a complex one, the diagonal of {@code R} is real and not
   * negative.
   *
   * <p>{@code Q} has {@code min(m, n)} columns if {@code mode} is "reduced", and {@code m} if it is
   * "complete". With "r", the list holds {@code R} alone.
   */
  public List<NDArray> qr(String mode) {
    return new Call(229).put(this).text(mode).runForList();
  }

  /**
   * Decomposes each {@code m} by {@code n} matrix in the last two axes, and gives {@code U}, the
   * singular values in descending order, and {@code Vᵀ}. Without {@code fullMatrices}, {@code U}
   * and {@code Vᵀ} keep {@code min(m, n)} vectors and are not square.
   *
   * <p>In each column of {@code U}, the first element of the greatest magnitude is positive. NaN or
   * an infinity is an error.
   *
   * <p>Here {@code fullMatrices} is true.
   */
  public List<NDArray> svd() {
    return new Call(230).put(this).put(true).runForList();
  }

  /**
   * Decomposes each {@code m} by {@code n} matrix in the last two axes, and gives {@code U}, the
   * singular values in descending order, and {@code Vᵀ}. Without {@code fullMatrices}, {@code U}
   * and {@code Vᵀ} keep {@code min(m, n)} vectors and are not square.
   *
   * <p>In each column of {@code U}, the first element of the greatest magnitude is positive. NaN or
   * an infinity is an error.
   */
  public List<NDArray> svd(boolean fullMatrices) {
    return new Call(230).put(this).put(fullMatrices).runForList();
  }

  /**
   * Gives the singular values of each matrix in the last two axes, in descending order. NaN or an
   * infinity is an error.
   */
  public NDArray svdvals() {
    return new Call(231).put(this).run();
  }

  /**
   * Gives the eigenvalues of each symmetric or Hermitian matrix in the last two axes, in ascending
   * order, and then the eigenvectors as columns. Only one triangle is read: the lower if {@code
   * uplo} is "L", and the upper if it is "U".
   *
   * <p>In each eigenvector, the first element of the greatest magnitude is positive. NaN or an
   * infinity is an error.
   *
   * <p>Here {@code uplo} is "L".
   */
  public List<NDArray> eigh() {
    return new Call(232).put(this).text("L").runForList();
  }

  /**
   * Gives the eigenvalues of each symmetric or Hermitian matrix in the last two axes, in ascending
   * order, and then the eigenvectors as columns. Only one triangle is read: the lower if {@code
   * uplo} is "L", and the upper if it is "U".
   *
   * <p>In each eigenvector, the first element of the greatest magnitude is positive. NaN or an
   * infinity is an error.
   */
  public List<NDArray> eigh(String uplo) {
    return new Call(232).put(this).text(uplo).runForList();
  }

  /**
   * Gives the eigenvalues that {@code eigh} does, without the cost of the eigenvectors.
   *
   * <p>Here {@code uplo} is "L".
   */
  public NDArray eigvalsh() {
    return new Call(233).put(this).text("L").run();
  }

  /** Gives the eigenvalues that {@code eigh} does, without the cost of the eigenvectors. */
  public NDArray eigvalsh(String uplo) {
    return new Call(233).put(this).text(uplo).run();
  }

  /**
   * Gives the eigenvalues of each square matrix in the last two axes, and the eigenvectors as
   * columns of length 1. Both are always complex. The values ascend by their real parts, and then
   * by their imaginary parts.
   *
   * <p>In each eigenvector, the first element of the greatest magnitude is positive. NaN or an
   * infinity is an error. For a symmetric matrix, {@code eigh} is faster and more accurate.
   */
  public Eigen eig() {
    return Eigen.of(new Call(234).put(this).runForList());
  }

  /** Gives the eigenvalues that {@code eig} does, without the cost of the eigenvectors. */
  public NDArray eigvals() {
    return new Call(235).put(this).run();
  }

  /**
   * Finds the shortest solution among those that bring {@code x @ solution} nearest to {@code b},
   * which is as in {@code solve}. It gives the solution, the sum of squared residuals for each
   * column of {@code b}, the rank as {@code int32}, and the singular values.
   *
   * <p>Singular values up to {@code rcond} times the greatest count as zero. By default that is
   * 2⁻⁵² times the longer side, or what {@code pinv} uses if {@code x} has a narrower float dtype
   * than {@code float64}. A negative one stands for half the gap after 1 in the dtype. NaN or an
   * infinity in {@code x} is an error.
   */
  public List<NDArray> lstsq(NDArray b) {
    return new Call(236).put(this).put(b).absent().runForList();
  }

  /**
   * Finds the shortest solution among those that bring {@code x @ solution} nearest to {@code b},
   * which is as in {@code solve}. It gives the solution, the sum of squared residuals for each
   * column of {@code b}, the rank as {@code int32}, and the singular values.
   *
   * <p>Singular values up to {@code rcond} times the greatest count as zero. By default that is
   * 2⁻⁵² times the longer side, or what {@code pinv} uses if {@code x} has a narrower float dtype
   * than {@code float64}. A negative one stands for half the gap after 1 in the dtype. NaN or an
   * infinity in {@code x} is an error.
   */
  public List<NDArray> lstsq(NDArray b, double rcond) {
    return new Call(236).put(this).put(b).present().put(rcond).runForList();
  }

  /**
   * Gives the Moore-Penrose pseudoinverse of each matrix in the last two axes. Singular values up
   * to {@code rcond} times the greatest count as zero. NaN or an infinity is an error.
   *
   * <p>By default {@code rcond} is just above what rounding the elements can cause. For {@code
   * float32} it is 2⁻²³ times the square root of the shorter side. It is 2⁻¹⁰ for {@code float16},
   * 2⁻⁷ for {@code bfloat16}, and 1e-15 for any other dtype.
   */
  public NDArray pinv() {
    return new Call(237).put(this).absent().run();
  }

  /**
   * Gives the Moore-Penrose pseudoinverse of each matrix in the last two axes. Singular values up
   * to {@code rcond} times the greatest count as zero. NaN or an infinity is an error.
   *
   * <p>By default {@code rcond} is just above what rounding the elements can cause. For {@code
   * float32} it is 2⁻²³ times the square root of the shorter side. It is 2⁻¹⁰ for {@code float16},
   * 2⁻⁷ for {@code bfloat16}, and 1e-15 for any other dtype.
   */
  public NDArray pinv(double rcond) {
    return new Call(237).put(this).present().put(rcond).run();
  }

  /**
   * Convolves two vectors. If {@code mode} is {@code "full"}, the result has every position at
   * which they overlap. {@code "valid"} keeps those where they overlap wholly, and {@code "same"}
   * as many as the longer has.
   *
   * <p>Here {@code mode} is "full".
   */
  public NDArray convolve(NDArray other) {
    return new Call(239).put(this).put(other).text("full").run();
  }

  /**
   * Convolves two vectors. If {@code mode} is {@code "full"}, the result has every position at
   * which they overlap. {@code "valid"} keeps those where they overlap wholly, and {@code "same"}
   * as many as the longer has.
   */
  public NDArray convolve(NDArray other, String mode) {
    return new Call(239).put(this).put(other).text(mode).run();
  }

  /**
   * Gives the sums of {@code x[n + k] * conj(other[n])} of two vectors, for each shift {@code k}.
   * {@code mode} is as in {@code convolve}.
   *
   * <p>Here {@code mode} is "valid".
   */
  public NDArray correlate(NDArray other) {
    return new Call(240).put(this).put(other).text("valid").run();
  }

  /**
   * Gives the sums of {@code x[n + k] * conj(other[n])} of two vectors, for each shift {@code k}.
   * {@code mode} is as in {@code convolve}.
   */
  public NDArray correlate(NDArray other, String mode) {
    return new Call(240).put(this).put(other).text(mode).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   *
   * <p>Here {@code spacing} is 1.0 and {@code axis} is -1.
   */
  public NDArray gradient() {
    return new Call(241).put(this).operand(1.0).put(-1).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray gradient(NDArray spacing) {
    return new Call(241).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray gradient(double spacing) {
    return new Call(241).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray gradient(long spacing) {
    return new Call(241).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray gradient(Scalar spacing) {
    return new Call(241).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   */
  public NDArray gradient(NDArray spacing, int axis) {
    return new Call(241).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   */
  public NDArray gradient(double spacing, int axis) {
    return new Call(241).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   */
  public NDArray gradient(long spacing, int axis) {
    return new Call(241).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Estimates the slope along one {@code axis}, from central differences and from one-sided ones at
   * both ends. {@code spacing} is the distance between samples, or a vector with the position of
   * each.
   */
  public NDArray gradient(Scalar spacing, int axis) {
    return new Call(241).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   *
   * <p>Here {@code spacing} is 1.0 and {@code axis} is -1.
   */
  public NDArray trapezoid() {
    return new Call(242).put(this).operand(1.0).put(-1).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray trapezoid(NDArray spacing) {
    return new Call(242).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray trapezoid(double spacing) {
    return new Call(242).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray trapezoid(long spacing) {
    return new Call(242).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray trapezoid(Scalar spacing) {
    return new Call(242).put(this).operand(spacing).put(-1).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   */
  public NDArray trapezoid(NDArray spacing, int axis) {
    return new Call(242).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   */
  public NDArray trapezoid(double spacing, int axis) {
    return new Call(242).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   */
  public NDArray trapezoid(long spacing, int axis) {
    return new Call(242).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Integrates along {@code axis} by the trapezoidal rule. {@code spacing} is the distance between
   * samples, or a vector with the position of each.
   */
  public NDArray trapezoid(Scalar spacing, int axis) {
    return new Call(242).put(this).operand(spacing).put(axis).run();
  }

  /**
   * Gives {@code x} times the transposed {@code weight}, plus any {@code bias}. As in PyTorch, the
   * weight is shaped {@code (outputs, inputs)}, and the inputs are the last axis of {@code x}.
   */
  public NDArray linear(NDArray weight) {
    return new Call(270).put(this).put(weight).absent().run();
  }

  /**
   * Gives {@code x} times the transposed {@code weight}, plus any {@code bias}. As in PyTorch, the
   * weight is shaped {@code (outputs, inputs)}, and the inputs are the last axis of {@code x}.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray linear(NDArray weight, @Nullable NDArray bias) {
    return new Call(270).put(this).put(weight).nullable(bias).run();
  }

  /**
   * Gives each of the integer {@code labels} a new last axis, which is 1 at the label and 0
   * elsewhere. By default that has one more of the {@code classes} than the greatest label, and is
   * {@code int64}.
   */
  public NDArray oneHot() {
    return new Call(271).put(this).absent().absent().run();
  }

  /**
   * Gives each of the integer {@code labels} a new last axis, which is 1 at the label and 0
   * elsewhere. By default that has one more of the {@code classes} than the greatest label, and is
   * {@code int64}.
   */
  public NDArray oneHot(DType dtype) {
    return new Call(271).put(this).absent().present().put(dtype).run();
  }

  /**
   * Gives each of the integer {@code labels} a new last axis, which is 1 at the label and 0
   * elsewhere. By default that has one more of the {@code classes} than the greatest label, and is
   * {@code int64}.
   */
  public NDArray oneHot(long classes) {
    return new Call(271).put(this).present().put(classes).absent().run();
  }

  /**
   * Gives each of the integer {@code labels} a new last axis, which is 1 at the label and 0
   * elsewhere. By default that has one more of the {@code classes} than the greatest label, and is
   * {@code int64}.
   */
  public NDArray oneHot(long classes, DType dtype) {
    return new Call(271).put(this).present().put(classes).present().put(dtype).run();
  }

  /**
   * Divides each vector along {@code axis} by its norm of order {@code p}, or by {@code eps} if
   * that is greater.
   *
   * <p>Here {@code p} is 2.0 and {@code axis} is 1 and {@code eps} is 1e-12.
   */
  public NDArray normalize() {
    return new Call(272).put(this).put(2.0).put(1).put(1e-12).run();
  }

  /**
   * Divides each vector along {@code axis} by its norm of order {@code p}, or by {@code eps} if
   * that is greater.
   *
   * <p>Here {@code axis} is 1 and {@code eps} is 1e-12.
   */
  public NDArray normalize(double p) {
    return new Call(272).put(this).put(p).put(1).put(1e-12).run();
  }

  /**
   * Divides each vector along {@code axis} by its norm of order {@code p}, or by {@code eps} if
   * that is greater.
   *
   * <p>Here {@code eps} is 1e-12.
   */
  public NDArray normalize(double p, int axis) {
    return new Call(272).put(this).put(p).put(axis).put(1e-12).run();
  }

  /**
   * Divides each vector along {@code axis} by its norm of order {@code p}, or by {@code eps} if
   * that is greater.
   */
  public NDArray normalize(double p, int axis, double eps) {
    return new Call(272).put(this).put(p).put(axis).put(eps).run();
  }

  /**
   * Gives {@code exp(x) / sum(exp(x))} along {@code axis}. Large elements do not overflow.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray softmax() {
    return new Call(273).put(this).put(-1).run();
  }

  /** Gives {@code exp(x) / sum(exp(x))} along {@code axis}. Large elements do not overflow. */
  public NDArray softmax(int axis) {
    return new Call(273).put(this).put(axis).run();
  }

  /**
   * Gives the logarithm of the softmax along {@code axis}. It stays finite where the softmax is too
   * small to tell from zero.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray logSoftmax() {
    return new Call(274).put(this).put(-1).run();
  }

  /**
   * Gives the logarithm of the softmax along {@code axis}. It stays finite where the softmax is too
   * small to tell from zero.
   */
  public NDArray logSoftmax(int axis) {
    return new Call(274).put(this).put(axis).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, with the mean and the biased
   * variance of the last axis. {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>Here {@code eps} is 1e-5.
   */
  public NDArray layerNorm() {
    return new Call(275).put(this).absent().absent().put(1e-5).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, with the mean and the biased
   * variance of the last axis. {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray layerNorm(@Nullable NDArray weight) {
    return new Call(275).put(this).nullable(weight).absent().put(1e-5).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, with the mean and the biased
   * variance of the last axis. {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray layerNorm(@Nullable NDArray weight, @Nullable NDArray bias) {
    return new Call(275).put(this).nullable(weight).nullable(bias).put(1e-5).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, with the mean and the biased
   * variance of the last axis. {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray layerNorm(@Nullable NDArray weight, @Nullable NDArray bias, double eps) {
    return new Call(275).put(this).nullable(weight).nullable(bias).put(eps).run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   */
  public NDArray rmsNorm() {
    return new Call(276).put(this).absent().absent().absent().run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   */
  public NDArray rmsNorm(double eps) {
    return new Call(276).put(this).absent().absent().present().put(eps).run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rmsNorm(@Nullable NDArray weight) {
    return new Call(276).put(this).nullable(weight).absent().absent().run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rmsNorm(@Nullable NDArray weight, double eps) {
    return new Call(276).put(this).nullable(weight).absent().present().put(eps).run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray rmsNorm(@Nullable NDArray weight, @Nullable NDArray bias) {
    return new Call(276).put(this).nullable(weight).nullable(bias).absent().run();
  }

  /**
   * Gives {@code x / sqrt(mean(x * x) + eps) * weight + bias}, with the mean of the last axis.
   * {@code weight} and {@code bias} are vectors as long as that axis.
   *
   * <p>By default {@code eps} is the gap after 1 in {@code float64} for a result of that dtype, and
   * otherwise in {@code float32}.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray rmsNorm(@Nullable NDArray weight, @Nullable NDArray bias, double eps) {
    return new Call(276).put(this).nullable(weight).nullable(bias).present().put(eps).run();
  }

  /** Gives the same values, which any gradient takes as constants. */
  public NDArray stopGradient() {
    return new Call(278).put(this).run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Here {@code interleaved} is false.
   */
  public NDArray rotary(NDArray positions) {
    return new Call(280).put(this).put(positions).absent().put(false).absent().run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Here {@code interleaved} is false.
   */
  public NDArray rotary(NDArray positions, double base) {
    return new Call(280).put(this).put(positions).absent().put(false).present().put(base).run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Here {@code interleaved} is false.
   *
   * <p>Take care: a null {@code frequencies} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rotary(NDArray positions, @Nullable NDArray frequencies) {
    return new Call(280).put(this).put(positions).nullable(frequencies).put(false).absent().run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Here {@code interleaved} is false.
   *
   * <p>Take care: a null {@code frequencies} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rotary(NDArray positions, @Nullable NDArray frequencies, double base) {
    return new Call(280)
        .put(this)
        .put(positions)
        .nullable(frequencies)
        .put(false)
        .present()
        .put(base)
        .run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Take care: a null {@code frequencies} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rotary(NDArray positions, @Nullable NDArray frequencies, boolean interleaved) {
    return new Call(280)
        .put(this)
        .put(positions)
        .nullable(frequencies)
        .put(interleaved)
        .absent()
        .run();
  }

  /**
   * Gives the rotary embedding of {@code x}: each pair of features on its last axis is turned by
   * its position times that pair's frequency. {@code positions} broadcasts to the other axes of
   * {@code x}.
   *
   * <p>Of {@code n} pairs, the frequency of pair {@code i} is {@code base} to the power {@code -i /
   * n}, where {@code base} is 10000 by default. Or give {@code n} {@code frequencies} of your own.
   * Any features after the first {@code 2 * n} stay as they are. Pair {@code i} is features {@code
   * i} and {@code i + n}, as in {@code transformers}. If {@code interleaved}, it is features {@code
   * 2 * i} and {@code 2 * i + 1}, as in Meta's and GGUF's Llama.
   *
   * <p>Take care: a null {@code frequencies} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray rotary(
      NDArray positions, @Nullable NDArray frequencies, boolean interleaved, double base) {
    return new Call(280)
        .put(this)
        .put(positions)
        .nullable(frequencies)
        .put(interleaved)
        .present()
        .put(base)
        .run();
  }

  /** Gives {@code 1 / (1 + exp(-x))} for each element, within 3 ULP. */
  public NDArray sigmoid() {
    return new Call(289).put(this).run();
  }

  /** Replaces negative elements with zero. NaN stays. */
  public NDArray relu() {
    return new Call(290).put(this).run();
  }

  /** Gives {@code x * sigmoid(x)} for each element, within 4 ULP. */
  public NDArray silu() {
    return new Call(291).put(this).run();
  }

  /**
   * Gives {@code x * (1 + erf(x / sqrt(2))) / 2} for each element, within 8 ULP, if {@code
   * approximate} is {@code "none"}.
   *
   * <p>If it is {@code "tanh"}, {@code tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))} stands in for
   * {@code erf}. That is faster and off by less than 0.0005.
   *
   * <p>Here {@code approximate} is "none".
   */
  public NDArray gelu() {
    return new Call(292).put(this).text("none").run();
  }

  /**
   * Gives {@code x * (1 + erf(x / sqrt(2))) / 2} for each element, within 8 ULP, if {@code
   * approximate} is {@code "none"}.
   *
   * <p>If it is {@code "tanh"}, {@code tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))} stands in for
   * {@code erf}. That is faster and off by less than 0.0005.
   */
  public NDArray gelu(String approximate) {
    return new Call(292).put(this).text(approximate).run();
  }

  /** Gives the error function of each element, within 2 ULP. */
  public NDArray erf() {
    return new Call(293).put(this).run();
  }

  /**
   * Gives {@code x} where it is positive, and {@code x * negative_slope} elsewhere.
   *
   * <p>Here {@code negativeSlope} is 0.01.
   */
  public NDArray leakyRelu() {
    return new Call(294).put(this).put(0.01).run();
  }

  /** Gives {@code x} where it is positive, and {@code x * negative_slope} elsewhere. */
  public NDArray leakyRelu(double negativeSlope) {
    return new Call(294).put(this).put(negativeSlope).run();
  }

  /**
   * Gives {@code x} where it is positive, and {@code alpha * (exp(x) - 1)} elsewhere.
   *
   * <p>Here {@code alpha} is 1.0.
   */
  public NDArray elu() {
    return new Call(295).put(this).put(1.0).run();
  }

  /** Gives {@code x} where it is positive, and {@code alpha * (exp(x) - 1)} elsewhere. */
  public NDArray elu(double alpha) {
    return new Call(295).put(this).put(alpha).run();
  }

  /**
   * Gives {@code log(1 + exp(beta * x)) / beta} for each element, or {@code x} itself where {@code
   * beta * x} is above {@code threshold}.
   *
   * <p>Here {@code beta} is 1.0 and {@code threshold} is 20.0.
   */
  public NDArray softplus() {
    return new Call(296).put(this).put(1.0).put(20.0).run();
  }

  /**
   * Gives {@code log(1 + exp(beta * x)) / beta} for each element, or {@code x} itself where {@code
   * beta * x} is above {@code threshold}.
   *
   * <p>Here {@code threshold} is 20.0.
   */
  public NDArray softplus(double beta) {
    return new Call(296).put(this).put(beta).put(20.0).run();
  }

  /**
   * Gives {@code log(1 + exp(beta * x)) / beta} for each element, or {@code x} itself where {@code
   * beta * x} is above {@code threshold}.
   */
  public NDArray softplus(double beta, double threshold) {
    return new Call(296).put(this).put(beta).put(threshold).run();
  }

  /**
   * Gives the logarithm of the sigmoid of each element, which stays finite for very negative ones.
   */
  public NDArray logsigmoid() {
    return new Call(297).put(this).run();
  }

  /** Gives {@code (x + 3) / 6} for each element, limited to the range from 0 to 1. */
  public NDArray hardsigmoid() {
    return new Call(298).put(this).run();
  }

  /** Gives {@code x * hardsigmoid(x)} for each element. */
  public NDArray hardswish() {
    return new Call(299).put(this).run();
  }

  /**
   * Cuts {@code axis} in two, and gives the first half times the sigmoid of the second.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray glu() {
    return new Call(300).put(this).put(-1).run();
  }

  /** Cuts {@code axis} in two, and gives the first half times the sigmoid of the second. */
  public NDArray glu(int axis) {
    return new Call(300).put(this).put(axis).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Here {@code eps} is 1e-5.
   */
  public NDArray batchNorm() {
    return new Call(301).put(this).absent().absent().absent().absent().put(1e-5).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code runningMean} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray batchNorm(@Nullable NDArray runningMean) {
    return new Call(301).put(this).nullable(runningMean).absent().absent().absent().put(1e-5).run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code runningMean} or {@code runningVar} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray batchNorm(@Nullable NDArray runningMean, @Nullable NDArray runningVar) {
    return new Call(301)
        .put(this)
        .nullable(runningMean)
        .nullable(runningVar)
        .absent()
        .absent()
        .put(1e-5)
        .run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code runningMean} or {@code runningVar} or {@code weight} is left out,
   * and is no error. {@code Map.get} gives null for a misspelt name, so pass such a result through
   * {@code Objects.requireNonNull}.
   */
  public NDArray batchNorm(
      @Nullable NDArray runningMean, @Nullable NDArray runningVar, @Nullable NDArray weight) {
    return new Call(301)
        .put(this)
        .nullable(runningMean)
        .nullable(runningVar)
        .nullable(weight)
        .absent()
        .put(1e-5)
        .run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code runningMean} or {@code runningVar} or {@code weight} or {@code
   * bias} is left out, and is no error. {@code Map.get} gives null for a misspelt name, so pass
   * such a result through {@code Objects.requireNonNull}.
   */
  public NDArray batchNorm(
      @Nullable NDArray runningMean,
      @Nullable NDArray runningVar,
      @Nullable NDArray weight,
      @Nullable NDArray bias) {
    return new Call(301)
        .put(this)
        .nullable(runningMean)
        .nullable(runningVar)
        .nullable(weight)
        .nullable(bias)
        .put(1e-5)
        .run();
  }

  /**
   * Gives {@code (x - mean) / sqrt(variance + eps) * weight + bias}, for {@code x} shaped {@code
   * (batch, channels, ...)}. The other four have an element for each channel.
   *
   * <p>With no {@code runningMean} and {@code runningVar}, it uses the batch's own mean and biased
   * variance, as PyTorch does in training. It changes no array, so training must update those two
   * itself.
   *
   * <p>Take care: a null {@code runningMean} or {@code runningVar} or {@code weight} or {@code
   * bias} is left out, and is no error. {@code Map.get} gives null for a misspelt name, so pass
   * such a result through {@code Objects.requireNonNull}.
   */
  public NDArray batchNorm(
      @Nullable NDArray runningMean,
      @Nullable NDArray runningVar,
      @Nullable NDArray weight,
      @Nullable NDArray bias,
      double eps) {
    return new Call(301)
        .put(this)
        .nullable(runningMean)
        .nullable(runningVar)
        .nullable(weight)
        .nullable(bias)
        .put(eps)
        .run();
  }

  /**
   * Divides the channels of {@code x}, shaped {@code (batch, channels, ...)}, evenly into {@code
   * groups}. It gives each group of each sample a mean of 0 and a variance of 1, as {@code
   * layerNorm} does. {@code weight} and {@code bias} have an element for each channel.
   *
   * <p>Here {@code eps} is 1e-5.
   */
  public NDArray groupNorm(int groups) {
    return new Call(302).put(this).put(groups).absent().absent().put(1e-5).run();
  }

  /**
   * Divides the channels of {@code x}, shaped {@code (batch, channels, ...)}, evenly into {@code
   * groups}. It gives each group of each sample a mean of 0 and a variance of 1, as {@code
   * layerNorm} does. {@code weight} and {@code bias} have an element for each channel.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray groupNorm(int groups, @Nullable NDArray weight) {
    return new Call(302).put(this).put(groups).nullable(weight).absent().put(1e-5).run();
  }

  /**
   * Divides the channels of {@code x}, shaped {@code (batch, channels, ...)}, evenly into {@code
   * groups}. It gives each group of each sample a mean of 0 and a variance of 1, as {@code
   * layerNorm} does. {@code weight} and {@code bias} have an element for each channel.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray groupNorm(int groups, @Nullable NDArray weight, @Nullable NDArray bias) {
    return new Call(302).put(this).put(groups).nullable(weight).nullable(bias).put(1e-5).run();
  }

  /**
   * Divides the channels of {@code x}, shaped {@code (batch, channels, ...)}, evenly into {@code
   * groups}. It gives each group of each sample a mean of 0 and a variance of 1, as {@code
   * layerNorm} does. {@code weight} and {@code bias} have an element for each channel.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray groupNorm(
      int groups, @Nullable NDArray weight, @Nullable NDArray bias, double eps) {
    return new Call(302).put(this).put(groups).nullable(weight).nullable(bias).put(eps).run();
  }

  /**
   * As {@code groupNorm}, with each channel as a group of its own.
   *
   * <p>Here {@code eps} is 1e-5.
   */
  public NDArray instanceNorm() {
    return new Call(303).put(this).absent().absent().put(1e-5).run();
  }

  /**
   * As {@code groupNorm}, with each channel as a group of its own.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray instanceNorm(@Nullable NDArray weight) {
    return new Call(303).put(this).nullable(weight).absent().put(1e-5).run();
  }

  /**
   * As {@code groupNorm}, with each channel as a group of its own.
   *
   * <p>Here {@code eps} is 1e-5.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray instanceNorm(@Nullable NDArray weight, @Nullable NDArray bias) {
    return new Call(303).put(this).nullable(weight).nullable(bias).put(1e-5).run();
  }

  /**
   * As {@code groupNorm}, with each channel as a group of its own.
   *
   * <p>Take care: a null {@code weight} or {@code bias} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray instanceNorm(@Nullable NDArray weight, @Nullable NDArray bias, double eps) {
    return new Call(303).put(this).nullable(weight).nullable(bias).put(eps).run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Here {@code reduction} is "mean" and {@code ignoreIndex} is -100.
   */
  public NDArray crossEntropy(NDArray labels) {
    return new Call(304).put(this).put(labels).text("mean").put(-100).absent().absent().run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Here {@code reduction} is "mean" and {@code ignoreIndex} is -100.
   */
  public NDArray crossEntropy(NDArray labels, double labelSmoothing) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text("mean")
        .put(-100)
        .absent()
        .present()
        .put(labelSmoothing)
        .run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Here {@code ignoreIndex} is -100.
   */
  public NDArray crossEntropy(NDArray labels, String reduction) {
    return new Call(304).put(this).put(labels).text(reduction).put(-100).absent().absent().run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Here {@code ignoreIndex} is -100.
   */
  public NDArray crossEntropy(NDArray labels, String reduction, double labelSmoothing) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text(reduction)
        .put(-100)
        .absent()
        .present()
        .put(labelSmoothing)
        .run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   */
  public NDArray crossEntropy(NDArray labels, String reduction, long ignoreIndex) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text(reduction)
        .put(ignoreIndex)
        .absent()
        .absent()
        .run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   */
  public NDArray crossEntropy(
      NDArray labels, String reduction, long ignoreIndex, double labelSmoothing) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text(reduction)
        .put(ignoreIndex)
        .absent()
        .present()
        .put(labelSmoothing)
        .run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray crossEntropy(
      NDArray labels, String reduction, long ignoreIndex, @Nullable NDArray weight) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text(reduction)
        .put(ignoreIndex)
        .nullable(weight)
        .absent()
        .run();
  }

  /**
   * Gives {@code -log(softmax(logits))} at each of the integer {@code labels}. The logits are
   * shaped {@code (classes)} or {@code (samples, classes, ...)}, and the labels likewise without
   * the classes. A label equal to {@code ignoreIndex} has no loss, and does not count towards the
   * mean.
   *
   * <p>{@code reduction} is {@code "mean"}, {@code "sum"}, or {@code "none"} for each label's own
   * loss. {@code weight} has a factor for each class, and the mean is then divided by the labels'
   * total weight. {@code labelSmoothing} spreads that fraction of each label evenly over all the
   * classes.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray crossEntropy(
      NDArray labels,
      String reduction,
      long ignoreIndex,
      @Nullable NDArray weight,
      double labelSmoothing) {
    return new Call(304)
        .put(this)
        .put(labels)
        .text(reduction)
        .put(ignoreIndex)
        .nullable(weight)
        .present()
        .put(labelSmoothing)
        .run();
  }

  /**
   * Gives the cross-entropy between {@code sigmoid(logits)} and the probabilities in {@code
   * target}, which has the same shape. Large logits do not overflow. {@code reduction} is as in
   * {@code crossEntropy}.
   *
   * <p>{@code weight} multiplies each loss, and {@code posWeight} the part of it that is for a
   * target of 1. Both are broadcast.
   *
   * <p>Here {@code reduction} is "mean".
   */
  public NDArray binaryCrossEntropyWithLogits(NDArray target) {
    return new Call(305).put(this).put(target).text("mean").absent().absent().run();
  }

  /**
   * Gives the cross-entropy between {@code sigmoid(logits)} and the probabilities in {@code
   * target}, which has the same shape. Large logits do not overflow. {@code reduction} is as in
   * {@code crossEntropy}.
   *
   * <p>{@code weight} multiplies each loss, and {@code posWeight} the part of it that is for a
   * target of 1. Both are broadcast.
   */
  public NDArray binaryCrossEntropyWithLogits(NDArray target, String reduction) {
    return new Call(305).put(this).put(target).text(reduction).absent().absent().run();
  }

  /**
   * Gives the cross-entropy between {@code sigmoid(logits)} and the probabilities in {@code
   * target}, which has the same shape. Large logits do not overflow. {@code reduction} is as in
   * {@code crossEntropy}.
   *
   * <p>{@code weight} multiplies each loss, and {@code posWeight} the part of it that is for a
   * target of 1. Both are broadcast.
   *
   * <p>Take care: a null {@code weight} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray binaryCrossEntropyWithLogits(
      NDArray target, String reduction, @Nullable NDArray weight) {
    return new Call(305).put(this).put(target).text(reduction).nullable(weight).absent().run();
  }

  /**
   * Gives the cross-entropy between {@code sigmoid(logits)} and the probabilities in {@code
   * target}, which has the same shape. Large logits do not overflow. {@code reduction} is as in
   * {@code crossEntropy}.
   *
   * <p>{@code weight} multiplies each loss, and {@code posWeight} the part of it that is for a
   * target of 1. Both are broadcast.
   *
   * <p>Take care: a null {@code weight} or {@code posWeight} is left out, and is no error. {@code
   * Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public NDArray binaryCrossEntropyWithLogits(
      NDArray target, String reduction, @Nullable NDArray weight, @Nullable NDArray posWeight) {
    return new Call(305)
        .put(this)
        .put(target)
        .text(reduction)
        .nullable(weight)
        .nullable(posWeight)
        .run();
  }

  /**
   * Gives the squared differences from {@code target}, which has the same shape. {@code reduction}
   * is as in {@code crossEntropy}.
   *
   * <p>Here {@code reduction} is "mean".
   */
  public NDArray mseLoss(NDArray target) {
    return new Call(306).put(this).put(target).text("mean").run();
  }

  /**
   * Gives the squared differences from {@code target}, which has the same shape. {@code reduction}
   * is as in {@code crossEntropy}.
   */
  public NDArray mseLoss(NDArray target, String reduction) {
    return new Call(306).put(this).put(target).text(reduction).run();
  }

  /**
   * As {@code mseLoss}, for the absolute differences.
   *
   * <p>Here {@code reduction} is "mean".
   */
  public NDArray l1Loss(NDArray target) {
    return new Call(307).put(this).put(target).text("mean").run();
  }

  /** As {@code mseLoss}, for the absolute differences. */
  public NDArray l1Loss(NDArray target, String reduction) {
    return new Call(307).put(this).put(target).text(reduction).run();
  }

  /**
   * As {@code l1Loss}, less {@code beta / 2}. A difference {@code d} below {@code beta} gives
   * {@code d * d / (2 * beta)} instead.
   *
   * <p>Here {@code reduction} is "mean" and {@code beta} is 1.0.
   */
  public NDArray smoothL1Loss(NDArray target) {
    return new Call(308).put(this).put(target).text("mean").put(1.0).run();
  }

  /**
   * As {@code l1Loss}, less {@code beta / 2}. A difference {@code d} below {@code beta} gives
   * {@code d * d / (2 * beta)} instead.
   *
   * <p>Here {@code beta} is 1.0.
   */
  public NDArray smoothL1Loss(NDArray target, String reduction) {
    return new Call(308).put(this).put(target).text(reduction).put(1.0).run();
  }

  /**
   * As {@code l1Loss}, less {@code beta / 2}. A difference {@code d} below {@code beta} gives
   * {@code d * d / (2 * beta)} instead.
   */
  public NDArray smoothL1Loss(NDArray target, String reduction, double beta) {
    return new Call(308).put(this).put(target).text(reduction).put(beta).run();
  }

  /**
   * Gives the terms {@code target * (log(target) - x)} of the Kullback-Leibler divergence, where
   * {@code x} holds the logarithms of probabilities. With {@code logTarget}, so does {@code
   * target}.
   *
   * <p>{@code reduction} is as in {@code crossEntropy}, or is {@code "batchmean"}. That divides the
   * sum by the size of the first axis, and so gives the mean divergence of the samples.
   *
   * <p>Here {@code reduction} is "mean" and {@code logTarget} is false.
   */
  public NDArray klDiv(NDArray target) {
    return new Call(309).put(this).put(target).text("mean").put(false).run();
  }

  /**
   * Gives the terms {@code target * (log(target) - x)} of the Kullback-Leibler divergence, where
   * {@code x} holds the logarithms of probabilities. With {@code logTarget}, so does {@code
   * target}.
   *
   * <p>{@code reduction} is as in {@code crossEntropy}, or is {@code "batchmean"}. That divides the
   * sum by the size of the first axis, and so gives the mean divergence of the samples.
   *
   * <p>Here {@code logTarget} is false.
   */
  public NDArray klDiv(NDArray target, String reduction) {
    return new Call(309).put(this).put(target).text(reduction).put(false).run();
  }

  /**
   * Gives the terms {@code target * (log(target) - x)} of the Kullback-Leibler divergence, where
   * {@code x} holds the logarithms of probabilities. With {@code logTarget}, so does {@code
   * target}.
   *
   * <p>{@code reduction} is as in {@code crossEntropy}, or is {@code "batchmean"}. That divides the
   * sum by the size of the first axis, and so gives the mean divergence of the samples.
   */
  public NDArray klDiv(NDArray target, String reduction, boolean logTarget) {
    return new Call(309).put(this).put(target).text(reduction).put(logTarget).run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   */
  public NDArray conv2d(NDArray weight) {
    return new Call(310)
        .put(this)
        .put(weight)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(NDArray weight, @Nullable NDArray bias) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(NDArray weight, @Nullable NDArray bias, int stride) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(NDArray weight, @Nullable NDArray bias, int[] stride) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(NDArray weight, @Nullable NDArray bias, int stride, int padding) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding, int[] dilation) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(1)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation, int groups) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(groups)
        .run();
  }

  /**
   * Slides the filters in {@code weight}, shaped {@code (filters, channels / groups, height,
   * width)}, over images shaped {@code (batch, channels, height, width)}, and adds each filter's
   * {@code bias}. The batch axis may be absent. As in PyTorch, the filters are not flipped.
   *
   * <p>{@code stride}, {@code padding} and {@code dilation} are each one number, or two for the
   * height and the width. The padding is zeros on both sides. Channels and filters are divided
   * evenly into {@code groups}, and a filter sees only the channels of its own.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv2d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] dilation,
      int groups) {
    return new Call(310)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(groups)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   */
  public NDArray conv1d(NDArray weight) {
    return new Call(311)
        .put(this)
        .put(weight)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(NDArray weight, @Nullable NDArray bias) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(NDArray weight, @Nullable NDArray bias, int stride) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(NDArray weight, @Nullable NDArray bias, int[] stride) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(NDArray weight, @Nullable NDArray bias, int stride, int padding) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding, int[] dilation) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation, int groups) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(groups)
        .run();
  }

  /**
   * As {@code conv2d}, for signals shaped {@code (batch, channels, length)}. The weight is shaped
   * {@code (filters, channels / groups, length)}.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv1d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] dilation,
      int groups) {
    return new Call(311)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(groups)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   */
  public NDArray conv3d(NDArray weight) {
    return new Call(312)
        .put(this)
        .put(weight)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(NDArray weight, @Nullable NDArray bias) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(NDArray weight, @Nullable NDArray bias, int stride) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(NDArray weight, @Nullable NDArray bias, int[] stride) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(NDArray weight, @Nullable NDArray bias, int stride, int padding) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding, int[] dilation) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(1)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int dilation, int groups) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(groups)
        .run();
  }

  /**
   * As {@code conv2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. The
   * weight has a depth too, and each setting is one number or three.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray conv3d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] dilation,
      int groups) {
    return new Call(312)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(groups)
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code outputPadding} is 0 and {@code
   * groups} is 1 and {@code dilation} is 1.
   */
  public NDArray convTranspose2d(NDArray weight) {
    return new Call(313)
        .put(this)
        .put(weight)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code outputPadding} is 0 and {@code
   * groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(NDArray weight, @Nullable NDArray bias) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code padding} is 0 and {@code outputPadding} is 0 and {@code groups} is 1 and {@code
   * dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(NDArray weight, @Nullable NDArray bias, int stride) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code padding} is 0 and {@code outputPadding} is 0 and {@code groups} is 1 and {@code
   * dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(NDArray weight, @Nullable NDArray bias, int[] stride) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code outputPadding} is 0 and {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(NDArray weight, @Nullable NDArray bias, int stride, int padding) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code outputPadding} is 0 and {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int outputPadding) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding, int[] outputPadding) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight,
      @Nullable NDArray bias,
      int stride,
      int padding,
      int outputPadding,
      int groups) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(groups)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Here {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] outputPadding,
      int groups) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(groups)
        .put(new int[] {1})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight,
      @Nullable NDArray bias,
      int stride,
      int padding,
      int outputPadding,
      int groups,
      int dilation) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(groups)
        .put(new int[] {dilation})
        .run();
  }

  /**
   * Spreads each pixel over a window, which is what the gradient of {@code conv2d} does. It is the
   * usual way to enlarge an image by learnt filters. The weight is shaped {@code (channels, filters
   * / groups, height, width)}.
   *
   * <p>The settings are those of that {@code conv2d}. Several sizes of image give it the same size
   * of result, and {@code outputPadding} says how much more than the least of those to make.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose2d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] outputPadding,
      int groups,
      int[] dilation) {
    return new Call(313)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(groups)
        .put(dilation)
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code outputPadding} is 0 and {@code
   * groups} is 1 and {@code dilation} is 1.
   */
  public NDArray convTranspose1d(NDArray weight) {
    return new Call(314)
        .put(this)
        .put(weight)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code outputPadding} is 0 and {@code
   * groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(NDArray weight, @Nullable NDArray bias) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code outputPadding} is 0 and {@code groups} is 1 and {@code
   * dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(NDArray weight, @Nullable NDArray bias, int stride) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code outputPadding} is 0 and {@code groups} is 1 and {@code
   * dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(NDArray weight, @Nullable NDArray bias, int[] stride) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code outputPadding} is 0 and {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(NDArray weight, @Nullable NDArray bias, int stride, int padding) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code outputPadding} is 0 and {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(new int[] {0})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight, @Nullable NDArray bias, int stride, int padding, int outputPadding) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code groups} is 1 and {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight, @Nullable NDArray bias, int[] stride, int[] padding, int[] outputPadding) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(1)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight,
      @Nullable NDArray bias,
      int stride,
      int padding,
      int outputPadding,
      int groups) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(groups)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code dilation} is 1.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] outputPadding,
      int groups) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(groups)
        .put(new int[] {1})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight,
      @Nullable NDArray bias,
      int stride,
      int padding,
      int outputPadding,
      int groups,
      int dilation) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {outputPadding})
        .put(groups)
        .put(new int[] {dilation})
        .run();
  }

  /**
   * As {@code convTranspose2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public NDArray convTranspose1d(
      NDArray weight,
      @Nullable NDArray bias,
      int[] stride,
      int[] padding,
      int[] outputPadding,
      int groups,
      int[] dilation) {
    return new Call(314)
        .put(this)
        .put(weight)
        .nullable(bias)
        .put(stride)
        .put(padding)
        .put(outputPadding)
        .put(groups)
        .put(dilation)
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code dilation} is 1 and {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray unfold(int kernelSize) {
    return new Call(315)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code dilation} is 1 and {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray unfold(int[] kernelSize) {
    return new Call(315)
        .put(this)
        .put(kernelSize)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray unfold(int kernelSize, int dilation) {
    return new Call(315)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray unfold(int[] kernelSize, int[] dilation) {
    return new Call(315)
        .put(this)
        .put(kernelSize)
        .put(dilation)
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code stride} is 1.
   */
  public NDArray unfold(int kernelSize, int dilation, int padding) {
    return new Call(315)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {padding})
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   *
   * <p>Here {@code stride} is 1.
   */
  public NDArray unfold(int[] kernelSize, int[] dilation, int[] padding) {
    return new Call(315)
        .put(this)
        .put(kernelSize)
        .put(dilation)
        .put(padding)
        .put(new int[] {1})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   */
  public NDArray unfold(int kernelSize, int dilation, int padding, int stride) {
    return new Call(315)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {padding})
        .put(new int[] {stride})
        .run();
  }

  /**
   * Copies each window of images shaped {@code (batch, channels, height, width)} into a column. The
   * result is shaped {@code (batch, channels * taps, windows)}. The batch axis may be absent, and
   * the settings are as in {@code conv2d}.
   */
  public NDArray unfold(int[] kernelSize, int[] dilation, int[] padding, int[] stride) {
    return new Call(315).put(this).put(kernelSize).put(dilation).put(padding).put(stride).run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code dilation} is 1 and {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray fold(int outputSize, int kernelSize) {
    return new Call(316)
        .put(this)
        .put(new int[] {outputSize})
        .put(new int[] {kernelSize})
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code dilation} is 1 and {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray fold(int[] outputSize, int[] kernelSize) {
    return new Call(316)
        .put(this)
        .put(outputSize)
        .put(kernelSize)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray fold(int outputSize, int kernelSize, int dilation) {
    return new Call(316)
        .put(this)
        .put(new int[] {outputSize})
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code padding} is 0 and {@code stride} is 1.
   */
  public NDArray fold(int[] outputSize, int[] kernelSize, int[] dilation) {
    return new Call(316)
        .put(this)
        .put(outputSize)
        .put(kernelSize)
        .put(dilation)
        .put(new int[] {0})
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code stride} is 1.
   */
  public NDArray fold(int outputSize, int kernelSize, int dilation, int padding) {
    return new Call(316)
        .put(this)
        .put(new int[] {outputSize})
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {padding})
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   *
   * <p>Here {@code stride} is 1.
   */
  public NDArray fold(int[] outputSize, int[] kernelSize, int[] dilation, int[] padding) {
    return new Call(316)
        .put(this)
        .put(outputSize)
        .put(kernelSize)
        .put(dilation)
        .put(padding)
        .put(new int[] {1})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   */
  public NDArray fold(int outputSize, int kernelSize, int dilation, int padding, int stride) {
    return new Call(316)
        .put(this)
        .put(new int[] {outputSize})
        .put(new int[] {kernelSize})
        .put(new int[] {dilation})
        .put(new int[] {padding})
        .put(new int[] {stride})
        .run();
  }

  /**
   * Adds the columns of {@code unfold} back into images of {@code outputSize}. Where windows
   * overlap, their elements are summed.
   */
  public NDArray fold(
      int[] outputSize, int[] kernelSize, int[] dilation, int[] padding, int[] stride) {
    return new Call(316)
        .put(this)
        .put(outputSize)
        .put(kernelSize)
        .put(dilation)
        .put(padding)
        .put(stride)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool2d(int kernelSize) {
    return new Call(317)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool2d(int[] kernelSize) {
    return new Call(317)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int kernelSize, int stride) {
    return new Call(317)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int[] kernelSize, int[] stride) {
    return new Call(317)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int kernelSize, int stride, int padding) {
    return new Call(317)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(317)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int kernelSize, int stride, int padding, int dilation) {
    return new Call(317)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool2d(int[] kernelSize, int[] stride, int[] padding, int[] dilation) {
    return new Call(317)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(false)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   */
  public NDArray maxPool2d(
      int kernelSize, int stride, int padding, int dilation, boolean ceilMode) {
    return new Call(317)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(ceilMode)
        .run();
  }

  /**
   * Gives the largest element of each window of images shaped {@code (batch, channels, height,
   * width)}. The batch axis may be absent. NaN wins, and padding never does.
   *
   * <p>{@code kernelSize}, {@code stride}, {@code padding} and {@code dilation} are each one
   * number, or two for the height and the width. A stride of 0 stands for the kernel's size. With
   * {@code ceilMode}, a last window that hangs over the edge is kept.
   */
  public NDArray maxPool2d(
      int[] kernelSize, int[] stride, int[] padding, int[] dilation, boolean ceilMode) {
    return new Call(317)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(ceilMode)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool2d(int kernelSize) {
    return new Call(318)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool2d(int[] kernelSize) {
    return new Call(318)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int kernelSize, int stride) {
    return new Call(318)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int[] kernelSize, int[] stride) {
    return new Call(318)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int kernelSize, int stride, int padding) {
    return new Call(318)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(318)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(false)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int kernelSize, int stride, int padding, boolean ceilMode) {
    return new Call(318)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool2d(int[] kernelSize, int[] stride, int[] padding, boolean ceilMode) {
    return new Call(318)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(true)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   */
  public NDArray avgPool2d(
      int kernelSize, int stride, int padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(318)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /**
   * Gives the mean of each window of images shaped {@code (batch, channels, height, width)}. The
   * batch axis may be absent. Padding counts as zeros with {@code countIncludePad}, and otherwise
   * not at all.
   *
   * <p>{@code kernelSize}, {@code stride} and {@code padding} are each one number, or two for the
   * height and the width. A stride of 0 stands for the kernel's size. With {@code ceilMode}, a last
   * window that hangs over the edge is kept.
   */
  public NDArray avgPool2d(
      int[] kernelSize, int[] stride, int[] padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(318)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool1d(int kernelSize) {
    return new Call(319)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool1d(int[] kernelSize) {
    return new Call(319)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int kernelSize, int stride) {
    return new Call(319)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int[] kernelSize, int[] stride) {
    return new Call(319)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int kernelSize, int stride, int padding) {
    return new Call(319)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(319)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int kernelSize, int stride, int padding, int dilation) {
    return new Call(319)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool1d(int[] kernelSize, int[] stride, int[] padding, int[] dilation) {
    return new Call(319)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(false)
        .run();
  }

  /** As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray maxPool1d(
      int kernelSize, int stride, int padding, int dilation, boolean ceilMode) {
    return new Call(319)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(ceilMode)
        .run();
  }

  /** As {@code maxPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray maxPool1d(
      int[] kernelSize, int[] stride, int[] padding, int[] dilation, boolean ceilMode) {
    return new Call(319)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(ceilMode)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool1d(int kernelSize) {
    return new Call(320)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool1d(int[] kernelSize) {
    return new Call(320)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int kernelSize, int stride) {
    return new Call(320)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int[] kernelSize, int[] stride) {
    return new Call(320)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int kernelSize, int stride, int padding) {
    return new Call(320)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(320)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int kernelSize, int stride, int padding, boolean ceilMode) {
    return new Call(320)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool1d(int[] kernelSize, int[] stride, int[] padding, boolean ceilMode) {
    return new Call(320)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(true)
        .run();
  }

  /** As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray avgPool1d(
      int kernelSize, int stride, int padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(320)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /** As {@code avgPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray avgPool1d(
      int[] kernelSize, int[] stride, int[] padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(320)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool3d(int kernelSize) {
    return new Call(321)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * ceilMode} is false.
   */
  public NDArray maxPool3d(int[] kernelSize) {
    return new Call(321)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int kernelSize, int stride) {
    return new Call(321)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int[] kernelSize, int[] stride) {
    return new Call(321)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int kernelSize, int stride, int padding) {
    return new Call(321)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code dilation} is 1 and {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(321)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int kernelSize, int stride, int padding, int dilation) {
    return new Call(321)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(false)
        .run();
  }

  /**
   * As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code ceilMode} is false.
   */
  public NDArray maxPool3d(int[] kernelSize, int[] stride, int[] padding, int[] dilation) {
    return new Call(321)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(false)
        .run();
  }

  /** As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. */
  public NDArray maxPool3d(
      int kernelSize, int stride, int padding, int dilation, boolean ceilMode) {
    return new Call(321)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(ceilMode)
        .run();
  }

  /** As {@code maxPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. */
  public NDArray maxPool3d(
      int[] kernelSize, int[] stride, int[] padding, int[] dilation, boolean ceilMode) {
    return new Call(321)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(ceilMode)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool3d(int kernelSize) {
    return new Call(322)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code stride} is 0 and {@code padding} is 0 and {@code ceilMode} is false and {@code
   * countIncludePad} is true.
   */
  public NDArray avgPool3d(int[] kernelSize) {
    return new Call(322)
        .put(this)
        .put(kernelSize)
        .put(new int[] {0})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int kernelSize, int stride) {
    return new Call(322)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code padding} is 0 and {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int[] kernelSize, int[] stride) {
    return new Call(322)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(new int[] {0})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int kernelSize, int stride, int padding) {
    return new Call(322)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code ceilMode} is false and {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int[] kernelSize, int[] stride, int[] padding) {
    return new Call(322)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(false)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int kernelSize, int stride, int padding, boolean ceilMode) {
    return new Call(322)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(true)
        .run();
  }

  /**
   * As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}.
   *
   * <p>Here {@code countIncludePad} is true.
   */
  public NDArray avgPool3d(int[] kernelSize, int[] stride, int[] padding, boolean ceilMode) {
    return new Call(322)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(true)
        .run();
  }

  /** As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. */
  public NDArray avgPool3d(
      int kernelSize, int stride, int padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(322)
        .put(this)
        .put(new int[] {kernelSize})
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /** As {@code avgPool2d}, for volumes shaped {@code (batch, channels, depth, height, width)}. */
  public NDArray avgPool3d(
      int[] kernelSize, int[] stride, int[] padding, boolean ceilMode, boolean countIncludePad) {
    return new Call(322)
        .put(this)
        .put(kernelSize)
        .put(stride)
        .put(padding)
        .put(ceilMode)
        .put(countIncludePad)
        .run();
  }

  /**
   * Gives the means of windows that are spread evenly over images shaped {@code (batch, channels,
   * height, width)}, so that the result has {@code outputSize}. That is one number, or two for the
   * height and the width. The batch axis may be absent.
   */
  public NDArray adaptiveAvgPool2d(int outputSize) {
    return new Call(323).put(this).put(new int[] {outputSize}).run();
  }

  /**
   * Gives the means of windows that are spread evenly over images shaped {@code (batch, channels,
   * height, width)}, so that the result has {@code outputSize}. That is one number, or two for the
   * height and the width. The batch axis may be absent.
   */
  public NDArray adaptiveAvgPool2d(int[] outputSize) {
    return new Call(323).put(this).put(outputSize).run();
  }

  /** As {@code adaptiveAvgPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray adaptiveAvgPool1d(int outputSize) {
    return new Call(324).put(this).put(new int[] {outputSize}).run();
  }

  /** As {@code adaptiveAvgPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray adaptiveAvgPool1d(int[] outputSize) {
    return new Call(324).put(this).put(outputSize).run();
  }

  /**
   * As {@code adaptiveAvgPool2d}, for volumes shaped {@code (batch, channels, depth, height,
   * width)}.
   */
  public NDArray adaptiveAvgPool3d(int outputSize) {
    return new Call(325).put(this).put(new int[] {outputSize}).run();
  }

  /**
   * As {@code adaptiveAvgPool2d}, for volumes shaped {@code (batch, channels, depth, height,
   * width)}.
   */
  public NDArray adaptiveAvgPool3d(int[] outputSize) {
    return new Call(325).put(this).put(outputSize).run();
  }

  /** As {@code adaptiveAvgPool2d}, for the largest element of each window. */
  public NDArray adaptiveMaxPool2d(int outputSize) {
    return new Call(326).put(this).put(new int[] {outputSize}).run();
  }

  /** As {@code adaptiveAvgPool2d}, for the largest element of each window. */
  public NDArray adaptiveMaxPool2d(int[] outputSize) {
    return new Call(326).put(this).put(outputSize).run();
  }

  /** As {@code adaptiveMaxPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray adaptiveMaxPool1d(int outputSize) {
    return new Call(327).put(this).put(new int[] {outputSize}).run();
  }

  /** As {@code adaptiveMaxPool2d}, for signals shaped {@code (batch, channels, length)}. */
  public NDArray adaptiveMaxPool1d(int[] outputSize) {
    return new Call(327).put(this).put(outputSize).run();
  }

  /**
   * As {@code adaptiveMaxPool2d}, for volumes shaped {@code (batch, channels, depth, height,
   * width)}.
   */
  public NDArray adaptiveMaxPool3d(int outputSize) {
    return new Call(328).put(this).put(new int[] {outputSize}).run();
  }

  /**
   * As {@code adaptiveMaxPool2d}, for volumes shaped {@code (batch, channels, depth, height,
   * width)}.
   */
  public NDArray adaptiveMaxPool3d(int[] outputSize) {
    return new Call(328).put(this).put(outputSize).run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code mode} is "nearest" and {@code alignCorners} is false and {@code antialias} is
   * false.
   */
  public NDArray interpolate(int size) {
    return new Call(329)
        .put(this)
        .put(new int[] {size})
        .text("nearest")
        .put(false)
        .put(false)
        .run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code mode} is "nearest" and {@code alignCorners} is false and {@code antialias} is
   * false.
   */
  public NDArray interpolate(int[] size) {
    return new Call(329).put(this).put(size).text("nearest").put(false).put(false).run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code alignCorners} is false and {@code antialias} is false.
   */
  public NDArray interpolate(int size, String mode) {
    return new Call(329).put(this).put(new int[] {size}).text(mode).put(false).put(false).run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code alignCorners} is false and {@code antialias} is false.
   */
  public NDArray interpolate(int[] size, String mode) {
    return new Call(329).put(this).put(size).text(mode).put(false).put(false).run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code antialias} is false.
   */
  public NDArray interpolate(int size, String mode, boolean alignCorners) {
    return new Call(329)
        .put(this)
        .put(new int[] {size})
        .text(mode)
        .put(alignCorners)
        .put(false)
        .run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   *
   * <p>Here {@code antialias} is false.
   */
  public NDArray interpolate(int[] size, String mode, boolean alignCorners) {
    return new Call(329).put(this).put(size).text(mode).put(alignCorners).put(false).run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   */
  public NDArray interpolate(int size, String mode, boolean alignCorners, boolean antialias) {
    return new Call(329)
        .put(this)
        .put(new int[] {size})
        .text(mode)
        .put(alignCorners)
        .put(antialias)
        .run();
  }

  /**
   * Resizes the axes of {@code x} that follow its batch and its channels to {@code size}, which is
   * one number for all or one for each.
   *
   * <p>{@code mode} is {@code "nearest"}, {@code "nearest-exact"}, {@code "area"}, {@code "linear"}
   * or {@code "cubic"}. The last two may have PyTorch's prefix, as in {@code "bilinear"}. With
   * {@code alignCorners}, they put the first and the last sample on the old ones. With {@code
   * antialias}, they widen their filter as they shrink an axis, as Pillow does.
   *
   * <p>{@code uint8} is rounded back to {@code uint8}. Other integers give floats, unless the
   * nearest is picked.
   */
  public NDArray interpolate(int[] size, String mode, boolean alignCorners, boolean antialias) {
    return new Call(329).put(this).put(size).text(mode).put(alignCorners).put(antialias).run();
  }

  /**
   * As {@code interpolate}, to each size times {@code scale}, rounded down. It is PyTorch's {@code
   * scale_factor}.
   *
   * <p>Here {@code mode} is "nearest" and {@code alignCorners} is false and {@code antialias} is
   * false.
   */
  public NDArray interpolateBy(double scale) {
    return new Call(330).put(this).put(scale).text("nearest").put(false).put(false).run();
  }

  /**
   * As {@code interpolate}, to each size times {@code scale}, rounded down. It is PyTorch's {@code
   * scale_factor}.
   *
   * <p>Here {@code alignCorners} is false and {@code antialias} is false.
   */
  public NDArray interpolateBy(double scale, String mode) {
    return new Call(330).put(this).put(scale).text(mode).put(false).put(false).run();
  }

  /**
   * As {@code interpolate}, to each size times {@code scale}, rounded down. It is PyTorch's {@code
   * scale_factor}.
   *
   * <p>Here {@code antialias} is false.
   */
  public NDArray interpolateBy(double scale, String mode, boolean alignCorners) {
    return new Call(330).put(this).put(scale).text(mode).put(alignCorners).put(false).run();
  }

  /**
   * As {@code interpolate}, to each size times {@code scale}, rounded down. It is PyTorch's {@code
   * scale_factor}.
   */
  public NDArray interpolateBy(double scale, String mode, boolean alignCorners, boolean antialias) {
    return new Call(330).put(this).put(scale).text(mode).put(alignCorners).put(antialias).run();
  }

  /**
   * Samples images shaped {@code (batch, channels, height, width)} at the points in {@code grid},
   * which is shaped {@code (batch, rows, columns, 2)}. A point is an x and then a y, each from -1
   * to 1 across the image. Volumes take a grid with one more axis, and a z.
   *
   * <p>{@code mode} is {@code "bilinear"}, {@code "bicubic"} or {@code "nearest"}. Beyond the
   * image, {@code paddingMode} gives {@code "zeros"}, its {@code "border"} or its {@code
   * "reflection"}. With {@code alignCorners}, -1 and 1 are the centres of the outer pixels, and
   * otherwise their edges.
   *
   * <p>Here {@code mode} is "bilinear" and {@code paddingMode} is "zeros" and {@code alignCorners}
   * is false.
   */
  public NDArray gridSample(NDArray grid) {
    return new Call(331).put(this).put(grid).text("bilinear").text("zeros").put(false).run();
  }

  /**
   * Samples images shaped {@code (batch, channels, height, width)} at the points in {@code grid},
   * which is shaped {@code (batch, rows, columns, 2)}. A point is an x and then a y, each from -1
   * to 1 across the image. Volumes take a grid with one more axis, and a z.
   *
   * <p>{@code mode} is {@code "bilinear"}, {@code "bicubic"} or {@code "nearest"}. Beyond the
   * image, {@code paddingMode} gives {@code "zeros"}, its {@code "border"} or its {@code
   * "reflection"}. With {@code alignCorners}, -1 and 1 are the centres of the outer pixels, and
   * otherwise their edges.
   *
   * <p>Here {@code paddingMode} is "zeros" and {@code alignCorners} is false.
   */
  public NDArray gridSample(NDArray grid, String mode) {
    return new Call(331).put(this).put(grid).text(mode).text("zeros").put(false).run();
  }

  /**
   * Samples images shaped {@code (batch, channels, height, width)} at the points in {@code grid},
   * which is shaped {@code (batch, rows, columns, 2)}. A point is an x and then a y, each from -1
   * to 1 across the image. Volumes take a grid with one more axis, and a z.
   *
   * <p>{@code mode} is {@code "bilinear"}, {@code "bicubic"} or {@code "nearest"}. Beyond the
   * image, {@code paddingMode} gives {@code "zeros"}, its {@code "border"} or its {@code
   * "reflection"}. With {@code alignCorners}, -1 and 1 are the centres of the outer pixels, and
   * otherwise their edges.
   *
   * <p>Here {@code alignCorners} is false.
   */
  public NDArray gridSample(NDArray grid, String mode, String paddingMode) {
    return new Call(331).put(this).put(grid).text(mode).text(paddingMode).put(false).run();
  }

  /**
   * Samples images shaped {@code (batch, channels, height, width)} at the points in {@code grid},
   * which is shaped {@code (batch, rows, columns, 2)}. A point is an x and then a y, each from -1
   * to 1 across the image. Volumes take a grid with one more axis, and a z.
   *
   * <p>{@code mode} is {@code "bilinear"}, {@code "bicubic"} or {@code "nearest"}. Beyond the
   * image, {@code paddingMode} gives {@code "zeros"}, its {@code "border"} or its {@code
   * "reflection"}. With {@code alignCorners}, -1 and 1 are the centres of the outer pixels, and
   * otherwise their edges.
   */
  public NDArray gridSample(NDArray grid, String mode, String paddingMode, boolean alignCorners) {
    return new Call(331).put(this).put(grid).text(mode).text(paddingMode).put(alignCorners).run();
  }

  /**
   * Turns each {@code factor * factor} channels of images shaped {@code (..., channels, height,
   * width)} into a square of so many pixels.
   */
  public NDArray pixelShuffle(int factor) {
    return new Call(332).put(this).put(factor).run();
  }

  /** Undoes {@code pixelShuffle}. */
  public NDArray pixelUnshuffle(int factor) {
    return new Call(333).put(this).put(factor).run();
  }
}
