package dev.tenure.examples.models;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Converts between text and a model's tokens, with Hugging Face's tokenizers as DJL binds them. */
final class Tokenizer implements AutoCloseable {
  /** A tokenizer.json may ask for either. The models pad, and refuse what is too long. */
  private static final Map<String, String> AS_IT_IS =
      Map.of("padding", "false", "truncation", "false");

  private final HuggingFaceTokenizer tokenizer;

  private Tokenizer(HuggingFaceTokenizer tokenizer) {
    this.tokenizer = tokenizer;
  }

  static Tokenizer load(ModelFiles files) throws IOException {
    // Otherwise DJL reports its use over the network, and may download a native library for CUDA.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");

    Path file = files.get("tokenizer.json");
    try (InputStream json = Files.newInputStream(file)) {
      return new Tokenizer(HuggingFaceTokenizer.newInstance(json, AS_IT_IS));
    } catch (RuntimeException cause) {
      throw new IOException("cannot load " + file + ": " + cause.getMessage(), cause);
    }
  }

  long[] encode(String text) {
    return tokenizer.encode(text).getIds();
  }

  String decode(long[] tokens) {
    return tokenizer.decode(tokens);
  }

  @Override
  public void close() {
    tokenizer.close();
  }
}
