package dev.tenure;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** Assertions and settings that the tests share. */
public final class Checks {
  private Checks() {}

  /**
   * Returns {@code quick} under {@code ./dev test}, and {@code full} under {@code ./dev stress}.
   */
  public static int rounds(int quick, int full) {
    return Boolean.getBoolean("tenure.stress") ? full : quick;
  }

  public static void assertValues(NDArray array, double... expected) {
    assertArrayEquals(expected, array.toDoubleArray());
  }

  public static void assertArray(NDArray array, DType dtype, Shape shape, double... expected) {
    assertEquals(dtype, array.dtype());
    assertEquals(shape, array.shape());
    assertValues(array, expected);
  }

  /** Asserts that {@code code} throws {@code type}, with all of {@code parts} in its message. */
  public static <T extends Throwable> T assertFails(
      Class<T> type, Executable code, String... parts) {
    T thrown = assertThrows(type, code);
    assertMentions(thrown.getMessage(), parts);
    return thrown;
  }

  public static void assertMentions(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "no '" + part + "' in: " + text);
    }
  }

  public static void assertClosed(NDArray array) {
    assertTrue(array.isClosed());
    assertThrows(ClosedResourceException.class, () -> array.add(1));
  }

  /** Returns how much of this process is in memory. It works on Linux alone. */
  public static long residentBytes() {
    try {
      String status = Files.readString(Path.of("/proc/self/status"));
      return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) << 10;
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  /** Collects garbage until {@code condition} holds. The bound only turns a hang into a failure. */
  public static void collectUntil(BooleanSupplier condition) throws InterruptedException {
    for (int attempt = 0; attempt < 1500 && !condition.getAsBoolean(); attempt++) {
      System.gc();
      Thread.sleep(20);
    }
    assertTrue(condition.getAsBoolean());
  }
}
