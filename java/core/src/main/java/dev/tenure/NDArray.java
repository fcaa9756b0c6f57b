package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.Handle;
import dev.tenure.internal.Native;
import dev.tenure.internal.Scope;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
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
 */
public final class NDArray extends Resource implements NativeResource {
  private NDArray(long id) {
    super(Handle.Kind.ARRAY, id);
  }

  /** Wraps a new native array and gives it to {@code scope}. */
  static NDArray adopt(long id, @Nullable Scope scope) {
    return Handle.adopt(id, NDArray::new, array -> array.handle, scope);
  }

  /** As {@link #adopt}, for several. If it fails, all are freed. */
  static List<NDArray> adoptAll(long[] ids, @Nullable Scope scope) {
    try {
      return LongStream.of(ids).mapToObj(id -> adopt(id, scope)).toList();
    } catch (Throwable failure) {
      Native.freeAll(ids, ids.length);
      throw failure;
    }
  }

  /** Returns the size of each axis. */
  public Shape shape() {
    return description().shape();
  }

  /** Returns the type of the elements. */
  public DType dtype() {
    return description().dtype();
  }

  /** Returns where the elements lie. */
  public Device device() {
    handle.checkOpen();
    return Device.cpu();
  }

  /** Returns the number of axes. */
  public int rank() {
    return shape().rank();
  }

  /** Returns the number of elements. */
  public long size() {
    return shape().size();
  }

  /** Returns the size of an axis. Negative axes count from the end. */
  public long dim(int axis) {
    return shape().dim(axis);
  }

  private Handle.Description description() {
    try {
      return handle.description();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Returns a new array with the same value on {@code device}. */
  public NDArray to(Device device) {
    requireNonNull(device, "the device is null");
    return get(Index.ellipsis());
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
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, with a number. */
  public NDArray set(String index, long value) {
    return update(Call.updating(this).put(index).operand(value));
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
    return update(Call.updating(this).put(index).operand(value));
  }

  /** As {@link #set(String, NDArray)}, with a typed index and a number. */
  public NDArray set(Index[] index, long value) {
    return update(Call.updating(this).put(index).operand(value));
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

  private <T> T toJava(IntFunction<T> allocate) {
    if (size() > Transfers.MAX_JAVA_LENGTH) {
      throw new ShapeException(
          "shape " + shape() + " has too many elements for a Java array. Read ranges with copyTo.");
    }
    int count = (int) size();
    T target = allocate.apply(count);
    Transfers.copyTo(this, 0, target, 0, count);
    return target;
  }

  /**
   * Returns the elements in nested arrays of primitives, cast as by {@code astype}. A matrix takes
   * {@code float[][].class}, for example.
   */
  public <T> T toNestedArray(Class<T> type) {
    return NestedOutput.toArrays(this, type);
  }

  /**
   * Returns the elements in nested unmodifiable lists, one level for each axis. They are {@code
   * Boolean}, {@code Long} or {@code Double}, and {@code BigInteger} for {@code UINT64}.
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

  /** Returns the only element of an array of size 1. */
  public double toDouble() {
    return Double.longBitsToDouble(item(DType.FLOAT64));
  }

  /**
   * Returns the only element of an array of size 1, without any fraction.
   *
   * @throws ArgumentException if it is NaN or beyond the range of a {@code long}
   */
  public long toLong() {
    return item(DType.INT64);
  }

  /** Returns whether the only element of an array of size 1 is nonzero. */
  public boolean toBoolean() {
    return item(DType.BOOL) != 0;
  }

  @Override
  public void close() {
    handle.close();
  }

  @Override
  public boolean isClosed() {
    return handle.isClosed();
  }

  /** Returns the text of NumPy's {@code repr}, which elides large arrays. It never throws. */
  @Override
  public String toString() {
    try {
      return Native.print(handle.id());
    } catch (ClosedResourceException closed) {
      return handle + " <closed>";
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  // The rest is generated from the catalogue in rust/core/src/ops by ./dev codegen.

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(NDArray other) {
    return Call.onTwo(11, this, other);
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(double other) {
    return new Call(11).operand(this).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(long other) {
    return new Call(11).operand(this).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public NDArray add(Scalar other) {
    return new Call(11).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(NDArray other) {
    return Call.onTwo(12, this, other);
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(double other) {
    return new Call(12).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(long other) {
    return new Call(12).operand(this).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public NDArray sub(Scalar other) {
    return new Call(12).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(NDArray other) {
    return Call.onTwo(13, this, other);
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(double other) {
    return new Call(13).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(long other) {
    return new Call(13).operand(this).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public NDArray mul(Scalar other) {
    return new Call(13).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(NDArray other) {
    return Call.onTwo(14, this, other);
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(double other) {
    return new Call(14).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(long other) {
    return new Call(14).operand(this).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public NDArray div(Scalar other) {
    return new Call(14).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(NDArray other) {
    return Call.onTwo(15, this, other);
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(double other) {
    return new Call(15).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(long other) {
    return new Call(15).operand(this).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public NDArray floorDivide(Scalar other) {
    return new Call(15).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(NDArray other) {
    return Call.onTwo(16, this, other);
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(double other) {
    return new Call(16).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(long other) {
    return new Call(16).operand(this).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public NDArray remainder(Scalar other) {
    return new Call(16).operand(this).operand(other).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(NDArray exponent) {
    return Call.onTwo(17, this, exponent);
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(double exponent) {
    return new Call(17).operand(this).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(long exponent) {
    return new Call(17).operand(this).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public NDArray pow(Scalar exponent) {
    return new Call(17).operand(this).operand(exponent).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(NDArray other) {
    return Call.onTwo(18, this, other);
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(double other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(long other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public NDArray maximum(Scalar other) {
    return new Call(18).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(NDArray other) {
    return Call.onTwo(19, this, other);
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(double other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(long other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public NDArray minimum(Scalar other) {
    return new Call(19).operand(this).operand(other).run();
  }

  /** Negates each element. Integers wrap, and booleans are an error. */
  public NDArray negative() {
    return new Call(20).put(this).run();
  }

  /** Gives the absolute value of each element. The least signed integer stays as it is. */
  public NDArray abs() {
    return new Call(21).put(this).run();
  }

  /** Raises e to each element, within 1.5 ULP. */
  public NDArray exp() {
    return new Call(22).put(this).run();
  }

  /** Gives the natural logarithm of each element, within 1.5 ULP. */
  public NDArray log() {
    return new Call(23).put(this).run();
  }

  /** Gives the square root of each element, correctly rounded. */
  public NDArray sqrt() {
    return new Call(24).put(this).run();
  }

  /** Gives the hyperbolic tangent of each element, within 3 ULP. */
  public NDArray tanh() {
    return new Call(25).put(this).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(NDArray other) {
    return Call.onTwo(26, this, other);
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(double other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(long other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public NDArray equal(Scalar other) {
    return new Call(26).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(NDArray other) {
    return Call.onTwo(27, this, other);
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(double other) {
    return new Call(27).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(long other) {
    return new Call(27).operand(this).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public NDArray notEqual(Scalar other) {
    return new Call(27).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(NDArray other) {
    return Call.onTwo(28, this, other);
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(double other) {
    return new Call(28).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(long other) {
    return new Call(28).operand(this).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public NDArray less(Scalar other) {
    return new Call(28).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(NDArray other) {
    return Call.onTwo(29, this, other);
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(double other) {
    return new Call(29).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(long other) {
    return new Call(29).operand(this).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public NDArray lessEqual(Scalar other) {
    return new Call(29).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(NDArray other) {
    return Call.onTwo(30, this, other);
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(double other) {
    return new Call(30).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(long other) {
    return new Call(30).operand(this).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public NDArray greater(Scalar other) {
    return new Call(30).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(NDArray other) {
    return Call.onTwo(31, this, other);
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(double other) {
    return new Call(31).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(long other) {
    return new Call(31).operand(this).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public NDArray greaterEqual(Scalar other) {
    return new Call(31).operand(this).operand(other).run();
  }

  /** Tests elementwise whether both are nonzero. */
  public NDArray logicalAnd(NDArray other) {
    return Call.onTwo(32, this, other);
  }

  /** Tests elementwise whether either is nonzero. */
  public NDArray logicalOr(NDArray other) {
    return Call.onTwo(33, this, other);
  }

  /** Tests elementwise whether exactly one is nonzero. */
  public NDArray logicalXor(NDArray other) {
    return Call.onTwo(34, this, other);
  }

  /** Tests whether each element is zero. */
  public NDArray logicalNot() {
    return new Call(35).put(this).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray sum() {
    return new Call(37).put(this).absent().put(false).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}.
   */
  public NDArray sum(boolean keepDims) {
    return new Call(37).put(this).absent().put(keepDims).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray sum(int... axes) {
    return new Call(37).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Sums over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Floats are summed pairwise, in {@code float32} at least. Booleans and signed integers give
   * {@code int64}, and unsigned ones {@code uint64}.
   */
  public NDArray sum(int[] axes, boolean keepDims) {
    return new Call(37).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray mean() {
    return new Call(38).put(this).absent().put(false).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   */
  public NDArray mean(boolean keepDims) {
    return new Call(38).put(this).absent().put(keepDims).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray mean(int... axes) {
    return new Call(38).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Averages over {@code axes}, by default all. With {@code keepDims} they stay, with size 1.
   *
   * <p>Integers and booleans give {@code float64}. The mean of no elements is NaN.
   */
  public NDArray mean(int[] axes, boolean keepDims) {
    return new Call(38).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray max() {
    return new Call(39).put(this).absent().put(false).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   */
  public NDArray max(boolean keepDims) {
    return new Call(39).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray max(int... axes) {
    return new Call(39).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the greatest element over {@code axes}, by default all, or NaN if there is one. With
   * {@code keepDims} the axes stay, with size 1.
   */
  public NDArray max(int[] axes, boolean keepDims) {
    return new Call(39).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray min() {
    return new Call(40).put(this).absent().put(false).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   */
  public NDArray min(boolean keepDims) {
    return new Call(40).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray min(int... axes) {
    return new Call(40).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the least element over {@code axes}, by default all, or NaN if there is one. With {@code
   * keepDims} the axes stay, with size 1.
   */
  public NDArray min(int[] axes, boolean keepDims) {
    return new Call(40).put(this).present().put(axes).put(keepDims).run();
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
    return new Call(41).put(this).absent().put(false).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmax(boolean keepDims) {
    return new Call(41).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray argmax(int... axes) {
    return new Call(41).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the position of the first greatest element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmax(int[] axes, boolean keepDims) {
    return new Call(41).put(this).present().put(axes).put(keepDims).run();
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
    return new Call(42).put(this).absent().put(false).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmin(boolean keepDims) {
    return new Call(42).put(this).absent().put(keepDims).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   *
   * <p>Here {@code keepDims} is false.
   */
  public NDArray argmin(int... axes) {
    return new Call(42).put(this).axesIfAny(axes).put(false).run();
  }

  /**
   * Finds the position of the first least element, or of the first NaN, as {@code int64}.
   *
   * <p>Positions count in row-major order over {@code axes}, by default all. With {@code keepDims}
   * the axes stay, with size 1.
   */
  public NDArray argmin(int[] axes, boolean keepDims) {
    return new Call(42).put(this).present().put(axes).put(keepDims).run();
  }

  /**
   * Gives the same elements, in row-major order, another {@code shape}. One size may be -1, to be
   * inferred. It shares storage where the strides allow.
   */
  public NDArray reshape(long... shape) {
    return new Call(43).put(this).put(shape).run();
  }

  /**
   * Gives the same elements, in row-major order, another {@code shape}. One size may be -1, to be
   * inferred. It shares storage where the strides allow.
   */
  public NDArray reshape(Shape shape) {
    return new Call(43).put(this).put(shape).run();
  }

  /** Puts the axes in the order {@code axes}, by default reversed. It shares storage. */
  public NDArray transpose() {
    return new Call(44).put(this).absent().run();
  }

  /** Puts the axes in the order {@code axes}, by default reversed. It shares storage. */
  public NDArray transpose(int... axes) {
    return new Call(44).put(this).axesIfAny(axes).run();
  }

  /** Repeats the elements to fill {@code shape}. It shares storage. */
  public NDArray broadcastTo(long... shape) {
    return new Call(45).put(this).put(shape).run();
  }

  /** Repeats the elements to fill {@code shape}. It shares storage. */
  public NDArray broadcastTo(Shape shape) {
    return new Call(45).put(this).put(shape).run();
  }

  /** Inserts an axis of size 1, which is {@code axis} of the result. It shares storage. */
  public NDArray expandDims(int axis) {
    return new Call(46).put(this).put(axis).run();
  }

  /** Removes {@code axes}, which must have size 1; by default all that have. It shares storage. */
  public NDArray squeeze() {
    return new Call(47).put(this).absent().run();
  }

  /** Removes {@code axes}, which must have size 1; by default all that have. It shares storage. */
  public NDArray squeeze(int... axes) {
    return new Call(47).put(this).axesIfAny(axes).run();
  }

  /** Converts the elements to {@code dtype}. Integers wrap, and floats lose their fraction. */
  public NDArray astype(DType dtype) {
    return new Call(48).put(this).put(dtype).run();
  }

  /**
   * Copies the elements into contiguous storage of their own. A small slice keeps all the storage
   * of its source alive, and a copy of it does not.
   */
  public NDArray copy() {
    return new Call(49).put(this).run();
  }

  /**
   * Selects a part by NumPy's basic indexing: positions, slices with any step, new axes and an
   * ellipsis, as in {@code "1:, ::-1, None"}. It shares storage.
   */
  public NDArray get(String index) {
    return new Call(52).put(this).put(index).run();
  }

  /**
   * Selects a part by NumPy's basic indexing: positions, slices with any step, new axes and an
   * ellipsis, as in {@code "1:, ::-1, None"}. It shares storage.
   */
  public NDArray get(Index... index) {
    return new Call(52).put(this).put(index).run();
  }

  /**
   * Picks the positions in the integer array {@code indices} along {@code axis}, which the axes of
   * {@code indices} replace. Without an axis, it picks from the flattened array. Negative positions
   * count from the end.
   */
  public NDArray take(NDArray indices) {
    return new Call(53).put(this).put(indices).absent().run();
  }

  /**
   * Picks the positions in the integer array {@code indices} along {@code axis}, which the axes of
   * {@code indices} replace. Without an axis, it picks from the flattened array. Negative positions
   * count from the end.
   */
  public NDArray take(NDArray indices, int axis) {
    return new Call(53).put(this).put(indices).present().put(axis).run();
  }

  /**
   * Multiplies matrices, which are the last two axes; the other axes broadcast. A vector is taken
   * as a row on the left and as a column on the right.
   *
   * <p>The 16-bit floats are accumulated in {@code float32}.
   */
  public NDArray matmul(NDArray other) {
    return Call.onTwo(54, this, other);
  }

  /** Gives {@code 1 / (1 + exp(-x))} for each element, within 3 ULP. */
  public NDArray sigmoid() {
    return new Call(55).put(this).run();
  }

  /** Replaces negative elements with zero. NaN stays. */
  public NDArray relu() {
    return new Call(56).put(this).run();
  }

  /**
   * Gives {@code exp(x) / sum(exp(x))} along {@code axis}. Large elements do not overflow.
   *
   * <p>Here {@code axis} is -1.
   */
  public NDArray softmax() {
    return new Call(57).put(this).put(-1).run();
  }

  /** Gives {@code exp(x) / sum(exp(x))} along {@code axis}. Large elements do not overflow. */
  public NDArray softmax(int axis) {
    return new Call(57).put(this).put(axis).run();
  }
}
