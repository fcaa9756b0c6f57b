package dev.tenure;

import java.util.List;

/**
 * What {@link NDArray#eig} gives. Both arrays are complex.
 *
 * @param values the eigenvalues
 * @param vectors a matrix whose column {@code i} is a unit eigenvector for value {@code i}
 */
public record Eigen(NDArray values, NDArray vectors) {
  static Eigen of(List<NDArray> results) {
    return new Eigen(results.get(0), results.get(1));
  }
}
