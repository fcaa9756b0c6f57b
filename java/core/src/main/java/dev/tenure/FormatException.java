package dev.tenure;

import java.io.IOException;

/** A file is damaged, or holds something that is not an array of a supported dtype. */
public final class FormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public FormatException(String message) {
    super(message);
  }
}
