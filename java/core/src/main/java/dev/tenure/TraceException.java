package dev.tenure;

/** Something that cannot be done to a traced array, or that has no gradient. */
public final class TraceException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public TraceException(String message) {
    super(message);
  }
}
