package dev.tenure.text;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.GgufWriter;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Quantization;
import dev.tenure.QuantizedMatrix;
import dev.tenure.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each family gives the logits that transformers gave for the same small weights. */
@ExtendWith(NoLeaks.class)
class ArchitecturesTest {
  private static final long[] TOKENS = Reference.longs("tokens");

  @TempDir Path folder;

  LoadOptions options() {
    return LoadOptions.defaults();
  }

  /** Checks a prompt, a prompt in two parts, and one token at a time. */
  private void assertLogits(String name, Path path, LoadOptions options, double tolerance)
      throws IOException {
    double[] expected = Reference.doubles("model " + name, "logits");
    try (LanguageModel model = LanguageModel.load(path, options);
        Sequence sequence = model.newSequence()) {
      assertArrayEquals(
          expected, sequence.feedAndScore(TOKENS).get(":, :8").toDoubleArray(), tolerance);
      sequence.truncate(4);
      NDArray last = sequence.feed(Arrays.copyOfRange(TOKENS, 4, TOKENS.length));
      assertEquals(List.of(DType.FLOAT32, Shape.of(50)), List.of(last.dtype(), last.shape()));
      assertArrayEquals(
          Arrays.copyOfRange(expected, expected.length - 8, expected.length),
          last.get(":8").toDoubleArray(),
          tolerance);
      sequence.truncate(0);
      List<NDArray> rows =
          Arrays.stream(TOKENS).mapToObj(token -> sequence.feed(token).get(":8")).toList();
      assertArrayEquals(expected, ND.concat(rows).toDoubleArray(), tolerance);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "llama2",
        "llama3",
        "smollm2",
        "biased",
        "mistral",
        "qwen2",
        "qwen2-sliding",
        "qwen3"
      })
  void fromAFolder(String name) throws IOException {
    assertLogits(name, new TinyModel(name).toFolder(folder), options(), 2e-5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"llama2", "llama3", "smollm2", "biased", "mistral", "qwen2", "qwen3"})
  void fromGguf(String name) throws IOException {
    GgufWriter writer = new TinyModel(name).toGguf();
    switch (name) {
      case "llama3" -> {
        NDArray plain = ND.full(Shape.of(4), 500.0).pow(ND.arange(4).div(-4.0));
        writer.tensors.put(
            "rope_freqs.weight",
            plain
                .div(ND.array(Reference.doubles("model llama3", "frequencies")))
                .astype(DType.FLOAT32));
      }
      case "biased" ->
          writer.metadata.putAll(
              Map.of("llama.rope.scaling.type", "linear", "llama.rope.scaling.factor", 2f));
      case "qwen2" ->
          writer.metadata.putAll(
              Map.of(
                  "qwen2.rope.scaling.type",
                  "yarn",
                  "qwen2.rope.scaling.factor",
                  4f,
                  "qwen2.rope.scaling.original_context_length",
                  150));
      default -> {}
    }
    Path file = writer.write(folder.resolve("model.gguf"));
    assertLogits(name, file, options().cacheType(DType.FLOAT32), 2e-5);
    assertLogits(name, file, options().mapped(), 5e-3);
  }

  @Test
  void fromShardsOfHalvesAndFromBlocks() throws IOException {
    TinyModel model = new TinyModel("qwen3");
    model.tensors.replaceAll((name, tensor) -> tensor.astype(DType.FLOAT16));
    Files.delete(model.toFolder(folder).resolve("model.safetensors"));
    ND.saveSharded(folder.resolve("model.safetensors.index.json"), model.tensors, Map.of(), 20_000);
    assertLogits("qwen3", folder, options(), 2e-5);
    assertLogits(
        "qwen3", folder.resolve("config.json"), options().quantize(Quantization.Q8_0), 0.15);

    GgufWriter writer = model.toGguf();
    writer.tensors.replaceAll(
        (name, tensor) ->
            name.contains("norm")
                ? tensor
                : QuantizedMatrix.of((NDArray) tensor, Quantization.Q8_0));
    assertLogits("qwen3", writer.write(folder.resolve("model.gguf")), options(), 0.15);
  }
}
