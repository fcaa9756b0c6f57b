package dev.tenure;

import java.util.List;

/**
 * What {@link NDArray#histogram} gives.
 *
 * @param counts how many elements, or how much weight, lies in each bin
 * @param edges the edges of the bins, of which there is one more than of counts
 */
public record Histogram(NDArray counts, NDArray edges) {
  static Histogram of(List<NDArray> results) {
    return new Histogram(results.get(0), results.get(1));
  }
}
