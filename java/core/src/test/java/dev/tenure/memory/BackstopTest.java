package dev.tenure.memory;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.collectUntil;
import static dev.tenure.Checks.residentBytes;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.OperatingSystemMXBean;
import dev.tenure.Body;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Fork;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;

/** Resources that nobody closes. */
@ExtendWith(NoLeaks.class)
class BackstopTest {
  private static final long MIB = 1 << 20;

  @Test
  void forgottenResourcesAreFreed() throws Exception {
    NDArray kept = ResourceScope.unscoped(() -> ResourceScope.using(() -> ND.ones(1)));
    ResourceScope.unscoped(
        () ->
            List.of(
                ND.ones(1),
                Scalar.of(1),
                Generator.of(1),
                WorkspaceManager.create(WorkspaceManager.defaultConfig())));
    collectUntil(() -> Memory.stats().liveResources() == 1);
    assertValues(kept, 1);
    kept.close();
  }

  @Test
  void aScopeThatIsNeverClosedOrphansNothing() throws Exception {
    Body<NDArray, RuntimeException> careless =
        () -> {
          ResourceScope.open();
          return ND.ones(1);
        };
    ResourceScope.unscoped(careless);
    Thread thread = new Thread(careless::run);
    thread.start();
    thread.join();
    collectUntil(() -> Memory.stats().liveResources() == 0);
  }

  @Test
  void aLongScopeLetsGoOfOldTemporariesAndKeepsTheRest() throws Exception {
    try (ResourceScope scope = ResourceScope.open()) {
      NDArray first = ND.arange(2);
      IntStream.range(0, 50_000).forEach(first::add);
      collectUntil(() -> Memory.stats().liveResources() < 2_000);
      assertValues(first, 0, 1);
    }
  }

  @Test
  void garbageStaysWithinAFewHundredMegabytesUnderEachCollector() throws Exception {
    for (String collector : List.of("G1", "Z", "Serial")) {
      long peak =
          Long.parseLong(Fork.run(Churn.class, "-Xmx12g", "-XX:+Use" + collector + "GC").strip());
      assertTrue(peak < 400 * MIB, collector + " peaked at " + peak);
    }
  }

  static final class Churn {
    public static void main(String[] args) {
      churn();
      ResourceScope.run(Churn::churn);
      System.out.println(Memory.stats().peakBytes());
    }

    private static void churn() {
      int steps = rounds(1_000, 100_000);
      NDArray x = ND.zeros(1 << 20);
      for (int i = 0; i < steps; i++) {
        x = x.add(1);
      }
      assertEquals(steps, x.min().toLong());
    }
  }

  @Test
  void theLimitCollectsThenThrowsAndTheNextRequestWorks() {
    long limit = Memory.stats().limit();
    assertTrue(
        limit > 0
            && limit
                < ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                    .getTotalMemorySize());
    Memory.setLimit(Device.cpu(), 8 * MIB);
    try (ResourceScope scope = ResourceScope.open("model")) {
      IntStream.range(0, 20).forEach(unused -> ND.zeros(DType.UINT8, 2 * MIB));
      NDArray weights = ND.zeros(DType.UINT8, 6 * MIB).named("weights");
      assertFails(
          OutOfNativeMemoryException.class,
          () -> weights.add(1),
          "add",
          "6291456 bytes",
          "8388608",
          "scope 'model'",
          "array 'weights'");
      assertEquals(1, weights.get(":1000").add(1).max().toLong());
      assertTrue(Memory.stats().reservedBytes() <= 8 * MIB);
      weights.close();
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
  }

  @Test
  void theLimitsErrorNamesTheFlagThatBlocksCollection() throws Exception {
    assertMentions(
        Fork.run(Exhaust.class, "-XX:+DisableExplicitGC", "-Xms1g"), "-XX:+DisableExplicitGC");
  }

  static final class Exhaust {
    public static void main(String[] args) {
      Memory.setLimit(Device.cpu(), 8 * MIB);
      Executable fill = () -> IntStream.range(0, 100).forEach(unused -> ND.zeros(MIB));
      System.out.println(assertThrows(OutOfNativeMemoryException.class, fill).getMessage());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void residentMemoryStaysFlatAndTrimReturnsTheCache() throws Exception {
    // A heap that is all resident from the start cannot be what grows.
    assertMentions(Fork.run(Resident.class, "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"), "flat");
  }

  static final class Resident {
    public static void main(String[] args) throws IOException {
      NDArray x = ND.ones(16, 16);
      assertFlat(rounds(1_000_000, 10_000_000), () -> ResourceScope.run(() -> x.add(x)));
      assertFlat(rounds(200_000, 1_000_000), x::toDoubleArray);

      long before = residentBytes();
      ResourceScope.run(() -> ND.ones(DType.UINT8, 200 * MIB));
      assertTrue(residentBytes() > before + 150 * MIB);
      Memory.trim();
      assertTrue(residentBytes() < before + 20 * MIB);
      System.out.println("flat");
    }

    private static void assertFlat(int count, Runnable step) {
      IntStream.range(0, count / 2).forEach(unused -> step.run());
      long warm = residentBytes();
      IntStream.range(0, count).forEach(unused -> step.run());
      assertTrue(residentBytes() < warm + 16 * MIB, "grew from " + warm + " to " + residentBytes());
    }
  }
}
