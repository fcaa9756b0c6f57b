package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class SymbolFileTest {
  /**
   * The symbol of {@link #everything}, as format version 1 stored it. It must never be rewritten.
   */
  private static final Path VERSION_1 =
      Path.of(System.getProperty("tenure.root"), "tests", "files", "symbol-v1.safetensors");

  @TempDir Path folder;

  /** A computation with every kind of step and of argument. */
  private static NDArray everything(NDArray x) {
    NDArray weights = ND.array(new double[] {1, -2, 0.5, 3, 0.25, -1}, 2, 3).transpose();
    ArrayFunction straightThrough =
        Transforms.customGradient(
            in -> List.of(in.get(0).round()),
            (in, out, cotangents) -> List.of(cotangents.get(0).mul(in.get(0).cos())));
    ArrayFunction loss =
        in -> List.of(straightThrough.call(in.get(0).matmul(weights)).get(0).square().sum());
    NDArray slope = Transforms.grad(loss).call(x).get(0);
    NDArray picked =
        slope.get(Index.ellipsis(), Index.of(ND.array(new long[] {2, 0}))).get("::-1, None, -1");
    NDArray noise = Generator.of(7).uniform(DType.FLOAT64, new long[] {x.dim(1)});
    NDArray joined = ND.concat(List.of(picked, x.add(noise)), 1).clip(Double.NEGATIVE_INFINITY, 40);
    return joined.gelu("tanh").sum(new int[] {1}, true).astype(DType.FLOAT32);
  }

  private static NDArray input(int rows) {
    return ND.linspace(DType.FLOAT64, -1, 2, 3L * rows).reshape(rows, 3);
  }

  private static Symbol record() {
    NDArray x = input(2);
    return SymbolTest.of(x, SymbolFileTest::everything);
  }

  private static void assertComputesEverything(Symbol symbol) {
    assertArrayEquals(
        everything(input(5)).toFloatArray(),
        SymbolTest.run(symbol, input(5)).toFloatArray(),
        1e-5f);
    assertFails(
        ShapeException.class, () -> SymbolTest.run(symbol, ND.ones(DType.FLOAT64, 2, 4)), "read");
  }

  @Test
  void itComesBackFromAFileAndFromAStream() throws IOException {
    Symbol symbol = record();
    Path file = folder.resolve("model");
    symbol.save(file);
    assertEquals(symbol.toString(), Symbol.load(file).toString());
    assertComputesEverything(Symbol.load(file));
    assertArrayEquals(Files.readAllBytes(file), bytes(symbol));
    assertComputesEverything(Symbol.load(new ByteArrayInputStream(bytes(symbol))));
    assertMentions(ND.loadMetadata(file).get("tenure.graph"), "\"version\":1", "\"op\":\"matmul\"");
    assertValues(ND.loadAll(file).get("constant.0"), 1, -2, 0.5, 3, 0.25, -1);
  }

  @Test
  void aVersion1FileStillLoads() throws IOException {
    assertComputesEverything(Symbol.load(VERSION_1));
  }

  @Test
  void aChangeToAnyByteAndAnyTruncationAreRefused() throws IOException {
    byte[] whole = bytes(record());
    for (int i = 0; i < whole.length; i++) {
      byte[] damaged = whole.clone();
      damaged[i] ^= (byte) (1 << i % 7);
      try (Symbol survivor = Symbol.load(new ByteArrayInputStream(damaged))) {
        // Only the checksum's own key can change unnoticed, and then the rest is whole.
        assertArrayEquals(whole, bytes(survivor), "byte " + i);
      } catch (FormatException refused) {
        assertMentions(refused.getMessage(), "stream");
      }
      byte[] cut = Arrays.copyOf(whole, i);
      assertThrows(FormatException.class, () -> Symbol.load(new ByteArrayInputStream(cut)));
    }
  }

  @Test
  void anInvalidGraphIsRefusedWithTheReason() throws IOException {
    String[][] edits = {
      {"\"version\":1", "\"version\":5,\"news\":[]", "version 5"},
      {"\"op\":\"matmul\"", "\"op\":\"teleport\"", "no operation \"teleport\""},
      {"\"approximate\":", "\"colour\":{\"int\":1},\"approximate\":", "no parameter \"colour\""},
      {"\"approximate\":{\"text\":\"tanh\"}", "\"approximate\":{\"int\":1}", "do not match"},
      {"{\"text\":\"tanh\"}", "{\"text\":\"sinh\"}", "sinh"},
      {"\"x\":{\"array\":0}", "\"x\":{\"array\":999}", "value 999"},
      {
        "\"dtype\":\"float32\",\"shape\":[2,1]",
        "\"dtype\":\"float32\",\"shape\":[2,2]",
        "does not give"
      },
      {"\"constant.0\"", "\"constant.9\"", "no array 'constant.9'"},
      {"\"inputs\":[\"x\"]", "\"inputs\":[]", "leaves"},
      {"\"axes\":[1]", "\"axes\":[64]", "guard"},
      {"\"op\":\"watch\"", "\"op\":\"copy\"", "watch"},
      {"\"graph\":{", "\"graph\":[", "malformed"},
    };
    for (String[] edit : edits) {
      String graph = graph().replace(edit[0], edit[1]);
      assertNotEquals(graph(), graph, edit[0]);
      assertFails(FormatException.class, () -> loadWith(graph), edit[2]);
    }
    ND.saveAll(folder.resolve("plain.safetensors"), Map.of("a", ND.ones(1)));
    assertFails(
        FormatException.class, () -> Symbol.load(folder.resolve("plain.safetensors")), "no symbol");
    ND.save(folder.resolve("a.npy"), ND.ones(1));
    assertFails(
        FormatException.class, () -> Symbol.load(folder.resolve("a.npy")), "not safetensors");
    assertThrows(NoSuchFileException.class, () -> Symbol.load(folder.resolve("missing")));
  }

  @Test
  void aGraphWithAnyNumberChangedIsRefusedOrRunsWithoutAnInternalError() throws IOException {
    String graph = graph();
    List<MatchResult> numbers = Pattern.compile("-?\\d+").matcher(graph).results().toList();
    String[] strays = {"0", "1", "2", "3", "7", "-1", "65", "4294967296", "9223372036854775807"};
    Random random = new Random(1);
    int ran = 0;
    for (int round = 0; round < 600; round++) {
      MatchResult number = numbers.get(random.nextInt(numbers.size()));
      String edited =
          graph.substring(0, number.start())
              + strays[random.nextInt(strays.length)]
              + graph.substring(number.end());
      try (ResourceScope scope = ResourceScope.open()) {
        SymbolTest.run(loadWith(edited), input(3));
        ran++;
      } catch (FormatException | TenureException refused) {
        assertNotEquals(
            TenureException.class, refused.getClass(), () -> refused + " for " + edited);
      }
    }
    assertTrue(ran > 30, "only " + ran + " ran");
  }

  private static String graph() throws IOException {
    return ND.loadMetadata(VERSION_1).get("tenure.graph");
  }

  /** Loads the constants of the stored file with another graph, and no checksum. */
  private static Symbol loadWith(String graph) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.saveAll(out, ND.loadAll(VERSION_1), Map.of("tenure.graph", graph));
    return Symbol.load(new ByteArrayInputStream(out.toByteArray()));
  }

  private static byte[] bytes(Symbol symbol) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    symbol.save(out);
    return out.toByteArray();
  }
}
