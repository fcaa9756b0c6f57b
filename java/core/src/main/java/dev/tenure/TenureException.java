package dev.tenure;

/**
 * The base of Tenure's unchecked exceptions. One of exactly this class wraps a checked exception
 * from closing a scope's member, or reports a bug in Tenure.
 */
public class TenureException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public TenureException(String message) {
    super(message);
  }

  /** Makes one with the given message and cause. */
  public TenureException(String message, Throwable cause) {
    super(message, cause);
  }
}
