package dev.tenure.internal;

/** A native allocation failed. {@link Collector#retry} handles it, so users never see one. */
public final class Shortage extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whether a collection might make room. */
  final boolean curable;

  Shortage(String message, boolean curable) {
    super(message, null, false, false);
    this.curable = curable;
  }
}
