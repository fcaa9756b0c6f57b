package dev.tenure.examples.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Finds what {@code LanguageModel.load} takes, and downloads it if need be. */
public final class LanguageModels {
  private static final String INDEX = "model.safetensors.index.json";

  private LanguageModels() {}

  /**
   * Takes a folder or a GGUF file, or else {@code owner/name} or {@code owner/name/file.gguf} on
   * the hub.
   */
  public static Path locate(String model) throws IOException {
    return Files.exists(Path.of(model))
        ? Path.of(model)
        : fetch(Hub.configuredBy(System.getenv(), System.err), model);
  }

  static Path fetch(Hub hub, String model) throws IOException {
    String[] parts = model.split("/", 3);
    if (parts.length == 3
        && Hub.isModelName(parts[0] + "/" + parts[1])
        && parts[2].endsWith(".gguf")) {
      return hub.fetch(parts[0] + "/" + parts[1], parts[2]);
    }
    if (!Hub.isModelName(model)) {
      throw new FileNotFoundException(
          "'" + model + "' is no file, no folder, and no owner/name of a model on the hub");
    }
    Path config = hub.fetch(model, "config.json");
    hub.fetch(model, "tokenizer.json");
    for (String file :
        List.of("tokenizer_config.json", "generation_config.json", "chat_template.jinja")) {
      hub.fetchIfThere(model, file);
    }
    if (!hub.fetchIfThere(model, "model.safetensors")) {
      for (JsonNode shard :
          new ObjectMapper().readTree(hub.fetch(model, INDEX).toFile()).path("weight_map")) {
        hub.fetch(model, shard.asText());
      }
    }
    return config.resolveSibling("");
  }
}
