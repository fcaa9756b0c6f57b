package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.memory.Memory;
import dev.tenure.memory.Spill;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class DeferredTest {
  private static long live() {
    return Memory.stats().liveBytes();
  }

  @Test
  void shapesAndTheirErrorsComeAtOnceAndElementsOnlyWhenRead() {
    NDArray x = ND.ones(100, 10);
    long before = live();
    try (Deferred deferred = Deferred.open()) {
      NDArray y = x.mul(2).add(1).sum(0);
      NDArray unread = x.exp();
      assertEquals(Shape.of(10), y.shape());
      assertEquals(DType.FLOAT32, unread.dtype());
      assertFails(ShapeException.class, () -> y.matmul(x), "matmul", "(10,)", "(100, 10)");
      assertFails(DTypeException.class, () -> y.bitwiseInvert(), "bitwiseInvert");
      assertEquals(before, live());

      Memory.resetPeak();
      assertEquals(300, y.toFloatArray()[9]);
      assertEquals(before + 40, Memory.stats().peakBytes());
    }
  }

  @Test
  void whatIsCostlyOrSharedIsComputedOnce() {
    NDArray x = ND.ones(8, 8);
    try (Deferred deferred = Deferred.open()) {
      NDArray product = x.matmul(x);
      NDArray shared = product.add(1);
      NDArray first = shared.sum();
      NDArray second = shared.max();
      assertEquals(9 * 64, first.toDouble());
      long after = live();
      assertEquals(8, product.toDoubleArray()[0]);
      assertEquals(9, shared.toDoubleArray()[0]);
      assertEquals(9 * 64, first.toDouble());
      assertEquals(after, live());
      assertEquals(9, second.toDouble());
    }
  }

  @Test
  void aPendingArrayWorksOutsideAndOnOtherThreads() {
    NDArray y;
    try (Deferred deferred = Deferred.open()) {
      y = ND.arange(3).mul(2);
      assertFalse(CompletableFuture.supplyAsync(Deferred::isActive).join());
    }
    List<CompletableFuture<long[]>> readers =
        IntStream.range(0, 4).mapToObj(n -> CompletableFuture.supplyAsync(y::toLongArray)).toList();
    readers.forEach(reader -> assertEquals(4, reader.join()[2]));
    assertValues(y.add(1), 1, 3, 5);
    assertValues(y.set("0", 9), 9, 2, 4);
  }

  @Test
  void aShapeThatDependsOnElementsComputesThem() {
    try (Deferred deferred = Deferred.open()) {
      NDArray x = ND.arange(6).mul(3);
      assertArray(x.get(x.greater(7)).add(1), DType.INT64, Shape.of(3), 10, 13, 16);
      assertEquals(Shape.of(5), x.nonzero().get(0).shape());
    }
  }

  @Test
  void theModeNestsPausesAndIsRestoredByExceptions() {
    try (Deferred outer = Deferred.open()) {
      assertThrows(
          IllegalStateException.class,
          () -> {
            try (Deferred inner = Deferred.open()) {
              Deferred.paused(
                  () -> {
                    assertFalse(Deferred.isActive());
                    long before = live();
                    ND.zeros(4);
                    assertEquals(before + 16, live());
                    Deferred.open();
                    throw new IllegalStateException();
                  });
            }
          });
      assertTrue(Deferred.isActive());
      Deferred.open();
    }
    assertFalse(Deferred.isActive());
  }

  @Test
  void anotherThreadCanCloseIt() {
    Deferred deferred = Deferred.open();
    NDArray y = ND.arange(2).add(1);
    CompletableFuture.runAsync(deferred::close).join();
    assertFalse(Deferred.isActive());
    assertValues(y, 1, 2);
  }

  @Test
  void aPendingArrayKeepsTheValuesThatItsInputsHad() {
    NDArray assigned = ND.array(new double[] {1, 2});
    NDArray changedAtOnce = ND.array(new double[] {10, 20});
    NDArray closed = ND.array(new double[] {100, 200});
    Scalar scale = Scalar.of(2.0);
    try (Deferred deferred = Deferred.open()) {
      NDArray y = assigned.add(changedAtOnce).add(closed).mul(scale);
      assigned.assign(assigned.negative());
      Deferred.paused(() -> changedAtOnce.set("0", 0));
      closed.close();
      scale.set(0.0);
      NDArray after = assigned.add(changedAtOnce);
      assertValues(y, 222, 444);
      assertValues(after, -1, 18);
    }
    assertValues(assigned, -1, -2);
  }

  @Test
  void aPendingArrayOutlivesTheCycleOfItsInputsAndPinsNoneOfIt() {
    WorkspaceConfig config = WorkspaceConfig.builder().initialSize(1024).spill(Spill.FAIL).build();
    try (Workspace workspace = WorkspaceManager.create(config)) {
      NDArray y =
          workspace.using(
              () -> {
                NDArray x = ND.full(Shape.of(256), 3.0);
                try (Deferred deferred = Deferred.open()) {
                  return x.mul(2).sum();
                }
              });
      workspace.using(() -> ND.zeros(256).size());
      assertEquals(6 * 256, y.toDouble());
    }
  }

  @Test
  void drawsAreThoseOfEagerCode() {
    Generator eager = Generator.of(5);
    double[] first = eager.normal(3).toDoubleArray();
    double[] second = eager.uniform(3).toDoubleArray();
    Generator generator = Generator.of(5);
    try (Deferred deferred = Deferred.open()) {
      NDArray normal = generator.normal(3);
      assertValues(generator.uniform(3), second);
      assertValues(normal, first);
    }
  }

  @Test
  void aFailedEvaluationNamesItsOperationAndCanBeTriedAgain() {
    long limit = Memory.stats().limit();
    try (Deferred deferred = Deferred.open()) {
      NDArray stray = ND.arange(3).take(ND.arange(4)).add(1);
      for (int attempt = 0; attempt < 2; attempt++) {
        assertFails(IndexException.class, stray::toLongArray, "take: index 3");
      }
      assertMentions(stray.toString(), "take: index 3");

      NDArray large = ND.ones(1 << 20).sort().sum();
      Memory.setLimit(Device.cpu(), 1 << 20);
      assertFails(OutOfNativeMemoryException.class, large::toDouble, "sort: cannot allocate");
      Memory.setLimit(Device.cpu(), limit);
      assertEquals(1 << 20, large.toDouble());
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
  }

  @Test
  void aMillionOperationsEvaluateAndFreeOnASmallStack() throws Exception {
    FutureTask<Long> task =
        new FutureTask<>(
            () ->
                ResourceScope.using(
                    () -> {
                      try (Deferred deferred = Deferred.open()) {
                        chain(1_000_000).close();
                        return chain(1_000_000).toLong();
                      }
                    }));
    new Thread(null, task, "small", 256 << 10).start();
    assertEquals(1_000_000, task.get());
  }

  @Test
  void readingAChainNewestFirstComputesItOnlyAFewTimes() {
    for (int length : new int[] {400, 4000}) {
      try (Deferred deferred = Deferred.open()) {
        List<NDArray> links =
            Stream.iterate(ND.zeros(DType.INT64), x -> x.add(1)).limit(length).toList();
        long steps = 0;
        for (int n = length - 1; n > 0; n--) {
          long before = live();
          assertEquals(n, links.get(n).toLong());
          // A read that has stored something has computed at most all the links before it.
          steps += live() > before ? n : 0;
        }
        assertTrue(length - 1 <= steps && steps <= 6L * length, steps + " steps for " + length);
      }
    }
  }

  private static NDArray chain(int length) {
    NDArray x = ND.scalar(0L);
    for (int i = 0; i < length; i++) {
      try (NDArray last = x) {
        x = last.add(1);
      }
    }
    return x;
  }

  @Test
  void evaluatedHistoryIsReleasedWithTheRecording() {
    NDArray early;
    NDArray late;
    try (Deferred deferred = Deferred.open();
        NDArray a = Deferred.paused(() -> ND.ones(1000));
        NDArray b = Deferred.paused(() -> ND.ones(2000))) {
      early = a.sum();
      late = b.sum();
      assertEquals(1000, early.toDouble());
      a.close();
      assertEquals(4 + 4000 + 8000, live());
    }
    assertEquals(4 + 8000, live());
    assertEquals(2000, late.toDouble());
    assertEquals(8, live());
  }
}
