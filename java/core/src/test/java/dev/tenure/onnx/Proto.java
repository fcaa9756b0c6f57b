package dev.tenure.onnx;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenure.NDArray;
import dev.tenure.graph.Symbol;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes the messages of small models. Each method gives one field of the message around it. */
final class Proto {
  static final int FLOAT = 1;
  static final int INT64 = 7;

  private Proto() {}

  /** A field whose value is a number, or else these strings and bytes in a row. */
  static byte[] field(int tag, Object... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    if (parts.length == 1 && parts[0] instanceof Number number) {
      varint(out, tag << 3);
      varint(out, number.longValue());
    } else {
      byte[] body = joined(parts);
      varint(out, tag << 3 | 2);
      varint(out, body.length);
      out.writeBytes(body);
    }
    return out.toByteArray();
  }

  private static void varint(ByteArrayOutputStream out, long value) {
    for (; (value & ~127L) != 0; value >>>= 7) {
      out.write((int) value | 128);
    }
    out.write((int) value);
  }

  static byte[] joined(Object... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Object part : parts) {
      out.writeBytes(part instanceof String text ? text.getBytes(UTF_8) : (byte[]) part);
    }
    return out.toByteArray();
  }

  /** The same field for each of some words. */
  static byte[] each(int tag, String words) {
    return words.isEmpty()
        ? new byte[0]
        : joined(Arrays.stream(words.split(" ")).map(word -> field(tag, word)).toArray());
  }

  private static byte[] each(int tag, long... numbers) {
    return joined(Arrays.stream(numbers).mapToObj(number -> field(tag, number)).toArray());
  }

  /** The kind may start with a domain and a colon. */
  static byte[] node(String kind, String inputs, String outputs, Object... attributes) {
    int colon = kind.indexOf(':');
    byte[] type = field(4, kind.substring(colon + 1));
    byte[] domain = field(7, kind.substring(0, Math.max(colon, 0)));
    return field(1, each(1, inputs), each(2, outputs), type, domain, joined(attributes));
  }

  static byte[] ints(String name, long... values) {
    return field(5, field(1, name), each(8, values), field(20, 7));
  }

  static byte[] floats(String name, float... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(values);
    return field(5, field(1, name), field(7, bytes.array()), field(20, 6));
  }

  static byte[] texts(String name, String words) {
    return field(5, field(1, name), each(9, words), field(20, 8));
  }

  static byte[] body(String name, Object... parts) {
    return field(5, field(1, name), field(6, parts), field(20, 5));
  }

  /** A size of -1 is free. */
  static byte[] input(String name, int type, long... sizes) {
    Object[] dims =
        Arrays.stream(sizes).mapToObj(n -> field(1, n < 0 ? field(2, "n") : field(1, n))).toArray();
    return field(11, field(1, name), field(2, field(1, field(1, type), field(2, dims))));
  }

  static byte[] output(String name, int type) {
    return field(12, field(1, name), field(2, field(1, field(1, type))));
  }

  static byte[] bytesOf(NDArray array) {
    ByteBuffer buffer = array.toByteBuffer();
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  static byte[] weight(String name, NDArray floats) {
    return tensor(name, floats.shape().toArray(), field(9, bytesOf(floats)));
  }

  static byte[] external(String name, String location, long... sizes) {
    return tensor(
        name, sizes, joined(field(13, field(1, "location"), field(2, location)), field(14, 1)));
  }

  static byte[] tensor(String name, long[] sizes, byte[] data) {
    return field(5, each(1, sizes), field(2, FLOAT), field(8, name), data);
  }

  static byte[] model(Object... graph) {
    byte[] opsets = joined(field(8, field(2, 17)), field(8, field(1, "ai.onnx.ml"), field(2, 3)));
    return joined(field(1, 8), opsets, field(7, graph));
  }

  static Symbol load(byte[] model) throws IOException {
    return Onnx.load(new ByteArrayInputStream(model));
  }

  static byte[] saved(Symbol symbol) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Onnx.save(out, symbol);
    return out.toByteArray();
  }
}
