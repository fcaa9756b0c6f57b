package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeCalls;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.ScopeStack;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a catalogue operation. It packs the arguments into the {@code long}s that
 * rust/jni/src/words.rs reads, and keeps the resources among them reachable until it returns.
 *
 * <p>The first few of each are fields, so that a typical call allocates no array and passes JNI
 * nothing but primitives.
 */
final class Call {
  private static final int INLINE_WORDS = 4;

  /** The most words that {@link NativeCalls#callWide} takes. */
  private static final int WIDE_WORDS = 16;

  /** The tag of an operand that is a handle. That of a number is its dtype's ordinal. */
  private static final long HANDLE = -1;

  private static final int NO_OPERATION = -1;

  /** The position of whichever argument is an index. */
  static final int INDEX = -1;

  /** The part that is all of an argument. */
  static final int WHOLE = -1;

  private final int operation;
  private int count;
  private long word0;
  private long word1;
  private long word2;
  private long word3;
  private long word4;
  private long word5;
  private long @Nullable [] words;
  private @Nullable Resource first;
  private @Nullable Resource second;
  private @Nullable List<Resource> others;
  private @Nullable List<Source> sources;

  /**
   * An array whose elements a recording is to put in the place of an argument, or a part of one.
   */
  private record Source(int position, int part, NDArray array) {}

  Call(int operation) {
    this.operation = operation;
  }

  /** Runs an operation on just two arrays, which is common enough to deserve no {@code Call}. */
  static NDArray onTwo(int operation, NDArray a, NDArray b) {
    requireNonNull(a, "an operand is null");
    requireNonNull(b, "an operand is null");
    ScopeStack stack = ScopeStack.get();
    stack.checkCancelled();
    Recording recording = stack.recording();
    Scope scope = stack.current();
    long arena = Scope.arenaOf(scope);
    long id;
    try {
      id =
          recording != null
              ? recordOnTwo(operation, recording, a, b)
              : Native.callOnTwo(operation, arena, a.id(), b.id());
    } catch (Shortage shortage) {
      id = Collector.retry(shortage, () -> Native.callOnTwo(operation, arena, a.id(), b.id()));
    } finally {
      Reference.reachabilityFence(a);
      Reference.reachabilityFence(b);
    }
    try {
      return NDArray.adopt(id, scope);
    } catch (StackOverflowError overflow) {
      // There was room for a native call from this frame, though perhaps none from a deeper one.
      Native.free(id);
      throw overflow;
    }
  }

  private static long recordOnTwo(int operation, Recording recording, NDArray a, NDArray b) {
    return Batch.fenced(() -> Native.recordOnTwo(operation, recording.id(), a.id(), b.id()));
  }

  /** Begins a change to {@code target}: an index and an operand follow, and then {@link #set}. */
  static Call updating(NDArray target) {
    return new Call(NO_OPERATION).put(target);
  }

  Call put(long word) {
    switch (count) {
      case 0 -> word0 = word;
      case 1 -> word1 = word;
      case 2 -> word2 = word;
      case 3 -> word3 = word;
      case 4 -> word4 = word;
      case 5 -> word5 = word;
      default -> words()[count] = word;
    }
    count++;
    return this;
  }

  Call put(double value) {
    return put(Double.doubleToRawLongBits(value));
  }

  Call put(boolean flag) {
    return put(flag ? 1 : 0);
  }

  Call put(DType dtype) {
    return put(Native.code(requireNonNull(dtype, "the dtype is null")));
  }

  Call put(Device device) {
    return put(requireNonNull(device, "the device is null").index());
  }

  Call put(Resource resource) {
    long id = requireNonNull(resource, "an operand is null").id();
    if (first == null) {
      first = resource;
    } else if (second == null) {
      second = resource;
    } else {
      others = others == null ? new ArrayList<>() : others;
      others.add(resource);
    }
    return put(id);
  }

  Call put(List<NDArray> arrays) {
    NDArray[] snapshot =
        requireNonNull(arrays, "the list of arrays is null").toArray(new NDArray[0]);
    put(snapshot.length);
    for (NDArray array : snapshot) {
      put(array);
    }
    return this;
  }

  Call put(int[] axes) {
    put(requireNonNull(axes, "the axes are null").length);
    for (int axis : axes) {
      put(axis);
    }
    return this;
  }

  Call put(long[] sizes) {
    put(requireNonNull(sizes, "the shape is null").length);
    for (long size : sizes) {
      put(size);
    }
    return this;
  }

  Call put(Shape shape) {
    return put(requireNonNull(shape, "the shape is null").toArray());
  }

  Call put(String index) {
    return put(IndexParser.shared(index));
  }

  Call put(Index[] index) {
    put(requireNonNull(index, "the index is null").length);
    for (int n = 0; n < index.length; n++) {
      requireNonNull(index[n], "an item of the index is null").encode(this, n);
    }
    return this;
  }

  /**
   * Returns the integers to put for the argument at {@code position}, or for a {@code part} of it:
   * the elements of {@code source}. A recording reads those itself, and gets a lone 1 meanwhile.
   */
  long[] integers(int position, int part, IntegerSource source) {
    if (Recording.current() == null) {
      return source.read();
    }
    sources = sources == null ? new ArrayList<>() : sources;
    sources.add(new Source(position, part, source.array()));
    return new long[] {1};
  }

  /** Puts the sources after the arguments, where rust/jni/src/dynamic.rs reads them. */
  private void putSources() {
    if (sources != null) {
      sources.forEach(source -> put(source.position).put(source.part).put(source.array));
      sources = null;
    }
  }

  Call operand(Resource arrayOrScalar) {
    return put(HANDLE).put(arrayOrScalar);
  }

  Call operand(double value) {
    return put(DType.FLOAT64).put(value);
  }

  Call operand(long value) {
    return put(DType.INT64).put(value);
  }

  Call operand(boolean value) {
    return put(DType.BOOL).put(value);
  }

  Call text(String text) {
    put(requireNonNull(text, "a string is null").codePointCount(0, text.length()));
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      put(text.codePointAt(i));
    }
    return this;
  }

  Call nullable(@Nullable NDArray array) {
    return array == null ? absent() : present().put(array);
  }

  Call nullable(long @Nullable [] sizes) {
    return sizes == null ? absent() : present().put(sizes);
  }

  Call nullable(int @Nullable [] axes) {
    return axes == null ? absent() : present().put(axes);
  }

  Call present() {
    return put(true);
  }

  Call absent() {
    return put(false);
  }

  Call axesIfAny(int[] axes) {
    return requireNonNull(axes, "the axes are null").length == 0 ? absent() : present().put(axes);
  }

  /** Runs the operation, and gives its result to the current scope. */
  NDArray run() {
    ScopeStack stack = ScopeStack.get();
    stack.checkCancelled();
    Recording recording = stack.recording();
    Scope scope = stack.current();
    long arena = Scope.arenaOf(scope);
    long id;
    try {
      id = invoke(recording, arena);
    } catch (Shortage shortage) {
      id = Collector.retry(shortage, () -> invoke(recording, arena));
    }
    try {
      return NDArray.adopt(id, scope);
    } catch (StackOverflowError overflow) {
      // There was room for a native call from this frame, though perhaps none from a deeper one.
      Native.free(id);
      throw overflow;
    }
  }

  /** As {@link #run}, for an operation that gives several arrays. */
  List<NDArray> runForList() {
    Recording recording = Recording.current();
    long arena = Scope.arenaOf(Scope.current());
    putSources();
    return Batch.from(
        () ->
            recording == null
                ? Native.callForList(operation, arena, words(), count)
                : Native.recordForList(operation, recording.id(), words(), count));
  }

  /** Makes the change that {@link #updating} began. */
  void set() {
    ScopeStack stack = ScopeStack.get();
    stack.checkCancelled();
    Recording recording = stack.recording();
    Batch.fenced(
        () -> {
          if (recording == null && count <= WIDE_WORDS) {
            var unused = callWide(0);
          } else if (recording == null) {
            Native.set(words(), count);
          } else {
            putSources();
            Native.recordSet(recording.id(), words(), count);
            recording.noteAssignment(requireNonNull(first).handle);
          }
          return this;
        });
  }

  private long invoke(@Nullable Recording recording, long arena) {
    try {
      if (recording != null) {
        putSources();
        return Native.record(operation, recording.id(), words(), count);
      }
      if (count <= INLINE_WORDS) {
        return Native.call(operation, arena, word0, word1, word2, word3);
      }
      return count <= WIDE_WORDS
          ? callWide(arena)
          : Native.callMany(operation, arena, words(), count);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private long callWide(long arena) {
    if (words == null) {
      return NativeCalls.callWide(
          operation, arena, word0, word1, word2, word3, word4, word5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }
    long[] w = words;
    return NativeCalls.callWide(
        operation, arena, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
        w[12], w[13], w[14], w[15]);
  }

  /** Returns all the words in one array, with room for another. */
  private long[] words() {
    if (words == null) {
      words = new long[] {word0, word1, word2, word3, word4, word5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    } else if (count == words.length) {
      words = Arrays.copyOf(words, 2 * count);
    }
    return words;
  }
}
