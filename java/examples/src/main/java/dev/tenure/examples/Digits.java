package dev.tenure.examples;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.Tenure;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Locale;

/** Trains a two-layer classifier on handwritten digits, with one scope for each step. */
public final class Digits {
  private static final int STEPS = 6000;
  private static final int REPORT_EVERY = 1000;
  private static final int BATCH = 32;
  private static final int HIDDEN = 128;
  private static final double LEARNING_RATE = 0.2;

  private record Layer(NDArray weights, NDArray bias) {
    static Layer create(Generator random, long inputs, long outputs) {
      return new Layer(
          random.normal(Shape.of(inputs, outputs), 0, Math.sqrt(2.0 / inputs)), ND.zeros(outputs));
    }

    NDArray apply(NDArray input) {
      return input.matmul(weights).add(bias);
    }

    /** Descends along the gradient. {@code assign} leaves the parameters with the outer scope. */
    void learn(NDArray input, NDArray outputGradient) {
      NDArray scaled = outputGradient.mul(LEARNING_RATE);
      weights.assign(weights.sub(input.transpose().matmul(scaled)));
      bias.assign(bias.sub(scaled.sum(0)));
    }
  }

  private final Generator random = Generator.of(7);
  private final Layer first = Layer.create(random, 64, HIDDEN);
  private final Layer second = Layer.create(random, HIDDEN, 10);

  private Digits() {}

  /** Runs the demo. */
  public static void main(String[] args) throws IOException {
    run(System.out);
  }

  static void run(PrintStream out) throws IOException {
    out.println(Tenure.info());
    try (ResourceScope model = ResourceScope.open("model")) {
      DigitsData digits = DigitsData.load();
      DigitsData training = digits.training();
      Digits network = new Digits();
      Memory.resetPeak();

      long start = System.nanoTime();
      for (int step = 1; step <= STEPS; step++) {
        double loss;
        try (ResourceScope scope = ResourceScope.open("step")) {
          loss = network.learnFrom(training);
        }
        if (step % REPORT_EVERY == 0) {
          out.printf(Locale.ROOT, "step %4d  loss %.4f  %s%n", step, loss, nativeBytes());
        }
      }
      double seconds = (System.nanoTime() - start) / 1e9;

      DigitsData heldOut = digits.heldOut();
      double accuracy = ResourceScope.using(() -> network.accuracy(heldOut));
      out.printf(Locale.ROOT, "accuracy %.3f on %d held-out digits%n", accuracy, heldOut.size());
      out.printf(Locale.ROOT, "%.0f steps per second%n", STEPS / seconds);
    }
    out.printf(
        Locale.ROOT, "%d native bytes live after the last scope%n", Memory.stats().liveBytes());
  }

  /** Takes one step of gradient descent on a random batch, and returns its cross-entropy. */
  private double learnFrom(DigitsData data) {
    DigitsData batch = data.select(random.uniform(BATCH).mul(data.size()).astype(DType.INT64));
    NDArray targets = ND.eye(10).take(batch.labels(), 0);

    NDArray hidden = first.apply(batch.images()).relu();
    NDArray probabilities = second.apply(hidden).softmax();

    NDArray outputGradient = probabilities.sub(targets).div(BATCH);
    NDArray hiddenGradient =
        outputGradient.matmul(second.weights.transpose()).mul(hidden.greater(0));
    second.learn(hidden, outputGradient);
    first.learn(batch.images(), hiddenGradient);
    return -probabilities.mul(targets).sum(1).log().mean().toDouble();
  }

  private double accuracy(DigitsData data) {
    NDArray guesses = second.apply(first.apply(data.images()).relu()).argmax(1);
    return guesses.equal(data.labels()).mean().toDouble();
  }

  private static String nativeBytes() {
    MemoryStats stats = Memory.stats();
    return "native bytes: live " + stats.liveBytes() + ", peak " + stats.peakBytes();
  }
}
