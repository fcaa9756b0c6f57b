package dev.tenure;

/** An operation does not take a dtype. */
public final class DTypeException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public DTypeException(String message) {
    super(message);
  }
}
