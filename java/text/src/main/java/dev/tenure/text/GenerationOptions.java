package dev.tenure.text;

import dev.tenure.ArgumentException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How text is generated. It never changes: each method returns a changed copy.
 *
 * <pre>{@code
 * GenerationOptions.defaults().maxTokens(100).temperature(0.7).topP(0.9).seed(1)
 * }</pre>
 *
 * <p>As in {@code transformers}, the penalty applies first, then the temperature, top-k and top-p.
 */
public final class GenerationOptions {
  private static final GenerationOptions DEFAULTS = new GenerationOptions();

  /** What the options are. Only a new copy is changed, before it is shared. */
  static final class Values {
    int maxTokens = 512;
    double temperature;
    int topK = Integer.MAX_VALUE;
    double topP = 1;
    double repetitionPenalty = 1;
    List<String> stops = List.of();
    @Nullable Long seed;
  }

  final Values values;

  private GenerationOptions() {
    values = new Values();
  }

  private GenerationOptions(Values old, Consumer<Values> change) {
    Values copy = new Values();
    copy.maxTokens = old.maxTokens;
    copy.temperature = old.temperature;
    copy.topK = old.topK;
    copy.topP = old.topP;
    copy.repetitionPenalty = old.repetitionPenalty;
    copy.stops = old.stops;
    copy.seed = old.seed;
    change.accept(copy);
    values = copy;
  }

  /** Returns the options that always take the likeliest token, for up to 512 tokens. */
  public static GenerationOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the most tokens that are generated. */
  public GenerationOptions maxTokens(int count) {
    require(count >= 0, "maxTokens", count, "0 or more");
    return new GenerationOptions(values, copy -> copy.maxTokens = count);
  }

  /**
   * Draws each token at random, from the logits divided by this. With 0, the likeliest is taken.
   */
  public GenerationOptions temperature(double temperature) {
    require(
        temperature >= 0 && Double.isFinite(temperature), "temperature", temperature, "0 or more");
    return new GenerationOptions(values, copy -> copy.temperature = temperature);
  }

  /** Draws from only so many of the likeliest tokens. It needs a {@link #temperature}. */
  public GenerationOptions topK(int count) {
    require(count >= 1, "topK", count, "1 or more");
    return new GenerationOptions(values, copy -> copy.topK = count);
  }

  /**
   * Draws from the fewest of the likeliest tokens that have this much probability. It needs a
   * {@link #temperature}.
   */
  public GenerationOptions topP(double probability) {
    require(probability > 0 && probability <= 1, "topP", probability, "above 0 and at most 1");
    return new GenerationOptions(values, copy -> copy.topP = probability);
  }

  /**
   * Divides by this the logit of each token that is already in the text or the prompt, or
   * multiplies it if it is negative. So 1 changes nothing, and 1.1 is mild.
   */
  public GenerationOptions repetitionPenalty(double penalty) {
    require(penalty > 0 && Double.isFinite(penalty), "repetitionPenalty", penalty, "above 0");
    return new GenerationOptions(values, copy -> copy.repetitionPenalty = penalty);
  }

  /** Ends the text just before the first of these strings that it comes to hold. */
  public GenerationOptions stop(String... strings) {
    List<String> stops = List.of(strings);
    if (stops.contains("")) {
      throw new ArgumentException("stop: a string is empty");
    }
    return new GenerationOptions(values, copy -> copy.stops = stops);
  }

  /** Makes the draws repeat. In a batch, each prompt has this seed plus its position. */
  public GenerationOptions seed(long seed) {
    return new GenerationOptions(values, copy -> copy.seed = seed);
  }

  private static void require(boolean holds, String name, Number value, String rule) {
    if (!holds) {
      throw new ArgumentException(name + ": it must be " + rule + ", not " + value);
    }
  }
}
