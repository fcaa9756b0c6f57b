package dev.tenure.memory;

/** What a workspace does with an array that does not fit. */
public enum Spill {
  /** Puts it in ordinary memory, and keeps its size. */
  OUTSIDE,
  /** Puts it in ordinary memory, and grows when the cycle ends. It also shrinks when underused. */
  REGROW,
  /** Throws {@link dev.tenure.OutOfNativeMemoryException}, once it has learnt its size. */
  FAIL
}
