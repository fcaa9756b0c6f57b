package dev.tenure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    int length = (int) in.getLong();
    String text = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
    in.position(in.position() + length);
    return text;
  }

  private static List<Object> list(ByteBuffer in, int type, int count) {
    List<Object> list = new ArrayList<>(count);
    while (list.size() < count) {
      list.add(value(in, type));
    }
    return Collections.unmodifiableList(list);
  }
}
