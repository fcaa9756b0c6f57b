package dev.tenure;

/** Native memory ran out. The call had no effect, and later calls work once memory is freed. */
public final class OutOfNativeMemoryException extends TenureException {
  private static final long serialVersionUID = 1;

  /** Makes one with the given message. */
  public OutOfNativeMemoryException(String message) {
    super(message);
  }
}
