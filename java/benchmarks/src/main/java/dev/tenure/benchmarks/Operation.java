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
  WORKSPACE_CYCLE
}
