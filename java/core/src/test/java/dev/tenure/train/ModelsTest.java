package dev.tenure.train;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Trains whole models, against what tests/training/write_steps.py got from PyTorch. */
@ExtendWith(NoLeaks.class)
class ModelsTest {
  private static final Path REFERENCE =
      Path.of(System.getProperty("tenure.root"), "tests/training/reference.safetensors");

  private static final double RATE_DECAY = 0.8;

  private interface Model {
    NDArray logits(Map<String, NDArray> parameters, NDArray x);
  }

  private static NDArray mlp(Map<String, NDArray> p, NDArray x) {
    return x.matmul(p.get("w1")).add(p.get("b1")).relu().matmul(p.get("w2")).add(p.get("b2"));
  }

  private static NDArray convnet(Map<String, NDArray> p, NDArray x) {
    NDArray first = x.conv2d(p.get("k1"), p.get("b1"), 1, 1).relu().maxPool2d(2);
    NDArray second = first.conv2d(p.get("k2"), p.get("b2"), 1, 1).tanh().avgPool2d(2);
    return second.reshape(-1, 16).matmul(p.get("w"));
  }

  private static NDArray transformer(Map<String, NDArray> p, NDArray tokens) {
    NDArray x = p.get("embedding").take(tokens, 0).add(p.get("position"));
    NDArray projected = x.layerNorm(p.get("gain1"), p.get("bias1")).matmul(p.get("qkv"));
    List<NDArray> qkv = projected.reshape(3, 5, 3, 2, 4).transpose(2, 0, 3, 1, 4).unstack();
    NDArray heads = ND.scaledDotProductAttention(qkv.get(0), qkv.get(1), qkv.get(2), null, true);
    x = x.add(heads.swapaxes(1, 2).reshape(3, 5, 8).matmul(p.get("out")));
    NDArray hidden = x.layerNorm(p.get("gain2"), p.get("bias2")).matmul(p.get("up")).gelu();
    x = x.add(hidden.matmul(p.get("down")));
    return x.matmul(p.get("embedding").transpose()).reshape(15, -1);
  }

  @Test
  void aPerceptronWithAdamWAndClipping() throws IOException {
    check(
        "adamw",
        ModelsTest::mlp,
        Optimizer.adamW(0.05).betas(0.8, 0.95).epsilon(1e-3).weightDecay(0.1).clipNorm(0.3));
  }

  @Test
  void aPerceptronWithMomentumAndWeightDecay() throws IOException {
    check("momentum", ModelsTest::mlp, Optimizer.sgd(0.1).momentum(0.9).weightDecay(0.05));
  }

  @Test
  void aConvolutionalNetworkWithPlainSgd() throws IOException {
    check("convnet", ModelsTest::convnet, Optimizer.sgd(0.1));
  }

  @Test
  void aTransformerBlockWithAdamWsDefaults() throws IOException {
    check("transformer", ModelsTest::transformer, Optimizer.adamW(0.01));
  }

  @Test
  void aPerceptronWithAdamAndAGroupOfBiasesUnderNesterov() throws IOException {
    check(
        "groups",
        ModelsTest::mlp,
        Optimizer.adam(0.05)
            .weightDecay(0.1)
            .group(name -> name.startsWith("b"), Optimizer.sgd(0.2).nesterov(0.9))
            .clipNorm(0.5));
  }

  @Test
  void schedulesGivePyTorchsRates() throws IOException {
    Map<String, Schedule> schedules =
        Map.of(
            "linear", Schedule.linear(12, 0.25, 0.75),
            "cosine", Schedule.cosine(20, 0.1),
            "step", Schedule.exponential(3, 0.5),
            "milestones", Schedule.milestones(0.1, 4, 11),
            "oneCycle", Schedule.oneCycle(20),
            "restarts", Schedule.cosine(7, 0).restarting(7),
            "warmup", Schedule.cosine(15, 0).afterWarmup(5),
            "inverseSqrt", Schedule.inverseSqrt(4));
    Map<String, NDArray> expected = under("schedules", ND.loadAll(REFERENCE));
    assertEquals(expected.keySet(), schedules.keySet());
    schedules.forEach(
        (name, schedule) ->
            assertArrayEquals(
                expected.get(name).toDoubleArray(),
                LongStream.range(0, 20).mapToDouble(schedule::factor).toArray(),
                1e-12,
                name));
  }

  private static void check(String name, Model model, Optimizer.Builder builder)
      throws IOException {
    Map<String, NDArray> reference = under(name, ND.loadAll(REFERENCE));
    for (DType dtype : List.of(DType.FLOAT64, DType.FLOAT32)) {
      Run run = new Run(reference, model, dtype);
      run.checkGradients();
      run.checkTraining(builder, step -> step);
      run.checkTraining(builder, Transforms::compile);
    }
  }

  private static Map<String, NDArray> under(String folder, Map<String, NDArray> arrays) {
    Map<String, NDArray> found = new TreeMap<>();
    arrays.forEach(
        (name, array) -> {
          if (name.startsWith(folder + "/")) {
            found.put(name.substring(folder.length() + 1), array);
          }
        });
    return found;
  }

  private record Run(Map<String, NDArray> reference, Model model, DType dtype) {
    Map<String, NDArray> initialParameters() {
      Map<String, NDArray> parameters = under("initial", reference);
      parameters.replaceAll((name, array) -> array.astype(dtype));
      return parameters;
    }

    NDArray loss(Map<String, NDArray> parameters) {
      NDArray x = reference.get("x");
      NDArray logits = model.logits(parameters, x.dtype().isFloat() ? x.astype(dtype) : x);
      return logits.crossEntropy(reference.get("labels"));
    }

    void checkGradients() {
      Map<String, NDArray> parameters = initialParameters();
      List<String> names = List.copyOf(parameters.keySet());
      List<NDArray> gradients =
          Transforms.grad(inputs -> List.of(loss(named(names, inputs))))
              .apply(List.copyOf(parameters.values()));
      assertMatch("gradient", named(names, gradients));
    }

    void checkTraining(Optimizer.Builder builder, Function<ArrayFunction, ArrayFunction> prepare) {
      Map<String, NDArray> parameters = initialParameters();
      Optimizer optimizer = builder.build(parameters);
      ArrayFunction step =
          prepare.apply(none -> List.of(optimizer.minimize(() -> loss(parameters))));
      for (double expected : reference.get("losses").toDoubleArray()) {
        assertEquals(expected, step.call().get(0).toDouble(), tolerance(), dtype + " loss");
        optimizer.setLearningRate(optimizer.learningRate() * RATE_DECAY);
      }
      assertMatch("final", parameters);
    }

    private void assertMatch(String folder, Map<String, NDArray> actual) {
      Map<String, NDArray> expected = under(folder, reference);
      assertEquals(expected.keySet(), actual.keySet());
      actual.forEach(
          (name, array) -> {
            String what = dtype + " " + folder + " " + name;
            assertEquals(dtype, array.dtype(), what);
            assertEquals(expected.get(name).shape(), array.shape(), what);
            assertArrayEquals(
                expected.get(name).toDoubleArray(), array.toDoubleArray(), tolerance(), what);
          });
    }

    private double tolerance() {
      return dtype == DType.FLOAT64 ? 1e-11 : 1e-5;
    }

    private static Map<String, NDArray> named(List<String> names, List<NDArray> arrays) {
      Map<String, NDArray> named = new TreeMap<>();
      names.forEach(name -> named.put(name, arrays.get(named.size())));
      return named;
    }
  }
}
