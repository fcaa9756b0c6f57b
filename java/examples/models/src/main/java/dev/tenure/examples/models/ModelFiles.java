package dev.tenure.examples.models;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files of one model, wherever they come from. */
@FunctionalInterface
public interface ModelFiles {
  /** Returns where a file such as {@code config.json} lies, after fetching it if need be. */
  Path get(String file) throws IOException;

  /** Takes a folder, or failing that the {@code owner/name} of a model on the Hugging Face hub. */
  static ModelFiles of(String model) throws IOException {
    if (Files.isDirectory(Path.of(model))) {
      return in(Path.of(model));
    }
    if (!Hub.isModelName(model)) {
      throw new FileNotFoundException(
          "'" + model + "' is neither a folder nor the owner/name of a model on the hub");
    }
    Hub hub = Hub.configuredBy(System.getenv(), System.err);
    return file -> hub.fetch(model, file);
  }

  /** Takes the files from a folder, such as one that {@code save_pretrained} wrote. */
  static ModelFiles in(Path folder) {
    return file -> {
      Path path = folder.resolve(file);
      if (!Files.isRegularFile(path)) {
        throw new FileNotFoundException(
            "%s has no %s. A model's folder holds config.json, model.safetensors and tokenizer.json."
                .formatted(folder, file));
      }
      return path;
    };
  }
}
