package dev.tenure;

/** Shapes or axes do not fit an operation. */
public final class ShapeException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public ShapeException(String message) {
    super(message);
  }
}
