/** Fitting parameters by gradient descent, and resuming a run from a checkpoint. */
@NullMarked
package dev.tenure.train;

import org.jspecify.annotations.NullMarked;
