package dev.tenure.benchmarks;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.graph.Symbol;
import dev.tenure.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Tenure's side of {@code ./dev bench-onnx}: one model in a JVM of its own. */
public final class OnnxSpeed {
  private OnnxSpeed() {}

  /**
   * Takes a model, its inputs and the seconds to run it for. Prints the seconds to the first
   * answer, the peak bytes by then, and the median seconds of a run.
   */
  public static void main(String[] args) throws IOException {
    Tenure.setThreads(Machine.THREADS);
    Map<String, NDArray> inputs = ND.loadAll(Path.of(args[1]));
    long start = System.nanoTime();
    try (Symbol model = Onnx.load(Path.of(args[0]))) {
      run(model, inputs);
      double first = secondsSince(start);
      double peak = Machine.peakBytes();
      double seconds = Double.parseDouble(args[2]);
      median(model, inputs, seconds / 2);
      System.out.println(first + " " + peak + " " + median(model, inputs, seconds));
    }
  }

  private static double median(Symbol model, Map<String, NDArray> inputs, double seconds) {
    DoubleStream.Builder times = DoubleStream.builder();
    long begun = System.nanoTime();
    do {
      long start = System.nanoTime();
      run(model, inputs);
      times.add(secondsSince(start));
    } while (secondsSince(begun) < seconds);
    double[] sorted = times.build().sorted().toArray();
    return sorted[sorted.length / 2];
  }

  private static void run(Symbol model, Map<String, NDArray> inputs) {
    try (ResourceScope scope = ResourceScope.open()) {
      model.run(inputs);
    }
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
