package dev.tenure.examples;

import static java.util.Objects.requireNonNull;

import dev.tenure.Generator;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.onnx.Onnx;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Loads an ONNX classifier of digits, teaches its last layers mirror images, and exports it. */
public final class FineTune {
  private static final int STEPS = 400;
  private static final int BATCH = 32;

  /** A weight and a bias for each of two layers. */
  private static final int TRAINED = 4;

  private FineTune() {}

  /** Runs the example, with its files in a new temporary folder. */
  public static void main(String[] args) throws IOException {
    run(Files.createTempDirectory("tenure"), System.out);
  }

  /** Returns the accuracy on mirror images of the model before, and of the one that it exports. */
  static double[] run(Path folder, PrintStream out) throws IOException {
    Path original = folder.resolve("digits.onnx");
    Path tuned = folder.resolve("mirrored.onnx");
    try (ResourceScope scope = ResourceScope.open("fine-tune")) {
      // This stands for a model that was trained elsewhere.
      DigitsData digits = DigitsData.load();
      Onnx.save(original, Convnet.trained(digits.training(), out));

      NDArray images = digits.images().reshape(-1, 8, 8).flip(2).reshape(-1, 64);
      DigitsData mirrored = new DigitsData(images, digits.labels());
      Onnx.save(tuned, tune(Onnx.load(original), mirrored.training()));

      DigitsData heldOut = mirrored.heldOut();
      return new double[] {accuracy(original, heldOut, out), accuracy(tuned, heldOut, out)};
    }
  }

  private static Symbol tune(Symbol model, DigitsData data) {
    Map<String, NDArray> weights = model.constants();
    List<String> names = List.copyOf(weights.keySet());
    weights.keySet().retainAll(names.subList(names.size() - TRAINED, names.size()));
    Symbol open = model.withInputs(weights.keySet());

    Generator random = Generator.of(3);
    Optimizer optimizer = Optimizer.adamW(0.005).build(weights);
    CompiledFunction learn =
        Transforms.compile(
            none ->
                List.of(optimizer.minimize(() -> loss(open, weights, data.sample(random, BATCH)))));
    for (int step = 0; step < STEPS; step++) {
      ResourceScope.run(learn::call);
    }
    return model.withConstants(weights);
  }

  private static NDArray loss(Symbol model, Map<String, NDArray> weights, DigitsData batch) {
    Map<String, NDArray> inputs = new HashMap<>(weights);
    inputs.put("images", batch.images());
    return requireNonNull(model.run(inputs).get("scores")).crossEntropy(batch.labels());
  }

  private static double accuracy(Path file, DigitsData data, PrintStream out) throws IOException {
    NDArray scores = Onnx.load(file).run(Map.of("images", data.images())).get("scores");
    double accuracy = data.accuracy(requireNonNull(scores));
    out.printf(Locale.ROOT, "accuracy %.3f on mirror images with %s%n", accuracy, file);
    return accuracy;
  }
}
