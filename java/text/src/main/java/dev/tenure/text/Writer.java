package dev.tenure.text;

import static java.util.Objects.requireNonNull;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One generation in progress. Several of them advance together, as a batch. */
final class Writer {
  final Sequence sequence;

  private final long[] prompt;
  private final int maxTokens;
  private final Sampler sampler;
  private final @Nullable TextStream stream;
  private final List<Long> tokens = new ArrayList<>();
  private final float[] logits;
  private @Nullable Generation result;

  /** The {@code position} in its batch is added to the seed. */
  Writer(
      Sequence sequence,
      long[] prompt,
      GenerationOptions options,
      int position,
      Consumer<String> listener) {
    LanguageModel model = sequence.model();
    model.check("generate", 0, prompt);
    this.sequence = sequence;
    this.prompt = prompt;
    this.maxTokens = options.values.maxTokens;
    this.sampler = new Sampler(options, prompt, position);
    requireNonNull(listener, "the listener is null");
    List<String> stops = options.values.stops;
    this.stream =
        model.hasTokenizer() || !stops.isEmpty()
            ? new TextStream(model.tokenizer(), prompt, stops, listener)
            : null;
    this.logits = new float[model.vocabularySize()];
  }

  /** Reads the prompt, and draws the first token. */
  void start() {
    if (maxTokens == 0) {
      finish(Generation.Finish.MAX_TOKENS);
      return;
    }
    try (NDArray row = ResourceScope.unscoped(() -> sequence.become(prompt))) {
      draw(row, 0);
    }
  }

  /** Draws one more token for each of {@code writers}, none of which has finished. */
  static void advance(List<Writer> writers) {
    List<Sequence> sequences = writers.stream().map(writer -> writer.sequence).toList();
    long[] last =
        writers.stream().mapToLong(writer -> writer.tokens.get(writer.tokens.size() - 1)).toArray();
    try (NDArray rows = ResourceScope.unscoped(() -> Sequence.step("generate", sequences, last))) {
      for (int row = 0; row < last.length; row++) {
        writers.get(row).draw(rows, row);
      }
    }
  }

  private void draw(NDArray rows, int row) {
    rows.copyTo((long) row * logits.length, logits, 0, logits.length);
    int token = sampler.next(logits);
    tokens.add((long) token);
    if (sequence.model().isEnd(token)) {
      finish(Generation.Finish.END);
    } else if (stream != null && stream.add(token)) {
      finish(Generation.Finish.STOP_STRING);
    } else if (tokens.size() == maxTokens) {
      finish(Generation.Finish.MAX_TOKENS);
    } else if (sequence.length() == sequence.model().contextLength()) {
      finish(Generation.Finish.CONTEXT);
    }
  }

  private void finish(Generation.Finish why) {
    result = new Generation(stream == null ? "" : stream.finish(), List.copyOf(tokens), why);
  }

  boolean isFinished() {
    return result != null;
  }

  Generation result() {
    return requireNonNull(result);
  }
}
