package dev.tenure.examples.models;

import java.io.PrintStream;
import java.util.Locale;

/** One line that counts a download's tenths, and reads as well in a log as on a terminal. */
final class Progress implements AutoCloseable {
  private final String name;
  private final PrintStream out;
  private boolean begun;
  private long tenths;

  Progress(String name, PrintStream out) {
    this.name = name;
    this.out = out;
  }

  /** Takes a negative {@code size} if it is unknown. */
  void show(long received, long size) {
    if (!begun) {
      begun = true;
      out.print("Downloading " + name);
      if (size >= 100_000) {
        out.printf(Locale.ROOT, " (%.1f MB)", size / 1e6);
      }
    }
    if (size > 0 && 10 * received / size > tenths) {
      tenths = 10 * received / size;
      out.print(" " + 10 * tenths + "%");
    }
    out.flush();
  }

  @Override
  public void close() {
    if (begun) {
      out.println();
    }
  }
}
