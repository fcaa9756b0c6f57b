package dev.tenure.examples.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenure.ArgumentException;
import dev.tenure.Quantization;
import dev.tenure.text.Generation;
import dev.tenure.text.GenerationOptions;
import dev.tenure.text.LanguageModel;
import dev.tenure.text.LoadOptions;
import dev.tenure.text.Message;
import dev.tenure.text.Sequence;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds a conversation in the terminal, and prints each answer as it is written. */
public final class Chat {
  /** The model that is used if none is named. */
  public static final String SMOL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct";

  private static final String USAGE =
      "./dev example chat [MODEL] [--quantize FORMAT] [--system TEXT] [--temperature NUMBER]"
          + " [--tokens COUNT]";

  private Chat() {}

  /** Runs the example. */
  public static void main(String[] args) {
    Failures.exitOnBadInput("chat", () -> run(List.of(args), System.in, System.out, System.err));
  }

  static void run(List<String> args, InputStream in, PrintStream out, PrintStream log)
      throws IOException {
    Arguments arguments =
        Arguments.parse(
            args, 0, 1, Set.of("--quantize", "--system", "--temperature", "--tokens"), USAGE);
    GenerationOptions options =
        GenerationOptions.defaults()
            .maxTokens(arguments.count("--tokens", 512))
            .temperature(arguments.number("--temperature", 0.3))
            .topP(0.9);
    LoadOptions loading = loading(arguments.text("--quantize", ""));
    List<Message> messages = new ArrayList<>();
    if (arguments.options().containsKey("--system")) {
      messages.add(Message.system(arguments.text("--system", "")));
    }
    Path path =
        LanguageModels.locate(arguments.words().isEmpty() ? SMOL_LM : arguments.words().get(0));

    try (LanguageModel model = LanguageModel.load(path, loading);
        Sequence sequence = model.newSequence()) {
      if (!model.tokenizer().hasChatTemplate()) {
        throw new IOException(
            path + " has no chat template. Choose a model that is tuned for instructions.");
      }
      log.println("Type a message and press Enter. Ctrl-D ends the conversation.");
      BufferedReader lines = new BufferedReader(new InputStreamReader(in, UTF_8));
      for (String line; (line = ask(lines, log)) != null; ) {
        if (!line.isBlank()) {
          messages.add(Message.user(line));
          answer(model, sequence, messages, options, out, log);
        }
      }
    }
  }

  private static LoadOptions loading(String format) {
    for (Quantization known : Quantization.values()) {
      if (known.name().equalsIgnoreCase(format)) {
        return LoadOptions.defaults().quantize(known);
      }
    }
    if (!format.isEmpty()) {
      throw new IllegalArgumentException(
          "--quantize takes one of " + List.of(Quantization.values()) + ", not '" + format + "'");
    }
    return LoadOptions.defaults();
  }

  private static @Nullable String ask(BufferedReader lines, PrintStream log) throws IOException {
    log.print("> ");
    log.flush();
    return lines.readLine();
  }

  /** Adds the model's answer to {@code messages}, or else takes the last of them back. */
  private static void answer(
      LanguageModel model,
      Sequence sequence,
      List<Message> messages,
      GenerationOptions options,
      PrintStream out,
      PrintStream log) {
    try {
      long start = System.nanoTime();
      Generation reply =
          sequence.generate(
              model.tokenizer().encodeChat(messages),
              options,
              piece -> {
                out.print(piece);
                out.flush();
              });
      out.println();
      int count = reply.tokens().size();
      log.printf(
          Locale.ROOT,
          "(%d tokens, %.0f a second)%n",
          count,
          count * 1e9 / (System.nanoTime() - start));
      messages.add(Message.assistant(reply.text()));
    } catch (ArgumentException refused) {
      log.println(refused.getMessage());
      messages.remove(messages.size() - 1);
    }
  }
}
