package dev.tenure.examples.models;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import dev.tenure.text.Tokenizer;
import dev.tenure.train.Optimizer;
import dev.tenure.train.Schedule;
import java.io.IOException;
import java.io.PrintStream;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Teaches a quantised language model to answer a date in ISO's form with the same in German form.
 */
public final class Lora {
  private static final String USAGE = "./dev example lora [--steps COUNT] [--model NAME_OR_FOLDER]";
  private static final DateTimeFormatter GERMAN = DateTimeFormatter.ofPattern("dd.MM.yyyy");
  private static final int BATCH = 8;
  private static final int TESTS = 20;

  private final Tokenizer tokenizer;
  private final AdaptedLlama model;

  private Lora(Tokenizer tokenizer, AdaptedLlama model) {
    this.tokenizer = tokenizer;
    this.model = model;
  }

  /** Runs the example. */
  public static void main(String[] args) {
    Failures.exitOnBadInput("lora", () -> run(List.of(args), System.out));
  }

  /** Returns the share of unseen dates that it answers rightly, before training and after. */
  static double[] run(List<String> args, PrintStream out) throws IOException {
    Arguments arguments = Arguments.parse(args, 0, Set.of("--steps", "--model"), USAGE);
    int steps = arguments.count("--steps", 60);
    ModelFiles files = ModelFiles.of(arguments.text("--model", Chat.SMOL_LM));
    try (ResourceScope scope = ResourceScope.open("lora")) {
      Lora lora = new Lora(Tokenizer.load(files.get("tokenizer.json")), new AdaptedLlama(files));
      double before = lora.test(out);
      lora.train(steps, out);
      return new double[] {before, lora.test(out)};
    }
  }

  private void train(int steps, PrintStream out) {
    Optimizer optimizer =
        Optimizer.adamW(2e-3)
            .schedule(Schedule.cosine(steps, 0).afterWarmup(5))
            .clipNorm(1)
            .build(model.adapters);
    CompiledFunction step =
        Transforms.compile(
            batch ->
                List.of(optimizer.minimize(() -> loss(batch.get(0), batch.get(1), batch.get(2)))));
    Random random = new Random(1);
    long start = System.nanoTime();
    for (int n = 1; n <= steps; n++) {
      try (ResourceScope scope = ResourceScope.open()) {
        double loss = step.apply(batch(dates(random, BATCH, 0))).get(0).toDouble();
        if (n == 1 || n % 10 == 0) {
          out.printf(
              Locale.ROOT,
              "step %3d: loss %.3f, norm %.2f, after %.0f s, peak %d MiB%n",
              n,
              loss,
              optimizer.gradientNorm(),
              (System.nanoTime() - start) / 1e9,
              Memory.stats().peakBytes() >> 20);
        }
      }
    }
  }

  /** Only the places that predict an answer's tokens go through the large last matrix. */
  private NDArray loss(NDArray tokens, NDArray places, NDArray labels) {
    NDArray vectors = model.read(tokens);
    return model.logits(vectors.reshape(-1, vectors.dim(2)).take(places, 0)).crossEntropy(labels);
  }

  /** Returns padded tokens, the places among them that precede an answer's tokens, and those. */
  private List<NDArray> batch(List<LocalDate> dates) {
    List<long[]> texts =
        dates.stream().map(date -> tokenizer.encode(question(date) + answer(date))).toList();
    // A few lengths mean a few plans.
    int length = (texts.stream().mapToInt(text -> text.length).max().orElseThrow() + 7) / 8 * 8;
    long[] tokens =
        texts.stream().flatMapToLong(text -> LongStream.of(Arrays.copyOf(text, length))).toArray();
    LongStream.Builder places = LongStream.builder();
    LongStream.Builder labels = LongStream.builder();
    for (int row = 0; row < dates.size(); row++) {
      for (int n = tokenizer.encode(question(dates.get(row))).length;
          n < texts.get(row).length;
          n++) {
        places.add((long) row * length + n - 1);
        labels.add(texts.get(row)[n]);
      }
    }
    return List.of(
        ND.array(tokens, dates.size(), length),
        ND.array(places.build().toArray()),
        ND.array(labels.build().toArray()));
  }

  private double test(PrintStream out) {
    List<LocalDate> dates = dates(new Random(2), TESTS, 1);
    for (LocalDate date : dates.subList(0, 3)) {
      out.println("  " + question(date) + complete(date).replace("\n", "\\n"));
    }
    long right = dates.stream().filter(this::isAnsweredRightly).count();
    out.printf(Locale.ROOT, "%d of %d unseen dates are right%n", right, TESTS);
    return (double) right / TESTS;
  }

  /** Greedy decoding writes an answer if each of its tokens is the likeliest after those before. */
  private boolean isAnsweredRightly(LocalDate date) {
    try (ResourceScope scope = ResourceScope.open()) {
      List<NDArray> one = batch(List.of(date));
      NDArray logits = model.logits(model.read(one.get(0)).squeeze(0).take(one.get(1), 0));
      return logits.argmax(1).equal(one.get(2)).all().toBoolean();
    }
  }

  private String complete(LocalDate date) {
    long[] text = tokenizer.encode(question(date));
    int first = text.length;
    for (int n = tokenizer.encode(answer(date)).length; n > 0; n--) {
      try (ResourceScope scope = ResourceScope.open()) {
        NDArray last = model.read(ND.array(text, 1, text.length)).get(Index.at(0), Index.at(-1));
        text = Arrays.copyOf(text, text.length + 1);
        text[text.length - 1] = model.logits(last).argmax().toLong();
      }
    }
    return tokenizer.decode(Arrays.copyOfRange(text, first, text.length));
  }

  /** Training has the days of one {@code parity}, and the test has the others. */
  private static List<LocalDate> dates(Random random, int count, int parity) {
    return Stream.generate(
            () -> LocalDate.ofEpochDay(2L * random.nextInt(-20_000, 15_000) + parity))
        .limit(count)
        .toList();
  }

  private static String question(LocalDate date) {
    return date + " =";
  }

  private static String answer(LocalDate date) {
    return " " + GERMAN.format(date);
  }
}
