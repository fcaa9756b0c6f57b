package dev.tenure.text;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Cancellation;
import dev.tenure.CancelledException;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.TenureException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class GenerationTest {
  private static final GenerationOptions GREEDY = GenerationOptions.defaults().maxTokens(30);
  private static final GenerationOptions RANDOM = GREEDY.temperature(1).seed(1);

  @TempDir Path folder;

  /** Returns how often each token is drawn from these probabilities. */
  private static double[] shares(GenerationOptions options, double... probabilities) {
    Sampler sampler = new Sampler(options, new long[0], 0);
    double[] shares = new double[probabilities.length];
    for (int n = 0; n < 20_000; n++) {
      float[] logits = new float[shares.length];
      IntStream.range(0, logits.length)
          .forEach(i -> logits[i] = (float) Math.log(probabilities[i]));
      shares[sampler.next(logits)] += 1 / 20_000.0;
    }
    return shares;
  }

  @Test
  void drawsFollowTheTemperatureAndTheCuts() {
    double[] odds = {0.1, 0.4, 0, 0.3, 0.2};
    assertArrayEquals(odds, shares(RANDOM, odds), 0.01);
    assertArrayEquals(
        new double[] {1 / 30.0, 16 / 30.0, 0, 0.3, 4 / 30.0},
        shares(RANDOM.temperature(0.5), odds),
        0.01);
    assertArrayEquals(new double[] {0, 4 / 7.0, 0, 3 / 7.0, 0}, shares(RANDOM.topK(2), odds), 0.01);
    assertArrayEquals(
        new double[] {0, 4 / 9.0, 0, 3 / 9.0, 2 / 9.0}, shares(RANDOM.topP(0.75), odds), 0.01);
    assertArrayEquals(new double[] {0, 1, 0, 0, 0}, shares(RANDOM.topK(2).topP(0.55), odds), 1e-9);
    assertArrayEquals(
        new double[] {0, 0.98, 0.02}, shares(RANDOM.topK(2), 0.009, 0.97, 0.02), 0.005);
  }

  @Test
  void thePenaltyAppliesToThePromptAndToWhatWasDrawn() {
    Sampler sampler = new Sampler(GREEDY.repetitionPenalty(2), new long[] {0}, 0);
    assertEquals(1, sampler.next(new float[] {3, 2, 1}));
    assertEquals(2, sampler.next(new float[] {-2, -2, -3}));
    assertFails(TenureException.class, () -> sampler.next(new float[] {1, Float.NaN, 2}), "NaN");
  }

  @Test
  void textComesInWholeCharactersAndNeverShowsAStopString() throws IOException {
    Tokenizer tokenizer = Tokenizer.load(TinyModel.withTokenizer(folder, "smollm"));
    for (var entry : Map.of("a 日本👩 EN END x", "a 日本👩 EN ", "a 👩 EN", "a 👩 EN").entrySet()) {
      List<String> pieces = new ArrayList<>();
      TextStream stream =
          new TextStream(tokenizer, new long[] {0}, List.of("D x", "END"), pieces::add);
      boolean stopped =
          Arrays.stream(tokenizer.encode(entry.getKey()))
              .anyMatch(token -> stream.add((int) token));
      assertEquals(entry.getKey().contains("END"), stopped);
      assertEquals(entry.getValue(), stream.finish());
      assertEquals(entry.getValue(), String.join("", pieces));
      assertTrue(pieces.contains("👩"));
    }
  }

  @Test
  void greedyTextIsWhatFeedingTheLikeliestTokensGives() throws IOException {
    LanguageModel model = LanguageModel.load(TinyModel.talking(folder));
    StringBuilder heard = new StringBuilder();
    Generation generation = model.generate("the shapes", GREEDY, heard::append);
    Sequence sequence = model.newSequence();
    NDArray logits = sequence.feed(model.tokenizer().encode("the shapes"));
    for (long token : generation.tokens()) {
      assertEquals(token, logits.argmax().toLong());
      logits = sequence.feed(token);
    }
    assertEquals(
        List.of(30, Generation.Finish.MAX_TOKENS),
        List.of(generation.tokens().size(), generation.finish()));
    assertEquals(generation.text(), heard.toString());

    Files.writeString(
        folder.resolve("generation_config.json"),
        "{\"eos_token_id\": [" + generation.tokens().get(0) + "]}");
    assertEquals(
        new Generation("", generation.tokens().subList(0, 1), Generation.Finish.END),
        LanguageModel.load(folder).generate("the shapes", GREEDY));
  }

  @Test
  void aSeedRepeatsAloneInABatchAndAfterAnotherText() throws IOException {
    LanguageModel model = LanguageModel.load(TinyModel.talking(folder));
    List<long[]> prompts =
        IntStream.range(0, 20)
            .mapToObj(n -> model.tokenizer().encode("the dog ".repeat(n % 7)))
            .toList();
    List<Generation> together = model.generateAll(prompts, RANDOM);
    Sequence reused = model.newSequence();
    for (int n = 0; n < prompts.size(); n++) {
      assertEquals(together.get(n), reused.generate(prompts.get(n), RANDOM.seed(1 + n)));
    }
    assertNotEquals(together.get(0), together.get(7));
  }

  @Test
  void aSequenceSurvivesTheEndOfTheContextACancellationAndItsListener() throws IOException {
    LanguageModel model = LanguageModel.load(TinyModel.talking(folder));
    Sequence sequence = model.newSequence();
    long[] prompt = model.tokenizer().encodeChat(List.of(Message.user("Hello")));
    Generation expected = sequence.generate(prompt, GREEDY);
    assertEquals(expected, model.chat(List.of(Message.user("Hello")), GREEDY));
    assertEquals(Generation.Finish.CONTEXT, sequence.generate(new long[598], GREEDY).finish());
    assertFails(ArgumentException.class, () -> sequence.generate(new long[601], GREEDY), "context");
    Cancellation cancellation = Cancellation.create();
    assertFails(
        CancelledException.class,
        () ->
            cancellation.within(
                () -> sequence.generate(prompt, GREEDY, piece -> cancellation.cancel())));
    assertFails(
        ArgumentException.class,
        () -> sequence.generate(prompt, GREEDY, piece -> sequence.feed(1)),
        "in use");
    assertEquals(expected, sequence.generate(prompt, GREEDY));
  }
}
