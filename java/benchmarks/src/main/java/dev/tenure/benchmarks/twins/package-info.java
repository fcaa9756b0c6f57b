/** Computations that are written once for Tenure and once for NumPy and PyTorch. */
@NullMarked
package dev.tenure.benchmarks.twins;

import org.jspecify.annotations.NullMarked;
