package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes, loads and saves arrays, and has the operations that belong to no one array.
 *
 * <p>Each new array joins the innermost {@link ResourceScope} of the calling thread. It is on the
 * CPU, unless it is given a {@link Device} or is made from arrays on another.
 */
public final class ND {
  private ND() {}

  /** Copies row-major {@code data} into an array of {@code BOOL}. No shape means one axis. */
  public static NDArray array(boolean[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code BOOL} with exactly this shape. */
  public static NDArray array(boolean[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(boolean[], long...)}, on {@code device}. */
  public static NDArray array(Device device, boolean[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code INT8}. No shape means one axis. */
  public static NDArray array(byte[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code INT8} with exactly this shape. */
  public static NDArray array(byte[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(byte[], long...)}, on {@code device}. */
  public static NDArray array(Device device, byte[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code INT16}. No shape means one axis. */
  public static NDArray array(short[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code INT16} with exactly this shape. */
  public static NDArray array(short[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(short[], long...)}, on {@code device}. */
  public static NDArray array(Device device, short[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code UINT16}. No shape means one axis. */
  public static NDArray array(char[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code UINT16} with exactly this shape. */
  public static NDArray array(char[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(char[], long...)}, on {@code device}. */
  public static NDArray array(Device device, char[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code INT32}. No shape means one axis. */
  public static NDArray array(int[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code INT32} with exactly this shape. */
  public static NDArray array(int[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(int[], long...)}, on {@code device}. */
  public static NDArray array(Device device, int[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code INT64}. No shape means one axis. */
  public static NDArray array(long[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code INT64} with exactly this shape. */
  public static NDArray array(long[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(long[], long...)}, on {@code device}. */
  public static NDArray array(Device device, long[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code FLOAT32}. No shape means one axis. */
  public static NDArray array(float[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code FLOAT32} with exactly this shape. */
  public static NDArray array(float[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(float[], long...)}, on {@code device}. */
  public static NDArray array(Device device, float[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /** Copies row-major {@code data} into an array of {@code FLOAT64}. No shape means one axis. */
  public static NDArray array(double[] data, long... shape) {
    return fromJava(data, shapeOrLength(data, shape));
  }

  /** Copies row-major {@code data} into an array of {@code FLOAT64} with exactly this shape. */
  public static NDArray array(double[] data, Shape shape) {
    return fromJava(data, shape.toArray());
  }

  /** As {@link #array(double[], long...)}, on {@code device}. */
  public static NDArray array(Device device, double[] data, long... shape) {
    return moved(array(data, shape), device);
  }

  /**
   * Copies nested arrays or lists, such as a {@code float[][]}. The elements are primitives or
   * boxes of one type, which gives the dtype. {@link Complex} numbers give {@code COMPLEX128}.
   *
   * @throws ShapeException if the rows differ in length or depth
   * @throws DTypeException if the elements differ in type, or are neither primitives nor boxes
   * @throws ArgumentException if a row or an element is null
   */
  // Scala's arrays are invariant, so they would not pass for an Object[].
  public static <T> NDArray array(T[] data) {
    return NestedInput.toArray(data);
  }

  /** As {@link #array(Object[])}, for a list. */
  public static NDArray array(List<?> data) {
    return NestedInput.toArray(data);
  }

  /**
   * Copies the row-major elements between a buffer's position and its limit, and moves neither. A
   * {@code FloatBuffer} gives {@code FLOAT32}, and so on as for arrays. No shape means one axis.
   */
  public static NDArray fromBuffer(Buffer data, long... shape) {
    return Transfers.fromBuffer(data, shape.length == 0 ? null : Shape.of(shape));
  }

  /** As {@link #fromBuffer(Buffer, long...)}, with exactly this shape. */
  public static NDArray fromBuffer(Buffer data, Shape shape) {
    return Transfers.fromBuffer(data, requireNonNull(shape, "the shape is null"));
  }

  /**
   * As {@link #fromBuffer(Buffer, long...)}, for the bytes of elements of any dtype. They are read
   * in the buffer's {@linkplain ByteBuffer#order() order}, which is big-endian unless it has been
   * set. For {@code BOOL}, any byte but 0 is true.
   */
  public static NDArray fromBytes(ByteBuffer data, DType dtype, long... shape) {
    return Transfers.fromBytes(data, dtype, shape.length == 0 ? null : Shape.of(shape));
  }

  /** As {@link #fromBytes(ByteBuffer, DType, long...)}, with exactly this shape. */
  public static NDArray fromBytes(ByteBuffer data, DType dtype, Shape shape) {
    return Transfers.fromBytes(data, dtype, requireNonNull(shape, "the shape is null"));
  }

  /** Makes an array of {@code BOOL} and rank 0. */
  public static NDArray scalar(boolean value) {
    return array(new boolean[] {value}, Shape.of());
  }

  /** Makes an array of {@code INT32} and rank 0. */
  public static NDArray scalar(int value) {
    return array(new int[] {value}, Shape.of());
  }

  /** Makes an array of {@code INT64} and rank 0. */
  public static NDArray scalar(long value) {
    return array(new long[] {value}, Shape.of());
  }

  /** Makes an array of {@code FLOAT32} and rank 0. */
  public static NDArray scalar(float value) {
    return array(new float[] {value}, Shape.of());
  }

  /** Makes an array of {@code FLOAT64} and rank 0. */
  public static NDArray scalar(double value) {
    return array(new double[] {value}, Shape.of());
  }

  /** Makes an array of {@code COMPLEX128} and rank 0. */
  public static NDArray scalar(Complex value) {
    double[] parts = {requireNonNull(value, "the value is null").real(), value.imag()};
    return Transfers.fromRows(Rows.of(DoubleBuffer.wrap(parts)), DType.COMPLEX128, Shape.of());
  }

  /**
   * Makes an array of {@code UINT64} and rank 0, which holds the numbers that a {@code long}
   * cannot.
   *
   * @throws ArgumentException if the value is negative, or is 2^64 or more
   */
  public static NDArray unsigned(BigInteger value) {
    if (requireNonNull(value, "the value is null").signum() < 0 || value.bitLength() > Long.SIZE) {
      throw new ArgumentException("unsigned: " + value + " is out of range for uint64");
    }
    long[] bits = {value.longValue()};
    return Transfers.fromRows(Rows.of(LongBuffer.wrap(bits)), DType.UINT64, Shape.of());
  }

  private static NDArray moved(NDArray array, Device device) {
    try (array) {
      return array.to(device);
    }
  }

  private static long[] shapeOrLength(Object data, long[] shape) {
    return shape.length > 0
        ? shape
        : new long[] {Array.getLength(requireNonNull(data, "the data is null"))};
  }

  private static NDArray fromJava(Object data, long[] shape) {
    requireNonNull(data, "the data is null");
    Watch.check();
    Scope scope = Scope.current();
    return NDArray.adopt(
        Collector.retrying(() -> Native.fromJava(Scope.arenaOf(scope), data, shape)), scope);
  }

  /**
   * Reads a NumPy {@code .npy} file.
   *
   * @throws FormatException if the file is damaged, or is not an array of a supported dtype
   */
  public static NDArray load(Path file) throws IOException {
    return ArrayFiles.load(file, false);
  }

  /**
   * Reads one array in {@code .npy} format. It leaves the stream open just after that array, so
   * another may follow.
   *
   * @throws FormatException if the data is damaged, or is not an array of a supported dtype
   */
  public static NDArray load(InputStream in) throws IOException {
    return ArrayStreams.load(ArrayStreams.UNNAMED, in);
  }

  /**
   * Reads all the arrays of an {@code .npz} or safetensors file, or of the shards that a {@code
   * .safetensors.index.json} file lists, in the file's order. A folder stands for its index, or
   * else for its one model file.
   *
   * @throws FormatException if a file is damaged, or holds an array that Tenure cannot. {@link
   *     #loadAll(Path, Collection)} still reads the others.
   */
  public static Map<String, NDArray> loadAll(Path file) throws IOException {
    return ArrayFiles.loadAll(file, null, false);
  }

  /**
   * As {@link #loadAll(Path)}, but reads only the arrays with these names, and gives them in this
   * order. The other members may be of any type. Only the shards that are needed are opened.
   *
   * @throws ArgumentException if the file has no array with one of the names
   */
  public static Map<String, NDArray> loadAll(Path file, Collection<String> names)
      throws IOException {
    return ArrayFiles.loadAll(file, Archive.distinct(names), false);
  }

  /**
   * Reads a stream in {@code .npz} or safetensors format to its end, and leaves it open. The former
   * passes through a temporary file.
   *
   * @throws FormatException if the data is damaged, or holds an array that Tenure cannot
   */
  public static Map<String, NDArray> loadAll(InputStream in) throws IOException {
    return ArrayStreams.loadAll(ArrayStreams.UNNAMED, in, null);
  }

  /**
   * As {@link #loadAll(Path, Collection)}, from a stream, which is read to its end and left open.
   */
  public static Map<String, NDArray> loadAll(InputStream in, Collection<String> names)
      throws IOException {
    return ArrayStreams.loadAll(ArrayStreams.UNNAMED, in, Archive.distinct(names));
  }

  /**
   * Describes the members of any file that {@link #loadAll(Path)} takes, in the file's order, and
   * reads none of their elements. Those that Tenure cannot load are listed too, with the reason.
   *
   * @throws FormatException if the file is in another format, or its list of members is damaged
   */
  public static List<ArchiveMember> listMembers(Path file) throws IOException {
    return ArrayFiles.listMembers(file);
  }

  /**
   * As {@link #listMembers(Path)}. It consumes the header of safetensors, or all of an {@code .npz}
   * file, and leaves the stream open.
   */
  public static List<ArchiveMember> listMembers(InputStream in) throws IOException {
    return ArrayStreams.listMembers(ArrayStreams.UNNAMED, in);
  }

  /**
   * Reads the metadata of a safetensors file, or of all the shards of an index, and none of the
   * arrays. NumPy's formats give an empty map.
   */
  public static Map<String, String> loadMetadata(Path file) throws IOException {
    return ArrayFiles.loadMetadata(file);
  }

  /** As {@link #loadMetadata(Path)}. It consumes the start of the stream, and leaves it open. */
  public static Map<String, String> loadMetadata(InputStream in) throws IOException {
    return ArrayStreams.loadMetadata(ArrayStreams.UNNAMED, in);
  }

  /**
   * As {@link #load(Path)}, but maps the file into memory, so that elements are read from disk only
   * when they are used. Changing the array never changes the file.
   *
   * <p><b>The file must stay as it is until the array and its views are closed.</b> If it is
   * truncated or rewritten in place, or its disk fails, using the array can crash the JVM.
   */
  public static NDArray map(Path file) throws IOException {
    return ArrayFiles.load(file, true);
  }

  /**
   * As {@link #loadAll(Path)}, but maps safetensors files as {@link #map} does, <b>with the same
   * risk</b>. The arrays of an {@code .npz} file are copied.
   */
  public static Map<String, NDArray> mapAll(Path file) throws IOException {
    return ArrayFiles.loadAll(file, null, true);
  }

  /**
   * As {@link #loadAll(Path, Collection)}, but maps safetensors files as {@link #map} does, <b>with
   * the same risk</b>.
   */
  public static Map<String, NDArray> mapAll(Path file, Collection<String> names)
      throws IOException {
    return ArrayFiles.loadAll(file, Archive.distinct(names), true);
  }

  /**
   * Writes a NumPy {@code .npy} file, which replaces any other of its name atomically. It logs a
   * warning if the name is that of another format, such as {@code .safetensors}.
   */
  public static void save(Path file, NDArray array) throws IOException {
    ArrayFiles.save(file, array);
  }

  /** Writes an array in {@code .npy} format, flushes the stream and leaves it open. */
  public static void save(OutputStream out, NDArray array) throws IOException {
    ArrayStreams.save(ArrayStreams.UNNAMED, out, array);
  }

  /**
   * Writes a safetensors file if the name ends in {@code .safetensors}, {@linkplain #saveSharded
   * shards} of 5 GB if it ends in {@code .safetensors.index.json}, and an {@code .npz} file
   * otherwise. The case of the letters does not matter. It replaces any other of its name
   * atomically.
   */
  public static void saveAll(Path file, Map<String, NDArray> arrays) throws IOException {
    ArrayFiles.saveAll(file, Archive.of(arrays, ArrayFiles.formatOf(file)));
  }

  /** As {@link #saveAll(Path, Map)}, with metadata, and so as safetensors whatever the name. */
  public static void saveAll(Path file, Map<String, NDArray> arrays, Map<String, String> metadata)
      throws IOException {
    ArrayFiles.saveAll(file, Archive.safetensors(arrays, metadata));
  }

  /** Writes arrays in {@code format}, flushes the stream and leaves it open. */
  public static void saveAll(OutputStream out, Map<String, NDArray> arrays, ArchiveFormat format)
      throws IOException {
    ArrayStreams.saveAll(ArrayStreams.UNNAMED, out, Archive.of(arrays, format));
  }

  /** Writes arrays and metadata as safetensors, flushes the stream and leaves it open. */
  public static void saveAll(
      OutputStream out, Map<String, NDArray> arrays, Map<String, String> metadata)
      throws IOException {
    ArrayStreams.saveAll(ArrayStreams.UNNAMED, out, Archive.safetensors(arrays, metadata));
  }

  /**
   * Writes a checkpoint as several safetensors files, and an index that {@link #loadAll(Path)}
   * reads. For {@code model.safetensors.index.json}, the files are {@code
   * model-00001-of-00003.safetensors} and so on, in the same folder.
   *
   * @param index a path on the default file system that ends in {@code .safetensors.index.json}
   * @param metadata what each shard is to hold as its metadata
   * @param shardBytes the most bytes of elements in a shard. A larger array gets one to itself.
   */
  public static void saveSharded(
      Path index, Map<String, NDArray> arrays, Map<String, String> metadata, long shardBytes)
      throws IOException {
    ArrayFiles.saveSharded(index, Archive.safetensors(arrays, metadata), shardBytes);
  }

  /**
   * Reads a table of numbers, such as a CSV file, as a matrix of {@code FLOAT64}. It finds the
   * separator and the decimal mark, and skips a title, a header and comments. A missing value is
   * NaN.
   *
   * @throws FormatException if a row is ragged, or a cell is a word or an ambiguous number
   */
  public static NDArray loadText(Path file) throws IOException {
    return loadText(file, TextFormat.defaults());
  }

  /** As {@link #loadText(Path)}, with what you know of the text. */
  public static NDArray loadText(Path file, TextFormat format) throws IOException {
    return new Tables(format).matrix(file);
  }

  /**
   * As {@link #loadText(Path)}. It reads the stream to its end, through a temporary file, and
   * leaves it open.
   */
  public static NDArray loadText(InputStream in) throws IOException {
    return loadText(in, TextFormat.defaults());
  }

  /** As {@link #loadText(InputStream)}, with what you know of the text. */
  public static NDArray loadText(InputStream in, TextFormat format) throws IOException {
    return new Tables(format).matrix(in);
  }

  /**
   * As {@link #loadText(Path)}, but gives a vector for each column, by the names in the header and
   * in their order. A column of whole numbers is {@code INT64}. A column of words is left out, with
   * a warning to the logger {@code dev.tenure}.
   *
   * @throws FormatException also if there is no header, or a column has a word among its numbers
   */
  public static Map<String, NDArray> loadColumns(Path file) throws IOException {
    return loadColumns(file, TextFormat.defaults());
  }

  /** As {@link #loadColumns(Path)}, with what you know of the text. */
  public static Map<String, NDArray> loadColumns(Path file, TextFormat format) throws IOException {
    return new Tables(format).columns(file, null);
  }

  /**
   * As {@link #loadColumns(Path)}, but reads only the columns with these names, and gives them in
   * this order.
   *
   * @throws ArgumentException if the table has no column with one of the names
   * @throws FormatException also if one of these columns holds a word
   */
  public static Map<String, NDArray> loadColumns(Path file, Collection<String> names)
      throws IOException {
    return loadColumns(file, names, TextFormat.defaults());
  }

  /** As {@link #loadColumns(Path, Collection)}, with what you know of the text. */
  public static Map<String, NDArray> loadColumns(
      Path file, Collection<String> names, TextFormat format) throws IOException {
    return new Tables(format)
        .columns(file, requireNonNull(names, "the collection of names is null"));
  }

  /**
   * As {@link #loadColumns(Path)}. It reads the stream to its end, through a temporary file, and
   * leaves it open.
   */
  public static Map<String, NDArray> loadColumns(InputStream in) throws IOException {
    return loadColumns(in, TextFormat.defaults());
  }

  /** As {@link #loadColumns(InputStream)}, with what you know of the text. */
  public static Map<String, NDArray> loadColumns(InputStream in, TextFormat format)
      throws IOException {
    return new Tables(format).columns(in, null);
  }

  /** As {@link #loadColumns(Path, Collection)}, from a stream, which is left open. */
  public static Map<String, NDArray> loadColumns(InputStream in, Collection<String> names)
      throws IOException {
    return loadColumns(in, names, TextFormat.defaults());
  }

  /** As {@link #loadColumns(InputStream, Collection)}, with what you know of the text. */
  public static Map<String, NDArray> loadColumns(
      InputStream in, Collection<String> names, TextFormat format) throws IOException {
    return new Tables(format).columns(in, requireNonNull(names, "the collection of names is null"));
  }

  /**
   * Writes a matrix, or a vector as one column, with commas between numbers. {@link
   * #loadText(Path)} reads floats back to the bit. It replaces any other file of its name
   * atomically.
   */
  public static void saveText(Path file, NDArray table) throws IOException {
    saveText(file, table, TextFormat.defaults());
  }

  /** As {@link #saveText(Path, NDArray)}, with the separator and the decimal mark of a format. */
  public static void saveText(Path file, NDArray table, TextFormat format) throws IOException {
    new Tables(format).save(file, table);
  }

  /** As {@link #saveText(Path, NDArray)}. It flushes the stream and leaves it open. */
  public static void saveText(OutputStream out, NDArray table) throws IOException {
    saveText(out, table, TextFormat.defaults());
  }

  /** As {@link #saveText(Path, NDArray, TextFormat)}. It flushes the stream and leaves it open. */
  public static void saveText(OutputStream out, NDArray table, TextFormat format)
      throws IOException {
    new Tables(format).write(ArrayStreams.UNNAMED, out, table);
  }

  // The rest is generated from the catalogue in rust/ops by ./dev codegen.

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(long... shape) {
    return new Call(0).absent().absent().put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(Shape shape) {
    return new Call(0).absent().absent().put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(DType dtype, long... shape) {
    return new Call(0).absent().present().put(dtype).put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(DType dtype, Shape shape) {
    return new Call(0).absent().present().put(dtype).put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(Device device, long... shape) {
    return new Call(0).present().put(device).absent().put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(Device device, Shape shape) {
    return new Call(0).present().put(device).absent().put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(Device device, DType dtype, long... shape) {
    return new Call(0).present().put(device).present().put(dtype).put(shape).run();
  }

  /** Makes an array of zeros, {@code float32} by default. */
  public static NDArray zeros(Device device, DType dtype, Shape shape) {
    return new Call(0).present().put(device).present().put(dtype).put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(long... shape) {
    return new Call(1).absent().absent().put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(Shape shape) {
    return new Call(1).absent().absent().put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(DType dtype, long... shape) {
    return new Call(1).absent().present().put(dtype).put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(DType dtype, Shape shape) {
    return new Call(1).absent().present().put(dtype).put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(Device device, long... shape) {
    return new Call(1).present().put(device).absent().put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(Device device, Shape shape) {
    return new Call(1).present().put(device).absent().put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(Device device, DType dtype, long... shape) {
    return new Call(1).present().put(device).present().put(dtype).put(shape).run();
  }

  /** Makes an array of ones, {@code float32} by default. */
  public static NDArray ones(Device device, DType dtype, Shape shape) {
    return new Call(1).present().put(device).present().put(dtype).put(shape).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Shape shape, double value) {
    return new Call(2).absent().absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Shape shape, long value) {
    return new Call(2).absent().absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Shape shape, Scalar value) {
    return new Call(2).absent().absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(DType dtype, Shape shape, double value) {
    return new Call(2).absent().present().put(dtype).put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(DType dtype, Shape shape, long value) {
    return new Call(2).absent().present().put(dtype).put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(DType dtype, Shape shape, Scalar value) {
    return new Call(2).absent().present().put(dtype).put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, Shape shape, double value) {
    return new Call(2).present().put(device).absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, Shape shape, long value) {
    return new Call(2).present().put(device).absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, Shape shape, Scalar value) {
    return new Call(2).present().put(device).absent().put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, DType dtype, Shape shape, double value) {
    return new Call(2).present().put(device).present().put(dtype).put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, DType dtype, Shape shape, long value) {
    return new Call(2).present().put(device).present().put(dtype).put(shape).operand(value).run();
  }

  /**
   * Makes an array whose elements are all {@code value}: by default {@code float32} from a
   * floating-point number, and {@code int64} from an integer.
   */
  public static NDArray full(Device device, DType dtype, Shape shape, Scalar value) {
    return new Call(2).present().put(device).present().put(dtype).put(shape).operand(value).run();
  }

  /** Makes an array of zeros with the shape, dtype and device of {@code x}. */
  public static NDArray zerosLike(NDArray x) {
    return new Call(3).put(x).run();
  }

  /** Makes an array of ones with the shape, dtype and device of {@code x}. */
  public static NDArray onesLike(NDArray x) {
    return new Call(4).put(x).run();
  }

  /**
   * Makes an array with the shape, dtype and device of {@code x}, whose elements are all {@code
   * value}.
   */
  public static NDArray fullLike(NDArray x, double value) {
    return new Call(5).put(x).operand(value).run();
  }

  /**
   * Makes an array with the shape, dtype and device of {@code x}, whose elements are all {@code
   * value}.
   */
  public static NDArray fullLike(NDArray x, long value) {
    return new Call(5).put(x).operand(value).run();
  }

  /**
   * Makes an array with the shape, dtype and device of {@code x}, whose elements are all {@code
   * value}.
   */
  public static NDArray fullLike(NDArray x, Scalar value) {
    return new Call(5).put(x).operand(value).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(double stop) {
    return new Call(6).absent().absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(long stop) {
    return new Call(6).absent().absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Scalar stop) {
    return new Call(6).absent().absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(double start, double stop) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(long start, long stop) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Scalar start, Scalar stop) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(double start, double stop, double step) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(step).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(long start, long stop, long step) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(step).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Scalar start, Scalar stop, Scalar step) {
    return new Call(6).absent().absent().operand(start).operand(stop).operand(step).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(DType dtype, double stop) {
    return new Call(6).absent().present().put(dtype).operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(DType dtype, long stop) {
    return new Call(6).absent().present().put(dtype).operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(DType dtype, Scalar stop) {
    return new Call(6).absent().present().put(dtype).operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(DType dtype, double start, double stop) {
    return new Call(6).absent().present().put(dtype).operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(DType dtype, long start, long stop) {
    return new Call(6).absent().present().put(dtype).operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(DType dtype, Scalar start, Scalar stop) {
    return new Call(6).absent().present().put(dtype).operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(DType dtype, double start, double stop, double step) {
    return new Call(6)
        .absent()
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(DType dtype, long start, long stop, long step) {
    return new Call(6)
        .absent()
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(DType dtype, Scalar start, Scalar stop, Scalar step) {
    return new Call(6)
        .absent()
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, double stop) {
    return new Call(6).present().put(device).absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, long stop) {
    return new Call(6).present().put(device).absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, Scalar stop) {
    return new Call(6).present().put(device).absent().operand(0).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, double start, double stop) {
    return new Call(6).present().put(device).absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, long start, long stop) {
    return new Call(6).present().put(device).absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, Scalar start, Scalar stop) {
    return new Call(6).present().put(device).absent().operand(start).operand(stop).operand(1).run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, double start, double stop, double step) {
    return new Call(6)
        .present()
        .put(device)
        .absent()
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, long start, long stop, long step) {
    return new Call(6)
        .present()
        .put(device)
        .absent()
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, Scalar start, Scalar stop, Scalar step) {
    return new Call(6)
        .present()
        .put(device)
        .absent()
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, double stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(0)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, long stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(0)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code start} is 0 and {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, Scalar stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(0)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, double start, double stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, long start, long stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   *
   * <p>Here {@code step} is 1.
   */
  public static NDArray arange(Device device, DType dtype, Scalar start, Scalar stop) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(1)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, DType dtype, double start, double stop, double step) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, DType dtype, long start, long stop, long step) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Counts from {@code start} up to, but not including, {@code stop}, in steps of {@code step}: by
   * default as {@code float32} from floating-point numbers, and as {@code int64} from integers.
   */
  public static NDArray arange(Device device, DType dtype, Scalar start, Scalar stop, Scalar step) {
    return new Call(6)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .operand(start)
        .operand(stop)
        .operand(step)
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(double start, double stop, long count) {
    return new Call(7).absent().absent().put(start).put(stop).put(count).absent().run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(double start, double stop, long count, boolean endpoint) {
    return new Call(7)
        .absent()
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .present()
        .put(endpoint)
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(DType dtype, double start, double stop, long count) {
    return new Call(7).absent().present().put(dtype).put(start).put(stop).put(count).absent().run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(
      DType dtype, double start, double stop, long count, boolean endpoint) {
    return new Call(7)
        .absent()
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .present()
        .put(endpoint)
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(Device device, double start, double stop, long count) {
    return new Call(7)
        .present()
        .put(device)
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .absent()
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(
      Device device, double start, double stop, long count, boolean endpoint) {
    return new Call(7)
        .present()
        .put(device)
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .present()
        .put(endpoint)
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(
      Device device, DType dtype, double start, double stop, long count) {
    return new Call(7)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .absent()
        .run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, as a float dtype
   * that is {@code float32} by default. The last is {@code stop} itself, unless {@code endpoint} is
   * false.
   */
  public static NDArray linspace(
      Device device, DType dtype, double start, double stop, long count, boolean endpoint) {
    return new Call(7)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .present()
        .put(endpoint)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code endpoint} is true and {@code base} is 10.0.
   */
  public static NDArray logspace(double start, double stop, long count) {
    return new Call(8).absent().absent().put(start).put(stop).put(count).put(true).put(10.0).run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code base} is 10.0.
   */
  public static NDArray logspace(double start, double stop, long count, boolean endpoint) {
    return new Call(8)
        .absent()
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   */
  public static NDArray logspace(
      double start, double stop, long count, boolean endpoint, double base) {
    return new Call(8)
        .absent()
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(base)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code endpoint} is true and {@code base} is 10.0.
   */
  public static NDArray logspace(DType dtype, double start, double stop, long count) {
    return new Call(8)
        .absent()
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(true)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code base} is 10.0.
   */
  public static NDArray logspace(
      DType dtype, double start, double stop, long count, boolean endpoint) {
    return new Call(8)
        .absent()
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   */
  public static NDArray logspace(
      DType dtype, double start, double stop, long count, boolean endpoint, double base) {
    return new Call(8)
        .absent()
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(base)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code endpoint} is true and {@code base} is 10.0.
   */
  public static NDArray logspace(Device device, double start, double stop, long count) {
    return new Call(8)
        .present()
        .put(device)
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .put(true)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code base} is 10.0.
   */
  public static NDArray logspace(
      Device device, double start, double stop, long count, boolean endpoint) {
    return new Call(8)
        .present()
        .put(device)
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   */
  public static NDArray logspace(
      Device device, double start, double stop, long count, boolean endpoint, double base) {
    return new Call(8)
        .present()
        .put(device)
        .absent()
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(base)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code endpoint} is true and {@code base} is 10.0.
   */
  public static NDArray logspace(
      Device device, DType dtype, double start, double stop, long count) {
    return new Call(8)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(true)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   *
   * <p>Here {@code base} is 10.0.
   */
  public static NDArray logspace(
      Device device, DType dtype, double start, double stop, long count, boolean endpoint) {
    return new Call(8)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(10.0)
        .run();
  }

  /**
   * Makes the powers of {@code base} whose exponents {@code linspace} would give, as a float dtype
   * that is {@code float32} by default.
   */
  public static NDArray logspace(
      Device device,
      DType dtype,
      double start,
      double stop,
      long count,
      boolean endpoint,
      double base) {
    return new Call(8)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(start)
        .put(stop)
        .put(count)
        .put(endpoint)
        .put(base)
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(long rows) {
    return new Call(9).absent().absent().put(rows).absent().absent().run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(long rows, long columns) {
    return new Call(9).absent().absent().put(rows).present().put(columns).absent().run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(long rows, long columns, long k) {
    return new Call(9).absent().absent().put(rows).present().put(columns).present().put(k).run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(DType dtype, long rows) {
    return new Call(9).absent().present().put(dtype).put(rows).absent().absent().run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(DType dtype, long rows, long columns) {
    return new Call(9)
        .absent()
        .present()
        .put(dtype)
        .put(rows)
        .present()
        .put(columns)
        .absent()
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(DType dtype, long rows, long columns, long k) {
    return new Call(9)
        .absent()
        .present()
        .put(dtype)
        .put(rows)
        .present()
        .put(columns)
        .present()
        .put(k)
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, long rows) {
    return new Call(9).present().put(device).absent().put(rows).absent().absent().run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, long rows, long columns) {
    return new Call(9)
        .present()
        .put(device)
        .absent()
        .put(rows)
        .present()
        .put(columns)
        .absent()
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, long rows, long columns, long k) {
    return new Call(9)
        .present()
        .put(device)
        .absent()
        .put(rows)
        .present()
        .put(columns)
        .present()
        .put(k)
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, DType dtype, long rows) {
    return new Call(9).present().put(device).present().put(dtype).put(rows).absent().absent().run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, DType dtype, long rows, long columns) {
    return new Call(9)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(rows)
        .present()
        .put(columns)
        .absent()
        .run();
  }

  /**
   * Makes a matrix with ones on a diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given. The diagonal is the main one, or lies {@code k} above
   * it.
   */
  public static NDArray eye(Device device, DType dtype, long rows, long columns, long k) {
    return new Call(9)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(rows)
        .present()
        .put(columns)
        .present()
        .put(k)
        .run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(double x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(long x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(Scalar x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(double x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(long x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(Scalar x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(double x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(long x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(Scalar x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(double x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(long x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(Scalar x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(double x, NDArray other) {
    return new Call(22).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(long x, NDArray other) {
    return new Call(22).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(Scalar x, NDArray other) {
    return new Call(22).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(double x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(long x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(Scalar x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(double x, NDArray exponent) {
    return new Call(24).operand(x).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(long x, NDArray exponent) {
    return new Call(24).operand(x).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(Scalar x, NDArray exponent) {
    return new Call(24).operand(x).operand(exponent).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(double x, NDArray other) {
    return new Call(25).operand(x).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(long x, NDArray other) {
    return new Call(25).operand(x).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(Scalar x, NDArray other) {
    return new Call(25).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(double x, NDArray other) {
    return new Call(26).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(long x, NDArray other) {
    return new Call(26).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(Scalar x, NDArray other) {
    return new Call(26).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(double x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(long x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(Scalar x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(double x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(long x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(Scalar x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(double x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(long x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(Scalar x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(double x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(long x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(Scalar x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(double x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(long x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(Scalar x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(NDArray real, NDArray imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(NDArray real, double imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(NDArray real, long imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(NDArray real, Scalar imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(double real, NDArray imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(double real, double imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(double real, long imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(double real, Scalar imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(long real, NDArray imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(long real, double imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(long real, long imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(long real, Scalar imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(Scalar real, NDArray imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(Scalar real, double imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(Scalar real, long imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /**
   * Makes complex numbers from their {@code real} and {@code imag} parts, which broadcast together.
   * Parts that {@code float32} holds give {@code complex64}. Others, and two plain numbers, give
   * {@code complex128}.
   */
  public static NDArray complex(Scalar real, Scalar imag) {
    return new Call(68).operand(real).operand(imag).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(double x, NDArray other) {
    return new Call(75).operand(x).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(long x, NDArray other) {
    return new Call(75).operand(x).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(Scalar x, NDArray other) {
    return new Call(75).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(double x, NDArray other) {
    return new Call(76).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(long x, NDArray other) {
    return new Call(76).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(Scalar x, NDArray other) {
    return new Call(76).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(double x, NDArray other) {
    return new Call(77).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(long x, NDArray other) {
    return new Call(77).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(Scalar x, NDArray other) {
    return new Call(77).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(double x, NDArray other) {
    return new Call(78).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(long x, NDArray other) {
    return new Call(78).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(Scalar x, NDArray other) {
    return new Call(78).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(double x, NDArray other) {
    return new Call(79).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(long x, NDArray other) {
    return new Call(79).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(Scalar x, NDArray other) {
    return new Call(79).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(double x, NDArray other) {
    return new Call(81).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(long x, NDArray other) {
    return new Call(81).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(Scalar x, NDArray other) {
    return new Call(81).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(double x, NDArray other) {
    return new Call(82).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(long x, NDArray other) {
    return new Call(82).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(Scalar x, NDArray other) {
    return new Call(82).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(double x, NDArray other) {
    return new Call(83).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(long x, NDArray other) {
    return new Call(83).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(Scalar x, NDArray other) {
    return new Call(83).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(double x, NDArray other) {
    return new Call(84).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(long x, NDArray other) {
    return new Call(84).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(Scalar x, NDArray other) {
    return new Call(84).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(double x, NDArray other) {
    return new Call(85).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(long x, NDArray other) {
    return new Call(85).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(Scalar x, NDArray other) {
    return new Call(85).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(double x, NDArray other) {
    return new Call(86).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(long x, NDArray other) {
    return new Call(86).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(Scalar x, NDArray other) {
    return new Call(86).operand(x).operand(other).run();
  }

  /** Tests elementwise whether both are nonzero. */
  public static NDArray logicalAnd(boolean x, NDArray other) {
    return new Call(87).operand(x).operand(other).run();
  }

  /** Tests elementwise whether either is nonzero. */
  public static NDArray logicalOr(boolean x, NDArray other) {
    return new Call(88).operand(x).operand(other).run();
  }

  /** Tests elementwise whether exactly one is nonzero. */
  public static NDArray logicalXor(boolean x, NDArray other) {
    return new Call(89).operand(x).operand(other).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, NDArray b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, double b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, long b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, Scalar b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, NDArray b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, double b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, long b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, Scalar b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, NDArray b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, double b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, long b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, Scalar b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, NDArray b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, double b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, long b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, Scalar b) {
    return new Call(91).put(condition).operand(a).operand(b).run();
  }

  /**
   * Gives the {@code int64} positions along the last axis that sort by the last of {@code keys},
   * then among equals by the one before it, and so on. The keys have equal shapes.
   */
  public static NDArray lexsort(List<NDArray> keys) {
    return new Call(135).put(keys).run();
  }

  /**
   * Gives the sizes of {@code x} as an {@code int64} vector on its device. Unlike reading its
   * shape, this fixes no size in a trace or a symbol.
   */
  public static NDArray shapeOf(NDArray x) {
    return new Call(152).put(x).run();
  }

  /**
   * Gives the size of one {@code axis} of {@code x}, as an {@code int64} array of rank 0 on its
   * device. Unlike reading that size, this does not fix it in a trace or a symbol.
   */
  public static NDArray dimOf(NDArray x, int axis) {
    return new Call(153).put(x).put(axis).run();
  }

  /**
   * Joins {@code arrays} along an existing {@code axis}. Their other sizes must be equal.
   *
   * <p>Here {@code axis} is 0.
   */
  public static NDArray concat(List<NDArray> arrays) {
    return new Call(157).put(arrays).put(0).run();
  }

  /** Joins {@code arrays} along an existing {@code axis}. Their other sizes must be equal. */
  public static NDArray concat(List<NDArray> arrays, int axis) {
    return new Call(157).put(arrays).put(axis).run();
  }

  /**
   * Joins {@code arrays}, which must have equal shapes, along a new {@code axis}.
   *
   * <p>Here {@code axis} is 0.
   */
  public static NDArray stack(List<NDArray> arrays) {
    return new Call(158).put(arrays).put(0).run();
  }

  /** Joins {@code arrays}, which must have equal shapes, along a new {@code axis}. */
  public static NDArray stack(List<NDArray> arrays, int axis) {
    return new Call(158).put(arrays).put(axis).run();
  }

  /** Gives a list of {@code arrays}, each broadcast to their common shape. They share storage. */
  public static List<NDArray> broadcastArrays(List<NDArray> arrays) {
    return new Call(163).put(arrays).runForList();
  }

  /** Joins {@code arrays} one below another, along axis 0. A vector is a row. */
  public static NDArray vstack(List<NDArray> arrays) {
    return new Call(169).put(arrays).run();
  }

  /** Joins {@code arrays} side by side, along axis 1. Vectors are joined end to end. */
  public static NDArray hstack(List<NDArray> arrays) {
    return new Call(170).put(arrays).run();
  }

  /** Joins {@code arrays} side by side, along axis 1. A vector is a column. */
  public static NDArray columnStack(List<NDArray> arrays) {
    return new Call(171).put(arrays).run();
  }

  /**
   * Joins {@code arrays} along axis 2, as the channels of an image. Each goes through {@code
   * atleast3d}.
   */
  public static NDArray dstack(List<NDArray> arrays) {
    return new Call(172).put(arrays).run();
  }

  /** Flattens {@code arrays} and joins them into one vector. It is {@code concat} with no axis. */
  public static NDArray concatFlat(List<NDArray> arrays) {
    return new Call(173).put(arrays).run();
  }

  /**
   * Gives a list of coordinate grids, one for each of {@code arrays}. With the {@code indexing}
   * {@code ij}, each varies along the axis of its number; with {@code xy}, the first two axes are
   * exchanged.
   *
   * <p>Here {@code indexing} is "xy".
   */
  public static List<NDArray> meshgrid(List<NDArray> arrays) {
    return new Call(186).put(arrays).text("xy").runForList();
  }

  /**
   * Gives a list of coordinate grids, one for each of {@code arrays}. With the {@code indexing}
   * {@code ij}, each varies along the axis of its number; with {@code xy}, the first two axes are
   * exchanged.
   */
  public static List<NDArray> meshgrid(List<NDArray> arrays, String indexing) {
    return new Call(186).put(arrays).text(indexing).runForList();
  }

  /**
   * Undoes {@code unravelIndex}. The {@code coordinates} broadcast together, and negative ones
   * count from the end of their axis.
   */
  public static NDArray ravelMultiIndex(List<NDArray> coordinates, long... shape) {
    return new Call(200).put(coordinates).put(shape).run();
  }

  /**
   * Undoes {@code unravelIndex}. The {@code coordinates} broadcast together, and negative ones
   * count from the end of their axis.
   */
  public static NDArray ravelMultiIndex(List<NDArray> coordinates, Shape shape) {
    return new Call(200).put(coordinates).put(shape).run();
  }

  /**
   * Gives each of {@code vectors} an axis of its own, so that together they index every combination
   * of their positions. A boolean vector stands for the positions where it is true.
   */
  public static List<NDArray> ix(List<NDArray> vectors) {
    return new Call(201).put(vectors).runForList();
  }

  /**
   * Makes the {@code int64} coordinates of every element of an array of this {@code shape}. A new
   * first axis has those for each axis.
   */
  public static NDArray indices(long... shape) {
    return new Call(202).absent().put(shape).run();
  }

  /**
   * Makes the {@code int64} coordinates of every element of an array of this {@code shape}. A new
   * first axis has those for each axis.
   */
  public static NDArray indices(Shape shape) {
    return new Call(202).absent().put(shape).run();
  }

  /**
   * Makes the {@code int64} coordinates of every element of an array of this {@code shape}. A new
   * first axis has those for each axis.
   */
  public static NDArray indices(Device device, long... shape) {
    return new Call(202).present().put(device).put(shape).run();
  }

  /**
   * Makes the {@code int64} coordinates of every element of an array of this {@code shape}. A new
   * first axis has those for each axis.
   */
  public static NDArray indices(Device device, Shape shape) {
    return new Call(202).present().put(device).put(shape).run();
  }

  /**
   * Makes the {@code int64} coordinates of the main diagonal of an array with {@code rank} axes of
   * size {@code n}: a vector for each axis.
   *
   * <p>Here {@code rank} is 2.
   */
  public static List<NDArray> diagIndices(long n) {
    return new Call(203).absent().put(n).put(2).runForList();
  }

  /**
   * Makes the {@code int64} coordinates of the main diagonal of an array with {@code rank} axes of
   * size {@code n}: a vector for each axis.
   */
  public static List<NDArray> diagIndices(long n, int rank) {
    return new Call(203).absent().put(n).put(rank).runForList();
  }

  /**
   * Makes the {@code int64} coordinates of the main diagonal of an array with {@code rank} axes of
   * size {@code n}: a vector for each axis.
   *
   * <p>Here {@code rank} is 2.
   */
  public static List<NDArray> diagIndices(Device device, long n) {
    return new Call(203).present().put(device).put(n).put(2).runForList();
  }

  /**
   * Makes the {@code int64} coordinates of the main diagonal of an array with {@code rank} axes of
   * size {@code n}: a vector for each axis.
   */
  public static List<NDArray> diagIndices(Device device, long n, int rank) {
    return new Call(203).present().put(device).put(n).put(rank).runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   *
   * <p>Here {@code k} is 0.
   */
  public static List<NDArray> triuIndices(long rows) {
    return new Call(204).absent().put(rows).put(0).absent().runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   */
  public static List<NDArray> triuIndices(long rows, long k) {
    return new Call(204).absent().put(rows).put(k).absent().runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   */
  public static List<NDArray> triuIndices(long rows, long k, long columns) {
    return new Call(204).absent().put(rows).put(k).present().put(columns).runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   *
   * <p>Here {@code k} is 0.
   */
  public static List<NDArray> triuIndices(Device device, long rows) {
    return new Call(204).present().put(device).put(rows).put(0).absent().runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   */
  public static List<NDArray> triuIndices(Device device, long rows, long k) {
    return new Call(204).present().put(device).put(rows).put(k).absent().runForList();
  }

  /**
   * Makes two {@code int64} vectors: the rows and the columns of what {@code triu} keeps of a
   * matrix. That is square unless {@code columns} is given.
   */
  public static List<NDArray> triuIndices(Device device, long rows, long k, long columns) {
    return new Call(204).present().put(device).put(rows).put(k).present().put(columns).runForList();
  }

  /**
   * As {@code triuIndices}, for what {@code tril} keeps.
   *
   * <p>Here {@code k} is 0.
   */
  public static List<NDArray> trilIndices(long rows) {
    return new Call(205).absent().put(rows).put(0).absent().runForList();
  }

  /** As {@code triuIndices}, for what {@code tril} keeps. */
  public static List<NDArray> trilIndices(long rows, long k) {
    return new Call(205).absent().put(rows).put(k).absent().runForList();
  }

  /** As {@code triuIndices}, for what {@code tril} keeps. */
  public static List<NDArray> trilIndices(long rows, long k, long columns) {
    return new Call(205).absent().put(rows).put(k).present().put(columns).runForList();
  }

  /**
   * As {@code triuIndices}, for what {@code tril} keeps.
   *
   * <p>Here {@code k} is 0.
   */
  public static List<NDArray> trilIndices(Device device, long rows) {
    return new Call(205).present().put(device).put(rows).put(0).absent().runForList();
  }

  /** As {@code triuIndices}, for what {@code tril} keeps. */
  public static List<NDArray> trilIndices(Device device, long rows, long k) {
    return new Call(205).present().put(device).put(rows).put(k).absent().runForList();
  }

  /** As {@code triuIndices}, for what {@code tril} keeps. */
  public static List<NDArray> trilIndices(Device device, long rows, long k, long columns) {
    return new Call(205).present().put(device).put(rows).put(k).present().put(columns).runForList();
  }

  /**
   * Sums a product of {@code operands} in Einstein's notation: {@code "ij, jk -> ik"} multiplies
   * matrices, and {@code "ii -> i"} takes a diagonal. Each letter names an axis, {@code ...} stands
   * for the others, and a size of 1 broadcasts. Without {@code ->}, the result has the axes of
   * {@code ...} and then the letters that occur once, in alphabetical order with capitals first.
   *
   * <p>Operands are multiplied two at a time, in a greedy order that keeps the intermediate results
   * small. The 16-bit floats are accumulated in {@code float32}.
   */
  public static NDArray einsum(String subscripts, List<NDArray> operands) {
    return new Call(207).text(subscripts).put(operands).run();
  }

  /**
   * Gives, as {@code float64}, the values at {@code x} of the broken line through the points {@code
   * (xp, fp)}. {@code xp} must ascend. Beyond its ends the values are {@code left} and {@code
   * right}, by default the nearest of {@code fp}.
   */
  public static NDArray interp(NDArray x, NDArray xp, NDArray fp) {
    return new Call(238).put(x).put(xp).put(fp).absent().absent().run();
  }

  /**
   * Gives, as {@code float64}, the values at {@code x} of the broken line through the points {@code
   * (xp, fp)}. {@code xp} must ascend. Beyond its ends the values are {@code left} and {@code
   * right}, by default the nearest of {@code fp}.
   */
  public static NDArray interp(NDArray x, NDArray xp, NDArray fp, double left) {
    return new Call(238).put(x).put(xp).put(fp).present().put(left).absent().run();
  }

  /**
   * Gives, as {@code float64}, the values at {@code x} of the broken line through the points {@code
   * (xp, fp)}. {@code xp} must ascend. Beyond its ends the values are {@code left} and {@code
   * right}, by default the nearest of {@code fp}.
   */
  public static NDArray interp(NDArray x, NDArray xp, NDArray fp, double left, double right) {
    return new Call(238).put(x).put(xp).put(fp).present().put(left).present().put(right).run();
  }

  /**
   * Gives the values at {@code x} of the polynomial with a vector of {@code coefficients}, the
   * highest power's first.
   */
  public static NDArray polyval(NDArray coefficients, NDArray x) {
    return new Call(243).put(coefficients).operand(x).run();
  }

  /**
   * Gives the values at {@code x} of the polynomial with a vector of {@code coefficients}, the
   * highest power's first.
   */
  public static NDArray polyval(NDArray coefficients, double x) {
    return new Call(243).put(coefficients).operand(x).run();
  }

  /**
   * Gives the values at {@code x} of the polynomial with a vector of {@code coefficients}, the
   * highest power's first.
   */
  public static NDArray polyval(NDArray coefficients, long x) {
    return new Call(243).put(coefficients).operand(x).run();
  }

  /**
   * Gives the values at {@code x} of the polynomial with a vector of {@code coefficients}, the
   * highest power's first.
   */
  public static NDArray polyval(NDArray coefficients, Scalar x) {
    return new Call(243).put(coefficients).operand(x).run();
  }

  /**
   * Gives the {@code float64} coefficients, the highest power's first, of the polynomial of this
   * {@code degree} that is nearest to the points {@code (x, y)} in least squares. Each column of a
   * matrix {@code y} gets one.
   */
  public static NDArray polyfit(NDArray x, NDArray y, int degree) {
    return new Call(244).put(x).put(y).put(degree).run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   */
  public static NDArray scaledDotProductAttention(NDArray query, NDArray key, NDArray value) {
    return new Call(277).put(query).put(key).put(value).absent().put(false).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, double scale) {
    return new Call(277)
        .put(query)
        .put(key)
        .put(value)
        .absent()
        .put(false)
        .present()
        .put(scale)
        .run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   *
   * <p>Take care: a null {@code mask} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray mask) {
    return new Call(277).put(query).put(key).put(value).nullable(mask).put(false).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   *
   * <p>Take care: a null {@code mask} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray mask, double scale) {
    return new Call(277)
        .put(query)
        .put(key)
        .put(value)
        .nullable(mask)
        .put(false)
        .present()
        .put(scale)
        .run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Take care: a null {@code mask} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray mask, boolean causal) {
    return new Call(277).put(query).put(key).put(value).nullable(mask).put(causal).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros. For
   * queries that follow cached keys, use {@code causalAttention}.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Take care: a null {@code mask} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query,
      NDArray key,
      NDArray value,
      @Nullable NDArray mask,
      boolean causal,
      double scale) {
    return new Call(277)
        .put(query)
        .put(key)
        .put(value)
        .nullable(mask)
        .put(causal)
        .present()
        .put(scale)
        .run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Here {@code window} is 0.
   */
  public static NDArray causalAttention(NDArray query, NDArray key, NDArray value) {
    return new Call(281).put(query).put(key).put(value).absent().put(0).absent().run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Here {@code window} is 0.
   */
  public static NDArray causalAttention(NDArray query, NDArray key, NDArray value, double scale) {
    return new Call(281).put(query).put(key).put(value).absent().put(0).present().put(scale).run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Here {@code window} is 0.
   *
   * <p>Take care: a null {@code offset} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray causalAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray offset) {
    return new Call(281).put(query).put(key).put(value).nullable(offset).put(0).absent().run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Here {@code window} is 0.
   *
   * <p>Take care: a null {@code offset} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray causalAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray offset, double scale) {
    return new Call(281)
        .put(query)
        .put(key)
        .put(value)
        .nullable(offset)
        .put(0)
        .present()
        .put(scale)
        .run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Take care: a null {@code offset} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray causalAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray offset, long window) {
    return new Call(281).put(query).put(key).put(value).nullable(offset).put(window).absent().run();
  }

  /**
   * Gives causal attention over a cache, for shapes {@code (..., heads, queries, features)}, {@code
   * (..., groups, keys, features)} and {@code (..., groups, keys, outputs)}. The heads are divided
   * evenly and in order among the groups. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>Query {@code i} stands at position {@code offset + i}, and sees the keys up to and including
   * that one. The integer array {@code offset} broadcasts to the axes before the heads. By default
   * the last query stands at the last key. With a {@code window} above 0, a query sees only that
   * many keys, which end with its own. A query that sees no key gives zeros.
   *
   * <p>A key that no query sees costs nothing and may hold anything, so a cache can have spare
   * room. A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the
   * length.
   *
   * <p>Take care: a null {@code offset} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray causalAttention(
      NDArray query,
      NDArray key,
      NDArray value,
      @Nullable NDArray offset,
      long window,
      double scale) {
    return new Call(281)
        .put(query)
        .put(key)
        .put(value)
        .nullable(offset)
        .put(window)
        .present()
        .put(scale)
        .run();
  }

  /**
   * Gives the {@code uint8} blocks that hold the last axis of {@code weight} in one of GGUF's
   * formats: {@code Q8_0}, {@code Q4_0}, {@code Q4_1}, {@code Q5_0}, {@code Q5_1}, {@code Q4_K},
   * {@code Q5_K} or {@code Q6_K}. That axis must be a multiple of 32 long, or of 256 for the last
   * three. {@code QuantizedMatrix} keeps blocks and their format together.
   */
  public static NDArray quantize(NDArray weight, String format) {
    return new Call(282).put(weight).text(format).run();
  }

  /**
   * Gives the {@code float32} weights that the {@code uint8} {@code blocks} hold along their last
   * axis.
   */
  public static NDArray dequantize(NDArray blocks, String format) {
    return new Call(283).put(blocks).text(format).run();
  }

  /**
   * As {@code linear}, with the matrix of weights that {@code blocks} holds. The blocks are read as
   * they are.
   *
   * <p>On the CPU, each 32 inputs are first rounded to 8 bits and a scale, as llama.cpp rounds
   * them. That moves a result by about half a percent of its typical size. {@code float64} inputs
   * are not rounded. A gradient reaches {@code x} and {@code bias}, and takes no account of the
   * rounding.
   */
  public static NDArray quantizedLinear(NDArray x, NDArray blocks, String format) {
    return new Call(284).put(x).put(blocks).text(format).absent().run();
  }

  /**
   * As {@code linear}, with the matrix of weights that {@code blocks} holds. The blocks are read as
   * they are.
   *
   * <p>On the CPU, each 32 inputs are first rounded to 8 bits and a scale, as llama.cpp rounds
   * them. That moves a result by about half a percent of its typical size. {@code float64} inputs
   * are not rounded. A gradient reaches {@code x} and {@code bias}, and takes no account of the
   * rounding.
   *
   * <p>Take care: a null {@code bias} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray quantizedLinear(
      NDArray x, NDArray blocks, String format, @Nullable NDArray bias) {
    return new Call(284).put(x).put(blocks).text(format).nullable(bias).run();
  }

  /**
   * Gives {@code matmul(x - zero_point, other - other_zero_point)} for arrays of {@code int8} or
   * {@code uint8}, summed in {@code int32}. A zero point has the dtype of its array, broadcasts to
   * it, and is zero by default.
   *
   * <p>It is fastest where {@code other} is a matrix, {@code x} has one zero point, and {@code
   * other} has one or has one for each column.
   */
  public static NDArray matmulInteger(NDArray x, NDArray other) {
    return new Call(285).put(x).put(other).absent().absent().run();
  }

  /**
   * Gives {@code matmul(x - zero_point, other - other_zero_point)} for arrays of {@code int8} or
   * {@code uint8}, summed in {@code int32}. A zero point has the dtype of its array, broadcasts to
   * it, and is zero by default.
   *
   * <p>It is fastest where {@code other} is a matrix, {@code x} has one zero point, and {@code
   * other} has one or has one for each column.
   *
   * <p>Take care: a null {@code zeroPoint} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray matmulInteger(NDArray x, NDArray other, @Nullable NDArray zeroPoint) {
    return new Call(285).put(x).put(other).nullable(zeroPoint).absent().run();
  }

  /**
   * Gives {@code matmul(x - zero_point, other - other_zero_point)} for arrays of {@code int8} or
   * {@code uint8}, summed in {@code int32}. A zero point has the dtype of its array, broadcasts to
   * it, and is zero by default.
   *
   * <p>It is fastest where {@code other} is a matrix, {@code x} has one zero point, and {@code
   * other} has one or has one for each column.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code otherZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray matmulInteger(
      NDArray x, NDArray other, @Nullable NDArray zeroPoint, @Nullable NDArray otherZeroPoint) {
    return new Call(285).put(x).put(other).nullable(zeroPoint).nullable(otherZeroPoint).run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   */
  public static NDArray conv2dInteger(NDArray x, NDArray weight) {
    return new Call(286)
        .put(x)
        .put(weight)
        .absent()
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(NDArray x, NDArray weight, @Nullable NDArray zeroPoint) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .absent()
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code stride} is 1 and {@code padding} is 0 and {@code dilation} is 1 and {@code
   * groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x, NDArray weight, @Nullable NDArray zeroPoint, @Nullable NDArray weightZeroPoint) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(new int[] {1})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int stride) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(new int[] {stride})
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code padding} is 0 and {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int[] stride) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(stride)
        .put(new int[] {0})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int stride,
      int padding) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code dilation} is 1 and {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int[] stride,
      int[] padding) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(stride)
        .put(padding)
        .put(new int[] {1})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int stride,
      int padding,
      int dilation) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Here {@code groups} is 1.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int[] stride,
      int[] padding,
      int[] dilation) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(1)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int stride,
      int padding,
      int dilation,
      int groups) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(new int[] {stride})
        .put(new int[] {padding})
        .put(new int[] {dilation})
        .put(groups)
        .run();
  }

  /**
   * Gives {@code conv2d} of {@code x - zero_point} with {@code weight - weight_zero_point}, for
   * arrays of {@code int8} or {@code uint8}, summed in {@code int32}. A zero point has the dtype of
   * its array, and is zero by default. The images have one, and the weight has one or has one for
   * each filter.
   *
   * <p>Take care: a null {@code zeroPoint} or {@code weightZeroPoint} is left out, and is no error.
   * {@code Map.get} gives null for a misspelt name, so pass such a result through {@code
   * Objects.requireNonNull}.
   */
  public static NDArray conv2dInteger(
      NDArray x,
      NDArray weight,
      @Nullable NDArray zeroPoint,
      @Nullable NDArray weightZeroPoint,
      int[] stride,
      int[] padding,
      int[] dilation,
      int groups) {
    return new Call(286)
        .put(x)
        .put(weight)
        .nullable(zeroPoint)
        .nullable(weightZeroPoint)
        .put(stride)
        .put(padding)
        .put(dilation)
        .put(groups)
        .run();
  }

  /**
   * As {@code linear}, with weights that are stored as in ONNX Runtime's {@code MatMulNBits}. A
   * weight is a code of 2, 4 or 8 {@code bits}, less the zero point of its block, times the scale
   * of its block.
   *
   * <p>{@code codes} is {@code uint8}, shaped {@code (outputs, blocks, bytes)}, with a byte's first
   * code in its lowest bits. Codes of 8 bits may also be {@code int8}. The last block may have more
   * codes than {@code x} has inputs. {@code scales} and {@code zeroPoints} broadcast to {@code
   * (outputs, blocks)}. By default, a zero point is the middle of the codes' range. The inputs are
   * not rounded.
   *
   * <p>Here {@code bits} is 4.
   */
  public static NDArray blockLinear(NDArray x, NDArray codes, NDArray scales) {
    return new Call(287).put(x).put(codes).put(scales).absent().put(4).run();
  }

  /**
   * As {@code linear}, with weights that are stored as in ONNX Runtime's {@code MatMulNBits}. A
   * weight is a code of 2, 4 or 8 {@code bits}, less the zero point of its block, times the scale
   * of its block.
   *
   * <p>{@code codes} is {@code uint8}, shaped {@code (outputs, blocks, bytes)}, with a byte's first
   * code in its lowest bits. Codes of 8 bits may also be {@code int8}. The last block may have more
   * codes than {@code x} has inputs. {@code scales} and {@code zeroPoints} broadcast to {@code
   * (outputs, blocks)}. By default, a zero point is the middle of the codes' range. The inputs are
   * not rounded.
   *
   * <p>Here {@code bits} is 4.
   *
   * <p>Take care: a null {@code zeroPoints} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray blockLinear(
      NDArray x, NDArray codes, NDArray scales, @Nullable NDArray zeroPoints) {
    return new Call(287).put(x).put(codes).put(scales).nullable(zeroPoints).put(4).run();
  }

  /**
   * As {@code linear}, with weights that are stored as in ONNX Runtime's {@code MatMulNBits}. A
   * weight is a code of 2, 4 or 8 {@code bits}, less the zero point of its block, times the scale
   * of its block.
   *
   * <p>{@code codes} is {@code uint8}, shaped {@code (outputs, blocks, bytes)}, with a byte's first
   * code in its lowest bits. Codes of 8 bits may also be {@code int8}. The last block may have more
   * codes than {@code x} has inputs. {@code scales} and {@code zeroPoints} broadcast to {@code
   * (outputs, blocks)}. By default, a zero point is the middle of the codes' range. The inputs are
   * not rounded.
   *
   * <p>Take care: a null {@code zeroPoints} is left out, and is no error. {@code Map.get} gives
   * null for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray blockLinear(
      NDArray x, NDArray codes, NDArray scales, @Nullable NDArray zeroPoints, int bits) {
    return new Call(287).put(x).put(codes).put(scales).nullable(zeroPoints).put(bits).run();
  }

  /**
   * Sends each row of {@code x} down some decision trees, and joins the leaves that it reaches into
   * so many {@code outputs}. {@code aggregate} is {@code "sum"}, {@code "min"} or {@code "max"}.
   *
   * <p>A row of {@code nodes} has four integers. The first is a column of {@code x}. The others say
   * where to go if that element is at most the node's threshold, if it is greater, and if it is
   * NaN. Each is a later node, or {@code -1 - n} for row {@code n} of {@code leaves}.
   *
   * <p>A row of {@code trees} has two integers: where the tree starts, and the output that takes
   * the first value of its leaf. Any further values go to the outputs that follow.
   *
   * <p>It computes in {@code float64} if any operand has that dtype, and otherwise in {@code
   * float32}. It runs on the CPU, and has no gradient.
   *
   * <p>Here {@code aggregate} is "sum".
   */
  public static NDArray treeEnsemble(
      NDArray x, NDArray nodes, NDArray thresholds, NDArray leaves, NDArray trees, int outputs) {
    return new Call(288)
        .put(x)
        .put(nodes)
        .put(thresholds)
        .put(leaves)
        .put(trees)
        .put(outputs)
        .text("sum")
        .run();
  }

  /**
   * Sends each row of {@code x} down some decision trees, and joins the leaves that it reaches into
   * so many {@code outputs}. {@code aggregate} is {@code "sum"}, {@code "min"} or {@code "max"}.
   *
   * <p>A row of {@code nodes} has four integers. The first is a column of {@code x}. The others say
   * where to go if that element is at most the node's threshold, if it is greater, and if it is
   * NaN. Each is a later node, or {@code -1 - n} for row {@code n} of {@code leaves}.
   *
   * <p>A row of {@code trees} has two integers: where the tree starts, and the output that takes
   * the first value of its leaf. Any further values go to the outputs that follow.
   *
   * <p>It computes in {@code float64} if any operand has that dtype, and otherwise in {@code
   * float32}. It runs on the CPU, and has no gradient.
   */
  public static NDArray treeEnsemble(
      NDArray x,
      NDArray nodes,
      NDArray thresholds,
      NDArray leaves,
      NDArray trees,
      int outputs,
      String aggregate) {
    return new Call(288)
        .put(x)
        .put(nodes)
        .put(thresholds)
        .put(leaves)
        .put(trees)
        .put(outputs)
        .text(aggregate)
        .run();
  }
}
