package dev.tenure.examples.models;

import static dev.tenure.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.NoLeaks;
import dev.tenure.text.GenerationOptions;
import dev.tenure.text.LanguageModel;
import dev.tenure.text.Message;
import dev.tenure.text.TinyModel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class ChatTest {
  @TempDir Path folder;

  /** Returns what it printed, and then what it logged. */
  static List<String> chat(String typed, String... args) throws IOException {
    var out = new ByteArrayOutputStream();
    var log = new ByteArrayOutputStream();
    Chat.run(
        List.of(args),
        new ByteArrayInputStream(typed.getBytes(UTF_8)),
        new PrintStream(out, true, UTF_8),
        new PrintStream(log, true, UTF_8));
    return List.of(out.toString(UTF_8), log.toString(UTF_8));
  }

  @Test
  void eachAnswerFollowsFromAllThatFittedBeforeIt() throws IOException {
    String path = TinyModel.talking(folder).toString();
    List<String> printed =
        chat(
            "one\n\n" + "long ".repeat(600) + "\ntwo\n",
            path,
            "--temperature",
            "0",
            "--tokens",
            "9");
    LanguageModel model = LanguageModel.load(folder);
    GenerationOptions options = GenerationOptions.defaults().maxTokens(9);
    String first = model.chat(List.of(Message.user("one")), options).text();
    String second =
        model
            .chat(
                List.of(Message.user("one"), Message.assistant(first), Message.user("two")),
                options)
            .text();
    assertEquals("%s%n%s%n".formatted(first, second), printed.get(0));
    assertTrue(printed.get(1).contains("context holds 600"));
    assertFails(IllegalArgumentException.class, () -> chat("", path, "--quantize", "Q2"), "Q4_K");
    assertFails(IOException.class, () -> chat("", "nowhere"), "no file");
  }
}
