package dev.tenure;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Deferred;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Reading and writing one element, with no array made for it. */
@ExtendWith(NoLeaks.class)
class SingleElementsTest {
  @Test
  void readWhatGetSelectsInEveryDTypeAndLayout() {
    for (DType dtype : EnumSet.range(DType.BOOL, DType.FLOAT64)) {
      NDArray x = ND.arange(24).reshape(2, 3, 4).astype(dtype).transpose().get("::-1");
      for (long n = 0; n < 24; n++) {
        long[] at = {n % 4, n / 4 % 3 - 3, n / 12};
        long expected = 3 - n % 4 + 4 * (n / 4 % 3) + 12 * (n / 12);
        expected = dtype == DType.BOOL ? Math.min(expected, 1) : expected;
        assertEquals((double) expected, x.getDouble(at), dtype.toString());
        assertEquals(expected, x.getLong(at));
        assertEquals(expected != 0, x.getBoolean(at));
        assertEquals(expected, x.get(Index.at(at[0]), Index.at(at[1]), Index.at(at[2])).toLong());
      }
    }
  }

  @Test
  void aSelectedElementIsAnArrayLikeAnyOther() {
    for (DType dtype : EnumSet.range(DType.BOOL, DType.FLOAT64)) {
      NDArray x = ND.array(new int[] {0, 1}).astype(dtype);
      NDArray one = x.get("1");
      x.set("1", 0);
      assertEquals(dtype, one.dtype());
      assertEquals(Shape.of(), one.shape());
      assertEquals(Device.cpu(), one.device());
      assertEquals(1, one.toDouble());
      assertEquals(dtype, one.reshape(1).dtype());
      assertValues(one.reshape(1), 1);
      assertEquals(0, one.assign(x.get("0")).toDouble());
    }
    assertEquals(-7, ND.array(new byte[] {-7}).get("0").copy().toLong());
    assertEquals(2, ND.array(new double[] {2.9}).get("0").toLong());
    assertEquals(Long.MAX_VALUE, ND.array(new long[] {Long.MAX_VALUE}).get("0").toLong());
    assertTrue(Double.isNaN(ND.array(new float[] {Float.NaN}).get("0").toDouble()));
  }

  @Test
  void aSelectedElementEndsWithItsScopeEvenAsAnotherThreadFirstUsesIt() {
    NDArray x = ND.ones(3);
    long live = Memory.stats().liveResources();
    for (int turn = 0; turn < 2000; turn++) {
      NDArray one;
      CompletableFuture<Void> user;
      try (var scope = ResourceScope.open()) {
        one = x.get("0");
        user = CompletableFuture.runAsync(one::toDoubleArray);
        for (int spin = 0; spin < turn % 200; spin++) {
          Thread.onSpinWait();
        }
      }
      Throwable failure = user.handle((none, thrown) -> thrown).join();
      assertTrue(failure == null || failure.getCause() instanceof ClosedResourceException);
      assertThrows(ClosedResourceException.class, one::toDouble);
    }
    assertEquals(live, Memory.stats().liveResources());
  }

  @Test
  void writeInEveryDTypeAndAtAnyRank() {
    for (DType dtype : EnumSet.range(DType.BOOL, DType.FLOAT64)) {
      assertValues(
          ND.zeros(dtype, 2, 2).setDouble(0, 1, 1).setLong(-1, 0, 1).setBoolean(1, 0, false),
          0,
          1,
          0,
          0);
    }
    NDArray deep = ND.zeros(1, 2, 1, 2).setDouble(new long[] {0, 1, 0, 0}, 2.5);
    assertValues(deep, 0, 0, 2.5, 0);
    assertEquals(2.5, deep.getDouble(0, 1, 0, 0));
    assertEquals(7, ND.zeros(DType.INT8).setLong(new long[0], 7).getLong());
    assertEquals(Long.MAX_VALUE, ND.zeros(DType.INT64, 1).setLong(0, Long.MAX_VALUE).getLong(0));
  }

  @Test
  void aWriteChangesNoOtherArray() {
    NDArray x = ND.arange(4.0);
    NDArray tail = x.get("2:");
    NDArray repeated = x.broadcastTo(2, 4);
    x.setDouble(3, -1);
    tail.setDouble(0, -2);
    repeated.setDouble(1, 0, -3);
    assertValues(x, 0, 1, 2, -1);
    assertValues(tail, -2, 3);
    assertValues(repeated, 0, 1, 2, 3, -3, 1, 2, 3);
  }

  @Test
  void makeNoArray() {
    NDArray x = ND.zeros(10, 10);
    long before = Memory.stats().liveResources();
    x.setDouble(3, 4, x.getDouble(1, 2) + 1);
    assertEquals(before, Memory.stats().liveResources());
  }

  @Test
  void misuseIsRefusedAndChangesNothing() {
    NDArray x = ND.ones(DType.UINT8, 2, 3);
    assertFails(IndexException.class, () -> x.getDouble(0, 3), "3", "axis 1");
    assertFails(IndexException.class, () -> x.setDouble(-3, 0, 1), "-3", "axis 0");
    assertFails(IndexException.class, () -> x.getLong(1), "(2, 3)");
    assertFails(IndexException.class, () -> x.setLong(new long[] {0, 0, 0, 0}, 1), "(2, 3)");
    assertFails(ArgumentException.class, () -> x.setLong(0, 0, 256), "256");
    assertThrows(ArgumentException.class, () -> ND.zeros(1).div(0).getLong(0));
    assertValues(x, 1, 1, 1, 1, 1, 1);
    x.close();
    assertThrows(ClosedResourceException.class, () -> x.getDouble(0, 0));
    assertThrows(ClosedResourceException.class, () -> x.setDouble(0, 0, 1));
  }

  @Test
  void workDeferredAndAWriteIsCompiled() {
    try (var deferred = Deferred.open()) {
      NDArray x = ND.arange(3.0).mul(2).setDouble(0, 9);
      assertEquals(13, x.getDouble(0) + x.getDouble(2));
    }
    var mark = Transforms.compile(in -> List.of(in.get(0).add(1).setDouble(1, -1)));
    assertValues(mark.call(ND.zeros(3)).get(0), 1, -1, 1);
    var read = Transforms.compile(in -> List.of(in.get(0).add(in.get(0).getDouble(0))));
    assertThrows(TraceException.class, () -> read.call(ND.zeros(3)));
  }

  @Test
  void anIndexKeepsItsNumbersAtEveryMagnitude() {
    NDArray endless = ND.ones(1).broadcastTo(1L << 40);
    for (int bits = 1; bits < 40; bits++) {
      for (long n : new long[] {(1L << bits) - 1, 1L << bits}) {
        assertEquals(n, endless.get(Index.until(n)).size());
        assertEquals(n, endless.get(Index.from(-n)).size());
        assertEquals((1L << 40) - n, endless.get(Index.slice(n, Long.MAX_VALUE)).size());
        assertEquals(((1L << 40) - 1) / n + 1, endless.get(Index.all().step(-n)).size());
        assertEquals(((1L << 40) - 1) / n + 1, endless.get(Index.all().step(n)).size());
      }
    }
    for (long far : new long[] {(1L << 59) - 1, 1L << 59, -(1L << 59) - 1, Long.MIN_VALUE}) {
      var refused = assertThrows(IndexException.class, () -> endless.get(Index.at(far)));
      assertTrue(String.valueOf(refused.getMessage()).contains("index " + far + " "));
    }
  }
}
