package dev.tenure.examples;

import dev.tenure.ArraySpec;
import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Elements;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import dev.tenure.train.Schedule;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Learns the shape of a pulse from copies that are stretched in time, which a plain mean would
 * blur. The loss is dynamic time warping, written as an operator and compiled into the step.
 */
public final class Warp {
  /**
   * Takes a matrix of costs. It gives the least total of a path from the first corner to the last,
   * and a matrix with ones along that path.
   */
  public static final Operator CHEAPEST_PATH =
      Operator.named("cheapestPath")
          .outputs(in -> List.of(ArraySpec.of(DType.FLOAT32), like(in, DType.FLOAT32)))
          .scratch(in -> List.of(like(in, DType.FLOAT32), like(in, DType.INT8)))
          .kernel(Warp::findPath)
          .gradient((costs, results, slopes) -> List.of(results.get(1).mul(slopes.get(0))))
          .build();

  private static final int LENGTH = 64;
  private static final int BATCH = 32;
  private static final int STEPS = 300;

  // How a path came to a cell.
  private static final int DIAGONALLY = 0;
  private static final int FROM_ABOVE = 1;
  private static final int FROM_THE_LEFT = 2;

  private Warp() {}

  private static ArraySpec like(List<ArraySpec> inputs, DType dtype) {
    Shape shape = inputs.get(0).shape();
    if (shape.rank() != 2 || shape.size() == 0) {
      throw new ShapeException("cheapestPath takes a matrix with elements, not " + shape);
    }
    return new ArraySpec(dtype, shape);
  }

  private static void findPath(
      List<Elements> inputs, List<Elements> outputs, List<Elements> scratch) {
    Elements costs = inputs.get(0);
    Elements totals = scratch.get(0);
    Elements moves = scratch.get(1);
    long rows = costs.spec().shape().dim(0);
    long columns = costs.spec().shape().dim(1);
    for (long row = 0; row < rows; row++) {
      for (long column = 0; column < columns; column++) {
        long cell = row * columns + column;
        float best = cell == 0 ? 0 : Float.POSITIVE_INFINITY;
        int move = row == 0 ? FROM_THE_LEFT : FROM_ABOVE;
        if (row > 0 && column > 0) {
          best = totals.getFloat(cell - columns - 1);
          move = DIAGONALLY;
        }
        if (row > 0 && totals.getFloat(cell - columns) < best) {
          best = totals.getFloat(cell - columns);
          move = FROM_ABOVE;
        }
        if (column > 0 && totals.getFloat(cell - 1) < best) {
          best = totals.getFloat(cell - 1);
          move = FROM_THE_LEFT;
        }
        totals.setFloat(cell, best + costs.getFloat(cell));
        moves.setLong(cell, move);
      }
    }
    outputs.get(0).setFloat(0, totals.getFloat(costs.size() - 1));
    for (long cell = costs.size() - 1; cell >= 0; ) {
      outputs.get(1).setFloat(cell, 1);
      long move = moves.getLong(cell);
      cell -= (move == FROM_THE_LEFT ? 0 : columns) + (move == FROM_ABOVE ? 0 : 1);
    }
  }

  /** Runs the example. */
  public static void main(String[] args) {
    run(System.out);
  }

  /**
   * Returns how far the mean of the copies is from the true pulse, and how far the learnt one is.
   */
  static double[] run(PrintStream out) {
    try (ResourceScope scope = ResourceScope.open("warp")) {
      Generator random = Generator.of(1);
      NDArray mean = copies(random).mean(0);
      NDArray learnt = mean.copy();
      Optimizer optimizer =
          Optimizer.adam(0.02).schedule(Schedule.cosine(STEPS, 0)).build(Map.of("pulse", learnt));
      ArrayFunction distances = Transforms.vmap(copy -> List.of(distance(copy.get(0), learnt)));
      CompiledFunction step =
          Transforms.compile(
              none ->
                  List.of(optimizer.minimize(() -> distances.call(copies(random)).get(0).mean())));
      for (int n = 0; n < STEPS; n++) {
        try (NDArray loss = step.call().get(0)) {
          if (n % 50 == 0) {
            out.printf(Locale.ROOT, "step %3d: loss %.3f%n", n, loss.toDouble());
          }
        }
      }
      NDArray truth = pulse(ND.linspace(DType.FLOAT32, 0, 1, LENGTH));
      double[] errors = {distance(mean, truth).toDouble(), distance(learnt, truth).toDouble()};
      out.printf(
          Locale.ROOT,
          "from the true pulse, the mean is %.3f and the learnt one %.3f%n",
          errors[0],
          errors[1]);
      return errors;
    }
  }

  private static NDArray distance(NDArray a, NDArray b) {
    return CHEAPEST_PATH.call(a.expandDims(1).sub(b).square()).get(0);
  }

  /** A peak, and then a trough. */
  private static NDArray pulse(NDArray time) {
    NDArray peak = time.sub(0.35).square().mul(-200).exp();
    return peak.sub(time.sub(0.65).square().mul(-200).exp().mul(0.6));
  }

  /** Each row runs on a clock of its own, and has some noise. */
  private static NDArray copies(Generator random) {
    NDArray pace = random.normal(BATCH, 1).mul(0.3).exp();
    NDArray time = ND.linspace(DType.FLOAT32, 0, 1, LENGTH).pow(pace);
    return pulse(time).add(random.normal(BATCH, LENGTH).mul(0.02));
  }
}
