package dev.tenure.internal.bridge;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.graph.Operator;
import dev.tenure.internal.io.Pipe;
import dev.tenure.internal.loader.Loader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The native methods for arrays, graphs and memory, which rust/jni implements.
 *
 * <p>The public ones are safe with any arguments: an id is a handle into a table, and a stale or
 * made-up one throws. An {@code arena} is the id of a workspace, or 0 for none. Any method that
 * allocates may throw {@link Shortage}.
 */
public final class Native extends NativeMethods {
  /** The id of the default generator. The table never issues it, so it cannot be freed. */
  public static final long DEFAULT_GENERATOR = 1;

  private static final List<DType> DTYPES = List.of(DType.values());

  private static final Map<Class<?>, DType> ELEMENT_TYPES =
      Map.of(
          boolean[].class, DType.BOOL,
          byte[].class, DType.INT8,
          short[].class, DType.INT16,
          char[].class, DType.UINT16,
          int[].class, DType.INT32,
          long[].class, DType.INT64,
          float[].class, DType.FLOAT32,
          double[].class, DType.FLOAT64);

  static {
    startOrReject(Loader.load());
    // Linking a method takes a deep stack, and this one must work when there is little left.
    free(0);
  }

  private Native() {}

  private static void startOrReject(String source) {
    long fingerprint;
    try {
      fingerprint = start(Runtime.getRuntime().maxMemory());
    } catch (UnsatisfiedLinkError missing) {
      throw Loader.reject(source + " is not Tenure's native library", missing);
    }
    if (fingerprint != Catalogue.FINGERPRINT) {
      throw Loader.reject(
          source
              + " ("
              + info().lines().findFirst().orElse("")
              + ") belongs to another version of Tenure than these classes. Keep one Tenure jar on"
              + " the class path, and use the library that is in it.",
          null);
    }
  }

  /** Sets up logging and the default limits, and returns the catalogue's fingerprint. */
  private static native long start(long maxHeap);

  /** Loads the library, for another class that has native methods. */
  public static void link() {}

  /** Returns the number by which a dtype crosses. A test pins the order on both sides. */
  @SuppressWarnings("EnumOrdinal")
  public static int code(DType dtype) {
    return dtype.ordinal();
  }

  /** Undoes {@link #code}. */
  public static DType dtype(long code) {
    return DTYPES.get((int) code);
  }

  public static native int promote(int dtype, int other);

  public static native String info();

  /** Opens a CUDA device. Here and below, a device crosses as its index. */
  public static native void openDevice(int index);

  public static native long[] availableDevices();

  public static native void synchronize(int device);

  public static native int threads();

  public static native void setThreads(int count);

  /** Runs an operation whose arguments fit four words, and returns the id of its result. */
  public static native long call(int operation, long arena, long a, long b, long c, long d);

  /** As {@link #call}, for the commonest arguments: the ids of two arrays. */
  public static native long callOnTwo(int operation, long arena, long a, long b);

  /** As {@link #call}, with the first {@code count} of {@code words}. */
  public static native long callMany(int operation, long arena, long[] words, int count);

  /** As {@link #callMany}, for an operation that gives several arrays. */
  public static native long[] callForList(int operation, long arena, long[] words, int count);

  /** Changes part of an array. The words are its id, an index and an operand. */
  public static native void set(long[] words, int count);

  /** Frees a resource, unless that has been done. */
  public static native void free(long id);

  /** Frees the first {@code count} of {@code ids}, in order. */
  public static native void freeAll(long[] ids, int count);

  /** Returns the sizes of an array's axes, followed by its dtype and its device. */
  public static native long[] describe(long id);

  /**
   * Returns two numbers for each resource: the bytes of elements and of bookkeeping that it keeps
   * alive. What several share goes to the first.
   */
  public static native long[] weigh(long[] ids);

  /** Copies an array's data to {@code arena} if it lies in another workspace. */
  public static native void relocate(long id, long arena);

  public static native String print(long id);

  /** Returns the bits of a scalar, or of a one-element array, as a boolean, long or double. */
  public static native long item(long id, int dtype);

  public static native long newScalar(int dtype, long bits);

  public static native void setScalar(long id, int dtype, long bits);

  public static native long newGenerator(long seed);

  public static native void setGeneratorState(long id, long seed, long draws);

  /** Returns the seed, and the number of draws. */
  public static native long[] generatorState(long id);

  /**
   * Begins a recording, for the code of a {@code Recording.Purpose} and what {@code
   * Mode.unpausedThread} gives.
   */
  public static native long newRecording(int purpose, @Nullable String thread);

  /** Notes that a recording's thread begins a pause, or ends one. */
  public static native void setPaused(long recording, boolean paused);

  /** As {@link #callMany}, but records the operation. */
  public static native long record(int operation, long recording, long[] words, int count);

  /** As {@link #callOnTwo}, but records the operation. */
  public static native long recordOnTwo(int operation, long recording, long a, long b);

  /** As {@link #callForList}, but records the operation. */
  public static native long[] recordForList(int operation, long recording, long[] words, int count);

  /** As {@link #set}, but records the change. */
  public static native void recordSet(long recording, long[] words, int count);

  /** Notes that Java has read the {@code axes}, one bit for each, or the size of an array. */
  public static native void guard(long recording, long array, long axes, boolean size);

  /** Returns the same values, as arrays that a gradient can be taken with respect to. */
  public static native long[] watch(long recording, long[] arrays);

  /**
   * Returns whether a gradient can flow from an output to the arrays watched with {@code input}.
   */
  public static native boolean reaches(long recording, long output, long input);

  /** Records a derivative of a {@code Derivative}'s kind. The seeds are cotangents or tangents. */
  public static native long[] differentiate(
      long recording, int kind, long[] outputs, long[] seeds, long[] watched);

  /** Returns a stand-in for each output, and then for the cotangent of each. */
  public static native long[] standIns(long recording, long[] outputs);

  /** Returns the outputs, with the gradients of the arguments that were recorded on stand-ins. */
  public static native long[] withGradients(
      long recording, long[] outputs, long[] arguments, long[] standIns, long[] gradients);

  /** Computes pending results, and whatever the recording has assigned, in one plan. */
  public static native long[] settle(long recording, long[] results);

  public static native long extract(
      long recording, String[] inputNames, long[] inputs, String[] outputNames, long[] outputs);

  public static native Object[] symbolNames(long symbol, boolean outputs);

  /**
   * Returns 1 if it takes a key after its inputs, and otherwise 0. The dtype, the rank and the
   * sizes of each input follow, where -1 stands for any.
   */
  public static native long[] symbolInputs(long symbol);

  /** Returns a {@code long[]} of ids, followed by the name of each. */
  public static native Object[] symbolConstants(long symbol);

  public static native long symbolWithInputs(long symbol, String[] names);

  public static native long symbolWithConstants(long symbol, String[] names, long[] values);

  public static native long symbolTo(long symbol, int device);

  public static native String symbolText(long symbol, boolean dot);

  public static native long[] runSymbol(long symbol, long arena, long[] inputs);

  public static native long[] replaySymbol(long symbol, long recording, long[] inputs);

  public static native void saveSymbol(long symbol, String path) throws IOException;

  public static native long loadSymbol(String path, Operator[] operators) throws IOException;

  public static native void writeSymbol(long symbol, Pipe target) throws IOException;

  public static native long readSymbol(String name, Pipe source, Operator[] operators)
      throws IOException;

  /** Begins to record the body of a loop or a branch in {@code outer}. */
  public static native long newBody(long outer);

  /** Returns what stands for each input of a body. A scan has so many arrays of {@code state}. */
  public static native long[] bodyInputs(long body, int construct, int state, long[] operands);

  /** Records a loop or a branch, from bodies whose scopes have closed, and returns its results. */
  public static native long[] control(
      long outer, int construct, int state, long[] bodies, long[] operands);

  public static native long newCompiled(boolean shapeless);

  public static native void keepSignatures(long function, int count);

  public static native void relaxRounding(long function);

  /** Returns what stands for each input in a trace. */
  public static native long[] traceInputs(long trace, long[] inputs);

  public static native void traceOutputs(long trace, long[] outputs);

  /** Gives a compiled function a trace whose scope has closed. */
  public static native void install(long function, long trace);

  /** Returns the outputs. Here and below, null means that the function must be traced first. */
  public static native long @Nullable [] callCompiled(long function, long arena, long[] inputs);

  /**
   * Returns a {@code long[]} of each kernel's nanoseconds, 1 if a run takes more memory than is
   * known and else 0, the activations' bytes and each scratch slot's. The description of each
   * kernel follows.
   */
  public static native Object @Nullable [] report(long function, long[] inputs, int runs);

  /**
   * Returns a {@code long[]} of the ids of all values, another that has for each operation the
   * range of its outputs among those and the count and the positions of its inputs, and then each
   * name.
   */
  public static native Object @Nullable [] observe(long function, long[] inputs);

  /** Copies a Java array of primitives, and returns the id of the copy. */
  public static long fromJava(long arena, Object data, long[] shape) {
    return copyIn(arena, data, elementType(data), shape);
  }

  /** Casts and copies {@code count} elements, from the {@code first}, into a Java array. */
  public static void toJava(long id, long first, Object target, int offset, int count) {
    copyOut(id, first, target, elementType(target), offset, count);
  }

  private static int elementType(Object array) {
    DType dtype = ELEMENT_TYPES.get(array.getClass());
    if (dtype == null) {
      throw new ArgumentException(
          array.getClass().getTypeName() + " is not an array of primitives");
    }
    return code(dtype);
  }

  private static native long copyIn(long arena, Object data, int dtype, long[] shape);

  private static native void copyOut(
      long id, long first, Object target, int dtype, int offset, int count);

  /** Makes an array of the elements that {@code source} gives. */
  public static native long fromPipe(long arena, Pipe source, int dtype, long[] shape);

  /** Gives {@code target} a run of an array's elements, cast to {@code dtype}. */
  public static native void readRange(long id, long first, long count, Pipe target, int dtype);

  /** Changes a run of an array's elements to those of {@code dtype} that {@code source} gives. */
  public static native void writeRange(long id, long first, long count, Pipe source, int dtype);

  /** Returns the counters, in the order that {@code MemoryStats} reads. */
  public static native long[] stats(int device);

  /** Returns roughly the native bytes that are in use, bookkeeping included. */
  public static native long footprint();

  public static native void setLimit(int device, long bytes);

  public static native void setCacheLimit(int device, long bytes);

  public static native void trim();

  /**
   * Makes an array of so many bytes, which are counted but never written. Nothing may read them.
   */
  public static native long reserve(long bytes);

  public static native void resetPeak();

  /** Makes an arena from the settings in the order that {@code WorkspaceConfig} writes. */
  public static native long newArena(
      int device, long[] settings, double overallocation, @Nullable String directory);

  public static native void spillEverything(long arena, boolean on);

  public static native void endCycle(long arena);

  /** Returns the counters, in the order that {@code WorkspaceStats} reads. */
  public static native long[] arenaStats(long arena);
}
