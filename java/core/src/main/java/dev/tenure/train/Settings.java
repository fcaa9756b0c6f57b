package dev.tenure.train;

/**
 * What an optimiser does to all its gradients together, before any rule sees them.
 *
 * @param batches how many gradients make one step
 * @param firstScale what the loss is multiplied by at first, or 0 if it is not scaled
 * @param patience after how many steps in a row that scale doubles
 */
record Settings(
    double maxNorm,
    boolean measures,
    int batches,
    boolean skips,
    double firstScale,
    long patience) {
  /** The value of {@code maxNorm} that stands for no clipping. */
  static final double UNCLIPPED = Double.POSITIVE_INFINITY;

  static final Settings PLAIN = new Settings(UNCLIPPED, false, 1, false, 0, 0);

  Settings clippingAt(double norm) {
    return new Settings(norm, true, batches, skips, firstScale, patience);
  }

  Settings measuring() {
    return clippingAt(maxNorm);
  }

  Settings accumulating(int count) {
    return new Settings(maxNorm, measures, count, skips, firstScale, patience);
  }

  Settings skipping() {
    return scaling(firstScale, patience);
  }

  Settings scaling(double scale, long steps) {
    return new Settings(maxNorm, true, batches, true, scale, steps);
  }

  boolean clips() {
    return maxNorm != UNCLIPPED;
  }

  boolean accumulates() {
    return batches > 1;
  }

  boolean scales() {
    return firstScale > 0;
  }
}
