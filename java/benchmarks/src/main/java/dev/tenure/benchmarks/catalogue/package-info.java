/** A row for every operation. A test fails if the catalogue has one that is missing here. */
@NullMarked
package dev.tenure.benchmarks.catalogue;

import org.jspecify.annotations.NullMarked;
