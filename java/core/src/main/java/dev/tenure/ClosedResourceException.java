package dev.tenure;

/** A resource was used after it was closed. The message says what closed it. */
public final class ClosedResourceException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public ClosedResourceException(String message) {
    super(message);
  }
}
