package dev.tenure.examples.models;

import static java.util.stream.Collectors.joining;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes models with random weights, that know the words "a" to "z" and read 20 of them. */
final class TinyModels {
  private static final int WIDTH = 8;

  private final Generator random = Generator.of(3);
  private final Map<String, NDArray> weights = new HashMap<>();

  private TinyModels() {}

  static ModelFiles bert(Path folder) throws IOException {
    ResourceScope.run(() -> new TinyModels().saveBert(folder));
    return ModelFiles.in(folder);
  }

  static ModelFiles gpt2(Path folder, long endOfText) throws IOException {
    ResourceScope.run(() -> new TinyModels().saveGpt2(folder, endOfText));
    return ModelFiles.in(folder);
  }

  private void saveBert(Path folder) throws IOException {
    weights.put("embeddings.word_embeddings.weight", random.normal(26, WIDTH));
    weights.put("embeddings.position_embeddings.weight", random.normal(20, WIDTH));
    weights.put("embeddings.token_type_embeddings.weight", random.normal(2, WIDTH));
    norm("embeddings.LayerNorm");
    for (String name : List.of("query", "key", "value")) {
      square("encoder.layer.0.attention.self." + name);
    }
    for (String name : List.of("attention.output", "output")) {
      square("encoder.layer.0." + name + ".dense");
      norm("encoder.layer.0." + name + ".LayerNorm");
    }
    square("encoder.layer.0.intermediate.dense");
    save(
        folder,
        """
        {"model_type": "bert", "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1,
         "num_attention_heads": 2, "vocab_size": 26, "max_position_embeddings": 20,
         "type_vocab_size": 2, "layer_norm_eps": 1e-12}
        """);
  }

  private void saveGpt2(Path folder, long endOfText) throws IOException {
    weights.put("wte.weight", random.normal(26, WIDTH));
    weights.put("wpe.weight", random.normal(20, WIDTH));
    norm("ln_f");
    for (String block : List.of("h.0.", "h.1.")) {
      norm(block + "ln_1");
      norm(block + "ln_2");
      linear(block + "attn.c_attn", WIDTH, 3 * WIDTH);
      square(block + "attn.c_proj");
      linear(block + "mlp.c_fc", WIDTH, 4 * WIDTH);
      linear(block + "mlp.c_proj", 4 * WIDTH, WIDTH);
    }
    save(
        folder,
        """
        {"model_type": "gpt2", "n_embd": 8, "n_layer": 2, "n_head": 2, "vocab_size": 26,
         "n_positions": 20, "layer_norm_epsilon": 1e-5, "eos_token_id": %d}
        """
            .formatted(endOfText));
  }

  private void norm(String name) {
    weights.put(name + ".weight", ND.ones(WIDTH));
    weights.put(name + ".bias", ND.zeros(WIDTH));
  }

  private void square(String name) {
    linear(name, WIDTH, WIDTH);
  }

  private void linear(String name, int inputs, int outputs) {
    weights.put(name + ".weight", random.normal(inputs, outputs).mul(0.5));
    weights.put(name + ".bias", ND.zeros(outputs));
  }

  private void save(Path folder, String config) throws IOException {
    ND.saveAll(folder.resolve("model.safetensors"), weights);
    Files.writeString(folder.resolve("config.json"), config);
    String words =
        IntStream.range(0, 26)
            .mapToObj(i -> "\"%c\": %d".formatted('a' + i, i))
            .collect(joining(","));
    Files.writeString(
        folder.resolve("tokenizer.json"),
        """
        {"pre_tokenizer": {"type": "Whitespace"},
         "model": {"type": "WordLevel", "unk_token": "z", "vocab": {%s}}}
        """
            .formatted(words));
  }
}
