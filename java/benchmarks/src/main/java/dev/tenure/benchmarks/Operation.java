package dev.tenure.benchmarks;

/** A computation on the operands a, b and c, which each library spells in its own best way. */
enum Operation {
  /** Opens and closes a scope, or the library's nearest equivalent. The result is a itself. */
  EMPTY_SCOPE,
  ADD,
  EXP,
  TANH,
  /** Over the last axis. */
  SOFTMAX,
  /** Of all elements. */
  SUM,
  MATMUL,
  /**
   * {@code softmax(tanh(a @ b + c * c))}, as one cycle of a workspace where the library has any.
   */
  WORKSPACE_CYCLE,
  TRANSPOSED_COPY,
  SUM_FIRST_AXIS,
  SUM_LAST_AXIS,
  /** Of all elements, read back as a number. */
  SUM_TO_NUMBER,
  /** The rows {@code int(abs(b) * 4096)} of a. The positions are computed beforehand. */
  GATHER_ROWS,
  CAST_TO_FLOAT64,
  /** The values and positions of the ten greatest along the last axis. The values are compared. */
  TOP_TEN,
  /** Along the last axis. */
  SORT,
  /** With b as the weight and c as the bias. */
  LAYER_NORM,
  /** With a, b and c as the queries, keys and values. */
  ATTENTION,
  /** Of a by the kernels b, with a padding of 1. */
  CONV2D,
  /**
   * Of a 1 GiB file in the page cache, .npy or PyTorch's own, whose every row is a. The last row is
   * compared.
   */
  LOAD;

  /** Whether DJL and ND4J run it too. The targets of the rest name only NumPy and PyTorch. */
  boolean hasJvmPeers() {
    return compareTo(WORKSPACE_CYCLE) <= 0;
  }
}
