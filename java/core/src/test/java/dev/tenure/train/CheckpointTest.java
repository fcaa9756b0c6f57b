package dev.tenure.train;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.TraceException;
import dev.tenure.graph.Deferred;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class CheckpointTest {
  private static final Optimizer.Builder ADAMW = Optimizer.adamW(0.01).clipNorm(0.5);

  @TempDir Path folder;

  private Path save(Learner learner) throws IOException {
    Path file = Files.createTempFile(folder, "run", ".checkpoint");
    learner.optimizer.save(file, learner.random);
    return file;
  }

  private byte[] everythingOf(Learner learner) throws IOException {
    return Files.readAllBytes(save(learner));
  }

  @Test
  void aResumedRunContinuesBitForBit() throws IOException {
    for (var builder : List.of(ADAMW, Optimizer.sgd(0.1).momentum(0.9), Optimizer.sgd(0.1))) {
      Learner original = new Learner(1, builder);
      original.train(20);
      Path file = save(original);
      double[] losses = original.train(20);

      Learner fresh = new Learner(2, builder);
      for (Learner resumed : List.of(fresh, original)) {
        resumed.optimizer.restore(file, resumed.random);
        assertEquals(20, resumed.optimizer.steps());
        assertArrayEquals(losses, resumed.train(20));
        assertEquals(1, resumed.traces);
      }
      assertArrayEquals(everythingOf(original), everythingOf(fresh));
    }
  }

  @Test
  void theFileIsSafetensorsWithTheParametersUnderTheirNames() throws IOException {
    NDArray w = ND.array(new float[] {1, 2});
    Path file = folder.resolve("any.name");
    Optimizer.sgd(0.1).momentum(0.5).build(Map.of("w", w)).save(file, Generator.of(3));
    Map<String, NDArray> saved = ND.loadAll(file);
    assertEquals(Set.of("optimizer.checksum"), ND.loadMetadata(file).keySet());
    assertArrayEquals(new float[] {1, 2}, saved.get("w").toFloatArray());
    assertEquals(
        Set.of(
            "w",
            "optimizer.velocity.w",
            "optimizer.steps",
            "optimizer.learningRate",
            "optimizer.momentum",
            "optimizer.weightDecay",
            "optimizer.clipNorm",
            "optimizer.generator.0"),
        saved.keySet());
  }

  @Test
  void aFileThatDoesNotFitIsRefusedAndChangesNothing() throws IOException {
    Learner source = new Learner(1, ADAMW);
    source.train(3);
    Path good = save(source);
    Learner target = new Learner(2, ADAMW);
    byte[] before = everythingOf(target);

    Map<String, Consumer<Map<String, NDArray>>> edits =
        Map.of(
            "no array 'optimizer.mean.output'", a -> a.remove("optimizer.mean.output"),
            "too many, 'extra'", a -> a.put("extra", ND.ones(1)),
            "(1,), not FLOAT32 (24,)", a -> a.put("bias", ND.ones(1)),
            "'bias' is FLOAT64", a -> a.put("bias", ND.ones(DType.FLOAT64, 24)),
            "beta2 is 0.5, not 0.999", a -> a.put("optimizer.beta2", ND.scalar(0.5)),
            "claims -1 steps", a -> a.put("optimizer.steps", ND.scalar(-1L)),
            "rate of NaN", a -> a.put("optimizer.learningRate", ND.scalar(Double.NaN)));
    Path bad = folder.resolve("bad.safetensors");
    for (var edit : edits.entrySet()) {
      Map<String, NDArray> arrays = ND.loadAll(good);
      edit.getValue().accept(arrays);
      ND.saveAll(bad, arrays);
      assertRefused(target, bad, edit.getKey());
    }
    Files.write(bad, Arrays.copyOf(before, before.length - 1));
    assertRefused(target, bad, "bad.safetensors");
    assertRefused(target, save(new Learner(1, Optimizer.sgd(0.1))), "no array");
    assertFails(FormatException.class, () -> target.optimizer.restore(good), "generator.0");
    Generator closed = Generator.of(1);
    closed.close();
    assertFails(ClosedResourceException.class, () -> target.optimizer.restore(good, closed));

    assertArrayEquals(before, everythingOf(target));
  }

  @Test
  void damageToAnyByteIsRefusedAndChangesNothing() throws IOException {
    NDArray w = ND.ones(DType.BFLOAT16, 3);
    Generator random = Generator.of(1);
    Optimizer optimizer = Optimizer.sgd(0.1).momentum(0.5).build(Map.of("w", w));
    Path file = folder.resolve("run.safetensors");
    optimizer.save(file, random);
    byte[] good = Files.readAllBytes(file);
    optimizer.minimize(() -> w.mul(random.normal(3)).sum());
    optimizer.setLearningRate(1).save(file, random);
    byte[] before = Files.readAllBytes(file);
    for (int i = 0; i < good.length; i++) {
      byte[] bad = good.clone();
      bad[i] ^= (byte) (1 << i % 8);
      Files.write(file, bad);
      assertThrows(FormatException.class, () -> optimizer.restore(file, random), "byte " + i);
    }
    optimizer.save(file, random);
    assertArrayEquals(before, Files.readAllBytes(file));
  }

  @Test
  void theChecksumReachesTheEndOfALongArrayInAnyLayout() throws IOException {
    NDArray w = Generator.of(1).normal(170, 200).transpose();
    Optimizer optimizer = Optimizer.sgd(0.1).build(Map.of("w", w));
    Path file = folder.resolve("run.safetensors");
    optimizer.save(file);
    optimizer.restore(file);
    Map<String, NDArray> arrays = ND.loadAll(file);
    arrays.get("w").set("-1, -1", 7);
    ND.saveAll(file, arrays, ND.loadMetadata(file));
    assertFails(FormatException.class, () -> optimizer.restore(file), "damaged", "checksum");

    ND.saveAll(file, arrays);
    optimizer.restore(file);
    assertEquals(7, w.get("-1, -1").toDouble());
  }

  private static void assertRefused(Learner learner, Path file, String reason) {
    Memory.assertNoLeaks(
        () ->
            assertFails(
                FormatException.class,
                () -> learner.optimizer.restore(file, learner.random),
                reason));
  }

  @Test
  void savingAndRestoringCannotBeRecorded() {
    Optimizer optimizer = ADAMW.build(Map.of("w", ND.ones(2)));
    Path file = folder.resolve("run.safetensors");
    try (Deferred deferred = Deferred.open()) {
      assertFails(TraceException.class, () -> optimizer.save(file), "between steps");
      assertFails(TraceException.class, () -> optimizer.restore(file), "between steps");
    }
    assertFalse(Files.exists(file));
  }
}
