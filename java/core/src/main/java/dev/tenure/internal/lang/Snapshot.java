package dev.tenure.internal.lang;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one of the JDK's mutable containers held at some time. Floats are compared bit by bit. */
final class Snapshot {
  /** The container's class, and then its contents. */
  private final Object[] state;

  private Snapshot(Object container, Object contents) {
    this.state = new Object[] {container.getClass(), contents};
  }

  /** Returns a snapshot of an array, a buffer or a collection, and any other value as it is. */
  static @Nullable Object of(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Object contents = contentsOf(value);
    return contents == null ? value : new Snapshot(value, contents);
  }

  private static @Nullable Object contentsOf(Object value) {
    Class<?> type = value.getClass();
    if (value instanceof Object[] items) {
      return ofEach(Arrays.stream(items));
    }
    if (type.isArray()) {
      Object copy = Array.newInstance(type.componentType(), Array.getLength(value));
      System.arraycopy(value, 0, copy, 0, Array.getLength(value));
      return copy;
    }
    // Clojure's collections are Java's too, but they do not change.
    if (type.getClassLoader() != null) {
      return null;
    }
    if (value instanceof Collection<?> items) {
      return ofEach(items.stream());
    }
    if (value instanceof Map<?, ?> map) {
      return ofEach(Stream.concat(map.keySet().stream(), map.values().stream()));
    }
    return value instanceof Buffer buffer ? remaining(buffer) : null;
  }

  private static Object ofEach(Stream<?> items) {
    return items.<@Nullable Object>map(Snapshot::of).toArray();
  }

  private static Object remaining(Buffer buffer) {
    int from = buffer.position();
    int count = buffer.remaining();
    if (buffer instanceof DoubleBuffer doubles) {
      return DoubleBuffer.allocate(count).put(0, doubles, from, count).array();
    } else if (buffer instanceof FloatBuffer floats) {
      return FloatBuffer.allocate(count).put(0, floats, from, count).array();
    } else if (buffer instanceof LongBuffer longs) {
      return LongBuffer.allocate(count).put(0, longs, from, count).array();
    } else if (buffer instanceof IntBuffer ints) {
      return IntBuffer.allocate(count).put(0, ints, from, count).array();
    } else if (buffer instanceof ShortBuffer shorts) {
      return ShortBuffer.allocate(count).put(0, shorts, from, count).array();
    } else if (buffer instanceof ByteBuffer bytes) {
      byte[] copy = ByteBuffer.allocate(count).put(0, bytes, from, count).array();
      return new Object[] {bytes.order(), copy};
    }
    return CharBuffer.allocate(count).put(0, (CharBuffer) buffer, from, count).array();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Snapshot snapshot && Arrays.deepEquals(state, snapshot.state);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(state);
  }
}
