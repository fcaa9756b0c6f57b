/** Whole programs in the plain style of NumPy's users. Their twins are in ordinary/*.py. */
@NullMarked
package dev.tenure.benchmarks.programs;

import org.jspecify.annotations.NullMarked;
