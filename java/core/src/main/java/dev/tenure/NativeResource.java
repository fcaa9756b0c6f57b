package dev.tenure;

/** Something that holds native memory. Using it once it is closed throws, and never crashes. */
public interface NativeResource extends AutoCloseable {
  /**
   * Frees it. A call that another thread has already begun finishes first, and closing again does
   * nothing.
   */
  @Override
  void close();

  /** Returns whether it has been closed, by whatever means. */
  boolean isClosed();
}
