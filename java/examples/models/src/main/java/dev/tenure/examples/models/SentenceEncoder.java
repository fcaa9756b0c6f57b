package dev.tenure.examples.models;

import static java.util.Comparator.comparingInt;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns sentences into unit vectors, whose dot product says how close their meanings are. */
public final class SentenceEncoder {
  /** The model that this was written for. Other BERTs that pool by the mean work too. */
  public static final String MINI_LM = "sentence-transformers/all-MiniLM-L6-v2";

  private static final int BATCH = 16;

  private final Bert bert;
  private final CompiledFunction function;

  private SentenceEncoder(Bert bert) {
    this.bert = bert;
    this.function =
        Transforms.compileShapeless(in -> List.of(meanState(bert, in.get(0), in.get(1))));
  }

  /** Loads a model, whose memory belongs to the current scope. */
  public static SentenceEncoder load(ModelFiles files) throws IOException {
    return new SentenceEncoder(Bert.load(files));
  }

  private static NDArray meanState(Bert bert, NDArray tokens, NDArray mask) {
    // The sum has the direction of the mean, and only the direction is kept.
    NDArray sum = bert.apply(tokens, mask).mul(mask.expandDims(-1)).sum(1);
    return sum.div(sum.norm(new int[] {1}, /* keepDims= */ true));
  }

  /** Returns the most tokens that a sentence may have. */
  public int maxTokens() {
    return (int) bert.positions().dim(0);
  }

  /**
   * Returns the function that embeds one batch. It takes tokens shaped (batch, length), and a mask
   * of that shape which is false for padding.
   */
  public CompiledFunction function() {
    return function;
  }

  /** Returns a row for each sentence of tokens. */
  public NDArray embed(List<long[]> sentences) {
    for (long[] sentence : sentences) {
      if (sentence.length == 0 || sentence.length > maxTokens()) {
        throw new IllegalArgumentException(
            "a sentence needs 1 to %d tokens, not %d".formatted(maxTokens(), sentence.length));
      }
      Vocabulary.check(sentence, bert.words().dim(0));
    }
    // Sentences of like length share a batch, so that little of it is padding.
    int[] order =
        IntStream.range(0, sentences.size())
            .boxed()
            .sorted(comparingInt(row -> sentences.get(row).length))
            .mapToInt(Integer::intValue)
            .toArray();
    return ResourceScope.using(
        () -> {
          NDArray embeddings = ND.zeros(order.length, bert.words().dim(1));
          for (int start = 0; start < order.length; start += BATCH) {
            int[] rows = Arrays.copyOfRange(order, start, Math.min(start + BATCH, order.length));
            List<long[]> batch = Arrays.stream(rows).mapToObj(sentences::get).toList();
            ResourceScope.run(() -> embeddings.set(ND.array(rows), embedPadded(batch)));
          }
          return embeddings;
        });
  }

  private NDArray embedPadded(List<long[]> batch) {
    int length = batch.stream().mapToInt(sentence -> sentence.length).max().orElseThrow();
    long[][] tokens = batch.stream().map(row -> Arrays.copyOf(row, length)).toArray(long[][]::new);
    NDArray lengths = ND.array(batch.stream().mapToLong(row -> row.length).toArray());
    return function.call(ND.array(tokens), ND.arange(length).less(lengths.expandDims(1))).get(0);
  }
}
