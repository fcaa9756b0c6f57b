package dev.tenure.memory;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.collectUntil;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Action;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.Fork;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Counters, reports, logs and monitoring. */
@ExtendWith(NoLeaks.class)
class VisibilityTest {
  @AfterEach
  void stopTracing() {
    Memory.setTracing(false);
  }

  private static NDArray makeHidden() {
    return ND.ones(32, 128).named("hidden");
  }

  @Test
  void countersAreExactAndAViewIsNotCountedTwice() {
    Memory.trim();
    Memory.resetPeak();
    NDArray kept = ND.zeros(1000);
    kept.reshape(10, 100).transpose();
    ND.zeros(DType.FLOAT64, 1024).close();
    MemoryStats stats = Memory.stats();
    assertEquals(
        List.of(3L, 4000L, 12_192L, 8192L, 12_288L),
        List.of(
            stats.liveResources(),
            stats.liveBytes(),
            stats.peakBytes(),
            stats.cachedBytes(),
            stats.reservedBytes()));
  }

  @Test
  void theReportGroupsByOwnerAndWithTracingBySite() {
    assertMentions(Memory.report(), "tenure.tracing");
    Memory.setTracing(true);
    List<NDArray> arrays = Stream.generate(VisibilityTest::makeHidden).limit(2).toList();
    arrays.get(0).transpose();
    String report = Memory.report();
    assertMentions(
        report,
        "scope 'test': 32768 bytes in 3 resources",
        "array 'hidden' (32, 128): 16384 bytes");
    assertTrue(
        Pattern.compile("makeHidden\\(VisibilityTest.java:\\d+\\): 32768 bytes in 2")
            .matcher(report)
            .find(),
        report);
  }

  @Test
  void aUseAfterCloseShowsBothSites() {
    Memory.setTracing(true);
    NDArray array = makeHidden();
    array.close();
    assertFails(
        ClosedResourceException.class,
        array::sum,
        "created at " + getClass().getName() + ".makeHidden",
        "closed at " + getClass().getName() + ".aUseAfterClose");
  }

  @Test
  void collectedResourcesAreLoggedOncePerSiteAndAllocationsOnRequest() throws Exception {
    String output =
        Fork.run(Map.of("TENURE_LOG", "trace"), Forgetful.class, "-Dtenure.tracing=true");
    List<Long> counts =
        Stream.of("The collector freed array (7,)", "allocated 28 bytes", "released 28 bytes")
            .map(text -> output.lines().filter(line -> line.contains(text)).count())
            .toList();
    assertEquals(List.of(1L, 5L, 5L), counts, output);
  }

  static final class Forgetful {
    public static void main(String[] args) throws InterruptedException {
      for (int i = 0; i < 5; i++) {
        ND.ones(7);
      }
      collectUntil(() -> Memory.stats().liveBytes() == 0);
      Thread.sleep(100);
    }
  }

  @Test
  void theLeakAssertionNamesWhatWasLeftOpen() {
    Memory.assertNoLeaks(() -> ResourceScope.run(VisibilityTest::makeHidden));
    assertFails(
        AssertionError.class,
        () -> Memory.assertNoLeaks(VisibilityTest::makeHidden),
        "makeHidden",
        "array 'hidden'");
  }

  @Test
  void whatTheCollectorTakesFromAScopeLeaksOnlyIfThatScopeStaysOpen() throws Exception {
    Action<InterruptedException> churn =
        () -> {
          long before = Memory.stats().liveResources();
          for (int i = 0; i < 8; i++) {
            ND.zeros(DType.UINT8, 16 << 20);
          }
          collectUntil(() -> Memory.stats().liveResources() < before + 8);
        };
    Memory.assertNoLeaks(() -> ResourceScope.run(churn));
    try (ResourceScope outer = ResourceScope.open()) {
      assertFails(AssertionError.class, () -> Memory.assertNoLeaks(churn), "in 8 resources");
    }
  }

  @Test
  void theMXBeanShowsTheCounters() throws Exception {
    Memory.registerMXBean();
    Memory.registerMXBean();
    makeHidden();
    assertEquals(
        16_384L,
        ManagementFactory.getPlatformMBeanServer()
            .getAttribute(new ObjectName(NativeMemoryMXBean.NAME), "LiveBytes"));
  }

  @Test
  void flightRecordingsHaveTheEvents(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("recording.jfr");
    Fork.run(Recorded.class, "-XX:StartFlightRecording=filename=" + file);
    Set<String> seen = new TreeSet<>();
    RecordingFile.readAllEvents(file).forEach(event -> seen.add(event.getEventType().getName()));
    seen.removeIf(name -> !name.startsWith("dev.tenure."));
    assertEquals(
        Set.of("dev.tenure.CollectedResource", "dev.tenure.Collection", "dev.tenure.NativeMemory"),
        seen);
  }

  static final class Recorded {
    public static void main(String[] args) throws InterruptedException {
      IntStream.range(0, 50).forEach(unused -> ND.ones(1 << 20));
      CountDownLatch periodic = new CountDownLatch(1);
      try (RecordingStream stream = new RecordingStream()) {
        stream.onEvent("dev.tenure.NativeMemory", event -> periodic.countDown());
        stream.startAsync();
        periodic.await();
      }
    }
  }
}
