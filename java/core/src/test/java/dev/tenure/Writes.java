package dev.tenure;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import java.util.function.Function;

/** What the tests of writes share: a table to write to, and ways to count what a write takes. */
final class Writes {
  static final int COLUMNS = 128;
  static final int FEW_ROWS = 64;
  static final long ROW_BYTES = 4L * COLUMNS;

  private Writes() {}

  /** Returns floats that count up from 0, in storage that nothing else holds. */
  static NDArray table(int rows) {
    return ResourceScope.using(
        () -> ND.arange((long) rows * COLUMNS).astype(DType.FLOAT32).reshape(rows, COLUMNS).copy());
  }

  static NDArray positions(long... positions) {
    return ND.array(positions);
  }

  /** Returns the most bytes that {@code work} had at once, in arrays or as scratch. */
  static long bytesTaken(Runnable work) {
    // Idle blocks would hide scratch, which shows only in what the pool has had to reserve.
    Memory.trim();
    Memory.resetPeak();
    MemoryStats before = Memory.stats();
    work.run();
    MemoryStats after = Memory.stats();
    return Math.max(
        after.peakBytes() - before.liveBytes(), after.reservedBytes() - before.reservedBytes());
  }

  /** Asserts that the work which {@code prepare} gives takes as much for 100 times the rows. */
  static void assertCostsWhatItWrites(String name, Function<NDArray, Runnable> prepare) {
    // Each thread has scratch of its own, and only a large array is shared out.
    int threads = Tenure.threads();
    Tenure.setThreads(1);
    try {
      long few = ResourceScope.using(() -> bytesTaken(prepare.apply(table(FEW_ROWS))));
      long many = ResourceScope.using(() -> bytesTaken(prepare.apply(table(100 * FEW_ROWS))));
      assertEquals(few, many, name);
    } finally {
      Tenure.setThreads(threads);
    }
  }

  static void assertSameBits(NDArray expected, NDArray actual, String name) {
    assertEquals(expected.shape(), actual.shape(), name);
    assertEquals(expected.toByteBuffer(), actual.toByteBuffer(), name);
  }
}
