package dev.tenure.examples;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Trains a convolutional network on the digits, with dropout and a falling learning rate. */
public final class Convnet {
  private static final int STEPS = 800;
  private static final int BATCH = 32;
  private static final double LEARNING_RATE = 0.01;

  private record Layer(NDArray weight, NDArray bias) {}

  private final Generator random = Generator.of(7);
  private final Map<String, NDArray> parameters = new HashMap<>();
  private final Layer strokes = layer("strokes", Shape.of(16, 1, 3, 3));
  private final Layer parts = layer("parts", Shape.of(32, 16, 3, 3));
  private final Layer output = layer("output", Shape.of(10, 32 * 4 * 4));

  private Convnet() {}

  /** Makes a layer whose weight has its outputs on the first axis, as in PyTorch. */
  private Layer layer(String name, Shape shape) {
    double inputs = (double) shape.size() / shape.dim(0);
    Layer layer = new Layer(random.normal(shape, 0, Math.sqrt(2 / inputs)), ND.zeros(shape.dim(0)));
    parameters.put(name + ".weight", layer.weight);
    parameters.put(name + ".bias", layer.bias);
    return layer;
  }

  private NDArray scores(NDArray images, double dropout) {
    NDArray features =
        images
            .reshape(-1, 1, 8, 8)
            .conv2d(strokes.weight, strokes.bias, /* stride= */ 1, /* padding= */ 1)
            .relu()
            .conv2d(parts.weight, parts.bias, /* stride= */ 1, /* padding= */ 1)
            .relu()
            .maxPool2d(2)
            .reshape(-1, 32 * 4 * 4);
    return (dropout > 0 ? random.dropout(features, dropout) : features)
        .linear(output.weight, output.bias);
  }

  private NDArray loss(DigitsData batch) {
    return scores(batch.images(), 0.3).crossEntropy(batch.labels());
  }

  private void train(DigitsData data, PrintStream out) {
    Optimizer optimizer = Optimizer.adamW(LEARNING_RATE).clipNorm(1).build(parameters);
    CompiledFunction learn =
        Transforms.compile(
            none -> List.of(optimizer.minimize(() -> loss(data.sample(random, BATCH)))));

    for (int step = 1; step <= STEPS; step++) {
      optimizer.setLearningRate(LEARNING_RATE * (1 + Math.cos(Math.PI * (step - 1) / STEPS)) / 2);
      double loss = ResourceScope.using(() -> learn.call().get(0).toDouble());
      if (step % 100 == 0) {
        out.printf(
            Locale.ROOT, "step %3d  rate %.5f  loss %.4f%n", step, optimizer.learningRate(), loss);
      }
    }
  }

  /** Trains the network, and returns it as a symbol from {@code images} to {@code scores}. */
  static Symbol trained(DigitsData data, PrintStream out) {
    Convnet model = new Convnet();
    model.train(data, out);
    try (Deferred recording = Deferred.open()) {
      NDArray scores = model.scores(data.images(), 0);
      return recording.symbol(Map.of("images", data.images()), Map.of("scores", scores));
    }
  }

  /** Runs the example. */
  public static void main(String[] args) throws IOException {
    run(System.out);
  }

  /** Trains the network, and returns its accuracy on the digits that it has not seen. */
  static double run(PrintStream out) throws IOException {
    try (ResourceScope scope = ResourceScope.open("convnet")) {
      DigitsData digits = DigitsData.load();
      Convnet model = new Convnet();
      model.train(digits.training(), out);

      DigitsData heldOut = digits.heldOut();
      double accuracy = heldOut.accuracy(model.scores(heldOut.images(), 0));
      out.printf(Locale.ROOT, "accuracy %.3f on %d held-out digits%n", accuracy, heldOut.size());
      return accuracy;
    }
  }
}
