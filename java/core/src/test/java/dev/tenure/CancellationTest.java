package dev.tenure;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What cancels a call, and whose calls it cancels. {@link StoppedCallsTest} tries each kernel. */
@ExtendWith(NoLeaks.class)
class CancellationTest {
  /** Takes a minute or so, and hardly any memory. */
  private static NDArray longSum() {
    return ResourceScope.using(() -> ND.ones(1000).broadcastTo(300_000_000, 1000).sum());
  }

  private static Cancellation cancelled() {
    Cancellation cancellation = Cancellation.create();
    cancellation.cancel();
    return cancellation;
  }

  /** Starts {@code task}, and returns once its thread is in a native call of an operation. */
  private static Thread startAndAwaitCall(FutureTask<?> task) throws InterruptedException {
    Thread thread = new Thread(task);
    thread.start();
    for (int sightings = 0; sightings < 5 && !task.isDone(); Thread.sleep(2)) {
      StackTraceElement[] stack = thread.getStackTrace();
      boolean inCall = stack.length > 0 && stack[0].getMethodName().startsWith("call");
      sightings = inCall && stack[0].isNativeMethod() ? sightings + 1 : 0;
    }
    return thread;
  }

  private static void assertStopped(Future<?> task, String reason) {
    Throwable cause =
        assertThrows(ExecutionException.class, () -> task.get(5, TimeUnit.MINUTES)).getCause();
    assertMentions(assertInstanceOf(CancelledException.class, cause).getMessage(), reason);
  }

  @Test
  void aCancelFromAnotherThreadStopsTheCallsOfAllThatShareIt() throws Exception {
    cancelTwoCallers(1);
    cancelTwoCallers(3);
  }

  private static void cancelTwoCallers(int threads) throws Exception {
    int usual = Tenure.threads();
    Tenure.setThreads(threads);
    try {
      Cancellation cancellation = Cancellation.create();
      List<FutureTask<NDArray>> tasks = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        tasks.add(new FutureTask<>(() -> cancellation.within(CancellationTest::longSum)));
        startAndAwaitCall(tasks.get(i));
      }
      assertFalse(cancellation.isCancelled());
      cancellation.cancel();
      assertTrue(cancellation.isCancelled());
      tasks.forEach(task -> assertStopped(task, "cancel() was called"));
      assertValues(ND.ones(1_000_000).sum(), 1_000_000);
    } finally {
      Tenure.setThreads(usual);
    }
  }

  @Test
  void aDeadlineStopsALongCallAndALoopOfShortOnes() {
    Cancellation deadline = Cancellation.after(Duration.ofMillis(30));
    assertFails(
        CancelledException.class,
        () -> deadline.within(CancellationTest::longSum),
        "the deadline of 30 ms has passed");
    assertTrue(deadline.isCancelled());

    NDArray x = ND.ones(1);
    Body<NDArray, RuntimeException> loop =
        () -> {
          while (true) {
            x.add(x).close();
          }
        };
    assertThrows(
        CancelledException.class, () -> Cancellation.after(Duration.ofMillis(10)).within(loop));
  }

  @Test
  void anyDurationIsALimit() {
    assertTrue(Cancellation.after(Duration.ZERO).isCancelled());
    assertTrue(Cancellation.after(ChronoUnit.FOREVER.getDuration().negated()).isCancelled());
    assertFalse(Cancellation.after(ChronoUnit.FOREVER.getDuration()).isCancelled());
    assertFalse(Cancellation.after(Duration.ofNanos(Long.MAX_VALUE - 1)).isCancelled());
    assertFails(NullPointerException.class, () -> Cancellation.after(null), "limit");
    assertFails(NullPointerException.class, () -> Cancellation.create().within(null), "body");
  }

  @Test
  void anInterruptStopsItsOwnThreadAndStaysSet() throws Exception {
    Cancellation shared = Cancellation.create();
    FutureTask<NDArray> task =
        new FutureTask<>(
            () -> {
              try {
                return shared.within(CancellationTest::longSum);
              } finally {
                assertTrue(Thread.currentThread().isInterrupted());
              }
            });
    startAndAwaitCall(task).interrupt();
    assertStopped(task, "interrupted");
    assertValues(shared.within(() -> ND.ones(2).sum()), 2);
  }

  @Test
  void codeOutsideIgnoresInterruptsAndOtherThreadsCancellations() throws Exception {
    FutureTask<Double> outside =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              return ResourceScope.using(() -> ND.ones(2_000_000).sum().toDouble());
            });
    Body<Double, Exception> meanwhile =
        () -> {
          new Thread(outside).start();
          return outside.get();
        };
    assertEquals(2_000_000, cancelled().within(meanwhile));
  }

  @Test
  void anOuterCancellationStopsAnInnerBodyButNotTheOtherWayRound() {
    NDArray x = ND.ones(2);
    assertThrows(
        CancelledException.class,
        () -> cancelled().within(() -> Cancellation.create().within(x::sum)));
    Cancellation outer = Cancellation.create();
    outer.within(
        () -> {
          assertThrows(CancelledException.class, () -> cancelled().within(x::sum));
          assertValues(x.sum(), 2);
          outer.cancel();
          return assertThrows(CancelledException.class, x::sum);
        });
    assertValues(x.sum(), 2);
  }

  @Test
  void theBodysCheckedExceptionPassesThrough() {
    Body<NDArray, IOException> failing =
        () -> {
          throw new IOException("the body's");
        };
    assertFails(IOException.class, () -> cancelled().within(failing), "the body's");
    assertValues(ND.ones(1), 1);
  }

  @Test
  void onceCancelledEvenTheShortestCallsThrow(@TempDir Path folder) throws IOException {
    NDArray x = ND.ones(1);
    Path file = folder.resolve("x.npy");
    ND.save(file, x);
    CompiledFunction twice = Transforms.compile(inputs -> List.of(inputs.get(0).mul(2)));
    twice.call(x);
    List<Body<?, IOException>> calls =
        List.of(
            () -> x.add(x),
            x::exp,
            x::unstack,
            () -> x.set("0", 5),
            () -> x.copyFrom(0, new float[] {5}, 0, 1),
            x::toFloatArray,
            x::toDouble,
            () -> ND.array(new float[] {1}),
            () -> twice.call(x),
            () -> Transforms.grad(twice).apply(List.of(x)),
            () -> ND.load(file));
    for (Body<?, IOException> call : calls) {
      assertThrows(
          CancelledException.class, () -> cancelled().within(call), "call " + calls.indexOf(call));
    }
    assertValues(x, 1);
  }

  @Test
  void closingAndDescribingStillWork() {
    NDArray x = ND.ones(1000, 1000);
    List<NDArray> made = new ArrayList<>();
    Cancellation cancellation = Cancellation.create();
    try (Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build())) {
      Consumer<ResourceScope> request =
          cycle -> {
            made.add(x.add(1));
            // A member's own closing may compute.
            cycle.add(() -> assertEquals(1e6, x.sum().toDouble()));
            cancellation.cancel();
            assertEquals(Shape.of(1000, 1000), x.shape());
            assertMentions(x.toString(), "1.");
          };
      cancellation.within(
          () -> {
            try (ResourceScope cycle = workspace.enter()) {
              request.accept(cycle);
            }
            x.close();
            return true;
          });
    }
    assertTrue(x.isClosed() && made.get(0).isClosed());
  }

  @Test
  void aCallThatWaitsForAnotherThreadsTraceIsStopped() throws Exception {
    NDArray x = ND.ones(1);
    CountDownLatch tracing = new CountDownLatch(1);
    FutureTask<Boolean> released = new FutureTask<>(() -> true);
    CompiledFunction slow =
        Transforms.compile(
            inputs -> {
              tracing.countDown();
              try {
                released.get();
              } catch (InterruptedException | ExecutionException cause) {
                throw new AssertionError(cause);
              }
              return List.of(inputs.get(0).add(1));
            });
    FutureTask<Double> first =
        new FutureTask<>(() -> ResourceScope.using(() -> slow.call(x).get(0).toDouble()));
    new Thread(first).start();
    tracing.await();
    try {
      Cancellation deadline = Cancellation.after(Duration.ofMillis(20));
      assertThrows(CancelledException.class, () -> deadline.within(() -> slow.call(x)));
    } finally {
      released.run();
    }
    assertEquals(2, first.get());
  }

  @Test
  void virtualThreadsThatShareCarriersEachHaveTheirOwn() throws Exception {
    assumeTrue(Runtime.version().feature() >= 21);
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<Double>> tasks = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      boolean doomed = i % 2 == 1;
      Cancellation cancellation = Cancellation.after(Duration.ofMillis(doomed ? 20 : 1 << 30));
      Body<Double, InterruptedException> body =
          () -> {
            Thread.sleep(1);
            return ResourceScope.using(
                () -> (doomed ? longSum() : ND.ones(99_999).sum()).toDouble());
          };
      Callable<Double> task = () -> cancellation.within(body);
      tasks.add(executor.submit(task));
    }
    for (int i = 0; i < tasks.size(); i += 2) {
      assertEquals(99_999, tasks.get(i).get());
      assertStopped(tasks.get(i + 1), "deadline");
    }
    executor.shutdown();
  }
}
