package dev.tenure.benchmarks;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.text.EncodeOptions;
import dev.tenure.text.LanguageModel;
import dev.tenure.text.Sequence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tenure's side of {@code ./dev bench-text}: one model in a JVM of its own, with the work of
 * llama-bench.
 */
public final class TextSpeed {
  private static final int PROMPT = 200;
  private static final int BATCH = 8;
  private static final int REPEATS = 3;

  /**
   * The length of a piece of text whose perplexity is taken. As in llama.cpp, its second half
   * counts.
   */
  private static final int PIECE = 512;

  private final LanguageModel model;
  private final int steps;
  private final SplittableRandom random = new SplittableRandom(1);

  private TextSpeed(LanguageModel model, int steps) {
    this.model = model;
    this.steps = steps;
  }

  /**
   * Takes a model, the tokens to generate, and then what to measure. Prints a name and a figure on
   * each line.
   */
  public static void main(String[] args) throws IOException {
    Tenure.setThreads(Machine.THREADS);
    try (LanguageModel model = LanguageModel.load(Path.of(args[0]))) {
      TextSpeed speed = new TextSpeed(model, Integer.parseInt(args[1]));
      for (String task : Arrays.asList(args).subList(2, args.length)) {
        switch (task) {
          case "short" -> speed.atDepth(0);
          case "deep" -> speed.atDepth(2000);
          case "batch" -> speed.batch();
          case "memory" -> report("memory", Machine.peakBytes());
          case "bandwidth" -> report("bandwidth", Ceilings.readBandwidth());
          default -> report("perplexity", speed.perplexity(Files.readString(Path.of(task))));
        }
      }
    }
  }

  private void atDepth(int depth) {
    try (Sequence sequence = model.newSequence()) {
      if (depth > 0) {
        sequence.feed(tokens(depth)).close();
      }
      report(
          "prompt@" + depth,
          rate(PROMPT, List.of(sequence), () -> sequence.feed(tokens(PROMPT)).close()));
      report(
          "generating@" + depth,
          rate(steps, List.of(sequence), () -> repeat(() -> sequence.feed(tokens(1)))));
    }
  }

  private void batch() {
    try (ResourceScope scope = ResourceScope.open()) {
      List<Sequence> sequences = Stream.generate(model::newSequence).limit(BATCH).toList();
      report(
          "batch",
          rate(
              BATCH * steps,
              sequences,
              () -> repeat(() -> model.feedEach(sequences, tokens(BATCH)))));
    }
  }

  private void repeat(Supplier<NDArray> step) {
    for (int n = 0; n < steps; n++) {
      step.get().close();
    }
  }

  /**
   * The median of the tokens a second, after one run to warm up. Each run starts from the same
   * length.
   */
  private static double rate(int tokens, List<Sequence> sequences, Runnable work) {
    long length = sequences.get(0).length();
    double[] rates = new double[1 + REPEATS];
    for (int n = 0; n < rates.length; n++) {
      long start = System.nanoTime();
      work.run();
      rates[n] = tokens * 1e9 / (System.nanoTime() - start);
      sequences.forEach(sequence -> sequence.truncate(length));
    }
    Arrays.sort(rates, 1, rates.length);
    return rates[1 + REPEATS / 2];
  }

  private double perplexity(String text) {
    long[] tokens = model.tokenizer().encode(text, EncodeOptions.defaults().plainText()).ids();
    double total = 0;
    int pieces = tokens.length / PIECE;
    for (int n = 0; n < pieces; n++) {
      try (ResourceScope scope = ResourceScope.open()) {
        long[] piece = Arrays.copyOfRange(tokens, n * PIECE, (n + 1) * PIECE);
        NDArray logits =
            model.newSequence().feedAndScore(piece).get(Index.slice(PIECE / 2, PIECE - 1));
        total += logits.crossEntropy(ND.array(piece).get(Index.from(PIECE / 2 + 1))).toDouble();
      }
    }
    return Math.exp(total / pieces);
  }

  private long[] tokens(int count) {
    return random.longs(count, 0, model.vocabularySize()).toArray();
  }

  private static void report(String name, double figure) {
    System.out.println(name + " " + figure);
  }
}
