package dev.tenure;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Java's primitive types, and what differs between their arrays, boxes and buffers. */
enum Primitive {
  BOOLEAN(DType.BOOL, boolean.class, Boolean.class),
  BYTE(DType.INT8, byte.class, Byte.class),
  SHORT(DType.INT16, short.class, Short.class),
  CHAR(DType.UINT16, char.class, Character.class),
  INT(DType.INT32, int.class, Integer.class),
  LONG(DType.INT64, long.class, Long.class),
  FLOAT(DType.FLOAT32, float.class, Float.class),
  DOUBLE(DType.FLOAT64, double.class, Double.class);

  private static final List<Primitive> ALL = Arrays.asList(values());

  final DType dtype;
  final Class<?> type;
  final Class<?> box;

  Primitive(DType dtype, Class<?> type, Class<?> box) {
    this.dtype = dtype;
    this.type = type;
    this.box = box;
  }

  /** Returns the one that a primitive class or its box stands for, if any. */
  static @Nullable Primitive of(Class<?> type) {
    for (Primitive primitive : ALL) {
      if (type == primitive.type || type == primitive.box) {
        return primitive;
      }
    }
    return null;
  }

  /** Returns the type of a buffer's elements. There are seven kinds, and no others can be made. */
  static Primitive of(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return BYTE;
    } else if (buffer instanceof ShortBuffer) {
      return SHORT;
    } else if (buffer instanceof CharBuffer) {
      return CHAR;
    } else if (buffer instanceof IntBuffer) {
      return INT;
    } else if (buffer instanceof LongBuffer) {
      return LONG;
    }
    return buffer instanceof FloatBuffer ? FLOAT : DOUBLE;
  }

  /** Returns the integer type that can carry the bits of {@code dtype}, or of one of its parts. */
  static Primitive carrying(DType dtype) {
    return switch (dtype.itemSize() / dtype.parts()) {
      case 1 -> BYTE;
      case 2 -> SHORT;
      case 4 -> INT;
      default -> LONG;
    };
  }

  /** Returns the remaining bytes as elements of this type, in the byte order of {@code bytes}. */
  Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case BOOLEAN, BYTE -> bytes.slice();
      case SHORT -> bytes.asShortBuffer();
      case CHAR -> bytes.asCharBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  /** Returns part of an array of this type, which is not {@code boolean}, as a buffer. */
  Buffer wrap(Object array, int offset, int count) {
    return switch (this) {
      case BOOLEAN, BYTE -> ByteBuffer.wrap((byte[]) array, offset, count);
      case SHORT -> ShortBuffer.wrap((short[]) array, offset, count);
      case CHAR -> CharBuffer.wrap((char[]) array, offset, count);
      case INT -> IntBuffer.wrap((int[]) array, offset, count);
      case LONG -> LongBuffer.wrap((long[]) array, offset, count);
      case FLOAT -> FloatBuffer.wrap((float[]) array, offset, count);
      case DOUBLE -> DoubleBuffer.wrap((double[]) array, offset, count);
    };
  }

  /** Appends what remains of one buffer of this type to another, and returns the latter. */
  Buffer copy(Buffer from, Buffer to) {
    return switch (this) {
      case BOOLEAN, BYTE -> ((ByteBuffer) to).put((ByteBuffer) from);
      case SHORT -> ((ShortBuffer) to).put((ShortBuffer) from);
      case CHAR -> ((CharBuffer) to).put((CharBuffer) from);
      case INT -> ((IntBuffer) to).put((IntBuffer) from);
      case LONG -> ((LongBuffer) to).put((LongBuffer) from);
      case FLOAT -> ((FloatBuffer) to).put((FloatBuffer) from);
      case DOUBLE -> ((DoubleBuffer) to).put((DoubleBuffer) from);
    };
  }

  /** Appends a box of this type to a {@linkplain #view view}, and returns the view. */
  Buffer put(Object value, Buffer to) {
    return switch (this) {
      case BOOLEAN -> ((ByteBuffer) to).put((byte) ((Boolean) value ? 1 : 0));
      case BYTE -> ((ByteBuffer) to).put((Byte) value);
      case SHORT -> ((ShortBuffer) to).put((Short) value);
      case CHAR -> ((CharBuffer) to).put((Character) value);
      case INT -> ((IntBuffer) to).put((Integer) value);
      case LONG -> ((LongBuffer) to).put((Long) value);
      case FLOAT -> ((FloatBuffer) to).put((Float) value);
      case DOUBLE -> ((DoubleBuffer) to).put((Double) value);
    };
  }
}
