package dev.tenure.benchmarks;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Rounding passes for agreement, and nothing else does. */
class AgreementTest {
  private static String compare(DType dtype, double... actual) {
    return Agreement.difference(new double[] {100, 0}, actual, dtype).orElse("agrees");
  }

  @Test
  void toleratesTheRoundingOfTheDTypeOnly() {
    assertEquals("agrees", compare(FLOAT32, 100.001, 0.001));
    assertEquals("element 1 is 0.1, not 0.0", compare(FLOAT32, 100, 0.1));
    assertEquals("element 0 is 100.001, not 100.0", compare(FLOAT64, 100.001, 0));
  }

  @Test
  void integersMustBeEqual() {
    assertEquals("agrees", compare(DType.INT64, 100, 0));
    assertEquals(
        Optional.of("element 0 is 50001.0, not 50000.0"),
        Agreement.difference(new double[] {50_000}, new double[] {50_001}, DType.INT64));
  }

  @Test
  void rejectsNanAndAnotherLength() {
    assertEquals("element 1 is NaN, not 0.0", compare(FLOAT32, 100, Double.NaN));
    assertEquals("1 elements, not 2", compare(FLOAT32, 100));
  }
}
