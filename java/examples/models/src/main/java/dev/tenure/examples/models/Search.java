package dev.tenure.examples.models;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.text.Tokenizer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Prints the lines of a text file that come closest in meaning to a query. */
public final class Search {
  private static final String USAGE =
      "./dev example search FILE 'QUERY' [--top COUNT] [--model NAME_OR_FOLDER]";

  private record Line(int number, String text) {}

  private Search() {}

  /** Runs the example. */
  public static void main(String[] args) {
    Failures.exitOnBadInput("search", () -> run(List.of(args), System.out));
  }

  static void run(List<String> args, PrintStream out) throws IOException {
    Arguments arguments = Arguments.parse(args, 2, Set.of("--top", "--model"), USAGE);
    List<Line> lines = read(Path.of(arguments.words().get(0)));
    String query = arguments.words().get(1);
    if (query.isBlank()) {
      throw new IllegalArgumentException("the query is empty");
    }
    int top = Math.min(arguments.count("--top", 5), lines.size());
    ModelFiles files = ModelFiles.of(arguments.text("--model", SentenceEncoder.MINI_LM));

    try (ResourceScope scope = ResourceScope.open("search");
        Tokenizer tokenizer = Tokenizer.load(files.get("tokenizer.json"))) {
      SentenceEncoder encoder = SentenceEncoder.load(files);
      long[] question = fitting(encoder, tokenizer.encode(query), "the query");
      List<long[]> sentences = new ArrayList<>();
      for (Line line : lines) {
        sentences.add(fitting(encoder, tokenizer.encode(line.text()), "line " + line.number()));
      }

      NDArray similarities =
          encoder.embed(sentences).matmul(encoder.embed(List.of(question)).get("0"));
      List<NDArray> best = similarities.topk(top);
      double[] scores = best.get(0).toDoubleArray();
      long[] rows = best.get(1).toLongArray();
      for (int rank = 0; rank < top; rank++) {
        Line line = lines.get((int) rows[rank]);
        out.printf(Locale.ROOT, "%6.3f  %d: %s%n", scores[rank], line.number(), line.text());
      }
    }
  }

  /** Returns the lines that are not blank. */
  private static List<Line> read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a folder, not a text file");
    }
    List<String> all;
    try {
      all = Files.readAllLines(file);
    } catch (CharacterCodingException cause) {
      throw new IOException(file + " is not text in UTF-8", cause);
    }
    List<Line> lines =
        IntStream.range(0, all.size())
            .mapToObj(i -> new Line(i + 1, all.get(i).strip()))
            .filter(line -> !line.text().isEmpty())
            .toList();
    if (lines.isEmpty()) {
      throw new IOException(file + " has no text to search");
    }
    return lines;
  }

  private static long[] fitting(SentenceEncoder encoder, long[] tokens, String what) {
    if (tokens.length > encoder.maxTokens()) {
      throw new IllegalArgumentException(
          "%s has %d tokens, and the model reads at most %d. Split or shorten it."
              .formatted(what, tokens.length, encoder.maxTokens()));
    }
    return tokens;
  }
}
