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
      double first = (System.nanoTime() - start) / 1e9;
      double peak = Machine.peakBytes();
      double seconds = Double.parseDouble(args[2]);
      double median = Machine.medianSeconds(() -> run(model, inputs), seconds);
      System.out.println(first + " " + peak + " " + median);
    }
  }

  private static void run(Symbol model, Map<String, NDArray> inputs) {
    try (ResourceScope scope = ResourceScope.open()) {
      model.run(inputs);
    }
  }
}
