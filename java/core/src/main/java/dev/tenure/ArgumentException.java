package dev.tenure;

/** An argument has a value that makes no sense for the call. */
public final class ArgumentException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public ArgumentException(String message) {
    super(message);
  }
}
