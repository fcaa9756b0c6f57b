package dev.tenure;

/** An index is malformed or out of range. */
public final class IndexException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public IndexException(String message) {
    super(message);
  }
}
