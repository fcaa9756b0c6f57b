package dev.tenure.interop.arrow;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType.ExtensionType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The canonical extension type {@code arrow.fixed_shape_tensor}. Arrow's Java library has no class
 * for it, and shows it as a fixed-size list whose field has metadata.
 */
final class TensorType {
  private static final String NAME = "arrow.fixed_shape_tensor";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The shape of a row as it is stored. */
  private final long[] shape;

  /** For each axis that the user sees, the stored one. */
  private final long[] permutation;

  private TensorType(long[] shape, long[] permutation) {
    this.shape = shape;
    this.permutation = permutation;
  }

  /** Returns the metadata of a field whose rows have this shape, in row-major order. */
  static Map<String, String> metadata(long[] shape) {
    return Map.of(
        ExtensionType.EXTENSION_METADATA_KEY_NAME,
        NAME,
        ExtensionType.EXTENSION_METADATA_KEY_METADATA,
        JSON.valueToTree(Map.of("shape", shape)).toString());
  }

  /** Returns the type of a field with {@code rowSize} elements in a row, if it is a tensor's. */
  static @Nullable TensorType of(Field field, long rowSize) {
    Map<String, String> metadata = field.getMetadata();
    if (!NAME.equals(metadata.get(ExtensionType.EXTENSION_METADATA_KEY_NAME))) {
      return null;
    }
    String text = metadata.getOrDefault(ExtensionType.EXTENSION_METADATA_KEY_METADATA, "");
    try {
      return parse(JSON.readTree(text), rowSize);
    } catch (JsonProcessingException | IllegalArgumentException | ArithmeticException cause) {
      throw new ArgumentException(
          "vector '%s' has the invalid tensor metadata '%s': %s"
              .formatted(field.getName(), text, cause.getMessage()));
    }
  }

  private static TensorType parse(JsonNode json, long rowSize) {
    long[] shape = naturals(json, "shape");
    if (LongStream.of(shape).reduce(1, Math::multiplyExact) != rowSize) {
      throw new IllegalArgumentException("a row has " + rowSize + " elements");
    }
    long[] identity = LongStream.range(0, shape.length).toArray();
    // The specification has the singular, but arrow-rs writes the plural.
    List<long[]> given =
        Stream.of("permutation", "permutations")
            .filter(json::hasNonNull)
            .map(key -> naturals(json, key))
            .toList();
    long[] permutation = given.isEmpty() ? identity : given.get(0);
    if (!given.stream().allMatch(other -> Arrays.equals(other, permutation))) {
      throw new IllegalArgumentException("'permutation' and 'permutations' disagree");
    }
    if (!Arrays.equals(identity, LongStream.of(permutation).sorted().toArray())) {
      throw new IllegalArgumentException("the permutation must name each axis once");
    }
    return new TensorType(shape, permutation);
  }

  private static long[] naturals(JsonNode json, String key) {
    JsonNode list = json.path(key);
    long[] values =
        IntStream.range(0, list.size())
            .mapToLong(i -> list.path(i).isInt() ? list.path(i).longValue() : -1)
            .toArray();
    if (!list.isArray() || LongStream.of(values).anyMatch(value -> value < 0)) {
      throw new IllegalArgumentException("'" + key + "' must be a list of natural numbers");
    }
    return values;
  }

  /** Gives the rows of {@code stored} the shape that the user sees, without a copy. */
  NDArray arrange(NDArray stored) {
    long[] sizes = LongStream.concat(LongStream.of(stored.dim(0)), LongStream.of(shape)).toArray();
    IntStream rowAxes = LongStream.of(permutation).mapToInt(axis -> (int) axis + 1);
    return stored.reshape(sizes).transpose(IntStream.concat(IntStream.of(0), rowAxes).toArray());
  }
}
