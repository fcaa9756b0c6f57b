package dev.tenure.examples.models;

import static dev.tenure.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.NoLeaks;
import dev.tenure.memory.Memory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class GenerateTest {
  private static final long NEVER = -1;

  @TempDir Path folder;

  private final long[] prompt = {3, 1, 4};

  private TextGenerator endingAt(long endOfText) throws IOException {
    return TextGenerator.load(TinyModels.gpt2(folder, endOfText));
  }

  @Test
  void theCacheGivesWhatReadingTheWholeTextAgainDoes() throws IOException {
    TextGenerator generator = endingAt(NEVER);
    long[] cached = generator.generate(prompt, 17, token -> {});
    assertEquals(17, cached.length);
    assertTrue(Arrays.stream(cached).distinct().count() > 2, Arrays.toString(cached));
    for (int i = 0; i < cached.length; i++) {
      long[] text = LongStream.concat(Arrays.stream(prompt), Arrays.stream(cached, 0, i)).toArray();
      assertEquals(cached[i], generator.generate(text, 1, token -> {})[0]);
    }
    assertEquals(5, generator.traces()); // Two parts of each of two blocks, and the output.
  }

  @Test
  void aGrowingTextTakesNoMoreMemoryOrTraces() throws IOException {
    TextGenerator generator = endingAt(NEVER);
    List<List<Long>> states = new ArrayList<>();
    generator.generate(
        prompt, 17, token -> states.add(List.of(Memory.stats().liveBytes(), generator.traces())));
    assertEquals(1, states.stream().skip(2).distinct().count(), states::toString);
  }

  @Test
  void stopsBeforeTheTokenThatEndsAText() throws IOException {
    long[] endless = endingAt(NEVER).generate(prompt, 17, token -> {});
    long end = Arrays.stream(endless).distinct().toArray()[2];
    assertArrayEquals(
        Arrays.stream(endless).takeWhile(token -> token != end).toArray(),
        endingAt(end).generate(prompt, 17, token -> {}));
  }

  @Test
  void aListenerThatThrowsLeaksNothing() throws IOException {
    TextGenerator generator = endingAt(NEVER);
    generator.generate(prompt, 1, token -> {});
    long resources = Memory.stats().liveResources();
    assertFails(
        IllegalStateException.class,
        () ->
            generator.generate(
                prompt,
                5,
                token -> {
                  throw new IllegalStateException("enough");
                }),
        "enough");
    assertEquals(resources, Memory.stats().liveResources());
  }

  @Test
  void refusesBadPromptsAndCommandLines() throws IOException {
    TextGenerator generator = endingAt(NEVER);
    assertFails(
        IllegalArgumentException.class,
        () -> generator.generate(new long[] {26}, 1, token -> {}),
        "token 26");
    assertRefused("the prompt is empty", " ");
    assertRefused("3 tokens and 18 more exceed the model's 20", "a b c", "--tokens", "18");
    assertRefused("--tokens takes a positive count, not '0'", "a", "--tokens", "0");
    assertRefused("--tokens needs a value", "a", "--tokens");
    assertRefused("--top is not an option", "a", "--top", "1");
    assertRefused("Usage: ./dev example generate", "a", "b");
  }

  private void assertRefused(String why, String... args) {
    List<String> line = new ArrayList<>(List.of("--model", folder.toString()));
    line.addAll(List.of(args));
    assertFails(
        IllegalArgumentException.class, () -> Programs.generate(line.toArray(String[]::new)), why);
  }

  @Test
  void aCharacterIsPrintedOnceAllItsTokensHaveCome() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    TokenPrinter printer =
        new TokenPrinter("> ", GenerateTest::decodeBytes, new PrintStream(out, true, UTF_8));
    List<String> seen = new ArrayList<>();
    for (byte token : "a€b".getBytes(UTF_8)) {
      printer.print(token);
      seen.add(out.toString(UTF_8));
    }
    assertEquals(List.of("> a", "> a", "> a", "> a€", "> a€b"), seen);
  }

  private static String decodeBytes(long[] tokens) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Arrays.stream(tokens).forEach(token -> bytes.write((int) token));
    return bytes.toString(UTF_8);
  }
}
