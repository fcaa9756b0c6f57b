package dev.tenure.text;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What Python's libraries gave to tests/text/write_expected.py. */
final class Reference {
  private static final Map<String, Object> ALL = read();

  private Reference() {}

  private static Map<String, Object> read() {
    try {
      return JSON.std.mapFrom(
          Path.of(System.getProperty("tenure.root"), "tests/text/reference.json").toFile());
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  /** Returns what lies at the end of a path of keys and positions. */
  static Object at(Object... path) {
    Object found = ALL;
    for (Object step : path) {
      found =
          step instanceof Integer position
              ? ((List<?>) found).get(position)
              : ((Map<?, ?>) found).get(step);
    }
    return found;
  }

  static <T> List<T> list(Class<T> type, Object... path) {
    return ((List<?>) at(path)).stream().map(type::cast).toList();
  }

  /** Returns a copy that may be changed. */
  static Map<String, Object> map(Object... path) {
    Map<String, Object> copy = new LinkedHashMap<>();
    ((Map<?, ?>) at(path)).forEach((key, value) -> copy.put((String) key, value));
    return copy;
  }

  static long[] longs(Object... path) {
    return list(Number.class, path).stream().mapToLong(Number::longValue).toArray();
  }

  static double[] doubles(Object... path) {
    return list(Number.class, path).stream().mapToDouble(Number::doubleValue).toArray();
  }
}
