package dev.tenure.examples.models;

import static java.util.Comparator.comparingDouble;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenure.NoLeaks;
import dev.tenure.Snippets;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import dev.tenure.text.Generation;
import dev.tenure.text.GenerationOptions;
import dev.tenure.text.LanguageModel;
import dev.tenure.text.Message;
import dev.tenure.text.Tokenizer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The real models give what PyTorch gave to tests/models/write_reference.py. */
@Tag("pretrained")
@ExtendWith(NoLeaks.class)
class PretrainedTest {
  record Sentence(String text, List<Long> tokens, List<Double> embedding) {
    double dot(Sentence other) {
      return IntStream.range(0, embedding.size())
          .mapToDouble(i -> embedding.get(i) * other.embedding.get(i))
          .sum();
    }
  }

  record Continuation(String prompt, int count, List<Long> tokens, String text) {}

  record Reference(
      String source,
      List<Sentence> embeddings,
      List<Continuation> continuations,
      List<Continuation> chats) {}

  private record State(MemoryStats memory, long traces) {}

  private static Reference reference;

  @BeforeAll
  static void readReference() throws IOException {
    Path file = Path.of(System.getProperty("tenure.root"), "tests/models/reference.json");
    reference = new ObjectMapper().readValue(file.toFile(), Reference.class);
  }

  private static long[] longs(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).toArray();
  }

  @Test
  void embeddingsMatchAloneAndInAPaddedBatch() throws IOException {
    ModelFiles files = ModelFiles.of(SentenceEncoder.MINI_LM);
    SentenceEncoder encoder = SentenceEncoder.load(files);
    List<Sentence> sentences = reference.embeddings();
    double[][] together =
        encoder
            .embed(sentences.stream().map(sentence -> longs(sentence.tokens())).toList())
            .toNestedArray(double[][].class);
    try (Tokenizer tokenizer = Tokenizer.load(files.get("tokenizer.json"))) {
      for (int i = 0; i < sentences.size(); i++) {
        Sentence sentence = sentences.get(i);
        long[] tokens = tokenizer.encode(sentence.text());
        assertArrayEquals(longs(sentence.tokens()), tokens, sentence.text());
        double[] expected = sentence.embedding().stream().mapToDouble(x -> x).toArray();
        assertArrayEquals(expected, together[i], 1e-5, sentence.text());
        assertArrayEquals(expected, encoder.embed(List.of(tokens)).toDoubleArray(), 1e-5);
      }
    }
  }

  @Test
  void searchRanksLinesAsTheReferenceEmbeddingsDo(@TempDir Path folder) throws IOException {
    Sentence query = reference.embeddings().get(0);
    List<Sentence> lines = reference.embeddings().stream().skip(1).toList();
    Path file = Files.write(folder.resolve("lines"), lines.stream().map(Sentence::text).toList());
    List<Sentence> expected =
        lines.stream().sorted(comparingDouble(query::dot).reversed()).toList();

    List<String> found = Programs.search(file.toString(), query.text()).lines().toList();
    assertEquals(5, found.size());
    for (int rank = 0; rank < found.size(); rank++) {
      Sentence line = expected.get(rank);
      assertEquals(query.dot(line), Double.parseDouble(found.get(rank).substring(0, 6)), 6e-4);
      assertEquals((lines.indexOf(line) + 1) + ": " + line.text(), found.get(rank).substring(8));
    }
  }

  @Test
  void greedyTokensMatchInFlatMemoryWithNoFurtherTrace() throws IOException {
    ModelFiles files = ModelFiles.of(TextGenerator.DISTIL_GPT2);
    TextGenerator generator = TextGenerator.load(files);
    try (Tokenizer tokenizer = Tokenizer.load(files.get("tokenizer.json"))) {
      for (Continuation expected : reference.continuations()) {
        List<State> states = new ArrayList<>();
        long[] tokens =
            generator.generate(
                tokenizer.encode(expected.prompt()),
                expected.count(),
                token -> states.add(new State(Memory.stats(), generator.traces())));
        assertArrayEquals(longs(expected.tokens()), tokens, expected.prompt());
        State warm = states.get(2);
        for (State state : states.subList(3, states.size())) {
          assertEquals(warm.traces(), state.traces());
          assertEquals(warm.memory().liveBytes(), state.memory().liveBytes());
          // Attention's scratch holds a score for each token, and nothing else may grow.
          long growth = state.memory().reservedBytes() - warm.memory().reservedBytes();
          assertTrue(growth < 32 << 10, growth + " bytes");
        }
      }
    }
  }

  @Test
  void smolLmWritesTheTokensOfTransformers() throws IOException {
    LanguageModel model = LanguageModel.load(LanguageModels.locate(Chat.SMOL_LM));
    for (Continuation expected : reference.chats()) {
      Generation answer =
          model.chat(
              List.of(Message.user(expected.prompt())),
              GenerationOptions.defaults().maxTokens(expected.count()));
      assertEquals(
          List.of(expected.tokens(), expected.text()), List.of(answer.tokens(), answer.text()));
    }
    Continuation first = reference.chats().get(0);
    assertEquals(
        first.text(),
        ChatTest.chat(first.prompt(), "--temperature", "0", "--quantize", "q8_0").get(0).strip());
  }

  @Test
  void loraTeachesTheQuantisedModelDatesThatItHasNotSeen() throws IOException {
    double[] shares =
        Lora.run(List.of("--steps", "30"), new PrintStream(OutputStream.nullOutputStream()));
    assertTrue(shares[0] <= 0.2 && shares[1] >= 0.8, shares[0] + " before, and " + shares[1]);
  }

  @Test
  void theGuideToTextPrintsWhatItClaims(@TempDir Path home) throws Exception {
    Path models = Files.createDirectory(home.resolve("models"));
    Files.createSymbolicLink(
        models.resolve("SmolLM2-135M-Instruct"), LanguageModels.locate(Chat.SMOL_LM));
    Snippets.checkGuide("text.md", home, "-Duser.home=" + home);
  }

  @Test
  void generatePrintsCharactersThatSpanTokens() throws IOException {
    Continuation expected = reference.continuations().get(2);
    assertEquals(
        expected.prompt() + expected.text() + System.lineSeparator(),
        Programs.generate(expected.prompt(), "--tokens", Integer.toString(expected.count())));
  }
}
