package dev.tenure.text;

import dev.tenure.TenureException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Chooses each next token of one text from its logits. */
final class Sampler {
  private final GenerationOptions.Values options;
  private final SplittableRandom random;
  private final BitSet seen = new BitSet();

  /**
   * Each candidate's weight in its high bits and its token in the low, so that they sort by weight.
   */
  private long[] candidates = new long[0];

  Sampler(GenerationOptions options, long[] prompt, int position) {
    this.options = options.values;
    this.random =
        options.values.seed == null
            ? new SplittableRandom()
            : new SplittableRandom(options.values.seed + position);
    Arrays.stream(prompt).forEach(token -> seen.set((int) token));
  }

  /** Overwrites {@code logits}. */
  int next(float[] logits) {
    float penalty = (float) options.repetitionPenalty;
    for (int token = seen.nextSetBit(0);
        penalty != 1 && token >= 0;
        token = seen.nextSetBit(token + 1)) {
      logits[token] = logits[token] > 0 ? logits[token] / penalty : logits[token] * penalty;
    }
    int best = 0;
    float greatest = logits[0];
    for (int token = 1; token < logits.length; token++) {
      if (!(logits[token] <= greatest) && !Float.isNaN(greatest)) {
        best = token;
        greatest = logits[token];
      }
    }
    if (Float.isNaN(greatest)) {
      throw new TenureException(
          "generate: the model gave NaN. Its weights may be damaged, or it may need a FLOAT32"
              + " cache.");
    }
    int token =
        options.temperature == 0 || Float.isInfinite(greatest) ? best : draw(logits, greatest);
    seen.set(token);
    return token;
  }

  private int draw(float[] logits, float greatest) {
    if (candidates.length != logits.length) {
      candidates = new long[logits.length];
    }
    // Each of the tokens below this has less than a billionth of the weight of the best.
    double floor = greatest - 21 * options.temperature;
    int count = 0;
    double total = 0;
    for (int token = 0; token < logits.length; token++) {
      if (logits[token] >= floor) {
        float weight = (float) Math.exp((logits[token] - (double) greatest) / options.temperature);
        candidates[count++] =
            (long) Float.floatToRawIntBits(weight) << 32 | (Integer.MAX_VALUE - token);
        total += weight;
      }
    }
    if (options.topK < count) {
      count = sortBest(count, options.topK, Double.POSITIVE_INFINITY);
      total = weightOf(count);
    }
    if (options.topP < 1) {
      count = sortBest(count, count, options.topP * total);
      total = weightOf(count);
    }
    int chosen = 0;
    for (double left = random.nextDouble() * total;
        chosen + 1 < count && (left -= weight(chosen)) >= 0; ) {
      chosen++;
    }
    return Integer.MAX_VALUE - (int) candidates[chosen];
  }

  /**
   * Moves the best of {@code count} candidates to the front, until they are {@code most} or have
   * the {@code wanted} weight, and returns how many that is. Few are needed, so it sorts a band of
   * weights at a time.
   */
  private int sortBest(int count, int most, double wanted) {
    int done = 0;
    for (float floor = 1; done < count; ) {
      floor /= 32;
      int end = done;
      for (int n = done; n < count; n++) {
        if (weight(n) >= floor) {
          long good = candidates[n];
          candidates[n] = candidates[end];
          candidates[end++] = -good; // So that the best sorts first.
        }
      }
      Arrays.sort(candidates, done, end);
      while (done < end) {
        candidates[done] = -candidates[done];
        wanted -= weight(done++);
        if (done == most || wanted <= 0) {
          return done;
        }
      }
    }
    return count;
  }

  private float weight(int candidate) {
    return Float.intBitsToFloat((int) (candidates[candidate] >>> 32));
  }

  private double weightOf(int count) {
    return IntStream.range(0, count).mapToDouble(this::weight).sum();
  }
}
