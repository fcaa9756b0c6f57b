package dev.tenure.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenure.DType;
import dev.tenure.GgufWriter;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** One of the reference's models, which can be changed before it is written. */
public final class TinyModel {
  private static final Map<String, String> GGUF_NAMES =
      Map.ofEntries(
          Map.entry("embed_tokens", "token_embd"),
          Map.entry("norm", "output_norm"),
          Map.entry("lm_head", "output"),
          Map.entry("input_layernorm", "attn_norm"),
          Map.entry("post_attention_layernorm", "ffn_norm"),
          Map.entry("q_proj", "attn_q"),
          Map.entry("k_proj", "attn_k"),
          Map.entry("v_proj", "attn_v"),
          Map.entry("o_proj", "attn_output"),
          Map.entry("q_norm", "attn_q_norm"),
          Map.entry("k_norm", "attn_k_norm"),
          Map.entry("gate_proj", "ffn_gate"),
          Map.entry("up_proj", "ffn_up"),
          Map.entry("down_proj", "ffn_down"));

  final Map<String, Object> config;
  final Map<String, NDArray> tensors = new LinkedHashMap<>();

  TinyModel(String name) {
    config = Reference.map("model " + name, "config");
    for (String tensor : Reference.map("model " + name, "shapes").keySet()) {
      tensors.put(tensor, weights(tensor, Reference.longs("model " + name, "shapes", tensor)));
    }
  }

  /** Writes a model that has a tokenizer and a chat template, and babbles. */
  public static Path talking(Path folder) throws IOException {
    try (ResourceScope scope = ResourceScope.open()) {
      TinyModel model = new TinyModel("llama2");
      for (String name : List.of("model.embed_tokens.weight", "lm_head.weight")) {
        model.tensors.put(name, weights(name, 360, 32));
      }
      return model.toFolder(withTokenizer(Files.createDirectories(folder), "llama-bpe"));
    }
  }

  static Path withTokenizer(Path folder, String family) throws IOException {
    Files.write(
        folder.resolve("tokenizer.json"),
        Settings.toJson(Reference.at("tokenizer " + family, "file")));
    Map<String, Object> settings =
        Map.of(
            "bos_token",
            Map.of("content", "<|begin|>"),
            "chat_template",
            Reference.at("chat", "template"));
    Files.write(folder.resolve("tokenizer_config.json"), Settings.toJson(settings));
    return folder;
  }

  /** As in write_expected.py. A 16-bit float holds each of them exactly. */
  static NDArray weights(String name, long... shape) {
    CRC32 sum = new CRC32();
    sum.update(name.getBytes(UTF_8));
    NDArray n = ND.arange(Shape.of(shape).size()).add(sum.getValue() % 1000);
    NDArray whole = n.mul(n).remainder(10007).mul(n).remainder(10007).remainder(129).sub(64);
    return whole.astype(DType.FLOAT32).div(256).add(name.contains("norm") ? 1 : 0).reshape(shape);
  }

  Path toFolder(Path folder) throws IOException {
    Files.write(folder.resolve("config.json"), Settings.toJson(config));
    ND.saveAll(folder.resolve("model.safetensors"), tensors);
    return folder;
  }

  /** Converts it as llama.cpp does, but for any scaling of its rotation. */
  GgufWriter toGguf() {
    String family = config.get("model_type").toString().replace("mistral", "llama");
    int features = (int) config.getOrDefault("head_dim", 8);
    Map<?, ?> rope = (Map<?, ?>) config.getOrDefault("rope_parameters", config);
    Map<String, Object> own = new HashMap<>();
    Map.of(
            "block_count",
            "num_hidden_layers",
            "embedding_length",
            "hidden_size",
            "feed_forward_length",
            "intermediate_size",
            "attention.head_count",
            "num_attention_heads",
            "attention.head_count_kv",
            "num_key_value_heads",
            "context_length",
            "max_position_embeddings",
            "attention.key_length",
            "head_dim",
            "attention.sliding_window",
            "sliding_window",
            "attention.layer_norm_rms_epsilon",
            "rms_norm_eps")
        .forEach((key, inConfig) -> own.compute(key, (same, none) -> config.get(inConfig)));
    own.putIfAbsent("attention.layer_norm_rms_epsilon", 1e-6);
    own.compute("rope.freq_base", (same, none) -> rope.get("rope_theta"));
    var writer = new GgufWriter();
    writer.metadata.put("general.architecture", family);
    own.forEach(
        (key, value) ->
            writer.metadata.put(
                family + "." + key,
                value instanceof Double real ? (Object) real.floatValue() : value));
    tensors.forEach(
        (name, tensor) -> {
          List<String> words = List.of(name.split("\\."));
          String part = words.get(words.size() - 2);
          if (family.equals("llama") && part.matches("[qk]_proj")) {
            tensor =
                tensor
                    .reshape(tensor.dim(0) / features, 2, features / 2, -1)
                    .swapaxes(1, 2)
                    .reshape(tensor.shape());
          }
          String layer = name.contains("layers") ? "blk." + words.get(2) + "." : "";
          writer.tensors.put(
              layer + GGUF_NAMES.get(part) + "." + words.get(words.size() - 1),
              tensor.rank() == 2 ? tensor.astype(DType.FLOAT16) : tensor);
        });
    return writer;
  }
}
