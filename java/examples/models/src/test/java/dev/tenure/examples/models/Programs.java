package dev.tenure.examples.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** Runs the examples with a command line, and returns what they print. */
final class Programs {
  private Programs() {}

  static String search(String... args) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Search.run(List.of(args), new PrintStream(out, true, UTF_8));
    return out.toString(UTF_8);
  }

  static String generate(String... args) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream log = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
    Generate.run(List.of(args), new PrintStream(out, true, UTF_8), log);
    return out.toString(UTF_8);
  }
}
