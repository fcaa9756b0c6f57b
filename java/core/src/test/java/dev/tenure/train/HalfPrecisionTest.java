package dev.tenure.train;

import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Plan;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Parameters of 16 bits train as their {@code FLOAT32} copies do. */
@ExtendWith(NoLeaks.class)
class HalfPrecisionTest {
  private static final List<DType> HALVES = List.of(DType.FLOAT16, DType.BFLOAT16);

  /** Less than half of the gap between numbers near 1, in either dtype. */
  private static final double SMALL = 0x1p-13;

  @TempDir Path folder;

  private static void repeat(int times, Runnable step) {
    for (int i = 0; i < times; i++) {
      step.run();
    }
  }

  @Test
  void aParameterIsItsWideTwinRoundedOnce() {
    for (DType dtype : HALVES) {
      for (var builder :
          List.of(Optimizer.adamW(1e-4), Optimizer.sgd(1e-4).momentum(0.9).weightDecay(0.1))) {
        Generator random = Generator.of(1);
        NDArray narrow = random.normal(50).astype(dtype);
        NDArray wide = narrow.astype(DType.FLOAT32);
        Optimizer optimizer = builder.clipNorm(5).build(Map.of("narrow", narrow, "wide", wide));
        for (int i = 0; i < 60; i++) {
          NDArray gradient = random.normal(50).add(1);
          optimizer.update(Map.of("narrow", gradient, "wide", gradient));
        }
        assertEquals(dtype, narrow.dtype());
        assertValues(narrow, wide.astype(dtype).toDoubleArray());
      }
    }
  }

  @Test
  void theCopyFollowsWhatTheCallerWritesAndKeepsTheRest() {
    for (DType dtype : HALVES) {
      for (boolean compiled : new boolean[] {false, true}) {
        NDArray w = ND.ones(dtype, 2);
        Optimizer optimizer = Optimizer.sgd(SMALL).build(Map.of("w", w));
        ArrayFunction plain =
            none -> {
              NDArray loss = optimizer.minimize(w::sum);
              w.assign(w.clip(-8, 8));
              return List.of(loss);
            };
        ArrayFunction step = compiled ? Transforms.compile(plain) : plain;
        step.call();
        w.set("1", 0.5);
        repeat(31, step::call);
        assertEquals(1 - 32 * SMALL, w.get("0").toDouble());
        step.call();
        assertEquals(0.5 - 32 * SMALL, w.get("1").toDouble());
        Transforms.compile(none -> List.of(w.assign(ND.zeros(2)))).call();
        step.call();
        assertValues(w, -SMALL, -SMALL);
      }
    }
  }

  @Test
  void gradientsMayBeOutOfTheParametersRange() {
    for (double size : new double[] {1e6, 1e30}) {
      for (DType dtype : HALVES) {
        NDArray w = ND.zeros(dtype, 2);
        NDArray slopes = ND.array(new float[] {3, 4}).mul(size);
        Optimizer.sgd(1).clipNorm(5).build(Map.of("w", w)).minimize(() -> w.mul(slopes).sum());
        assertValues(w, -3, -4);
      }
    }
    NDArray w = ND.zeros(DType.FLOAT16, 1);
    Optimizer.sgd(0x1p30).build(Map.of("w", w)).minimize(() -> w.mul(ND.ones(1).mul(0x1p-30)));
    assertValues(w, -1);
  }

  @Test
  void aCheckpointKeepsTheStepsThatHaveNotShownYet() throws IOException {
    Path file = folder.resolve("run.safetensors");
    NDArray w = ND.ones(DType.BFLOAT16, 1);
    Optimizer optimizer = Optimizer.sgd(SMALL).build(Map.of("w", w));
    repeat(15, () -> optimizer.minimize(w::sum));
    optimizer.save(file);
    Map<String, NDArray> saved = ND.loadAll(file);
    assertValues(saved.get("w"), 1);
    assertValues(saved.get("optimizer.master.w"), 1 - 15 * SMALL);

    NDArray resumed = ND.zeros(DType.BFLOAT16, 1);
    Optimizer other = Optimizer.sgd(1).build(Map.of("w", resumed));
    other.restore(file);
    repeat(2, () -> other.minimize(resumed::sum));
    assertValues(resumed, 1 - 32 * SMALL);

    // Without its copy, a parameter starts from its own value.
    saved.remove("optimizer.master.w");
    ND.saveAll(file, saved, Map.of());
    optimizer.restore(file);
    repeat(2, () -> optimizer.minimize(w::sum));
    assertValues(w, 1);
  }

  @Test
  void theUpdateIsStillOnePass() {
    Optimizer optimizer = Optimizer.adamW(1).build(Map.of("w", ND.ones(DType.BFLOAT16, 100)));
    Plan plan =
        Transforms.compile(
                gradients -> {
                  optimizer.update(Map.of("w", gradients.get(0)));
                  return List.of();
                })
            .plan(ND.ones(100));
    long passes = plan.kernels().stream().filter(k -> k.description().contains("(100,)")).count();
    assertEquals(1, passes, plan::toString);
  }
}
