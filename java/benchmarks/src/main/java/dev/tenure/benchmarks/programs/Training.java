package dev.tenure.benchmarks.programs;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Gradients of networks, which Tenure compiles. Their twins are in ordinary/training.py. */
public final class Training {
  private static final Input IMAGES = floats(16, 64, 56, 56);
  private static final Input HEADS = floats(1, 9, 2048, 64);

  public static final List<Twin> ALL =
      List.of(
          twin(
              "convolution",
              List.of(IMAGES, floats(64, 64, 3, 3)),
              gradient(x -> x.get(0).conv2d(x.get(1), null, 1, 1))),
          twin("pooling", List.of(IMAGES), gradient(x -> x.get(0).maxPool2d(3, 2, 1))),
          twin(
              "attention",
              List.of(HEADS, HEADS, HEADS),
              gradient(
                  x -> ND.scaledDotProductAttention(x.get(0), x.get(1), x.get(2), null, true))),
          twin(
              "resnet",
              List.of(floats(8, 3, 224, 224), Input.below(1000, 8), floats(512 * 512 * 9)),
              x -> new Training(x.get(2)).resNet18(x.get(0), x.get(1))));

  /** Each weight starts as the first so many of these, scaled. */
  private final NDArray noise;

  private final Map<String, NDArray> parameters = new HashMap<>();

  private Training(NDArray noise) {
    this.noise = noise;
  }

  private static Input floats(long... sizes) {
    return Input.of(sizes).as(DType.FLOAT32);
  }

  private static Twin twin(
      String name, List<Input> inputs, Function<List<NDArray>, Supplier<NDArray>> prepare) {
    String call = "learn_" + name + "(" + "xp, a, b, c".substring(0, 2 + 3 * inputs.size()) + ")";
    return new Twin("train-" + name, name, inputs, prepare, new Twin.Python("", call), 1e-3);
  }

  /** The gradients of a layer's sum of squares. That of the first input is compared. */
  private static Function<List<NDArray>, Supplier<NDArray>> gradient(
      Function<List<NDArray>, NDArray> layer) {
    return inputs -> {
      ArrayFunction f =
          Transforms.compile(Transforms.grad(x -> List.of(layer.apply(x).square().sum())));
      return () -> f.apply(inputs).get(0);
    };
  }

  /** A step of gradient descent, at a rate so low that every step has the same loss. */
  private Supplier<NDArray> resNet18(NDArray images, NDArray labels) {
    UnaryOperator<NDArray> stem = normalizedConvolution(3, 64, 7, 2);
    Function<NDArray, NDArray> features = x -> stem.apply(x).relu().maxPool2d(3, 2, 1);
    for (int width = 64; width <= 512; width *= 2) {
      features =
          features.andThen(block(Math.max(64, width / 2), width)).andThen(block(width, width));
    }
    NDArray head = weight(1000, 512);
    Function<NDArray, NDArray> logits =
        features.andThen(x -> x.mean(2, 3).matmul(head.transpose()));
    Optimizer optimizer = Optimizer.sgd(1e-10).build(parameters);
    ArrayFunction step =
        Transforms.compile(
            in ->
                List.of(optimizer.minimize(() -> logits.apply(in.get(0)).crossEntropy(in.get(1)))));
    return () -> step.call(images, labels).get(0);
  }

  private UnaryOperator<NDArray> block(int inputs, int outputs) {
    UnaryOperator<NDArray> first = normalizedConvolution(inputs, outputs, 3, outputs / inputs);
    UnaryOperator<NDArray> second = normalizedConvolution(outputs, outputs, 3, 1);
    UnaryOperator<NDArray> shortcut =
        inputs == outputs ? x -> x : normalizedConvolution(inputs, outputs, 1, 2);
    return x -> second.apply(first.apply(x).relu()).add(shortcut.apply(x)).relu();
  }

  private UnaryOperator<NDArray> normalizedConvolution(
      int inputs, int outputs, int side, int stride) {
    NDArray filters = weight(outputs, inputs, side, side);
    NDArray scale = parameter(ND.ones(outputs, 1, 1));
    NDArray shift = parameter(ND.zeros(outputs, 1, 1));
    int[] axes = {0, 2, 3};
    return x -> {
      NDArray y = x.conv2d(filters, null, stride, side / 2);
      NDArray centred = y.sub(y.mean(axes, true));
      return centred.mul(scale.div(centred.square().mean(axes, true).add(1e-5).sqrt())).add(shift);
    };
  }

  private NDArray weight(long... sizes) {
    long size = Shape.of(sizes).size();
    return parameter(noise.get(":" + size).reshape(sizes).div(Math.sqrt((double) size / sizes[0])));
  }

  private NDArray parameter(NDArray value) {
    parameters.put("p" + parameters.size(), value);
    return value;
  }
}
