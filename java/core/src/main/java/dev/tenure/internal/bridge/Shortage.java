package dev.tenure.internal.bridge;

import dev.tenure.internal.collector.Collector;

/** A native allocation failed. {@link Collector#retry} handles it, so users never see one. */
public final class Shortage extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean curable;

  public Shortage(String message, boolean curable) {
    super(message, null, false, false);
    this.curable = curable;
  }

  /** Returns whether a collection might make room. */
  public boolean isCurable() {
    return curable;
  }
}
