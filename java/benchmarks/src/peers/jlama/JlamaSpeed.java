import com.github.tjake.jlama.model.AbstractModel;
import com.github.tjake.jlama.model.ModelSupport;
import com.github.tjake.jlama.safetensors.DType;
import com.github.tjake.jlama.safetensors.SafeTensorSupport;
import com.github.tjake.jlama.safetensors.prompt.PromptContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** Jlama's side of {@code ./dev bench-text}. It needs Java 25, which runs this file from source. */
final class JlamaSpeed {
  private JlamaSpeed() {}

  /**
   * Takes a model's folder, BF16 or Q4, and the threads. Prints the best of three runs after a
   * first.
   */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    boolean quantised = args[1].equals("Q4");
    if (quantised) {
      folder =
          SafeTensorSupport.quantizeModel(
              folder, DType.Q4, new String[] {"norm"}, null, Optional.of(folder.resolve("small")));
    }
    DType inputs = quantised ? DType.I8 : DType.BF16;
    AbstractModel model =
        ModelSupport.loadModel(
            folder.toFile(),
            null,
            DType.F32,
            inputs,
            Optional.empty(),
            Optional.of(Integer.valueOf(args[2])));
    double prompt = 0;
    double generating = 0;
    for (int run = 0; run < 4; run++) {
      // A model goes on with such a list, and does not end it.
      PromptContext text = PromptContext.of(" one two three four five".repeat(40));
      var response = model.generate(UUID.randomUUID(), text, 0, 280, (piece, time) -> {});
      prompt = Math.max(prompt, 1e3 * response.promptTokens / response.promptTimeMs);
      generating = Math.max(generating, 1e3 * response.generatedTokens / response.generateTimeMs);
    }
    System.out.println("prompt@0 " + prompt + "\ngenerating@0 " + generating);
    System.exit(0);
  }
}
