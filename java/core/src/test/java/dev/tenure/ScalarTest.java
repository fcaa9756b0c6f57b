package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.memory.Memory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class ScalarTest {
  @Test
  void isAWeakOperandWhoseValueCanChange() {
    Scalar rate = Scalar.of(0.5);
    NDArray x = ND.array(new float[] {2});
    assertArray(x.mul(rate), DType.FLOAT32, Shape.of(1), 1);
    assertArray(ND.div(rate.set(3), x), DType.FLOAT32, Shape.of(1), 1.5);
    assertArray(ND.array(new byte[] {1}).add(Scalar.of(2)), DType.INT8, Shape.of(1), 3);
    assertArray(ND.full(Shape.of(1), Scalar.of(true)), DType.BOOL, Shape.of(1), 1);
    assertValues(x.set("0", rate), 3);
  }

  @Test
  void keepsItsKindAndRefusesToLoseInformation() {
    Scalar count = Scalar.of(Long.MAX_VALUE);
    assertEquals(Long.MAX_VALUE, count.toLong());
    assertEquals("4", count.set(4.0).toString());
    assertEquals("4.0", Scalar.of(0.5).set(4).toString());
    assertEquals("false", Scalar.of(true).set(0).toString());
    assertFails(ArgumentException.class, () -> count.set(2.5), "2.5");
    assertFails(ArgumentException.class, () -> Scalar.of(0x1p63).toLong(), "int64");
    assertFails(ArgumentException.class, () -> Scalar.of(Double.NaN).toLong(), "NaN");
    assertFails(ArgumentException.class, count::toBoolean, "bool");
    assertEquals(4.0, count.toDouble());
  }

  @Test
  void isCountedScopedAndFreed() {
    Scalar scalar;
    try (ResourceScope scope = ResourceScope.open("step")) {
      scalar = Scalar.of(1).named("rate");
      assertEquals(1, Memory.stats().liveResources());
    }
    assertEquals(0, Memory.stats().liveResources());
    assertEquals("scalar 'rate' <closed>", scalar.toString());
    assertFails(
        ClosedResourceException.class,
        () -> ND.ones(1).add(scalar),
        "scalar 'rate'",
        "scope 'step'");
  }

  @Test
  void plainNumbersMakeNoResource() {
    NDArray x = ND.ones(1);
    Memory.resetPeak();
    assertEquals(3.0, x.mul(3).toDouble());
    assertEquals(2, Memory.stats().liveResources());
    assertEquals(8, Memory.stats().peakBytes());
  }
}
