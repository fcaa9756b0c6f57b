package app;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Trains a two-layer classifier on the first 1,500 digits of a file, and tests it on the rest. */
public final class Digits {
  private Digits() {}

  public static void main(String[] args) throws IOException {
    double accuracy = ResourceScope.using(() -> train(ND.loadAll(Path.of(args[0]))));
    System.out.println("accuracy " + accuracy + ", live bytes " + Memory.stats().liveBytes());
  }

  private static double train(Map<String, NDArray> digits) {
    NDArray images = digits.get("images").reshape(-1, 64).astype(DType.FLOAT32).div(16);
    NDArray labels = digits.get("labels");
    NDArray x = images.get(":1500");
    NDArray targets = ND.eye(10).take(labels.get(":1500"), 0);
    Generator random = Generator.of(7);
    NDArray first = random.normal(Shape.of(64, 128), 0, 0.1);
    NDArray second = random.normal(Shape.of(128, 10), 0, 0.1);

    for (int i = 0; i < 300; i++) {
      try (ResourceScope step = ResourceScope.open()) {
        NDArray hidden = x.matmul(first).relu();
        NDArray error = hidden.matmul(second).softmax().sub(targets).div(3000);
        NDArray hiddenError = error.matmul(second.transpose()).mul(hidden.greater(0));
        second.assign(second.sub(hidden.transpose().matmul(error)));
        first.assign(first.sub(x.transpose().matmul(hiddenError)));
      }
    }
    NDArray guesses = images.get("1500:").matmul(first).relu().matmul(second).argmax(1);
    return guesses.equal(labels.get("1500:")).mean().toDouble();
  }
}
