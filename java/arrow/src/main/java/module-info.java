/** Conversions between Tenure's arrays and Apache Arrow's vectors. */
module dev.tenure.interop.arrow {
  requires transitive dev.tenure;
  requires transitive org.apache.arrow.memory.core;
  requires transitive org.apache.arrow.vector;
  requires com.fasterxml.jackson.databind;
  requires org.apache.arrow.c;
  requires static org.jspecify;

  exports dev.tenure.interop.arrow;
}
