package dev.tenure.memory;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class WorkspaceTest {
  private static Workspace workspace(UnaryOperator<WorkspaceConfig.Builder> settings) {
    WorkspaceConfig config = settings.apply(WorkspaceConfig.builder().overallocation(0)).build();
    return ResourceScope.current().orElseThrow().add(WorkspaceManager.create(config, "loop"));
  }

  private static NDArray bytes(long count) {
    return ND.ones(DType.UINT8, count);
  }

  private static void cycle(Workspace workspace, long... sizes) {
    try (ResourceScope scope = workspace.enter()) {
      LongStream.of(sizes).forEach(WorkspaceTest::bytes);
    }
  }

  @Test
  void afterLearningASteadyLoopTakesNothingFromTheSystem() {
    Workspace workspace = workspace(config -> config);
    NDArray weights = ND.ones(64, 64);
    Runnable step =
        () ->
            workspace.using(
                () -> weights.assign(weights.matmul(weights).add(weights.sum(0)).softmax()));
    step.run();
    step.run();
    long allocations = Memory.stats().systemAllocations();
    long spilled = workspace.stats().spilledBytes();
    IntStream.range(0, 200).forEach(unused -> step.run());
    assertEquals(allocations, Memory.stats().systemAllocations());
    assertEquals(spilled, workspace.stats().spilledBytes());
    assertEquals(1, weights.get("0").sum().toDouble(), 1e-6);
  }

  @Test
  void statisticsDescribeTheCycles() {
    Workspace workspace = workspace(config -> config.initialSize(1024).spill(Spill.OUTSIDE));
    cycle(workspace, 1000, 2000);
    cycle(workspace, 64);
    try (ResourceScope scope = workspace.enter()) {
      bytes(100);
      assertEquals(
          "capacity=1024, currentBytes=128, lastBytes=64, peakBytes=3072, spilledBytes=2048,"
              + " cycles=2",
          workspace.stats().toString());
      assertEquals(100, Memory.stats().liveBytes());
    }
  }

  @Test
  void learnsOverSeveralCyclesWithinItsBounds() {
    Workspace learning =
        workspace(config -> config.learningCycles(3).overallocation(0.5).spill(Spill.FAIL));
    cycle(learning, 1024);
    cycle(learning, 4096);
    assertEquals(0, learning.stats().capacity());
    cycle(learning, 64);
    assertEquals(6144, learning.stats().capacity());

    Workspace bounded = workspace(config -> config.minSize(512).maxSize(2048));
    assertEquals(512, bounded.stats().capacity());
    cycle(bounded, 100_000);
    assertEquals(2048, bounded.stats().capacity());
  }

  @Test
  void growsForASpikeAndShrinksAfterIt() {
    Workspace workspace = workspace(config -> config.shrinkAfter(3));
    cycle(workspace, 1024);
    cycle(workspace, 1 << 20);
    cycle(workspace, 1024);
    cycle(workspace, 2048);
    assertEquals(1 << 20, workspace.stats().capacity());
    cycle(workspace, 1024);
    assertEquals(2048, workspace.stats().capacity());
  }

  @Test
  void failsOnOverflowAndReusesSpaceThatIsClosedEarly() {
    Workspace workspace = workspace(config -> config.initialSize(2048).spill(Spill.FAIL));
    try (ResourceScope scope = workspace.enter()) {
      NDArray x = bytes(1024);
      for (int i = 0; i < 100; i++) {
        try (NDArray previous = x) {
          x = previous.add(1);
        }
      }
      assertEquals(101, x.max().toLong());
      assertFails(
          OutOfNativeMemoryException.class,
          () -> bytes(1024),
          "1024 bytes",
          "2048",
          "workspace 'loop'");
    }
    cycle(workspace, 2048);
    assertEquals(0, workspace.stats().spilledBytes());
  }

  @Test
  void whatLeavesACycleTakesItsDataAlong() {
    Workspace workspace = workspace(config -> config.initialSize(4096).spill(Spill.FAIL));
    ResourceScope outer = ResourceScope.current().orElseThrow();
    List<NDArray> kept = new ArrayList<>(List.of(ND.zeros(DType.INT64, 3)));
    kept.add(workspace.using(() -> ND.arange(6).get(":3")));
    NDArray stale;
    try (ResourceScope scope = workspace.enter()) {
      stale = ND.arange(3);
      kept.get(0).assign(stale);
      kept.add(scope.moveToOuter(ND.arange(3)));
      kept.add(outer.add(ND.arange(3)));
      kept.add(outer.add(ND.arange(3).detach()));
      kept.add(outer.within(() -> stale.reshape(3)));
      kept.add(outer.add(ResourceScope.unscoped(() -> stale.get(":"))));
    }
    assertEquals(0, workspace.stats().currentBytes());
    cycle(workspace, 4096);
    kept.forEach(array -> assertValues(array, 0, 1, 2));
    assertFails(ClosedResourceException.class, stale::toLongArray, "workspace 'loop'");
  }

  @Test
  void aBroadcastLeavesWithoutBeingExpanded() {
    NDArray wide = workspace(config -> config).using(() -> ND.arange(2).broadcastTo(1L << 40, 2));
    assertEquals(16, Memory.stats().liveBytes());
    assertValues(wide.get("-1"), 0, 1);
  }

  @Test
  void nestingAndReentryKeepLiveArraysWhole() {
    Workspace a = workspace(config -> config.initialSize(4096));
    Workspace b = workspace(config -> config.initialSize(4096));
    try (ResourceScope cycle = a.enter()) {
      NDArray first = ND.arange(3);
      NDArray sum =
          b.using(
              () -> {
                NDArray inOuter = cycle.within(() -> first.mul(10));
                NDArray reentered = a.using(() -> first.mul(100));
                assertEquals(128, a.stats().currentBytes());
                return a.using(() -> reentered.add(inOuter)).add(first);
              });
      assertEquals(
          List.of(0L, 0L, 1L),
          List.of(b.stats().currentBytes(), a.stats().cycles(), b.stats().cycles()));
      assertValues(sum, 0, 111, 222);
    }
    assertEquals(1, a.stats().cycles());
  }

  @Test
  void aCycleMayBeEnteredAgainAnyNumberOfTimes() {
    Workspace workspace = workspace(config -> config);
    List<ResourceScope> scopes = Stream.generate(workspace::enter).limit(320_000).toList();
    NDArray array = bytes(1);
    scopes.get(1).close();
    assertClosed(array);
    assertEquals(0, workspace.stats().cycles());
    scopes.get(0).close();
    assertEquals(1, workspace.stats().cycles());
  }

  @Test
  void aRingKeepsArraysUntilTheNthLaterCycle() {
    Workspace workspace = workspace(config -> config.ring(3).spill(Spill.FAIL));
    List<NDArray> states = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      try (ResourceScope scope = workspace.enter()) {
        if (i >= 3) {
          assertClosed(states.get(i - 3));
        }
        states.add(i < 2 ? ND.ones(DType.INT64, 1) : states.get(i - 1).add(states.get(i - 2)));
      }
    }
    assertEquals(6765, states.get(19).toLong());
    assertEquals(3 * 64, workspace.stats().capacity());
    workspace.close();
    assertClosed(states.get(19));
  }

  @Test
  void aMappedFileIsPrivateAndOutsideTheLimit(@TempDir Path folder) throws IOException {
    Workspace workspace =
        workspace(config -> config.initialSize(8 << 20).mappedIn(folder).spill(Spill.FAIL));
    Memory.trim();
    try (ResourceScope scope = workspace.enter();
        Stream<Path> files = Files.list(folder)) {
      NDArray ones = ND.ones(1 << 20);
      assertEquals(0, Memory.stats().reservedBytes());
      assertEquals(1 << 20, ones.sum().toLong());
      assertEquals(0, files.count());
    }
    assertFails(
        ArgumentException.class,
        () -> workspace(config -> config.initialSize(64).mappedIn(folder.resolve("missing"))),
        "missing");
  }

  @Test
  void debugModesKeepArraysOutOfTheArena() {
    Workspace workspace = workspace(config -> config.initialSize(64).spill(Spill.FAIL));
    try {
      for (DebugMode mode : List.of(DebugMode.SPILL_EVERYTHING, DebugMode.BYPASS_EVERYTHING)) {
        WorkspaceManager.setDebugMode(mode);
        assertValues(workspace.using(() -> ND.arange(2).add(1)), 1, 2);
        assertEquals(128, workspace.stats().spilledBytes());
      }
    } finally {
      WorkspaceManager.setDebugMode(DebugMode.DISABLED);
    }
    cycle(workspace, 64);
    assertEquals(128, workspace.stats().spilledBytes());
  }

  @Test
  void closingEndsTheCycleThatIsOpen() {
    Workspace workspace = workspace(config -> config.initialSize(64));
    try (ResourceScope scope = workspace.enter()) {
      NDArray array = bytes(1);
      workspace.close();
      assertClosed(array);
      assertFails(ClosedResourceException.class, workspace::enter, "workspace 'loop'");
    }
  }

  @Test
  void oneThreadAtATimeMayEnter() {
    Workspace workspace = workspace(config -> config);
    try (ResourceScope scope = workspace.enter()) {
      CompletableFuture.runAsync(
              () -> assertFails(ArgumentException.class, workspace::enter, "in use"))
          .join();
    }
    CompletableFuture.runAsync(() -> cycle(workspace, 64)).join();
    assertEquals(2, workspace.stats().cycles());
  }

  @Test
  void contradictorySettingsFailInBuild() {
    List<UnaryOperator<WorkspaceConfig.Builder>> contradictions =
        List.of(
            config -> config.initialSize(-1),
            config -> config.initialSize(2).maxSize(1),
            config -> config.minSize(2).maxSize(1),
            config -> config.minSize(2).initialSize(1),
            config -> config.overallocation(Double.NaN),
            config -> config.learningCycles(-1),
            config -> config.ring(0),
            config -> config.shrinkAfter(4).spill(Spill.FAIL),
            config -> config.learningCycles(0).spill(Spill.FAIL));
    for (UnaryOperator<WorkspaceConfig.Builder> settings : contradictions) {
      assertThrows(ArgumentException.class, settings.apply(WorkspaceConfig.builder())::build);
    }
  }
}
