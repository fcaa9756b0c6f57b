/** Conversions between arrays and Apache Arrow's vectors. */
@NullMarked
package dev.tenure.interop.arrow;

import org.jspecify.annotations.NullMarked;
