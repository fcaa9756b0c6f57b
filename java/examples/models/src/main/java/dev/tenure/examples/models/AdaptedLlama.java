package dev.tenure.examples.models;

import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Quantization;
import dev.tenure.QuantizedMatrix;
import dev.tenure.ResourceScope;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A Llama model, such as SmolLM2, whose weights are quantised and frozen. Beside each matrix of its
 * attention and each last one of its perceptrons stands a product of two thin ones, which can be
 * trained. That is LoRA.
 */
final class AdaptedLlama {
  private static final int RANK = 8;

  /** What can be trained, by name. */
  final Map<String, NDArray> adapters = new LinkedHashMap<>();

  private final Generator random = Generator.of(1);
  private final Checkpoint weights;
  private final int width;
  private final int hiddenWidth;
  private final int headWidth;
  private final int groups;
  private final double epsilon;
  private final NDArray frequencies;
  private final QuantizedMatrix embedding;
  private final List<UnaryOperator<NDArray>> layers = new ArrayList<>();
  private final UnaryOperator<NDArray> lastNorm;

  /** Its arrays join the current scope. */
  AdaptedLlama(ModelFiles files) throws IOException {
    Config config = Config.load(files, "llama");
    config.expect("tie_word_embeddings", "true");
    config.expect("attention_bias", "false");
    config.expect("rope_scaling", "none");
    weights = Checkpoint.load(files, "model.");
    width = config.count("hidden_size");
    hiddenWidth = config.count("intermediate_size");
    headWidth = width / config.divisor("num_attention_heads", width);
    groups = config.divisor("num_key_value_heads", width / headWidth);
    epsilon = config.number("rms_norm_eps");
    NDArray exponents = ND.arange(0, headWidth, 2).div(-headWidth);
    frequencies = ND.pow(config.number("rope_theta"), exponents).astype(DType.FLOAT32);
    embedding = frozen("embed_tokens", config.count("vocab_size"), width);
    while (layers.size() < config.count("num_hidden_layers")) {
      layers.add(layer("layers." + layers.size() + "."));
    }
    lastNorm = norm("norm");
    weights.arrays().values().forEach(NDArray::close);
  }

  /** Takes tokens of shape {@code (texts, length)}, and gives a vector for each. */
  NDArray read(NDArray tokens) {
    NDArray x = embedding.take(tokens);
    for (UnaryOperator<NDArray> layer : layers) {
      // A gradient then keeps the arrays of one layer at a time.
      x = Transforms.recompute(in -> List.of(layer.apply(in.get(0)))).call(x).get(0);
    }
    return lastNorm.apply(x);
  }

  /** Returns the logits of the next token, for each of some vectors that {@link #read} gave. */
  NDArray logits(NDArray vectors) {
    return vectors.linear(embedding);
  }

  private UnaryOperator<NDArray> layer(String name) throws FormatException {
    UnaryOperator<NDArray> attentionNorm = norm(name + "input_layernorm");
    UnaryOperator<NDArray> query = adapted(name + "self_attn.q_proj", width, width);
    UnaryOperator<NDArray> key = adapted(name + "self_attn.k_proj", groups * headWidth, width);
    UnaryOperator<NDArray> value = adapted(name + "self_attn.v_proj", groups * headWidth, width);
    UnaryOperator<NDArray> output = adapted(name + "self_attn.o_proj", width, width);
    UnaryOperator<NDArray> hiddenNorm = norm(name + "post_attention_layernorm");
    QuantizedMatrix gate = frozen(name + "mlp.gate_proj", hiddenWidth, width);
    QuantizedMatrix up = frozen(name + "mlp.up_proj", hiddenWidth, width);
    UnaryOperator<NDArray> down = adapted(name + "mlp.down_proj", width, hiddenWidth);
    return x -> {
      NDArray normal = attentionNorm.apply(x);
      NDArray positions = ND.arange(x.dim(1));
      NDArray answers =
          ND.causalAttention(
              heads(query.apply(normal)).rotary(positions, frequencies),
              heads(key.apply(normal)).rotary(positions, frequencies),
              heads(value.apply(normal)));
      NDArray attended = x.add(output.apply(answers.swapaxes(1, 2).reshape(x.shape())));
      NDArray hidden = hiddenNorm.apply(attended);
      return attended.add(down.apply(hidden.linear(gate).silu().mul(hidden.linear(up))));
    };
  }

  private NDArray heads(NDArray x) {
    return x.reshape(x.dim(0), x.dim(1), -1, headWidth).swapaxes(1, 2);
  }

  private UnaryOperator<NDArray> norm(String name) throws FormatException {
    NDArray gain = weights.array(name + ".weight", width);
    return x -> x.rmsNorm(gain, null, epsilon);
  }

  private QuantizedMatrix frozen(String name, int outputs, int inputs) throws FormatException {
    return ResourceScope.using(
        () ->
            QuantizedMatrix.of(
                weights.array(name + ".weight", outputs, inputs), Quantization.Q8_0));
  }

  /** The second thin matrix begins as zeros, so the model begins as it was. */
  private UnaryOperator<NDArray> adapted(String name, int outputs, int inputs)
      throws FormatException {
    QuantizedMatrix weight = frozen(name, outputs, inputs);
    NDArray first = ResourceScope.using(() -> random.normal(RANK, inputs).div(Math.sqrt(inputs)));
    NDArray second = ND.zeros(outputs, RANK);
    adapters.put(name + ".lora_A.weight", first);
    adapters.put(name + ".lora_B.weight", second);
    return x -> x.linear(weight).add(x.linear(first).linear(second));
  }
}
