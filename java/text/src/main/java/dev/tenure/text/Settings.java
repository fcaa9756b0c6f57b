package dev.tenure.text;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tenure.ArgumentException;
import dev.tenure.FormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of a JSON file or a GGUF file, with errors that name the file and the key.
 */
final class Settings {
  /** The most bytes in a JSON file. The largest tokenizers have a quarter of that. */
  private static final long MOST_BYTES = 128 << 20;

  private final String source;
  private final String prefix;
  private final Map<?, ?> values;

  Settings(Object source, Map<?, ?> values) {
    this(source.toString(), "", values);
  }

  private Settings(String source, String prefix, Map<?, ?> values) {
    this.source = source;
    this.prefix = prefix;
    this.values = values;
  }

  /** Reads a JSON object, or gives no settings if there is no such file. */
  static Settings read(Path file) throws IOException {
    return Files.exists(file) ? parse(file, bytesOf(file)) : new Settings(file, Map.of());
  }

  static Settings parse(Object source, byte[] json) throws FormatException {
    try {
      Map<String, Object> values = JSON.std.mapFrom(json);
      return new Settings(source, values == null ? Map.of() : values);
    } catch (IOException | IllegalArgumentException damaged) {
      throw new FormatException(source + ": it is no JSON object: " + damaged.getMessage());
    }
  }

  static byte[] bytesOf(Path file) throws IOException {
    if (Files.size(file) > MOST_BYTES) {
      throw new FormatException(file + ": it has more than the limit of " + MOST_BYTES + " bytes");
    }
    return Files.readAllBytes(file);
  }

  /** Returns the JSON of maps, lists, strings, numbers and booleans. */
  static byte[] toJson(@Nullable Object value) {
    try {
      return JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asBytes(value);
    } catch (IOException unwritable) {
      throw new ArgumentException("cannot be written as JSON: " + unwritable.getMessage());
    }
  }

  /** Returns the settings whose keys begin with {@code more}, by the rest of their keys. */
  Settings under(String more) {
    return new Settings(source, prefix + more, values);
  }

  /** Returns those in an object, which may be missing. */
  Settings object(String key) throws FormatException {
    return new Settings(
        source + ", in '" + prefix + key + "'", get(key, Map.class, "an object", Map.of()));
  }

  Set<?> keys() {
    return values.keySet();
  }

  /** A key whose value is null counts as missing. */
  boolean has(String key) {
    return raw(key) != null;
  }

  @Nullable Object raw(String key) {
    return values.get(prefix + key);
  }

  String text(String key, String otherwise) throws FormatException {
    return get(key, String.class, "a string", otherwise);
  }

  boolean flag(String key, boolean otherwise) throws FormatException {
    return get(key, Boolean.class, "true or false", otherwise);
  }

  double positive(String key, double otherwise) throws FormatException {
    double value = get(key, Number.class, "a number", otherwise).doubleValue();
    if (!(value > 0 && value < Double.POSITIVE_INFINITY)) {
      throw refusal(key, "it must be a positive number");
    }
    return value;
  }

  /** Returns a size, which must be there. */
  int size(String key) throws FormatException {
    return count(key, 0, 1);
  }

  int size(String key, int otherwise) throws FormatException {
    return count(key, otherwise, 1);
  }

  int count(String key, int otherwise, int least) throws FormatException {
    Number value = get(key, Number.class, "a whole number", otherwise);
    if (value.doubleValue() != value.intValue() || value.intValue() < least) {
      throw refusal(key, "it must be a whole number from " + least + " to " + Integer.MAX_VALUE);
    }
    return value.intValue();
  }

  /** Returns a list of one type. A lone value is a list of one, and a missing one is empty. */
  @SuppressWarnings("unchecked") // Each item is checked, and a vocabulary is too long to copy.
  <T> List<T> list(String key, Class<T> type) throws FormatException {
    Object value = raw(key);
    List<?> items = value instanceof List<?> all ? all : value == null ? List.of() : List.of(value);
    if (!items.stream().allMatch(type::isInstance)) {
      throw refusal(
          key, "it must be a list of " + type.getSimpleName().toLowerCase(Locale.ROOT) + "s");
    }
    return (List<T>) items;
  }

  private <T> T get(String key, Class<T> type, String kind, T otherwise) throws FormatException {
    Object value = raw(key);
    if (value != null && !type.isInstance(value)) {
      throw refusal(key, "it must be " + kind);
    }
    return value == null ? otherwise : type.cast(value);
  }

  /** Returns the error for a setting, with its value. */
  FormatException refusal(String key, String why) {
    Object value = raw(key);
    String shown =
        value == null
            ? "missing"
            : value instanceof String ? "\"" + value + "\"" : value.toString();
    return error("'%s%s' is %.100s, and %s".formatted(prefix, key, shown, why));
  }

  FormatException error(String message) {
    return new FormatException(source + ": " + message);
  }
}
