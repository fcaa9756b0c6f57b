package dev.tenure;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.collectUntil;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;

/** Scopes and arrays that several threads use. */
@ExtendWith(NoLeaks.class)
@SuppressWarnings("ThreadPriorityCheck") // Yielding makes races likelier on few cores.
class ThreadsTest {
  private final ExecutorService pool = Executors.newFixedThreadPool(4);

  @AfterEach
  void stopThePool() {
    pool.shutdownNow();
  }

  @Test
  void anExecutorCarriesAScopeToFutures() throws Exception {
    NDArray result;
    try (ResourceScope scope = ResourceScope.open()) {
      Executor executor = scope.executor(pool);
      result =
          CompletableFuture.supplyAsync(() -> ND.ones(1), executor)
              .thenApplyAsync(x -> ResourceScope.using(() -> x.add(1).add(1)), executor)
              .get();
      assertTrue(scope.contains(result));
      assertValues(result, 3);
      assertEquals(Optional.empty(), pool.submit(ResourceScope::current).get());
    }
    assertClosed(result);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void virtualThreadsKeepTheirScopesAcrossCarriers() throws Exception {
    ExecutorService virtual =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    ResourceScope shared = ResourceScope.current().orElseThrow();
    BlockingQueue<Workspace> workspaces = new LinkedBlockingQueue<>();
    for (int i = 0; i < 4; i++) {
      workspaces.add(shared.add(WorkspaceManager.create(WorkspaceConfig.builder().build())));
    }
    List<Callable<NDArray>> tasks = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      long n = i;
      Body<NDArray, RuntimeException> request =
          () -> {
            NDArray x = ND.full(Shape.of(8), n);
            Thread.yield();
            return x.sum();
          };
      tasks.add(
          () -> {
            Workspace workspace = workspaces.take();
            try {
              return shared.within(() -> workspace.using(request));
            } finally {
              workspaces.add(workspace);
            }
          });
    }
    List<Future<NDArray>> results = virtual.invokeAll(tasks);
    for (int i = 0; i < results.size(); i++) {
      assertEquals(8L * i, results.get(i).get().toLong());
    }
    assertEquals(2004, Memory.stats().liveResources());
  }

  @Test
  void aTaskAcceptedBeforeACloseStillRuns() {
    ResourceScope outer = ResourceScope.current().orElseThrow();
    List<Runnable> queued = new ArrayList<>();
    ResourceScope scope = ResourceScope.open();
    Executor executor = scope.executor(queued::add);
    CompletableFuture<NDArray> future = CompletableFuture.supplyAsync(ND::zeros, executor);
    scope.close();
    queued.forEach(Runnable::run);
    assertTrue(outer.contains(future.join()));
    assertThrows(ClosedResourceException.class, () -> executor.execute(ND::zeros));
  }

  @Test
  void afterACloseFromElsewhereTheOpenerGoesOnInTheNearestOpenScope() throws Exception {
    ResourceScope outer = ResourceScope.current().orElseThrow();
    ResourceScope middle = ResourceScope.open();
    NDArray lost = ND.ones(1);
    NDArray kept;
    try (ResourceScope inner = ResourceScope.open()) {
      pool.submit(middle::close).get();
      kept = inner.moveToOuter(ND.ones(1));
    }
    assertClosed(lost);
    assertTrue(outer.contains(kept) && outer.contains(ND.ones(1)));
  }

  @Test
  void aUseThatRacesACloseGivesTheRightValueOrThrows() throws Exception {
    AtomicReference<NDArray> shared = new AtomicReference<>(ND.ones(DType.INT64, 4096));
    int rounds = rounds(5_000, 1_000_000);
    race(
        () -> {
          for (int i = 1; i <= rounds; i++) {
            try (ResourceScope scope = ResourceScope.open()) {
              shared.set(ND.full(Shape.of(4096), i));
              // Freed storage is reused at once, so a read of it would see these.
              ND.arange(4096).close();
              Thread.yield();
            }
            ND.arange(4096).close();
          }
        },
        () -> {
          try {
            assertUniform(shared.get());
          } catch (ClosedResourceException lostTheRace) {
            assertMentions(lostTheRace.getMessage(), "closed");
          }
        });
  }

  @Test
  void noReaderSeesAHalfMadeWrite() throws Exception {
    NDArray shared = ND.zeros(DType.INT64, 20_000);
    race(
        () -> IntStream.range(0, rounds(3_000, 300_000)).forEach(i -> shared.set("::-1", i)),
        () -> assertUniform(shared));
  }

  @Test
  void resourcesMadeWhileTheirScopeClosesAreNotOrphaned() throws Exception {
    ResourceScope outer = ResourceScope.current().orElseThrow();
    AtomicReference<ResourceScope> shared = new AtomicReference<>(outer);
    race(
        () -> {
          for (int i = 0; i < rounds(5_000, 300_000); i++) {
            outer.within(
                () -> {
                  try (ResourceScope scope = ResourceScope.open()) {
                    shared.set(scope);
                    Thread.yield();
                    return scope;
                  }
                });
          }
        },
        () -> {
          try {
            ResourceScope scope = shared.get();
            scope.within(() -> scope.moveToOuter(ND.ones(2).add(1)));
          } catch (ClosedResourceException lostTheRace) {
            assertMentions(lostTheRace.getMessage(), "closed");
          }
        });
    outer.close();
    collectUntil(() -> Memory.stats().liveResources() == 0);
  }

  private static void assertUniform(NDArray array) {
    long[] values = array.copy().toLongArray();
    assertTrue(LongStream.of(values).allMatch(value -> value == values[0]));
  }

  /** Runs {@code writer} once, while three threads run {@code reader} again and again. */
  private void race(Runnable writer, Runnable reader) throws Exception {
    Future<?> writing = pool.submit(writer);
    Callable<Boolean> reading =
        () -> {
          while (!writing.isDone()) {
            ResourceScope.run(reader::run);
            Thread.yield();
          }
          return true;
        };
    for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(3, reading))) {
      done.get();
    }
    writing.get();
  }

  @Test
  void theJvmExitsCleanlyWhileThreadsCompute() throws Exception {
    for (int i = 0; i < rounds(2, 50); i++) {
      assertEquals("returning", Fork.run(ExitWhileBusy.class, "-Dexit=" + (i % 2 == 0)).strip());
    }
  }

  static final class ExitWhileBusy {
    public static void main(String[] args) throws InterruptedException {
      Tenure.setThreads(8);
      CountDownLatch busy = new CountDownLatch(40);
      for (int i = 0; i < 4; i++) {
        Thread thread =
            new Thread(
                () -> {
                  while (true) {
                    ResourceScope.run(
                        () -> ND.ones(300, 300).matmul(ND.ones(300, 300)).exp().toFloatArray());
                    busy.countDown();
                  }
                });
        thread.setDaemon(true);
        thread.start();
      }
      busy.await();
      System.out.println("returning");
      if (Boolean.getBoolean("exit")) {
        System.exit(0);
      }
    }
  }
}
