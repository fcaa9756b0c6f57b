package dev.tenure;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.rounds;
import static dev.tenure.Writes.COLUMNS;
import static dev.tenure.Writes.assertSameBits;
import static dev.tenure.Writes.table;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.internal.scope.Watch;
import dev.tenure.memory.Memory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Writes in place that meet other threads. Each time limit only turns a hang into a failure. */
@ExtendWith(NoLeaks.class)
class ConcurrentWritesTest {
  private static final int ROUNDS = rounds(200, 20_000);

  /** Writing every other one of these is long enough to ask whether it has been cancelled. */
  private static final int LONG = 1_100_000;

  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final int usualThreads = Tenure.threads();

  @AfterEach
  void stopThePoolAndRestoreThreads() {
    pool.shutdownNow();
    Tenure.setThreads(usualThreads);
  }

  /** Runs each task on a thread of its own, once for each round, and each time in a new scope. */
  private void race(IntConsumer... tasks) throws Exception {
    List<Future<?>> running =
        Stream.of(tasks)
            .<Future<?>>map(
                task ->
                    pool.submit(
                        () ->
                            IntStream.range(0, ROUNDS)
                                .forEach(i -> ResourceScope.run(() -> task.accept(i)))))
            .toList();
    for (Future<?> future : running) {
      future.get(300, SECONDS);
    }
  }

  private static CompiledFunction compile(Runnable body) {
    return Transforms.compile(
        in -> {
          body.run();
          return List.of();
        });
  }

  @Test
  void compiledAndEagerWritersLoseNothing() throws Exception {
    NDArray y = ND.zeros(400, COLUMNS);
    CompiledFunction count = compile(() -> y.set("0", y.get("0").add(1)));
    CompiledFunction whole = compile(() -> y.assign(y.addAt("1", 1)));
    race(
        i -> count.call(),
        i -> count.call(),
        i -> whole.call(),
        i -> y.set("2", y.get("2").add(1)),
        i -> y.set("100:", y.get("-1").add(1)));
    assertEquals(2L * ROUNDS, y.get("0").min().toLong());
    for (String rows : List.of("1", "2", "100:")) {
      assertEquals(ROUNDS, y.get(rows).min().toLong(), rows);
    }
  }

  @Test
  void aReaderSeesAllOfACallOrNoneOfIt() throws Exception {
    NDArray y = ND.zeros(300, COLUMNS);
    CompiledFunction both =
        Transforms.compile(
            in -> {
              y.set("0", y.get("0").add(1)).set("-1", y.get("0"));
              NDArray zero = y.get("-1, 0").mul(0).astype(DType.INT64);
              return List.of(in.get(0).get(in.get(0).add(zero)));
            });
    IntConsumer read =
        i -> {
          NDArray ends = y.get("::299");
          float[] seen = ends.toFloatArray();
          assertEquals(seen[0], seen[seen.length - 1]);
          assertEquals(seen[0], ends.max().toDouble());
        };
    race(
        i -> both.call(Writes.positions(0)),
        i -> assertThrows(IndexException.class, () -> both.call(Writes.positions(1))),
        i -> y.set(":", i),
        read,
        read);
  }

  @Test
  void functionsThatEachWriteWhatTheOtherReadsCannotDeadlock() throws Exception {
    NDArray a = ND.zeros(100, COLUMNS);
    NDArray b = ND.zeros(100, COLUMNS);
    CompiledFunction toA = compile(() -> a.set("0", a.get("0").add(1)).set("1", b.get("0")));
    CompiledFunction toB = compile(() -> b.set("0", b.get("0").add(1)).set("1", a.get("0")));
    CompiledFunction toBoth =
        Transforms.compile(
            in -> {
              in.forEach(x -> x.set("0", x.get("0").add(1)));
              return List.of();
            });
    race(
        i -> toA.call(),
        i -> toB.call(),
        i -> toBoth.call(a, b),
        i -> toBoth.call(b, a),
        i -> a.set("2", b.get("2")),
        i -> b.set("2", a.get("2")));
    assertEquals(3L * ROUNDS, a.get("0, 0").toLong());
    assertEquals(3L * ROUNDS, b.get("0, 0").toLong());
  }

  @Test
  void threadsMayWriteToViewsOfOneStorageFromEachOther() throws Exception {
    for (int round = 0; round < ROUNDS / 2; round++) {
      try (ResourceScope scope = ResourceScope.open()) {
        List<NDArray> parts =
            ResourceScope.using(
                () -> {
                  NDArray y = ND.ones(150, COLUMNS);
                  return List.of(y.get(":100"), y.get("100:"));
                });
        NDArray large = parts.get(0);
        NDArray small = parts.get(1);
        Future<?> other = pool.submit(() -> small.set("0", 2));
        large.set("1:51", small);
        other.get(300, SECONDS);
        assertEquals(51L * COLUMNS, small.sum().toLong());
        assertTrue(List.of(100L * COLUMNS, 101L * COLUMNS).contains(large.sum().toLong()));
      }
    }
  }

  /** Holds a call still when its native code first asks whether to stop, until it has an answer. */
  private final class Held implements Watch.Trigger, AutoCloseable {
    private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
    private final CompletableFuture<Boolean> stops = new CompletableFuture<>();
    private final Future<?> call;

    Held(Runnable write) throws Exception {
      // Other threads might do all the work before the calling one could ask.
      Tenure.setThreads(1);
      Body<Boolean, RuntimeException> body =
          () -> {
            write.run();
            return true;
          };
      call = pool.submit(() -> ResourceScope.using(() -> Watch.within(this, body)));
      asked.get(300, SECONDS);
    }

    @Override
    public @Nullable String reason() {
      if (!StackWalker.getInstance()
          .walk(frames -> frames.limit(6).anyMatch(StackWalker.StackFrame::isNativeMethod))) {
        return stops.getNow(false) ? "the test says so" : null;
      }
      asked.complete(true);
      return stops.join() ? "the test says so" : null;
    }

    void finish() throws Exception {
      stops.complete(false);
      call.get(300, SECONDS);
    }

    void cancel() {
      // Native code asks once a millisecond at most.
      LockSupport.parkNanos(2_000_000);
      stops.complete(true);
      Throwable thrown = assertThrows(ExecutionException.class, () -> call.get(300, SECONDS));
      assertInstanceOf(CancelledException.class, thrown.getCause());
    }

    @Override
    public void close() {
      stops.complete(true);
    }
  }

  private <T> T elsewhere(Callable<T> task) throws Exception {
    return pool.submit(task).get(300, SECONDS);
  }

  private void assertWaitsUntilCancelled(Body<?, RuntimeException> use) throws Exception {
    Cancellation soon = Cancellation.after(Duration.ofMillis(30));
    elsewhere(() -> assertThrows(CancelledException.class, () -> soon.within(use)));
  }

  @Test
  void thoseWhoWaitForALongWriteCanBeCancelledAndNothingElseWaits() throws Exception {
    NDArray x = ND.zeros(DType.INT8, LONG).named("busy");
    try (Held write = new Held(() -> x.set("::2", 1))) {
      assertWaitsUntilCancelled(x::sum);
      assertWaitsUntilCancelled(() -> x.set("1", 5));
      assertEquals(Shape.of(LONG), elsewhere(x::shape));
      assertMentions(elsewhere(Memory::report), "busy");
      Future<Long> reader = pool.submit(() -> ResourceScope.using(() -> x.sum().toLong()));
      write.finish();
      assertEquals(LONG / 2, reader.get(300, SECONDS));
    }
  }

  @Test
  void aReaderThatWaitedForACancelledWriteSeesTheOldValue() throws Exception {
    NDArray x = ND.zeros(DType.INT8, LONG);
    try (Held write = new Held(() -> x.set("::2", 1))) {
      Future<Long> reader = pool.submit(() -> ResourceScope.using(() -> x.sum().toLong()));
      write.cancel();
      assertEquals(0, reader.get(300, SECONDS));
    }
  }

  @Test
  void nobodyWaitsToReadWhileAWriteCopiesNorToClose() throws Exception {
    NDArray x = ND.zeros(DType.INT8, LONG);
    NDArray whole = x.flip();
    try (Held write = new Held(() -> x.set("::2", 1))) {
      assertEquals(0, elsewhere(() -> ResourceScope.using(() -> x.sum().toLong())));
      pool.submit(x::close).get(300, SECONDS);
      write.finish();
    }
    assertEquals(0, whole.sum().toLong());
  }

  @Test
  void aCompiledCallThatIsCancelledAfterItsWritesHasChangedNothing() throws Exception {
    NDArray y = table(100);
    NDArray at = Writes.positions(3, 1, 3);
    NDArray work = ND.ones(LONG);
    CompiledFunction f =
        Transforms.compile(
            in -> List.of(work.mul(y.set("0", 7).set(at, -1).get(":4").sum()).tanh().sort()));
    // A call with other threads than its plan's would be held while it planned again.
    Tenure.setThreads(1);
    f.plan();
    try (Held call = new Held(() -> f.call())) {
      assertWaitsUntilCancelled(y::sum);
      call.cancel();
    }
    assertSameBits(table(100), y, "the target");
  }
}
