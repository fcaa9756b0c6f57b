package dev.tenure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;

/** Decodes the keys and values of a GGUF file, whose lengths, types and depth have been checked. */
final class GgufMetadata {
  private GgufMetadata() {}

  static Map<String, Object> decode(byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    Map<String, Object> metadata = new LinkedHashMap<>();
    while (in.hasRemaining()) {
      metadata.put(text(in), value(in, in.getInt()));
    }
    return Collections.unmodifiableMap(metadata);
  }

  private static Object value(ByteBuffer in, int type) {
    return switch (type) {
      case 0 -> Byte.toUnsignedLong(in.get());
      case 1 -> (long) in.get();
      case 2 -> Short.toUnsignedLong(in.getShort());
      case 3 -> (long) in.getShort();
      case 4 -> Integer.toUnsignedLong(in.getInt());
      case 5 -> (long) in.getInt();
      case 6 -> (double) in.getFloat();
      case 7 -> in.get() != 0;
      case 8 -> text(in);
      case 9 -> list(in, in.getInt(), (int) in.getLong());
      case 10 -> unsigned(in.getLong());
      case 11 -> in.getLong();
      default -> in.getDouble();
    };
  }

  private static Object unsigned(long bits) {
    return bits < 0 ? new BigInteger(Long.toUnsignedString(bits)) : (Object) bits;
  }

  private static String text(ByteBuffer in) {
    return textAt(in, skipText(in));
  }

  /** Returns where it started. */
  private static int skipText(ByteBuffer in) {
    int start = in.position();
    in.position(start + Long.BYTES + in.getInt(start));
    return start;
  }

  /** The length has 64 bits, of which only the low ones can be set. */
  private static String textAt(ByteBuffer in, int start) {
    return new String(in.array(), in.arrayOffset() + start + Long.BYTES, in.getInt(start), UTF_8);
  }

  private static List<Object> list(ByteBuffer in, int type, int count) {
    if (type == 8) {
      return new Texts(in, count);
    }
    List<Object> list = new ArrayList<>(count);
    while (list.size() < count) {
      list.add(value(in, type));
    }
    return Collections.unmodifiableList(list);
  }

  /**
   * A vocabulary, which stays in its stored form. As strings it would take several times the room.
   */
  private static final class Texts extends AbstractList<Object> implements RandomAccess {
    private final ByteBuffer stored;
    private final int[] starts;

    Texts(ByteBuffer in, int count) {
      stored = in;
      starts = new int[count];
      for (int n = 0; n < count; n++) {
        starts[n] = skipText(in);
      }
    }

    @Override
    public Object get(int index) {
      return textAt(stored, starts[index]);
    }

    @Override
    public int size() {
      return starts.length;
    }
  }
}
