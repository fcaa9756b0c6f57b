package dev.tenure.benchmarks;

import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;

/** Times twins in one library, a round at a time. */
interface TwinMeter extends AutoCloseable {
  /** The most elements of a result that are compared. They are evenly spaced. */
  int DIGEST = 1000;

  /** How long a twin took, and the size of its result followed by some of the elements. */
  @SuppressWarnings("ArrayRecordComponent")
  record Round(Measurement measurement, double[] digest) {}

  Round round(Twin twin, Schedule schedule) throws IOException;

  @Override
  void close();
}
