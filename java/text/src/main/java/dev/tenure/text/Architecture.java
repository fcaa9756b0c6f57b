package dev.tenure.text;

import dev.tenure.FormatException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * The sizes and settings of a model of the Llama family.
 *
 * @param name the family, as its file gives it
 * @param groups the heads of keys and values
 * @param windows for each layer, how many keys a query sees, or 0 for all
 * @param interleaved whether rotary embeddings pair neighbouring features
 * @param biased the layers that must have a bias
 */
record Architecture(
    String name,
    int layers,
    int width,
    int hiddenWidth,
    int heads,
    int groups,
    int headWidth,
    int context,
    double eps,
    IntUnaryOperator windows,
    Rotation rotation,
    boolean interleaved,
    boolean tied,
    Set<Part> biased) {

  private static final List<Part> PROJECTIONS = List.of(Part.QUERY, Part.KEY, Part.VALUE);

  /** Whether each head's queries and keys are normalised. */
  boolean normalisesHeads() {
    return name.equals("qwen3");
  }

  /**
   * Reads a {@code config.json}. A missing setting has the default that {@code transformers} gives.
   */
  static Architecture ofConfig(Settings config) throws FormatException {
    String name = config.text("model_type", "");
    if (!List.of("llama", "mistral", "qwen2", "qwen3").contains(name)) {
      throw config.refusal("model_type", "Tenure runs llama, mistral, qwen2 and qwen3");
    }
    if (!List.of("silu", "swish").contains(config.text("hidden_act", "silu"))) {
      throw config.refusal("hidden_act", "Tenure runs only silu");
    }
    if (config.has("quantization_config")) {
      throw config.refusal(
          "quantization_config",
          "Tenure reads floats or GGUF. Use one of those editions of the model.");
    }
    if (config.positive("partial_rotary_factor", 1) != 1) {
      throw config.refusal("partial_rotary_factor", "this family rotates all its features");
    }
    int width = config.size("hidden_size");
    int heads = config.size("num_attention_heads");
    int headWidth = config.size("head_dim", name.equals("qwen3") ? 128 : width / heads);
    int groups = checkedGroups(config, "num_key_value_heads", heads, headWidth);
    int layers = config.size("num_hidden_layers");
    int context = config.size("max_position_embeddings", name.equals("llama") ? 2048 : 32768);
    Rotation rotation = Rotation.ofConfig(config, headWidth, context);

    Set<Part> biased = EnumSet.noneOf(Part.class);
    if (name.equals("qwen2")) {
      biased.addAll(PROJECTIONS);
    } else if (!name.equals("mistral") && config.flag("attention_bias", false)) {
      biased.addAll(PROJECTIONS);
      biased.add(Part.ATTENTION_OUTPUT);
    }
    if (name.equals("llama") && config.flag("mlp_bias", false)) {
      biased.addAll(List.of(Part.GATE, Part.UP, Part.DOWN));
    }
    return new Architecture(
        name,
        layers,
        width,
        config.size("intermediate_size"),
        heads,
        groups,
        headWidth,
        Math.max(context, rotation.reach()),
        config.positive("rms_norm_eps", 1e-6),
        windowsOf(name, config, layers),
        rotation,
        false,
        config.flag("tie_word_embeddings", false),
        biased);
  }

  private static IntUnaryOperator windowsOf(String name, Settings config, int layers)
      throws FormatException {
    if (!name.equals("mistral")
        && (name.equals("llama") || !config.flag("use_sliding_window", false))) {
      return layer -> 0;
    }
    int window =
        config.count("sliding_window", config.keys().contains("sliding_window") ? 0 : 4096, 0);
    if (name.equals("mistral")) {
      return layer -> window;
    }
    List<String> types = config.list("layer_types", String.class);
    if (types.isEmpty()) {
      int first = config.count("max_window_layers", 28, 0);
      return layer -> layer < first ? 0 : window;
    }
    if (types.size() != layers
        || !Set.of("full_attention", "sliding_attention").containsAll(types)) {
      throw config.refusal(
          "layer_types", "each layer must have full_attention or sliding_attention");
    }
    return layer -> types.get(layer).equals("full_attention") ? 0 : window;
  }

  static Architecture ofGguf(Settings metadata) throws FormatException {
    String name = metadata.text("general.architecture", "");
    if (!List.of("llama", "qwen2", "qwen3").contains(name)) {
      throw metadata.refusal(
          "general.architecture", "Tenure runs llama (which includes Mistral), qwen2 and qwen3");
    }
    Settings own = metadata.under(name + ".");
    if (own.count("expert_count", 0, 0) > 0) {
      throw own.refusal("expert_count", "Tenure runs no mixture of experts");
    }
    if (!own.flag("attention.causal", true)) {
      throw own.refusal("attention.causal", "a language model is causal");
    }
    int width = own.size("embedding_length");
    int heads = own.size("attention.head_count");
    int headWidth = own.size("attention.key_length", width / heads);
    int groups = checkedGroups(own, "attention.head_count_kv", heads, headWidth);
    if (own.size("attention.value_length", headWidth) != headWidth) {
      throw own.refusal("attention.value_length", "values must be as wide as keys");
    }
    int context = own.size("context_length");
    int window = own.count("attention.sliding_window", 0, 0);
    return new Architecture(
        name,
        own.size("block_count"),
        width,
        own.size("feed_forward_length"),
        heads,
        groups,
        headWidth,
        context,
        own.positive("attention.layer_norm_rms_epsilon", 0),
        layer -> window,
        Rotation.ofGguf(own, headWidth, context),
        name.equals("llama"),
        true,
        Set.copyOf(name.equals("qwen2") ? PROJECTIONS : List.of()));
  }

  private static int checkedGroups(Settings settings, String key, int heads, int headWidth)
      throws FormatException {
    int groups = settings.size(key, heads);
    if (heads % groups != 0) {
      throw settings.refusal(key, "it must divide the " + heads + " heads");
    }
    if (headWidth % 2 != 0 || headWidth > 4096) {
      throw settings.error(
          "a head has " + headWidth + " features, and must have an even number up to 4096");
    }
    return groups;
  }
}
