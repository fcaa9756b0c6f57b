package dev.tenure.text;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Cancellation;
import dev.tenure.CancelledException;
import dev.tenure.Checks;
import dev.tenure.Device;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.TraceException;
import dev.tenure.graph.Deferred;
import dev.tenure.memory.Memory;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class SequenceTest {
  @TempDir Path folder;

  private LanguageModel load() throws IOException {
    return ResourceScope.using(() -> LanguageModel.load(new TinyModel("llama3").toFolder(folder)));
  }

  private static long[] text(int length) {
    return new SplittableRandom(1).longs(length, 0, 50).toArray();
  }

  private static void assertSame(NDArray expected, NDArray actual) {
    assertArrayEquals(expected.toFloatArray(), actual.toFloatArray(), 1e-4f);
  }

  @Test
  void theCacheGrowsWithTheTextAndNothingIsTracedAgain() throws IOException {
    LanguageModel model = load();
    long[] text = text(600);
    NDArray expected = model.newSequence().feedAndScore(text);
    assertSame(expected.get("-1"), model.newSequence().feed(text));
    model.newSequence().feed(0); // The first step also packs small weights.
    Sequence sequence = model.newSequence();
    long before = Memory.stats().liveBytes();
    for (int n = 0; n < text.length; n++) {
      try (ResourceScope scope = ResourceScope.open()) {
        assertSame(expected.get(Index.at(n)), sequence.feed(text[n]));
      }
      long bytesForEach = 2 * 2 * 2 * 8 * 4;
      assertTrue(Memory.stats().liveBytes() - before <= (1.5 * n + 140) * bytesForEach);
    }
    assertEquals(1, model.decoder.traceCount());
  }

  @Test
  void aBatchGivesWhatEachSequenceGivesAlone() throws IOException {
    LanguageModel model = load();
    List<Sequence> sequences =
        Stream.generate(model::newSequence).limit(Decoder.BATCH + 2).toList();
    IntStream.range(1, sequences.size()).forEach(n -> sequences.get(n).feed(text(9 * n)));
    NDArray rows = model.feedEach(sequences, text(sequences.size()));
    for (int n = 0; n < sequences.size(); n++) {
      assertEquals(9L * n + 1, sequences.get(n).length());
      assertSame(model.newSequence().feed(sequences.get(n).tokens()), rows.get(Index.at(n)));
    }
    Sequence first = sequences.get(0);
    assertFails(ArgumentException.class, () -> model.feedEach(List.of(first, first), 1, 1), "once");
    assertFails(ArgumentException.class, () -> load().feedEach(List.of(first), 1), "another model");
    assertFails(IndexException.class, () -> model.feedEach(sequences.subList(0, 2), 1, 50), "50");
    assertEquals(1, first.length());
  }

  @Test
  void aCallThatFailsLeavesTheSequenceAsItWas() throws IOException {
    LanguageModel model = load();
    NDArray expected = model.newSequence().feed(text(101));
    Sequence sequence = model.newSequence();
    sequence.feed(text(100));
    assertFails(ArgumentException.class, () -> sequence.feed(text(501)), "601", "600");
    assertFails(ArgumentException.class, sequence::feed, "no tokens");
    assertFails(IndexException.class, () -> sequence.feed(1, -1), "-1");
    assertFails(ArgumentException.class, () -> sequence.truncate(101), "101");
    Cancellation cancelled = Cancellation.create();
    cancelled.cancel();
    assertFails(CancelledException.class, () -> cancelled.within(() -> sequence.feed(1)));
    long limit = Memory.stats().limit();
    int failures = 0;
    // Each try gets a little further, through growing the cache and into the layers.
    for (long room = 0; sequence.length() == 100; room += 10_000) {
      Memory.trim();
      Memory.setLimit(Device.cpu(), Memory.stats().reservedBytes() + room);
      try {
        sequence.feed(text(500));
      } catch (OutOfNativeMemoryException refused) {
        failures++;
      } finally {
        Memory.setLimit(Device.cpu(), limit);
      }
    }
    assertTrue(failures > 5, failures + " failures");
    sequence.truncate(100);
    assertSame(expected, sequence.feed(text(101)[100]));
  }

  @Test
  void itRefusesARecordingAndKeepsItsCacheOutOfAWorkspace() throws IOException {
    LanguageModel model = load();
    Sequence sequence = model.newSequence();
    try (Deferred deferred = Deferred.open()) {
      assertFails(TraceException.class, () -> sequence.feed(1), "Deferred.paused");
      Deferred.paused(() -> sequence.feed(1, 2));
    }
    try (Workspace workspace =
        WorkspaceManager.create(WorkspaceConfig.builder().initialSize(1 << 20).build())) {
      try (ResourceScope cycle = workspace.enter()) {
        sequence.feed(text(200));
      }
      assertEquals(0, workspace.stats().currentBytes());
    }
    NDArray logits = sequence.feed(3);
    assertSame(model.newSequence().feed(sequence.tokens()), logits);
  }

  @Test
  void threadsShareAModelAndMayLoseItAtAnyMoment() throws IOException {
    LanguageModel model = load();
    long[] text = text(Checks.rounds(150, 600));
    float[] expected = model.newSequence().feed(text).toFloatArray();
    Runnable reader =
        () -> {
          try (ResourceScope scope = ResourceScope.open()) {
            Sequence sequence = model.newSequence();
            NDArray last =
                Arrays.stream(text)
                    .mapToObj(sequence::feed)
                    .reduce((old, next) -> next)
                    .orElseThrow();
            assertArrayEquals(expected, last.toFloatArray(), 1e-4f);
          }
        };
    Supplier<List<CompletableFuture<Void>>> readers =
        () ->
            Stream.generate(
                    () -> CompletableFuture.runAsync(reader, task -> new Thread(task).start()))
                .limit(6)
                .toList();
    readers.get().forEach(CompletableFuture::join);
    List<CompletableFuture<Void>> doomed = readers.get();
    model.close();
    for (CompletableFuture<Void> future : doomed) {
      Throwable failure = future.handle((none, thrown) -> thrown).join();
      assertTrue(
          failure == null || failure.getCause().getMessage().startsWith("the model from"),
          String.valueOf(failure));
    }
  }
}
