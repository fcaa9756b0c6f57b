package dev.tenure.benchmarks;

import static dev.tenure.benchmarks.Library.DJL;
import static dev.tenure.benchmarks.Library.INDUCTOR;
import static dev.tenure.benchmarks.Library.ND4J;
import static dev.tenure.benchmarks.Library.NUMPY;
import static dev.tenure.benchmarks.Library.ONNX;
import static dev.tenure.benchmarks.Library.PYTORCH;

import java.util.Set;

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
  LOAD,
  /** {@code sqrt(abs(relu(a * b + a) * 0.5 - b) + 1)}: eight steps, which Tenure compiles. */
  CHAIN,
  /** From {@code x = a}, four operations for each k in c: {@code x = abs(x * (k / 4) + b) - a}. */
  LONG_PROGRAM,
  /** The same, which Tenure traces, plans, runs once and frees. NumPy just runs it. */
  FIRST_CALL,
  /** Of a by b, which Tenure compiles with b as a constant. */
  CONSTANT_MATMUL,
  /**
   * One step of a ReLU network on the batch a, with the labels {@code int(abs(b) * 4096) % classes}
   * and cross-entropy. Each later operand, over twice the root of its rows, is a layer's first
   * weights. Libraries take unequal numbers of steps, so the first five losses are compared.
   */
  ADAMW_STEP,
  /** MiniLM's sentence embeddings for the tokens {@code int(abs(a) * 4096)}, with no padding. */
  EMBED,
  /** distilgpt2's greedy tokens, as many as b has elements, after {@code int(abs(a) * 4096)}. */
  GENERATE;

  /** The libraries that run it beside Tenure. */
  Set<Library> peers() {
    return switch (this) {
      case EMPTY_SCOPE -> Set.of(DJL, ND4J);
      case ADD, EXP, TANH, SOFTMAX, SUM, MATMUL, WORKSPACE_CYCLE ->
          Set.of(NUMPY, PYTORCH, DJL, ND4J);
      case CONV2D, ADAMW_STEP, GENERATE -> Set.of(PYTORCH);
      case CHAIN -> Set.of(NUMPY, PYTORCH, INDUCTOR);
      case LONG_PROGRAM, FIRST_CALL -> Set.of(NUMPY);
      case EMBED -> Set.of(PYTORCH, ONNX);
      default -> Set.of(NUMPY, PYTORCH);
    };
  }
}
