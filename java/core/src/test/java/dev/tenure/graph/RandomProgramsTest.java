package dev.tenure.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.Checks;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Seeded programs of views, broadcasts, mixed dtypes, shared nodes and assignments, which must give
 * the same arrays compiled and deferred as eagerly.
 *
 * <p>The tolerance is zero, for floats too. Fusing changes no rounding, and the sums here, whose
 * order a plan may change, are of small whole numbers.
 */
@ExtendWith(NoLeaks.class)
class RandomProgramsTest {
  private static final String[] SLICES = {
    "::-1",
    "1:",
    "..., ::2",
    "..., None",
    "None",
    "-1",
    "..., 0",
    ":1",
    "..., ::-1",
    ":, 1:",
    "..., :1"
  };

  @Test
  void compiledAndDeferredProgramsGiveTheEagerArrays() {
    int steps = 0;
    for (int seed = 0; seed < Checks.rounds(1500, 100_000); seed++) {
      try (ResourceScope scope = ResourceScope.open()) {
        Program eager = new Program(seed);
        Program compiled = new Program(seed);
        Program deferred = new Program(seed);
        CompiledFunction function = Transforms.compile(compiled::run);
        // The second call has a warm plan, and sees what the first assigned.
        for (int call = 0; call < 2; call++) {
          List<NDArray> expected = eager.withState(eager.run(eager.inputs));
          assertSame(seed, expected, compiled.withState(function.apply(compiled.inputs)));
          try (Deferred recording = Deferred.open()) {
            assertSame(seed, expected, deferred.withState(deferred.run(deferred.inputs)));
          }
        }
        steps += eager.steps;
      }
    }
    assertTrue(steps > 1500 * 20, "only " + steps + " steps were valid");
  }

  private static void assertSame(int seed, List<NDArray> expected, List<NDArray> actual) {
    assertEquals(expected.size(), actual.size());
    for (int i = 0; i < expected.size(); i++) {
      NDArray want = expected.get(i);
      NDArray got = actual.get(i);
      String place = "seed " + seed + ", array " + i;
      assertEquals(List.of(want.dtype(), want.shape()), List.of(got.dtype(), got.shape()), place);
      if (want.dtype().isComplex()) {
        assertArrayEquals(
            want.viewAsReal().toDoubleArray(), got.viewAsReal().toDoubleArray(), 0.0, place);
      } else if (want.dtype().isFloat()) {
        assertArrayEquals(want.toDoubleArray(), got.toDoubleArray(), 0.0, place);
      } else {
        assertArrayEquals(want.toLongArray(), got.toLongArray(), place);
      }
    }
  }

  private static final class Program {
    final List<NDArray> inputs;
    final List<NDArray> captured;
    final int seed;
    int steps;

    Program(int seed) {
      this.seed = seed;
      Random random = new Random(31L * seed + 7);
      // Some are large enough for several tiles, and for threads.
      long side = seed % 25 == 0 ? 150 : 2 + random.nextInt(8);
      long[][] shapes = {{side, side}, {side, side}, {side}, {side, 1}, {2, side, side}, {}};
      Generator generator = Generator.of(seed);
      List<NDArray> arrays = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        NDArray x =
            generator.normal(shapes[random.nextInt(shapes.length)]).mul(3).astype(dtype(random));
        arrays.add(random.nextInt(4) == 0 ? x.transpose() : x);
      }
      inputs = arrays.subList(0, 3);
      captured = arrays.subList(3, 5);
    }

    List<NDArray> withState(List<NDArray> outputs) {
      return List.of(outputs, inputs, captured).stream().flatMap(List::stream).toList();
    }

    List<NDArray> run(List<NDArray> given) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      List<NDArray> values = new ArrayList<>(given);
      values.addAll(captured);
      for (int i = 10 + random.nextInt(30); i > 0; i--) {
        try {
          NDArray a = pick(random, values);
          NDArray b = pick(random, values);
          NDArray c = pick(random, values);
          // A long row and a long column would broadcast to more than any machine holds.
          NDArray result = span(a, b, c) < 2e7 ? step(random, a, b, c) : step(random, a, a, a);
          if (result.size() <= 100_000) {
            values.add(result);
            steps++;
          }
        } catch (ShapeException | DTypeException | IndexException | ArgumentException invalid) {
          // A recording refuses it too, or the programs part ways.
        }
      }
      return IntStream.rangeClosed(0, random.nextInt(4))
          .mapToObj(n -> values.get(values.size() - 1 - n * n / 2))
          .toList();
    }

    /** The most elements that broadcasting them together could give. */
    private static double span(NDArray... arrays) {
      Map<Integer, Long> sizes = new HashMap<>();
      for (NDArray x : arrays) {
        for (int axis = -x.rank(); axis < 0; axis++) {
          sizes.merge(axis, x.shape().dim(axis), Math::max);
        }
      }
      return sizes.values().stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
    }

    /** Mostly a recent one, which makes chains. */
    private static NDArray pick(Random random, List<NDArray> values) {
      return values.get(
          values.size() - 1 - random.nextInt(random.nextInt(3) == 0 ? values.size() : 2));
    }

    private static DType dtype(Random random) {
      return random.nextBoolean()
          ? DType.FLOAT32
          : List.of(DType.values()).get(random.nextInt(DType.values().length));
    }

    private static NDArray whole(NDArray x) {
      return x.astype(DType.INT8)
          .remainder(3)
          .astype(x.dtype().isFloat() ? DType.FLOAT32 : x.dtype());
    }

    private static NDArray step(Random random, NDArray a, NDArray b, NDArray c) {
      int axis = random.nextInt(3) - 1;
      String slice = SLICES[random.nextInt(SLICES.length)];
      return switch (random.nextInt(27)) {
        case 0, 1 -> a.add(b);
        case 2 -> a.sub(b);
        case 3 -> a.mul(b);
        case 4 -> a.div(b);
        case 5 -> a.maximum(random.nextInt(3));
        case 6 -> a.mul(random.nextDouble());
        case 7 -> a.tanh();
        case 8 -> a.negative().relu();
        case 9 -> ND.where(a.greater(b), c, a);
        case 10, 11 -> a.astype(dtype(random));
        case 12, 13 -> a.get(slice);
        case 14 -> a.transpose(shuffled(random, a.rank()));
        case 15 -> a.reshape(random.nextBoolean() ? new long[] {-1} : new long[] {2, -1});
        case 16 -> ND.broadcastArrays(List.of(a, b)).get(0);
        case 17 -> whole(a).sum(new int[] {axis}, random.nextBoolean());
        case 18 -> a.astype(DType.INT16).max(new int[] {axis}, true);
        case 19 ->
            whole(a).matmul(b.dtype().isFloat() && a.size() < 30_000 ? whole(b) : b.equal(0));
        case 20 -> ND.concat(List.of(a, b), axis);
        case 21 -> a.assign(b);
        case 22 -> c.set(slice, a.get(slice));
        case 23 -> a.set(a.less(0), 1);
        case 24 -> a.copy();
        case 25 -> a.take(ND.array(new int[] {0, -1, 0}).get(a.size() == 0 ? ":0" : ":"), axis);
        default -> ND.onesLike(a).add(a.diagonal());
      };
    }

    private static int[] shuffled(Random random, int rank) {
      List<Integer> axes = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
      Collections.shuffle(axes, random);
      return axes.stream().mapToInt(Integer::intValue).toArray();
    }
  }
}
