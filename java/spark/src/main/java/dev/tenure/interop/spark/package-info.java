/** Batch scoring, data-parallel gradients and Kryo serialisation on Apache Spark 4. */
@NullMarked
package dev.tenure.interop.spark;

import org.jspecify.annotations.NullMarked;
