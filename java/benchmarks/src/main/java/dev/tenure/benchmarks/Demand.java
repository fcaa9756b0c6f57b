package dev.tenure.benchmarks;

import dev.tenure.DType;
import java.util.List;

/**
 * What one run of a workload cannot do without. It counts only the arithmetic of matrix products,
 * so a costly function such as {@code sin} lies far below its ceiling however well it is computed.
 *
 * @param flops multiplications and additions
 * @param read bytes of operands
 * @param written bytes of results
 */
record Demand(double flops, long read, long written) {
  /** The weights in the layers of MiniLM, and in those and the output of distilgpt2. */
  private static final long MINI_LM_WEIGHTS = 6L * 12 * 384 * 384;

  private static final long GPT2_WEIGHTS = 6L * 12 * 768 * 768 + 50_257L * 768;

  static Demand of(Workload workload) {
    List<Operand> operands = workload.operands();
    Operand a = operands.get(0);
    Operand b = operands.get(Math.min(1, operands.size() - 1));
    long width = workload.dtype().itemSize();
    long read = width * operands.stream().mapToLong(Operand::size).sum();
    long asFirst = width * (a.view() == Operand.View.ALTERNATE ? a.size() / 2 : a.size());
    return switch (workload.operation()) {
      case EMPTY_SCOPE -> new Demand(0, 0, 0);
      case SUM, MEAN, MAX, ARGMAX, VAR, SUM_FIRST_AXIS, SUM_LAST_AXIS, SUM_TO_NUMBER, TOP_TEN ->
          new Demand(0, read, 0);
      case LESS -> new Demand(0, read, a.size());
      case CAST_TO_FLOAT64 -> new Demand(0, read, a.size() * DType.FLOAT64.itemSize());
      case GATHER_ROWS ->
          new Demand(0, width * b.size() * a.fromEnd(1), width * b.size() * a.fromEnd(1));
      case LOAD -> new Demand(0, 1 << 30, 1 << 30);
      case MATMUL, CONSTANT_MATMUL, WORKSPACE_CYCLE -> {
        long columns = b.size() == a.fromEnd(1) ? 1 : b.fromEnd(1);
        yield new Demand(2.0 * a.size() * columns, read, asFirst / a.fromEnd(1) * columns);
      }
      case ATTENTION -> new Demand(4.0 * a.size() * a.fromEnd(2), read, asFirst);
      case CONV2D -> new Demand(2.0 * a.size() / a.fromEnd(3) * b.size(), read, asFirst);
      case RNN, GRU -> new Demand(4.0 * a.size() * b.fromEnd(1), read, asFirst);
      case SET_ROW -> new Demand(0, width * b.size(), 2 * width * b.size());
      case NEAREST -> new Demand(0, asFirst * b.fromEnd(2), 0);
      case ADAMW_STEP -> {
        // Each layer has three products, but the first needs no gradient for its input.
        long weights = operands.stream().skip(2).mapToLong(Operand::size).sum();
        yield new Demand(2.0 * b.size() * (3 * weights - operands.get(2).size()), read, 0);
      }
      case EMBED -> new Demand(2.0 * a.size() * MINI_LM_WEIGHTS, width * MINI_LM_WEIGHTS, 0);
      case GENERATE -> new Demand(0, width * GPT2_WEIGHTS * b.size(), 0);
      default -> new Demand(0, read, asFirst);
    };
  }
}
