package dev.tenure.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Cancellation;
import dev.tenure.CancelledException;
import dev.tenure.Checks;
import dev.tenure.Fork;
import dev.tenure.ResourceScope;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Serves mixed requests on many threads for ten minutes, and stops a third of them at random. */
@Tag("stress")
@EnabledOnOs(OS.LINUX)
class SoakTest {
  private static final int THREADS = 24;
  private static final int ROUNDS = 20;
  private static final Duration ROUND = Duration.ofSeconds(30);

  /** More than a function keeps plans for, so that plans are made and dropped all the time. */
  private static final int SIZES = 48;

  private static final long MIB = 1 << 20;

  private static final LongAdder ANSWERED = new LongAdder();
  private static final LongAdder STOPPED = new LongAdder();

  @Test
  void everyAnswerIsRightAndMemoryStaysFlat(@TempDir Path folder) throws Exception {
    // The heap is resident from the start, so that any growth is native.
    System.out.print(
        Fork.run(
            SoakTest.class,
            "-Xms256m",
            "-Xmx256m",
            "-XX:+AlwaysPreTouch",
            "-Dtenure.root=" + System.getProperty("tenure.root"),
            "-Dfolder=" + folder));
  }

  public static void main(String[] args) throws Exception {
    List<Long> resident = new ArrayList<>();
    try (ResourceScope scope = ResourceScope.open("service")) {
      List<Requests.Request> requests = Requests.all(Path.of(System.getProperty("folder")));
      Object[][] expected = new Object[requests.size()][SIZES];
      for (int kind = 0; kind < requests.size(); kind++) {
        for (int size = 0; size < SIZES; size++) {
          expected[kind][size] = answer(requests.get(kind), size);
        }
      }
      for (int round = 0; round < ROUNDS; round++) {
        serve(requests, expected, round);
        resident.add(report(round));
      }
    }
    Memory.trim();
    assertEquals(0, Memory.stats().liveResources(), Memory::report);
    assertEquals(0, Memory.stats().reservedBytes(), Memory::report);
    assertTrue(ANSWERED.sum() > 0 && STOPPED.sum() > 0);
    // The JIT compiler's memory comes and goes, and at first it grows.
    long middle = Collections.min(resident.subList(ROUNDS / 4, ROUNDS / 2));
    long last = Collections.min(resident.subList(3 * ROUNDS / 4, ROUNDS));
    assertTrue(last < middle + 16 * MIB, "the process grew from " + middle + " bytes to " + last);
  }

  private static Object answer(Requests.Request request, int size) throws IOException {
    return ResourceScope.using(() -> request.answer(size + 1));
  }

  /** Each round has new threads, so that whatever an ended thread leaves behind shows. */
  private static void serve(List<Requests.Request> requests, Object[][] expected, int round)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    long end = System.nanoTime() + ROUND.toNanos();
    List<Future<?>> clients = new ArrayList<>();
    for (int client = 0; client < THREADS; client++) {
      Random random = new Random(round * THREADS + client);
      clients.add(
          threads.submit(
              () -> {
                while (System.nanoTime() < end) {
                  int kind = random.nextInt(requests.size());
                  int size = random.nextInt(SIZES);
                  ask(requests.get(kind), size, expected[kind][size], random);
                }
                return null;
              }));
    }
    threads.shutdown();
    for (Future<?> client : clients) {
      client.get();
    }
  }

  private static void ask(Requests.Request request, int size, Object expected, Random random)
      throws IOException {
    Cancellation cancellation =
        random.nextInt(3) == 0
            ? Cancellation.after(Duration.ofNanos(1L << random.nextInt(14, 23)))
            : Cancellation.create();
    try {
      assertEquals(expected, cancellation.within(() -> answer(request, size)));
      ANSWERED.increment();
    } catch (CancelledException stopped) {
      assertTrue(cancellation.isCancelled());
      STOPPED.increment();
    }
  }

  /** Prints the counters, and returns the resident bytes. */
  private static long report(int round) throws IOException {
    Memory.trim();
    MemoryStats stats = Memory.stats();
    long resident = Checks.residentBytes();
    System.out.printf(
        "round %d: %d answered, %d stopped, %d resources, %d KiB live, %d KiB of bookkeeping,"
            + " %d MiB resident%n",
        round + 1,
        ANSWERED.sum(),
        STOPPED.sum(),
        stats.liveResources(),
        stats.liveBytes() >> 10,
        stats.bookkeepingBytes() >> 10,
        resident / MIB);
    return resident;
  }
}
