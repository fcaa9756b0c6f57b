package dev.tenure;

/** A call was stopped by a {@link Cancellation}. It has assigned nothing and drawn nothing. */
public final class CancelledException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public CancelledException(String message) {
    super(message);
  }
}
