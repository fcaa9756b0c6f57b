package dev.tenure.benchmarks;

import static dev.tenure.graph.Transforms.NO_AXIS;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.Tenure;
import dev.tenure.examples.Warp;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Tenure's side of {@code ./dev bench-transforms}. transform_peers.py has the same workloads. */
public final class TransformSpeed {
  private static final int SYSTEMS = 10_000;
  private static final int TURNS = 100;
  private static final double STEP = 0.002;
  private static final int SIDE = 512;

  private TransformSpeed() {}

  /**
   * Takes a workload and the seconds to run it for. Prints the median seconds of a run, the sum of
   * the squares of its results, and the most bytes that it took beside its inputs.
   */
  public static void main(String[] args) {
    Tenure.setThreads(Machine.THREADS);
    double seconds = Double.parseDouble(args[1]);
    switch (args[0]) {
      case "examples" -> perExampleGradients(seconds);
      case "rosenbrock" ->
          time(hessian(TransformSpeed::rosenbrock), List.of(wave(1, 100)), seconds);
      case "perceptron" -> time(hessian(perceptron()), List.of(wave(1, 100)), seconds);
      case "lorenz" ->
          time(
              solver(TransformSpeed::lorenz),
              List.of(wave(5, SYSTEMS, 3), wave(1, SYSTEMS).add(28)),
              seconds);
      case "linear" ->
          time(
              solver((y, a) -> a.matmul(y)),
              List.of(wave(1, SYSTEMS, 4), wave(1, SYSTEMS, 4, 4)),
              seconds);
      case "kept" -> transformerGradient(layer -> layer, seconds);
      case "recomputed" -> transformerGradient(Transforms::recompute, seconds);
      case "operator" -> time(Warp.CHEAPEST_PATH, List.of(wave(1, SIDE, SIDE).abs()), seconds);
      case "plain" -> pathOverArrays(seconds);
      default -> throw new IllegalArgumentException("there is no workload " + args[0]);
    }
  }

  /** Numbers without a pattern that any language can make alike. */
  private static NDArray wave(double height, long... shape) {
    return ResourceScope.using(
        () -> {
          NDArray counts = ND.arange(Shape.of(shape).size()).astype(DType.FLOAT64);
          NDArray phases = counts.square().mul(0.001).add(counts);
          return phases.sin().mul(height).astype(DType.FLOAT32).reshape(shape);
        });
  }

  private static void perExampleGradients(double seconds) {
    ArrayFunction loss =
        in -> {
          NDArray x =
              in.get(6).expandDims(0).conv2d(in.get(0), in.get(1), 1, 1).relu().maxPool2d(2);
          x = x.conv2d(in.get(2), in.get(3), 1, 1).relu().maxPool2d(2);
          return List.of(
              x.reshape(1, -1).linear(in.get(4), in.get(5)).crossEntropy(in.get(7).expandDims(0)));
        };
    int[] axes = {NO_AXIS, NO_AXIS, NO_AXIS, NO_AXIS, NO_AXIS, NO_AXIS, 0, 0};
    time(
        Transforms.vmap(Transforms.grad(loss, 0, 1, 2, 3, 4, 5), axes),
        List.of(
            wave(0.3, 16, 1, 3, 3),
            wave(0.1, 16),
            wave(0.1, 32, 16, 3, 3),
            wave(0.1, 32),
            wave(0.03, 10, 32 * 7 * 7),
            wave(0.1, 10),
            wave(1, 64, 1, 28, 28),
            ND.arange(64).remainder(10)),
        seconds);
  }

  private static ArrayFunction hessian(UnaryOperator<NDArray> f) {
    return Transforms.hessian(in -> List.of(f.apply(in.get(0))));
  }

  private static NDArray rosenbrock(NDArray x) {
    NDArray early = x.get(":-1");
    return x.get("1:").sub(early.square()).square().mul(100).add(ND.sub(1, early).square()).sum();
  }

  private static UnaryOperator<NDArray> perceptron() {
    NDArray first = wave(0.1, 100, 256);
    NDArray second = wave(0.1, 256, 256);
    return x -> x.matmul(first).tanh().matmul(second).tanh().square().sum();
  }

  private static NDArray lorenz(NDArray state, NDArray rho) {
    List<NDArray> s = state.unstack();
    return ND.stack(
        List.of(
            s.get(1).sub(s.get(0)).mul(10),
            s.get(0).mul(rho.sub(s.get(2))).sub(s.get(1)),
            s.get(0).mul(s.get(1)).sub(s.get(2).mul(8.0 / 3))));
  }

  /** Takes each system's first state and its parameters through Runge and Kutta's steps. */
  private static ArrayFunction solver(BinaryOperator<NDArray> slope) {
    return Transforms.vmap(
        in ->
            Control.scan(
                    turn -> List.of(rungeKutta(y -> slope.apply(y, in.get(1)), turn.get(0))),
                    in.subList(0, 1),
                    List.of(ND.arange(TURNS)))
                .state());
  }

  private static NDArray rungeKutta(UnaryOperator<NDArray> slope, NDArray y) {
    NDArray a = slope.apply(y);
    NDArray b = slope.apply(y.add(a.mul(STEP / 2)));
    NDArray c = slope.apply(y.add(b.mul(STEP / 2)));
    NDArray d = slope.apply(y.add(c.mul(STEP)));
    return y.add(a.add(b.mul(2)).add(c.mul(2)).add(d).mul(STEP / 6));
  }

  /** Twelve layers of width 256, on 8 texts of 256 tokens. */
  private static void transformerGradient(UnaryOperator<ArrayFunction> wrap, double seconds) {
    ArrayFunction layer =
        wrap.apply(
            in -> {
              NDArray x = in.get(0);
              NDArray projected = x.layerNorm().matmul(in.get(1)).reshape(8, 256, 3, 4, 64);
              List<NDArray> qkv = projected.transpose(2, 0, 3, 1, 4).unstack();
              NDArray heads =
                  ND.scaledDotProductAttention(qkv.get(0), qkv.get(1), qkv.get(2), null, true);
              x = x.add(heads.swapaxes(1, 2).reshape(8, 256, 256).matmul(in.get(2)));
              return List.of(x.add(x.layerNorm().matmul(in.get(3)).gelu().matmul(in.get(4))));
            });
    List<NDArray> weights = new ArrayList<>();
    for (int n = 0; n < 12; n++) {
      weights.addAll(List.of(wave(0.03, 256, 768), wave(0.03, 256, 256)));
      weights.addAll(List.of(wave(0.03, 256, 1024), wave(0.02, 1024, 256)));
    }
    NDArray text = wave(1, 8, 256, 256);
    ArrayFunction loss =
        w -> {
          NDArray x = text;
          for (int n = 0; n < w.size(); n += 4) {
            x = layer.call(x, w.get(n), w.get(n + 1), w.get(n + 2), w.get(n + 3)).get(0);
          }
          return List.of(x.square().mean());
        };
    time(Transforms.grad(loss), weights, seconds);
  }

  /** The kernel of {@link Warp#CHEAPEST_PATH}, over Java's own arrays. */
  private static void pathOverArrays(double seconds) {
    float[] costs = wave(1, SIDE, SIDE).abs().toFloatArray();
    float[] totals = new float[costs.length];
    byte[] moves = new byte[costs.length];
    int side = (int) Math.sqrt(costs.length);
    double[] squares = new double[1];
    Runnable run = () -> squares[0] = cheapestPath(costs, totals, moves, side, side);
    System.out.println(Machine.medianSeconds(run, seconds) + " " + squares[0] + " 0");
  }

  private static double cheapestPath(
      float[] costs, float[] totals, byte[] moves, int rows, int columns) {
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        int cell = row * columns + column;
        float best = cell == 0 ? 0 : Float.POSITIVE_INFINITY;
        int move = row == 0 ? 2 : 1;
        if (row > 0 && column > 0) {
          best = totals[cell - columns - 1];
          move = 0;
        }
        if (row > 0 && totals[cell - columns] < best) {
          best = totals[cell - columns];
          move = 1;
        }
        if (column > 0 && totals[cell - 1] < best) {
          best = totals[cell - 1];
          move = 2;
        }
        totals[cell] = best + costs[cell];
        moves[cell] = (byte) move;
      }
    }
    int length = 0;
    for (int cell = costs.length - 1; cell >= 0; length++) {
      cell -= (moves[cell] == 2 ? 0 : columns) + (moves[cell] == 1 ? 0 : 1);
    }
    return Math.pow(totals[costs.length - 1], 2) + length;
  }

  private static void time(ArrayFunction f, List<NDArray> inputs, double seconds) {
    ArrayFunction compiled = Transforms.compile(f);
    long before = Memory.stats().liveBytes();
    Memory.resetPeak();
    double median =
        Machine.medianSeconds(() -> ResourceScope.run(() -> compiled.apply(inputs)), seconds);
    long peak = Memory.stats().peakBytes() - before;
    double squares =
        compiled.apply(inputs).stream()
            .mapToDouble(y -> y.astype(DType.FLOAT64).square().sum().toDouble())
            .sum();
    System.out.println(median + " " + squares + " " + peak);
  }
}
