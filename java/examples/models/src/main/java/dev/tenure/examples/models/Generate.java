package dev.tenure.examples.models;

import dev.tenure.ResourceScope;
import dev.tenure.text.Tokenizer;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Prints a prompt and what a language model writes after it, as it is written. */
public final class Generate {
  private static final String USAGE =
      "./dev example generate 'PROMPT' [--tokens COUNT] [--model NAME_OR_FOLDER]";

  private Generate() {}

  /** Runs the example. */
  public static void main(String[] args) {
    Failures.exitOnBadInput("generate", () -> run(List.of(args), System.out, System.err));
  }

  static void run(List<String> args, PrintStream out, PrintStream log) throws IOException {
    Arguments arguments = Arguments.parse(args, 1, Set.of("--tokens", "--model"), USAGE);
    String prompt = arguments.words().get(0);
    if (prompt.isEmpty()) {
      throw new IllegalArgumentException("the prompt is empty");
    }
    int count = arguments.count("--tokens", 40);
    ModelFiles files = ModelFiles.of(arguments.text("--model", TextGenerator.DISTIL_GPT2));

    try (ResourceScope scope = ResourceScope.open("generate");
        Tokenizer tokenizer = Tokenizer.load(files.get("tokenizer.json"))) {
      TextGenerator generator = TextGenerator.load(files);
      long start = System.nanoTime();
      TokenPrinter printer = new TokenPrinter(prompt, tokenizer::decodeWithSpecialTokens, out);
      long[] tokens = generator.generate(tokenizer.encode(prompt), count, printer::print);
      printer.finish();
      double seconds = (System.nanoTime() - start) / 1e9;
      log.printf(Locale.ROOT, "%d tokens in %.1f s, compiling included%n", tokens.length, seconds);
    }
  }
}
