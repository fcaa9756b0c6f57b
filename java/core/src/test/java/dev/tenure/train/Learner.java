package dev.tenure.train;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import java.util.List;
import java.util.Map;

/** A small network whose compiled step draws its own batches and its dropout. */
final class Learner {
  final Generator random;
  final Map<String, NDArray> parameters;
  final Optimizer optimizer;
  final CompiledFunction step;
  int traces;

  Learner(long seed, Optimizer.Builder builder) {
    random = Generator.of(seed);
    NDArray hidden = random.normal(Shape.of(4, 24), 0, 0.5);
    NDArray output = random.normal(Shape.of(24, 4), 0, 0.2);
    NDArray bias = ND.zeros(24);
    parameters = Map.of("hidden", hidden, "output", output, "bias", bias);
    optimizer = builder.build(parameters);
    step =
        Transforms.compile(
            none -> {
              traces++;
              NDArray x = random.normal(32, 4);
              return List.of(
                  optimizer.minimize(
                      () ->
                          random
                              .dropout(x.matmul(hidden).add(bias).relu(), 0.1)
                              .matmul(output)
                              .crossEntropy(x.argmax(1))));
            });
  }

  /** Takes steps at a falling rate, and returns their losses. */
  double[] train(int steps) {
    double[] losses = new double[steps];
    for (int i = 0; i < steps; i++) {
      losses[i] = ResourceScope.using(() -> step.call().get(0).toDouble());
      optimizer.setLearningRate(optimizer.learningRate() * 0.999);
    }
    return losses;
  }
}
