package dev.tenure.benchmarks;

import static dev.tenure.benchmarks.Library.DJL;
import static dev.tenure.benchmarks.Library.INDUCTOR;
import static dev.tenure.benchmarks.Library.JAVA;
import static dev.tenure.benchmarks.Library.ND4J;
import static dev.tenure.benchmarks.Library.NUMPY;
import static dev.tenure.benchmarks.Library.ONNX;
import static dev.tenure.benchmarks.Library.PYTORCH;

import java.util.Set;

/** A computation on the operands a, b and c, which each library spells in its own best way. */
enum Operation {
  /** Opens and closes a scope, or the library's nearest equivalent. The result is a itself. */
  EMPTY_SCOPE,
  // From here to GELU, these have the names of NumPy's functions, or else of PyTorch's. Those up to
  // HYPOT take two operands. Workloads uses both ranges.
  ADD,
  DIVIDE,
  MAXIMUM,
  LESS,
  POW,
  ATAN2,
  HYPOT,
  ABS,
  FLOOR,
  SQRT,
  EXP,
  EXPM1,
  LOG,
  LOG2,
  LOG10,
  LOG1P,
  SIN,
  COS,
  TAN,
  ASIN,
  ACOS,
  ATAN,
  SINH,
  COSH,
  TANH,
  ASINH,
  ACOSH,
  ATANH,
  ERF,
  SIGMOID,
  GELU,
  /** {@code a * 3}. */
  SCALE,
  /** Over the last axis. */
  SOFTMAX,
  // These reduce all elements.
  SUM,
  MEAN,
  MAX,
  ARGMAX,
  VAR,
  MATMUL,
  /**
   * {@code softmax(tanh(a @ b + c * c))}, as one cycle of a workspace where the library has any.
   */
  WORKSPACE_CYCLE,
  /**
   * Small and middling calls: {@code softmax(a @ a + a)}, summed, plus the sum of {@code exp(b)}.
   */
  MIXED,
  /** To row-major order. */
  COPY,
  SUM_FIRST_AXIS,
  SUM_LAST_AXIS,
  /** Of all elements, read back as a number. */
  SUM_TO_NUMBER,
  /** The rows {@code int(abs(b) * 4096)} of a. The positions are computed beforehand. */
  GATHER_ROWS,
  CAST_TO_FLOAT64,
  /** The values and positions of the ten greatest along the last axis. The values are compared. */
  TOP_TEN,
  /**
   * The ten greatest cosines between c and the sums of any row of a and any row of b. Those sums
   * are stored beforehand, at unit length, as an index would hold them.
   */
  NEAREST,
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
   * The states of {@code h = tanh(x @ b / 32 + h @ c / 32)} for each x in a, from zeros. The
   * weights are scaled beforehand. Tenure compiles a scan, and PyTorch runs an eager loop.
   */
  RNN,
  /** The same for PyTorch's GRU cell, with no bias. Its three gates lie side by side in b and c. */
  GRU,
  /**
   * Of the row {@code int(abs(c) * 4096) % rows} of a to b, which Tenure compiles. It is compared.
   */
  SET_ROW,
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
      case ADD, EXP, SUM, MATMUL -> Set.of(NUMPY, PYTORCH, DJL, ND4J, JAVA);
      case SOFTMAX, WORKSPACE_CYCLE -> Set.of(NUMPY, PYTORCH, DJL, ND4J);
      case MIXED -> Set.of();
      case ERF, SIGMOID, GELU, CONV2D, RNN, GRU, SET_ROW, ADAMW_STEP, GENERATE -> Set.of(PYTORCH);
      case CHAIN -> Set.of(NUMPY, PYTORCH, INDUCTOR, JAVA);
      case LONG_PROGRAM, FIRST_CALL -> Set.of(NUMPY);
      case EMBED -> Set.of(PYTORCH, ONNX);
      default -> Set.of(NUMPY, PYTORCH);
    };
  }

  /** The middle of the values that its operands take, and how far they reach on either side. */
  double[] domain() {
    return switch (this) {
      case SQRT, LOG, LOG2, LOG10, LOG1P, ACOSH, POW, DIVIDE -> new double[] {3, 2};
      case ASIN, ACOS, ATANH, TAN -> new double[] {0, 0.99};
      default -> new double[] {0, 2};
    };
  }
}
