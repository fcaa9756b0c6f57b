package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class GgufTest {
  /** The gguf package wrote it, in tests/files/write_fixtures.py. */
  private static final Path SMALL =
      Path.of(System.getProperty("tenure.root"), "rust/formats/tests/fixtures/small.gguf");

  @TempDir Path folder;

  @Test
  void readsWhatPythonWrote() throws IOException {
    Map<String, Object> expected =
        Map.of(
            "general.architecture",
            "test",
            "numbers",
            List.of(255L, -1L),
            "short",
            -2L,
            "huge",
            new BigInteger("18446744073709551615"),
            "half",
            0.5,
            "tenth",
            0.1,
            "flag",
            true,
            "nested",
            List.of(List.of("é", ""), List.of("日本")));
    assertEquals(expected, Gguf.loadMetadata(SMALL));
    for (Gguf file : List.of(ResourceScope.using(() -> Gguf.load(SMALL)), Gguf.map(SMALL))) {
      assertEquals(expected, file.metadata());
      assertArray(file.arrays().get("halves"), DType.FLOAT16, Shape.of(2, 3), 0, 1, 2, 3, 4, 5);
      assertArray(file.arrays().get("count"), DType.INT32, Shape.of(1), 7);
      QuantizedMatrix matrix = file.matrices().get("blocks");
      assertEquals(
          List.of(Quantization.Q4_0, Shape.of(2, 32)), List.of(matrix.format(), matrix.shape()));
      assertEquals(
          ND.arange(64).remainder(16).sub(8).astype(DType.FLOAT32).toList(),
          matrix.dequantize().flatten().toList());
    }
  }

  private Path part(int number, String tensor) throws IOException {
    var writer = new GgufWriter();
    writer.metadata.putAll(
        Map.of("split.no", number, "split.count", 2, "split.tensors.count", 2, "from", number));
    writer.tensors.put(tensor, ND.ones(2));
    return writer.write(folder.resolve("a-model-0000" + (number + 1) + "-of-00002.gguf"));
  }

  @Test
  void anyPartOfASplitModelGivesAllOfIt() throws IOException {
    for (Path part : List.of(part(0, "a"), part(1, "b"))) {
      Gguf model = Gguf.load(part);
      assertEquals(List.of("a", "b"), List.copyOf(model.arrays().keySet()));
      assertEquals(0L, model.metadata().get("from"));
    }
    Path first = part(0, "a");
    assertFails(FormatException.class, () -> Gguf.load(part(1, "a")), "two arrays are named 'a'");
    assertFails(
        FormatException.class,
        () -> Gguf.load(Files.copy(first, folder.resolve("x.gguf"))),
        "NAME-00001-of-00002.gguf");
    Files.delete(part(1, "b"));
    assertFails(
        IOException.class, () -> Gguf.load(first), "a-model-00002-of-00002.gguf", "cannot open");
  }

  @Test
  void whatCannotBeReadIsNamed() throws IOException {
    var writer = new GgufWriter();
    writer.metadata.put("key", 1);
    writer.tensors.put("w", ND.ones(256));
    Path file = writer.write(folder.resolve("model.gguf"));
    byte[] bytes = Files.readAllBytes(file);
    assertFails(FormatException.class, () -> ND.loadAll(file), "Gguf.load");
    Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));
    assertFails(
        FormatException.class, () -> Gguf.map(file), "model.gguf", "tensor 'w'", "truncated");
    bytes[24 + 19 + 9 + 12] =
        11; // The tensor's type follows the counts, the key, and its name and shape.
    Files.write(file, bytes);
    assertFails(FormatException.class, () -> Gguf.load(file), "tensor 'w'", "Q3_K");
    assertEquals(Map.of("key", 1L), Gguf.loadMetadata(file));
    Files.writeString(file, "version https://git-lfs.github.com/spec/v1\n");
    assertFails(FormatException.class, () -> Gguf.load(file), "not a GGUF file", "LFS");
  }
}
