package dev.tenure.text;

import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.FormatException;
import dev.tenure.GgufWriter;
import dev.tenure.ND;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class LoadingTest {
  @TempDir Path folder;

  private void assertRefused(Consumer<TinyModel> change, String... words) throws IOException {
    TinyModel model = new TinyModel("llama2");
    change.accept(model);
    model.toFolder(TinyModel.withTokenizer(folder, "smollm"));
    long before = Memory.stats().liveResources();
    assertFails(FormatException.class, () -> LanguageModel.load(folder), words);
    assertEquals(before, Memory.stats().liveResources());
  }

  @Test
  void anUnknownArchitectureOrSettingIsNamed() throws IOException {
    assertRefused(
        model -> model.config.put("model_type", "gemma"),
        "config.json",
        "'model_type' is \"gemma\"");
    assertRefused(model -> model.config.put("hidden_act", "gelu"), "'hidden_act' is \"gelu\"");
    assertRefused(
        model -> model.config.put("rope_scaling", Map.of("rope_type", "longrope")), "longrope");
    assertRefused(
        model -> model.config.put("rope_scaling", Map.of("type", "yarn", "mscale", 1)), "mscale");
    assertRefused(
        model -> model.config.put("quantization_config", Map.of()), "quantization_config");
    assertRefused(model -> model.config.remove("hidden_size"), "'hidden_size' is missing");
    assertRefused(model -> model.config.put("num_key_value_heads", 3), "must divide the 4 heads");
  }

  @Test
  void aTensorThatIsMissingSpareOrMisshapenIsNamed() throws IOException {
    assertRefused(model -> model.tensors.remove("lm_head.weight"), "'lm_head.weight' is missing");
    assertRefused(model -> model.config.put("num_hidden_layers", Integer.MAX_VALUE), "layers.2.");
    assertRefused(
        model -> model.config.put("num_hidden_layers", 1), "no place for tensor 'model.layers.1.");
    assertRefused(
        model -> model.config.put("intermediate_size", 65), "gate_proj", "(64, 32)", "(65, 32)");
    assertRefused(model -> model.tensors.put("model.norm.weight", ND.arange(32)), "must be floats");
  }

  @Test
  void aModelWithNoTokenizerTakesTokens() throws IOException {
    assertFails(FormatException.class, () -> LanguageModel.load(folder), "no config.json");
    LanguageModel model = LanguageModel.load(new TinyModel("llama2").toFolder(folder));
    assertEquals(Shape.of(50), model.newSequence().feed(1).shape());
    GenerationOptions few = GenerationOptions.defaults().maxTokens(3);
    assertEquals(3, model.newSequence().generate(new long[] {1}, few).tokens().size());
    assertFails(ArgumentException.class, model::tokenizer, "no tokenizer.json");
  }

  @Test
  void aScopeOwnsTheModelAndItsSequences() throws IOException {
    Path path = TinyModel.talking(folder);
    LanguageModel model = ResourceScope.using(() -> LanguageModel.load(path));
    Sequence kept = ResourceScope.using(model::newSequence);
    Sequence lost;
    try (ResourceScope scope = ResourceScope.open()) {
      kept.feed(1, 2);
      lost = model.newSequence();
      lost.feed(1);
    }
    assertEquals(Shape.of(360), kept.feed(3).shape());
    assertFails(ClosedResourceException.class, () -> lost.feed(1), "sequence");
    Tokenizer tokenizer = model.tokenizer();
    model.close();
    assertFails(ClosedResourceException.class, () -> kept.feed(1), "model");
    assertFails(ClosedResourceException.class, () -> tokenizer.encode("a"), "tokenizer");
  }

  @Test
  void theCollectorFreesAForgottenModel() throws Exception {
    Path path = TinyModel.talking(folder);
    ResourceScope.unscoped(() -> LanguageModel.load(path).newSequence().feed(1).size());
    dev.tenure.Checks.collectUntil(() -> Memory.stats().liveResources() == 0);
    assertEquals(0, Memory.stats().liveBytes());
  }

  @Test
  void aDamagedFileRunsOrIsRefused() throws IOException {
    GgufWriter writer = new TinyModel("qwen3").toGguf();
    Path file = writer.write(folder.resolve("model.gguf"));
    byte[] original = Files.readAllBytes(file);
    var random = new SplittableRandom(1);
    int refused = 0;
    for (int round = 0; round < dev.tenure.Checks.rounds(300, 20_000); round++) {
      byte[] bytes = original.clone();
      bytes[random.nextInt(1900)] ^= (byte) (1 << random.nextInt(8));
      Files.delete(file);
      try (ResourceScope scope = ResourceScope.open()) {
        assertEquals(
            1, LanguageModel.load(Files.write(file, bytes)).newSequence().feed(0, 0).rank());
      } catch (FormatException expected) {
        refused++;
      }
    }
    assertTrue(refused > 100);
  }
}
