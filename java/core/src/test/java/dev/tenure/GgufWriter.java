package dev.tenure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes GGUF files for tests. */
public final class GgufWriter {
  private static final Map<Object, Integer> TYPES =
      Map.of(
          DType.FLOAT32,
          0,
          DType.FLOAT16,
          1,
          Quantization.Q4_0,
          2,
          Quantization.Q8_0,
          8,
          DType.INT32,
          26);

  /**
   * An {@code Integer}, a {@code Float}, a {@code Boolean}, a {@code String} or a list for each
   * key.
   */
  public final Map<String, Object> metadata = new LinkedHashMap<>();

  /** An array or a quantised matrix for each name. */
  public final Map<String, NativeResource> tensors = new LinkedHashMap<>();

  private final ByteBuffer out = ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN);

  public Path write(Path file) throws IOException {
    out.clear()
        .put("GGUF".getBytes(UTF_8))
        .putInt(3)
        .putLong(tensors.size())
        .putLong(metadata.size());
    metadata.forEach(
        (key, value) -> {
          put(key);
          out.putInt(typeOf(value));
          put(value);
        });
    var data = new ByteArrayOutputStream();
    tensors.forEach(
        (name, tensor) -> {
          QuantizedMatrix matrix = tensor instanceof QuantizedMatrix blocks ? blocks : null;
          Shape shape = matrix == null ? ((NDArray) tensor).shape() : matrix.shape();
          put(name);
          out.putInt(shape.rank());
          IntStream.range(0, shape.rank()).forEach(axis -> out.putLong(shape.dim(-1 - axis)));
          out.putInt(TYPES.get(matrix == null ? ((NDArray) tensor).dtype() : matrix.format()))
              .putLong(data.size());
          ByteBuffer elements =
              (matrix == null ? (NDArray) tensor : matrix.blocks()).toByteBuffer();
          byte[] padded = new byte[(elements.remaining() + 31) / 32 * 32];
          elements.get(padded, 0, elements.remaining());
          data.writeBytes(padded);
        });
    out.put(new byte[-out.position() & 31]).put(data.toByteArray());
    return Files.write(file, Arrays.copyOf(out.array(), out.position()));
  }

  private static int typeOf(Object value) {
    return value instanceof List
        ? 9
        : Map.of(Integer.class, 5, Float.class, 6, Boolean.class, 7, String.class, 8)
            .get(value.getClass());
  }

  private void put(Object value) {
    if (value instanceof List<?> list) {
      out.putInt(typeOf(list.get(0))).putLong(list.size());
      list.forEach(this::put);
    } else if (value instanceof String text) {
      out.putLong(text.getBytes(UTF_8).length).put(text.getBytes(UTF_8));
    } else if (value instanceof Boolean flag) {
      out.put((byte) (flag ? 1 : 0));
    } else {
      out.putInt(value instanceof Float number ? Float.floatToIntBits(number) : (Integer) value);
    }
  }
}
