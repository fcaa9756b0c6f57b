package app;

import dev.tenure.text.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Loads the tokenizer's own native library, on the module path. */
public final class Tokens {
  private Tokens() {}

  public static void main(String[] args) throws IOException {
    String json =
        "{\"model\": {\"type\": \"BPE\", \"vocab\": {\"a\": 0, \"b\": 1}, \"merges\": []}}";
    try (var tokenizer = Tokenizer.load(Files.writeString(Path.of("tokenizer.json"), json))) {
      System.out.println(tokenizer.encodeBatch(List.of("bab")).ids().toList());
    }
  }
}
