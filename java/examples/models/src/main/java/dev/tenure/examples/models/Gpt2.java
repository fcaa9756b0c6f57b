package dev.tenure.examples.models;

import dev.tenure.FormatException;
import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * GPT-2's weights, and the parts of its forward pass that treat each token alone. Attention, which
 * comes between them, is the job of {@link KeyValueCache}.
 */
record Gpt2(NDArray words, NDArray positions, List<Block> blocks, LayerNorm norm, long endOfText) {
  /** Maps the weights, as arrays of the current scope. */
  static Gpt2 load(ModelFiles files) throws IOException {
    Config config = Config.load(files, "gpt2");
    config.expect("activation_function", "gelu_new");
    config.expect("scale_attn_weights", "true");
    config.expect("scale_attn_by_inverse_layer_idx", "false");
    config.expect("tie_word_embeddings", "true");
    return ResourceScope.using(() -> read(config, Checkpoint.load(files, "transformer.")));
  }

  private static Gpt2 read(Config config, Checkpoint weights) throws FormatException {
    int width = config.count("n_embd");
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < config.count("n_layer"); i++) {
      blocks.add(Block.read(config, weights, "h." + i + "."));
    }
    return new Gpt2(
        weights.array("wte.weight", config.count("vocab_size"), width),
        weights.array("wpe.weight", config.count("n_positions"), width),
        blocks,
        weights.layerNorm("ln_f", width, config.number("layer_norm_epsilon")),
        (long) config.number("eos_token_id"));
  }

  /** Returns the states, shaped (count, width), of tokens that begin at a position in the text. */
  NDArray embed(NDArray tokens, long position) {
    return words
        .take(tokens, 0)
        .add(positions.get(Index.slice(position, position + tokens.size())));
  }

  /** Returns, for each state, a score for every token that could follow. */
  NDArray logits(NDArray x) {
    return norm.apply(x).matmul(words.transpose());
  }

  /** Self-attention and then a feed-forward network, each of which reads a normalised input. */
  record Block(
      int heads,
      LayerNorm attentionNorm,
      Linear queryKeyValue,
      Linear mix,
      LayerNorm feedForwardNorm,
      Linear expand,
      Linear contract) {

    static Block read(Config config, Checkpoint weights, String name) throws FormatException {
      long width = config.count("n_embd");
      double epsilon = config.number("layer_norm_epsilon");
      return new Block(
          config.divisor("n_head", (int) width),
          weights.layerNorm(name + "ln_1", width, epsilon),
          weights.conv1d(name + "attn.c_attn", width, 3 * width),
          weights.conv1d(name + "attn.c_proj", width, width),
          weights.layerNorm(name + "ln_2", width, epsilon),
          weights.conv1d(name + "mlp.c_fc", width, 4 * width),
          weights.conv1d(name + "mlp.c_proj", 4 * width, width));
    }

    /** Returns the queries, keys and values, each shaped (heads, count, features). */
    List<NDArray> beforeAttention(NDArray x) {
      NDArray projected = queryKeyValue.apply(attentionNorm.apply(x));
      // Only the width is read, so that one trace serves any count.
      return projected.reshape(-1, 3, heads, x.dim(1) / heads).transpose(1, 2, 0, 3).unstack();
    }

    /** Returns the block's output, given its input and what the queries found. */
    NDArray afterAttention(NDArray x, NDArray attended) {
      NDArray y = mix.apply(attended.swapaxes(0, 1).reshape(-1, x.dim(1))).add(x);
      return contract.apply(expand.apply(feedForwardNorm.apply(y)).gelu("tanh")).add(y);
    }
  }
}
