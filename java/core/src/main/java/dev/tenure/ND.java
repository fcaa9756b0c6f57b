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
import java.nio.Buffer;
import java.nio.ByteBuffer;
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
   * boxes of one type, which gives the dtype.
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
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, both included, as
   * a float dtype that is {@code float32} by default.
   */
  public static NDArray linspace(double start, double stop, long count) {
    return new Call(7).absent().absent().put(start).put(stop).put(count).run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, both included, as
   * a float dtype that is {@code float32} by default.
   */
  public static NDArray linspace(DType dtype, double start, double stop, long count) {
    return new Call(7).absent().present().put(dtype).put(start).put(stop).put(count).run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, both included, as
   * a float dtype that is {@code float32} by default.
   */
  public static NDArray linspace(Device device, double start, double stop, long count) {
    return new Call(7).present().put(device).absent().put(start).put(stop).put(count).run();
  }

  /**
   * Makes {@code count} evenly spaced numbers from {@code start} to {@code stop}, both included, as
   * a float dtype that is {@code float32} by default.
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
        .run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(long rows) {
    return new Call(8).absent().absent().put(rows).absent().run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(long rows, long columns) {
    return new Call(8).absent().absent().put(rows).present().put(columns).run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(DType dtype, long rows) {
    return new Call(8).absent().present().put(dtype).put(rows).absent().run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(DType dtype, long rows, long columns) {
    return new Call(8).absent().present().put(dtype).put(rows).present().put(columns).run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(Device device, long rows) {
    return new Call(8).present().put(device).absent().put(rows).absent().run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(Device device, long rows, long columns) {
    return new Call(8).present().put(device).absent().put(rows).present().put(columns).run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(Device device, DType dtype, long rows) {
    return new Call(8).present().put(device).present().put(dtype).put(rows).absent().run();
  }

  /**
   * Makes a matrix with ones on its diagonal and zeros elsewhere, {@code float32} by default. It is
   * square unless {@code columns} is given.
   */
  public static NDArray eye(Device device, DType dtype, long rows, long columns) {
    return new Call(8)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(rows)
        .present()
        .put(columns)
        .run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(double x, NDArray other) {
    return new Call(16).operand(x).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(long x, NDArray other) {
    return new Call(16).operand(x).operand(other).run();
  }

  /** Adds elementwise. Integers wrap, and for booleans it is logical or. */
  public static NDArray add(Scalar x, NDArray other) {
    return new Call(16).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(double x, NDArray other) {
    return new Call(17).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(long x, NDArray other) {
    return new Call(17).operand(x).operand(other).run();
  }

  /** Subtracts elementwise. Integers wrap, and two booleans are an error. */
  public static NDArray sub(Scalar x, NDArray other) {
    return new Call(17).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(double x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(long x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Multiplies elementwise. Integers wrap, and for booleans it is logical and. */
  public static NDArray mul(Scalar x, NDArray other) {
    return new Call(18).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(double x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(long x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Divides elementwise. Integers and booleans give {@code float64}. */
  public static NDArray div(Scalar x, NDArray other) {
    return new Call(19).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(double x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(long x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Divides elementwise and rounds down. An integer divided by zero gives zero. */
  public static NDArray floorDivide(Scalar x, NDArray other) {
    return new Call(20).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(double x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(long x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Gives what is left after dividing and rounding down, which has the sign of the divisor. */
  public static NDArray remainder(Scalar x, NDArray other) {
    return new Call(21).operand(x).operand(other).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(double x, NDArray exponent) {
    return new Call(22).operand(x).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(long x, NDArray exponent) {
    return new Call(22).operand(x).operand(exponent).run();
  }

  /** Raises to a power elementwise. A negative power of an integer is an error. */
  public static NDArray pow(Scalar x, NDArray exponent) {
    return new Call(22).operand(x).operand(exponent).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(double x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(long x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Gives the greater of each pair of elements, or NaN if either is NaN. */
  public static NDArray maximum(Scalar x, NDArray other) {
    return new Call(23).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(double x, NDArray other) {
    return new Call(24).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(long x, NDArray other) {
    return new Call(24).operand(x).operand(other).run();
  }

  /** Gives the lesser of each pair of elements, or NaN if either is NaN. */
  public static NDArray minimum(Scalar x, NDArray other) {
    return new Call(24).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(double x, NDArray other) {
    return new Call(55).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(long x, NDArray other) {
    return new Call(55).operand(x).operand(other).run();
  }

  /**
   * Gives the angle of the point whose ordinate is {@code x} and whose abscissa is {@code other},
   * from -π to π, within 1.5 ULP.
   */
  public static NDArray atan2(Scalar x, NDArray other) {
    return new Call(55).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(double x, NDArray other) {
    return new Call(56).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(long x, NDArray other) {
    return new Call(56).operand(x).operand(other).run();
  }

  /** Gives {@code sqrt(x² + other²)} elementwise with no needless overflow, within 1.5 ULP. */
  public static NDArray hypot(Scalar x, NDArray other) {
    return new Call(56).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(double x, NDArray other) {
    return new Call(57).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(long x, NDArray other) {
    return new Call(57).operand(x).operand(other).run();
  }

  /** Gives {@code log(exp(x) + exp(other))} elementwise, with no needless overflow. */
  public static NDArray logaddexp(Scalar x, NDArray other) {
    return new Call(57).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(double x, NDArray other) {
    return new Call(58).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(long x, NDArray other) {
    return new Call(58).operand(x).operand(other).run();
  }

  /** Gives the magnitude of {@code x} with the sign of {@code other}, elementwise. */
  public static NDArray copysign(Scalar x, NDArray other) {
    return new Call(58).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(double x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(long x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /** Gives the float next to each element, in the direction of {@code other}. */
  public static NDArray nextafter(Scalar x, NDArray other) {
    return new Call(59).operand(x).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(double x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(long x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives the bitwise and of integers or booleans. */
  public static NDArray bitwiseAnd(Scalar x, NDArray other) {
    return new Call(60).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(double x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(long x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives the bitwise or of integers or booleans. */
  public static NDArray bitwiseOr(Scalar x, NDArray other) {
    return new Call(61).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(double x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(long x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /** Gives the bitwise exclusive or of integers or booleans. */
  public static NDArray bitwiseXor(Scalar x, NDArray other) {
    return new Call(62).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(double x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(long x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /**
   * Shifts integers left by {@code other} bits. A count past their width, or a negative one, gives
   * 0.
   */
  public static NDArray bitwiseLeftShift(Scalar x, NDArray other) {
    return new Call(63).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(double x, NDArray other) {
    return new Call(64).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(long x, NDArray other) {
    return new Call(64).operand(x).operand(other).run();
  }

  /**
   * Shifts integers right by {@code other} bits, keeping their sign. A count past their width, or a
   * negative one, gives 0 or -1.
   */
  public static NDArray bitwiseRightShift(Scalar x, NDArray other) {
    return new Call(64).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(double x, NDArray other) {
    return new Call(66).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(long x, NDArray other) {
    return new Call(66).operand(x).operand(other).run();
  }

  /** Tests {@code ==} elementwise. NaN equals nothing. */
  public static NDArray equal(Scalar x, NDArray other) {
    return new Call(66).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(double x, NDArray other) {
    return new Call(67).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(long x, NDArray other) {
    return new Call(67).operand(x).operand(other).run();
  }

  /** Tests {@code !=} elementwise. NaN differs from everything. */
  public static NDArray notEqual(Scalar x, NDArray other) {
    return new Call(67).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(double x, NDArray other) {
    return new Call(68).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(long x, NDArray other) {
    return new Call(68).operand(x).operand(other).run();
  }

  /** Tests {@code <} elementwise. */
  public static NDArray less(Scalar x, NDArray other) {
    return new Call(68).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(double x, NDArray other) {
    return new Call(69).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(long x, NDArray other) {
    return new Call(69).operand(x).operand(other).run();
  }

  /** Tests {@code <=} elementwise. */
  public static NDArray lessEqual(Scalar x, NDArray other) {
    return new Call(69).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(double x, NDArray other) {
    return new Call(70).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(long x, NDArray other) {
    return new Call(70).operand(x).operand(other).run();
  }

  /** Tests {@code >} elementwise. */
  public static NDArray greater(Scalar x, NDArray other) {
    return new Call(70).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(double x, NDArray other) {
    return new Call(71).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(long x, NDArray other) {
    return new Call(71).operand(x).operand(other).run();
  }

  /** Tests {@code >=} elementwise. */
  public static NDArray greaterEqual(Scalar x, NDArray other) {
    return new Call(71).operand(x).operand(other).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, NDArray b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, double b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, long b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, NDArray a, Scalar b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, NDArray b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, double b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, long b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, double a, Scalar b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, NDArray b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, double b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, long b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, long a, Scalar b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, NDArray b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, double b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, long b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Takes {@code a} where {@code condition} is nonzero, and {@code b} elsewhere. All three
   * broadcast together.
   */
  public static NDArray where(NDArray condition, Scalar a, Scalar b) {
    return new Call(76).put(condition).operand(a).operand(b).run();
  }

  /**
   * Gives the sizes of {@code x} as an {@code int64} vector on its device. Unlike reading its
   * shape, this fixes no size in a trace or a symbol.
   */
  public static NDArray shapeOf(NDArray x) {
    return new Call(118).put(x).run();
  }

  /**
   * Gives the size of one {@code axis} of {@code x}, as an {@code int64} array of rank 0 on its
   * device. Unlike reading that size, this does not fix it in a trace or a symbol.
   */
  public static NDArray dimOf(NDArray x, int axis) {
    return new Call(119).put(x).put(axis).run();
  }

  /**
   * Joins {@code arrays} along an existing {@code axis}. Their other sizes must be equal.
   *
   * <p>Here {@code axis} is 0.
   */
  public static NDArray concat(List<NDArray> arrays) {
    return new Call(123).put(arrays).put(0).run();
  }

  /** Joins {@code arrays} along an existing {@code axis}. Their other sizes must be equal. */
  public static NDArray concat(List<NDArray> arrays, int axis) {
    return new Call(123).put(arrays).put(axis).run();
  }

  /**
   * Joins {@code arrays}, which must have equal shapes, along a new {@code axis}.
   *
   * <p>Here {@code axis} is 0.
   */
  public static NDArray stack(List<NDArray> arrays) {
    return new Call(124).put(arrays).put(0).run();
  }

  /** Joins {@code arrays}, which must have equal shapes, along a new {@code axis}. */
  public static NDArray stack(List<NDArray> arrays, int axis) {
    return new Call(124).put(arrays).put(axis).run();
  }

  /** Gives a list of {@code arrays}, each broadcast to their common shape. They share storage. */
  public static List<NDArray> broadcastArrays(List<NDArray> arrays) {
    return new Call(129).put(arrays).runForList();
  }

  /**
   * Gives a list of coordinate grids, one for each of {@code arrays}. With the {@code indexing}
   * {@code ij}, each varies along the axis of its number; with {@code xy}, the first two axes are
   * exchanged.
   *
   * <p>Here {@code indexing} is "xy".
   */
  public static List<NDArray> meshgrid(List<NDArray> arrays) {
    return new Call(138).put(arrays).text("xy").runForList();
  }

  /**
   * Gives a list of coordinate grids, one for each of {@code arrays}. With the {@code indexing}
   * {@code ij}, each varies along the axis of its number; with {@code xy}, the first two axes are
   * exchanged.
   */
  public static List<NDArray> meshgrid(List<NDArray> arrays, String indexing) {
    return new Call(138).put(arrays).text(indexing).runForList();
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
    return new Call(147).text(subscripts).put(operands).run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   */
  public static NDArray scaledDotProductAttention(NDArray query, NDArray key, NDArray value) {
    return new Call(177).put(query).put(key).put(value).absent().put(false).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Here {@code causal} is false.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, double scale) {
    return new Call(177)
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
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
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
    return new Call(177).put(query).put(key).put(value).nullable(mask).put(false).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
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
    return new Call(177)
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
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
   *
   * <p>The scores are computed a few queries at a time, so memory grows only in proportion to the
   * number of keys.
   *
   * <p>Take care: a null {@code mask} is left out, and is no error. {@code Map.get} gives null for
   * a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray scaledDotProductAttention(
      NDArray query, NDArray key, NDArray value, @Nullable NDArray mask, boolean causal) {
    return new Call(177).put(query).put(key).put(value).nullable(mask).put(causal).absent().run();
  }

  /**
   * Gives {@code softmax(scale * matmul(query, transposed key) + mask)} times {@code value}, for
   * shapes {@code (..., queries, features)}, {@code (..., keys, features)} and {@code (..., keys,
   * outputs)} whose leading axes broadcast. By default {@code scale} is {@code 1 / sqrt(features)}.
   *
   * <p>{@code mask} broadcasts to {@code (..., queries, keys)}. A float mask is added to the
   * scores, and a boolean one is true where a query may see a key. With {@code causal}, query
   * {@code i} also sees no key after key {@code i}. A query that sees no key gives zeros.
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
    return new Call(177)
        .put(query)
        .put(key)
        .put(value)
        .nullable(mask)
        .put(causal)
        .present()
        .put(scale)
        .run();
  }
}
