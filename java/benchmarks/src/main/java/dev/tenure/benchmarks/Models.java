package dev.tenure.benchmarks;

import dev.tenure.examples.models.ModelFiles;
import dev.tenure.examples.models.SentenceEncoder;
import dev.tenure.examples.models.TextGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Fetches the pretrained models, each when a workload first needs it. */
final class Models {
  private Models() {}

  private static final String ONNX_MINI_LM = "Xenova/all-MiniLM-L6-v2";

  /** Returns what a library loads for an operation, if anything: a folder, or an ONNX file. */
  static Optional<Path> fetch(Operation operation, Library library) throws IOException {
    return switch (operation) {
      case EMBED ->
          Optional.of(
              library == Library.ONNX
                  ? ModelFiles.of(ONNX_MINI_LM).get("onnx/model.onnx")
                  : folder(SentenceEncoder.MINI_LM));
      case GENERATE -> Optional.of(folder(TextGenerator.DISTIL_GPT2));
      default -> Optional.empty();
    };
  }

  private static Path folder(String model) throws IOException {
    ModelFiles files = ModelFiles.of(model);
    files.get("config.json");
    return files.get("model.safetensors").resolveSibling("");
  }
}
