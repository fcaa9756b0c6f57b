package dev.tenure.onnx;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static dev.tenure.onnx.Proto.FLOAT;
import static dev.tenure.onnx.Proto.body;
import static dev.tenure.onnx.Proto.bytesOf;
import static dev.tenure.onnx.Proto.external;
import static dev.tenure.onnx.Proto.field;
import static dev.tenure.onnx.Proto.input;
import static dev.tenure.onnx.Proto.ints;
import static dev.tenure.onnx.Proto.joined;
import static dev.tenure.onnx.Proto.load;
import static dev.tenure.onnx.Proto.model;
import static dev.tenure.onnx.Proto.node;
import static dev.tenure.onnx.Proto.output;
import static dev.tenure.onnx.Proto.tensor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.TenureException;
import dev.tenure.graph.Symbol;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Files that are damaged or hostile, and external data. */
@ExtendWith(NoLeaks.class)
class BadModelsTest {
  private static final byte[] ENDS = joined(input("x", FLOAT, -1), output("y", FLOAT));

  @TempDir Path folder;

  private static void assertRefused(byte[] model, String... words) {
    assertFails(FormatException.class, () -> load(model), words);
  }

  @Test
  void everyMissingOperatorIsListedWithItsOpset() {
    assertRefused(
        model(
            node("Levitate", "x", "a"),
            node("ai.onnx.ml:SVMRegressor", "a", "b"),
            node("Relu", "b", "y", ints("flavour", 1)),
            ENDS),
        "Levitate (opset 17)",
        "SVMRegressor (opset 3)",
        "Relu with the attribute flavour");
  }

  @Test
  void aGraphThatMakesNoSenseIsRefused() {
    assertRefused(model(node("Relu", "ghost", "y"), ENDS), "ghost");
    assertRefused(model(node("Relu", "y", "a"), node("Relu", "a", "y"), ENDS));
    assertRefused(
        model(node("Add", "x w", "y"), tensor("w", new long[] {1L << 40}, field(9, "abcd")), ENDS));
    assertRefused("version https://git-lfs.github.com/spec/v1\n".getBytes(UTF_8), "LFS");
    byte[] nested = node("Relu", "x", "y");
    for (int depth = 0; depth < 500; depth++) {
      nested = node("If", "x", "y", body("then_branch", nested, output("y", FLOAT)));
    }
    assertRefused(model(nested, ENDS), "24");
  }

  @Test
  void ndLoadPointsToOnnxLoad() throws IOException {
    Path file = Files.write(folder.resolve("model.onnx"), ModelsTest.convnet());
    assertFails(FormatException.class, () -> ND.load(file), "Onnx.load");
  }

  private static byte[] adding(String location) {
    return model(node("Add", "x w", "y"), external("w", location, 2), ENDS);
  }

  @Test
  void externalDataStaysInTheFolder() throws IOException {
    Path home = Files.createDirectory(folder.resolve("home"));
    Path secret = Files.write(folder.resolve("secret"), new byte[8]);
    Files.createSymbolicLink(home.resolve("link"), secret);
    for (String location : List.of("../secret", secret.toString(), "link")) {
      Path file = Files.write(home.resolve("model.onnx"), adding(location));
      assertFails(FormatException.class, () -> Onnx.load(file), "outside the model's folder");
    }
    Files.write(home.resolve("short"), new byte[7]);
    Path file = Files.write(home.resolve("model.onnx"), adding("short"));
    assertFails(FormatException.class, () -> Onnx.load(file), "cut short");
    assertRefused(adding("short"), "stream");
  }

  @Test
  void theLinksOfAHuggingFaceCacheAreFollowed() throws IOException {
    Path blobs = Files.createDirectory(folder.resolve("blobs"));
    Path snapshot = Files.createDirectories(folder.resolve("snapshots/abc"));
    Files.write(blobs.resolve("1"), adding("model.data"));
    Files.write(blobs.resolve("2"), bytesOf(ND.array(new float[] {3, 4})));
    Files.createSymbolicLink(snapshot.resolve("model.data"), Path.of("../../blobs/2"));
    Path file = Files.createSymbolicLink(snapshot.resolve("model.onnx"), Path.of("../../blobs/1"));
    assertValues(Onnx.load(file).run(Map.of("x", ND.ones(2))).get("y"), 4, 5);
  }

  @Test
  void largeExternalWeightsAreHeldOnce() throws IOException {
    NDArray weights = Generator.of(1).normal(512, 64, 3, 3);
    Files.write(folder.resolve("data"), bytesOf(weights));
    byte[] bytes =
        model(
            node("Conv", "x w", "y"),
            external("w", "data", 512, 64, 3, 3),
            input("x", FLOAT, 1, 64, -1, -1),
            output("y", FLOAT));
    long before = Memory.stats().liveBytes();
    Symbol model = Onnx.load(Files.write(folder.resolve("model.onnx"), bytes));
    for (long side : new long[] {10, 13, 21}) {
      try (ResourceScope scope = ResourceScope.open()) {
        NDArray x = Generator.of(2).normal(1, 64, side, side);
        NDArray error = model.run(Map.of("x", x)).get("y").sub(x.conv2d(weights));
        assertEquals(0, error.abs().max().toDouble(), 1e-3);
      }
    }
    assertTrue(Memory.stats().liveBytes() - before < 1.5 * 4 * weights.size());
    assertTrue(model.constants().get("w").arrayEqual(weights).toBoolean());
  }

  /** {@code ./dev test-onnx damaged} does the same to real models. */
  @Test
  void aDamagedFileRunsOrGivesATypedError() {
    byte[] whole = ModelsTest.convnet();
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < rounds(1500, 50_000); round++) {
      byte[] damaged =
          Arrays.copyOf(whole, round % 9 == 0 ? random.nextInt(whole.length) + 1 : whole.length);
      // All but the weights lie at the two ends.
      damaged[Math.floorMod(random.nextInt(300) - 80, damaged.length)] = (byte) random.nextInt(256);
      try (ResourceScope scope = ResourceScope.open()) {
        load(damaged).run(Map.of("x", ND.ones(1, 3, 4, 4)));
      } catch (TenureException | IOException typed) {
        assertNotEquals(TenureException.class, typed.getClass(), typed::getMessage);
        refused++;
      }
    }
    assertTrue(refused > 500, "only " + refused + " were refused");
  }
}
