package dev.tenure.examples.models;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class SearchTest {
  @TempDir Path folder;
  private ModelFiles files;

  @BeforeEach
  void writeModel() throws IOException {
    files = TinyModels.bert(folder);
  }

  private String search(String text, String query) throws IOException {
    Path file = Files.writeString(folder.resolve("lines.txt"), text);
    return Programs.search(file.toString(), query, "--model", folder.toString());
  }

  @Test
  void batchingAndPaddingChangeNoEmbedding() throws IOException {
    Random random = new Random(1);
    List<long[]> sentences =
        IntStream.range(0, 40)
            .mapToObj(i -> random.longs(1 + i * 7 % 20, 0, 26).toArray())
            .toList();
    SentenceEncoder encoder = SentenceEncoder.load(files);
    float[][] batched = encoder.embed(sentences).toNestedArray(float[][].class);
    for (int i = 0; i < sentences.size(); i++) {
      NDArray tokens = ND.array(sentences.get(i)).expandDims(0);
      NDArray alone = encoder.function().call(tokens, tokens.greaterEqual(0)).get(0);
      assertArrayEquals(alone.toFloatArray(), batched[i], 1e-5f);
    }
    assertEquals(1, encoder.function().traceCount());
  }

  @Test
  void theQueryItselfComesFirstAndBlankLinesKeepTheirNumbers() throws IOException {
    List<String> found = search("a b c\n\n  \nd e\nf\n", "d e").lines().toList();
    assertEquals(" 1.000  4: d e", found.get(0));
    assertEquals(3, found.size());
  }

  @Test
  void refusesTextThatIsEmptyOrTooLong() {
    String tooLong = "a ".repeat(21);
    assertFails(IOException.class, () -> search(" \n\n", "a"), "has no text");
    assertFails(IllegalArgumentException.class, () -> search("a", " "), "the query is empty");
    assertFails(IllegalArgumentException.class, () -> search("a", tooLong), "query has 21 tokens");
    assertFails(
        IllegalArgumentException.class,
        () -> search("a\n\n" + tooLong, "a"),
        "line 3 has 21 tokens",
        "at most 20");
  }

  @Test
  void refusesWhatIsNotATextFile() throws IOException {
    String model = "--model";
    String binary = Files.write(folder.resolve("binary"), new byte[] {-1, -2}).toString();
    String here = folder.toString();
    assertFails(IOException.class, () -> Programs.search(binary, "a", model, here), "not text");
    assertFails(IOException.class, () -> Programs.search(here, "a", model, here), "is a folder");
    IOException missing =
        assertFails(IOException.class, () -> Programs.search("absent.txt", "a", model, here));
    assertEquals("there is no file absent.txt", Failures.why(missing));
  }

  @Test
  void refusesTheWrongFolder() throws IOException {
    String absent = folder.resolve("absent").toString();
    assertFails(IOException.class, () -> ModelFiles.of(absent), "neither a folder nor");
    TinyModels.gpt2(folder, -1);
    assertFails(FormatException.class, () -> search("a", "a"), "\"gpt2\"", "needs bert");
    Files.writeString(folder.resolve("config.json"), "{");
    assertFails(FormatException.class, () -> search("a", "a"), "config.json is not JSON");
    Files.writeString(folder.resolve("tokenizer.json"), "{");
    assertFails(IOException.class, () -> search("a", "a"), "holds no tokenizer", "tokenizer.json");
    Files.delete(folder.resolve("tokenizer.json"));
    assertFails(IOException.class, () -> search("a", "a"), "has no tokenizer.json");
  }

  @Test
  void weightsThatDoNotFitTheConfigAreRefusedAndFreed() throws IOException {
    String config = Files.readString(files.get("config.json"));
    Files.writeString(files.get("config.json"), config.replace("26", "27"));
    assertFails(FormatException.class, () -> SentenceEncoder.load(files), "(26, 8)", "(27, 8)");
    Files.writeString(files.get("config.json"), config.replace("layers\": 1", "layers\": 2"));
    assertFails(FormatException.class, () -> SentenceEncoder.load(files), "no array", "layer.1.");
    assertEquals(0, Memory.stats().liveBytes());
  }
}
