package dev.tenure.examples.models;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.function.Function;

/** Prints tokens as they come, but holds back those that end in the middle of a character. */
final class TokenPrinter {
  /** What the first bytes of a character decode to. */
  private static final String INCOMPLETE = "\uFFFD";

  private final Function<long[], String> decoder;
  private final PrintStream out;
  private String heading;
  private long[] held = {};

  /** The heading waits for the first token, so that nothing is printed if none can be made. */
  TokenPrinter(String heading, Function<long[], String> decoder, PrintStream out) {
    this.heading = heading;
    this.decoder = decoder;
    this.out = out;
  }

  void print(long token) {
    held = Arrays.copyOf(held, held.length + 1);
    held[held.length - 1] = token;
    String text = decoder.apply(held);
    if (!text.endsWith(INCOMPLETE)) {
      out.print(heading + text);
      out.flush();
      heading = "";
      held = new long[0];
    }
  }

  /** Prints what is still held back, and ends the line. */
  void finish() {
    out.println(heading + decoder.apply(held));
  }
}
