package dev.tenure.text;

import dev.tenure.FormatException;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A model's rotary embedding, with whatever scaling stretches its context.
 *
 * @param frequencies the angle that each pair of features turns by from one position to the next
 * @param gain what the scores of attention are multiplied by
 * @param reach the context that the scaling gives, or 0
 */
record Rotation(List<Double> frequencies, double gain, int reach) {
  private static final Set<String> KNOWN =
      Set.of(
          "rope_type",
          "type",
          "rope_theta",
          "factor",
          "original_max_position_embeddings",
          "low_freq_factor",
          "high_freq_factor",
          "attention_factor",
          "beta_fast",
          "beta_slow",
          "finetuned");

  static Rotation ofConfig(Settings config, int features, int context) throws FormatException {
    Settings rope = config.object(config.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
    double base = rope.positive("rope_theta", config.positive("rope_theta", 10_000));
    int trained = rope.size("original_max_position_embeddings", context);
    String key = rope.has("type") && !rope.has("rope_type") ? "type" : "rope_type";
    Rotation plain = plain(base, features);
    Rotation scaled =
        switch (rope.text(key, "default")) {
          case "default" -> plain;
          case "linear" -> plain.slowed(rope.positive("factor", 0), pair -> 1);
          case "llama3" -> {
            double few = rope.positive("low_freq_factor", 0);
            double many = rope.positive("high_freq_factor", 0);
            yield plain.slowed(
                rope.positive("factor", 0),
                pair ->
                    (many - trained * plain.frequencies.get(pair) / (2 * Math.PI))
                        / Math.max(many - few, 1e-9));
          }
          case "yarn" -> {
            double factor = rope.positive("factor", (double) context / trained);
            double gain = rope.positive("attention_factor", usualGain(factor));
            yield plain.yarn(
                base,
                trained,
                factor,
                gain,
                rope.positive("beta_fast", 32),
                rope.positive("beta_slow", 1));
          }
          default -> throw rope.refusal(key, "Tenure knows default, linear, llama3 and yarn");
        };
    for (Object setting : rope.keys()) {
      if (!KNOWN.contains(setting) && rope.has(setting.toString())) {
        throw rope.refusal(setting.toString(), "Tenure does not know that setting");
      }
    }
    return scaled;
  }

  static Rotation ofGguf(Settings own, int features, int context) throws FormatException {
    Settings rope = own.under("rope.");
    int rotated = rope.size("dimension_count", features);
    if (rotated > features || rotated % 2 != 0) {
      throw rope.refusal(
          "dimension_count",
          "it must be even, and no more than the " + features + " features of a head");
    }
    double base = rope.positive("freq_base", 10_000);
    double factor = rope.positive("scaling.factor", rope.positive("scale_linear", 1));
    Rotation plain = plain(base, rotated);
    return switch (rope.text("scaling.type", "linear")) {
      case "none" -> plain;
      case "linear" -> plain.slowed(factor, pair -> 1);
      case "yarn" ->
          plain.yarn(
              base,
              rope.size("scaling.original_context_length", context),
              factor,
              usualGain(factor) * rope.positive("scaling.attn_factor", 1),
              rope.positive("scaling.yarn_beta_fast", 32),
              rope.positive("scaling.yarn_beta_slow", 1));
      default -> throw rope.refusal("scaling.type", "Tenure knows none, linear and yarn");
    };
  }

  private static Rotation plain(double base, int features) {
    return new Rotation(
        IntStream.range(0, features / 2)
            .mapToObj(pair -> Math.pow(base, -2.0 * pair / features))
            .toList(),
        1,
        0);
  }

  /**
   * Divides each frequency by {@code factor}, to the extent from 0 to 1 that is its {@code share}.
   */
  private Rotation slowed(double factor, IntToDoubleFunction share) {
    IntFunction<Double> slowed =
        pair ->
            frequencies.get(pair)
                * (1 + Math.max(0, Math.min(1, share.applyAsDouble(pair))) * (1 / factor - 1));
    return new Rotation(
        IntStream.range(0, frequencies.size()).mapToObj(slowed).toList(), gain, reach);
  }

  private static double usualGain(double factor) {
    return 1 + 0.1 * Math.log(Math.max(factor, 1));
  }

  /**
   * Keeps the pairs that turned {@code many} times in training, and slows those that turned {@code
   * few}.
   */
  private Rotation yarn(
      double base, int trained, double factor, double gain, double many, double few) {
    DoubleUnaryOperator pairThatTurns =
        turns -> frequencies.size() * Math.log(trained / (2 * Math.PI * turns)) / Math.log(base);
    double first = Math.max(Math.floor(pairThatTurns.applyAsDouble(many)), 0);
    double last =
        Math.min(Math.ceil(pairThatTurns.applyAsDouble(few)), 2.0 * frequencies.size() - 1);
    Rotation slowed =
        slowed(factor, pair -> (pair - first) / (last == first ? 1e-3 : last - first));
    // The gain is on both the query and the key.
    return new Rotation(slowed.frequencies, gain * gain, (int) (trained * factor));
  }
}
