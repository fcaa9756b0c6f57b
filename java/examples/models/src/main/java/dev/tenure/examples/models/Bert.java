package dev.tenure.examples.models;

import dev.tenure.FormatException;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Operations;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** BERT's weights and forward pass. MiniLM is a small one. */
record Bert(NDArray words, NDArray positions, LayerNorm norm, List<Layer> layers) {
  /** Maps the weights, as arrays of the current scope. */
  static Bert load(ModelFiles files) throws IOException {
    Config config = Config.load(files, "bert");
    config.expect("hidden_act", "gelu");
    config.expect("position_embedding_type", "absolute");
    return ResourceScope.using(() -> read(config, Checkpoint.load(files, "bert.")));
  }

  private static Bert read(Config config, Checkpoint weights) throws FormatException {
    int width = config.count("hidden_size");
    List<Layer> layers = new ArrayList<>();
    for (int i = 0; i < config.count("num_hidden_layers"); i++) {
      layers.add(Layer.read(config, weights, "encoder.layer." + i + "."));
    }
    NDArray words =
        weights.array("embeddings.word_embeddings.weight", config.count("vocab_size"), width);
    NDArray positions =
        weights.array(
            "embeddings.position_embeddings.weight",
            config.count("max_position_embeddings"),
            width);
    NDArray segments =
        weights.array(
            "embeddings.token_type_embeddings.weight", config.count("type_vocab_size"), width);
    return new Bert(
        words,
        positions.add(segments.get("0")), // A lone sentence lies wholly in the first segment.
        weights.layerNorm("embeddings.LayerNorm", width, config.number("layer_norm_eps")),
        layers);
  }

  /**
   * Returns a state for each token, shaped (batch, length, width).
   *
   * @param tokens integers shaped (batch, length)
   * @param mask booleans of that shape, false for padding
   */
  NDArray apply(NDArray tokens, NDArray mask) {
    // Sizes are taken as arrays and never read, so that one trace serves them all.
    NDArray places = positions.get(Index.between(0, ND.dimOf(tokens, 1)));
    NDArray x = norm.apply(words.take(tokens, 0).add(places));
    NDArray visible = mask.get(":, None, None, :");
    for (Layer layer : layers) {
      x = layer.apply(x, visible);
    }
    return x;
  }

  /** Self-attention and then a feed-forward network, each added to its input and normalised. */
  record Layer(
      int heads,
      Linear queryKeyValue,
      Linear mix,
      LayerNorm attentionNorm,
      Linear expand,
      Linear contract,
      LayerNorm outputNorm) {

    static Layer read(Config config, Checkpoint weights, String name) throws FormatException {
      int width = config.count("hidden_size");
      int inner = config.count("intermediate_size");
      double epsilon = config.number("layer_norm_eps");
      return new Layer(
          config.divisor("num_attention_heads", width),
          Linear.sideBySide(
              List.of(
                  weights.linear(name + "attention.self.query", width, width),
                  weights.linear(name + "attention.self.key", width, width),
                  weights.linear(name + "attention.self.value", width, width))),
          weights.linear(name + "attention.output.dense", width, width),
          weights.layerNorm(name + "attention.output.LayerNorm", width, epsilon),
          weights.linear(name + "intermediate.dense", width, inner),
          weights.linear(name + "output.dense", inner, width),
          weights.layerNorm(name + "output.LayerNorm", width, epsilon));
    }

    NDArray apply(NDArray x, NDArray visible) {
      NDArray projected = queryKeyValue.apply(x);
      // Three views, each shaped (batch, heads, length, features).
      List<NDArray> qkv =
          Operations.call("reshape", projected, ND.dimOf(x, 0), ND.dimOf(x, 1), 3, heads, -1)
              .transpose(2, 0, 3, 1, 4)
              .unstack();
      NDArray attended = ND.scaledDotProductAttention(qkv.get(0), qkv.get(1), qkv.get(2), visible);
      NDArray joined = Operations.call("reshape", attended.swapaxes(1, 2), ND.shapeOf(x));
      NDArray y = attentionNorm.apply(mix.apply(joined).add(x));
      return outputNorm.apply(contract.apply(expand.apply(y).gelu()).add(y));
    }
  }
}
