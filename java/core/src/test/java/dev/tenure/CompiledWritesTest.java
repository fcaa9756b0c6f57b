package dev.tenure;

import static dev.tenure.Writes.COLUMNS;
import static dev.tenure.Writes.ROW_BYTES;
import static dev.tenure.Writes.assertCostsWhatItWrites;
import static dev.tenure.Writes.assertSameBits;
import static dev.tenure.Writes.bytesTaken;
import static dev.tenure.Writes.positions;
import static dev.tenure.Writes.table;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiled functions that write into their targets' own storage. */
@ExtendWith(NoLeaks.class)
class CompiledWritesTest {
  /** Each changes a table, given the positions 3, 1 and 3, and returns something. */
  static final Map<String, BiFunction<NDArray, NDArray, NDArray>> STEPS = new TreeMap<>();

  static {
    STEPS.put("a row", (y, at) -> y.set("3", at.sum()).get("3").sum());
    STEPS.put("a strided block", (y, at) -> y.set("1:7:2, ::-4", at.sum()).get("1, -1").add(1));
    STEPS.put("a row from the row before", (y, at) -> y.set("3", y.get("2").add(1)).get("3"));
    STEPS.put("an overlap", (y, at) -> y.set("1:4", y.get("0:3")).get("2"));
    STEPS.put("repeated positions", (y, at) -> y.set(at, y.get("5:8")).get(at));
    STEPS.put("one position", (y, at) -> y.set(at.get("0"), y.get("0").add(1)).get(":8").sum(0));
    STEPS.put("addAt", (y, at) -> y.assign(y.addAt(new Index[] {Index.of(at)}, 1)).get("3"));
    STEPS.put("setAt", (y, at) -> y.assign(y.setAt("3", at.sum())).get("3"));
    STEPS.put(
        "a mask over a row",
        (y, at) -> y.set(new Index[] {Index.at(3), Index.of(y.get("0").less(9))}, 0).get("3"));
    STEPS.put(
        "several writes",
        (y, at) -> y.set("0", 1).set(at, y.get("0").add(1)).set("1:3", y.get("3")).get(":4"));
    STEPS.put(
        "a swap",
        (y, at) -> {
          NDArray first = y.get("0");
          return y.set("0", y.get("1")).set("1", first).get(":2");
        });
    STEPS.put(
        "the old row returned",
        (y, at) -> {
          NDArray old = y.get("3");
          y.set("3", old.mul(2));
          return old;
        });
    STEPS.put("a whole mask", (y, at) -> y.set(y.less(200), 0).get("1"));
    STEPS.put("a whole update", (y, at) -> y.assign(y.sub(y.mul(0.5))).get("3, 3").add(0));
    STEPS.put(
        "a whole update that returns nothing of it",
        (y, at) -> {
          y.assign(y.mul(0.5).sub(at.sum().astype(DType.FLOAT32)));
          return at.sum();
        });
  }

  static Stream<String> steps() {
    return STEPS.keySet().stream();
  }

  /**
   * These two return part of a whole new value, which must exist before anything is overwritten.
   */
  static Stream<String> stepsInPlace() {
    return steps().filter(name -> !name.equals("a whole mask") && !name.equals("a whole update"));
  }

  @ParameterizedTest
  @MethodSource("stepsInPlace")
  void aCallTakesAsMuchForAHundredTimesTheRows(String name) {
    NDArray at = positions(3, 1, 3);
    BiFunction<NDArray, NDArray, NDArray> step = STEPS.get(name);
    assertCostsWhatItWrites(
        "captured", y -> warm(Transforms.compile(in -> List.of(step.apply(y, in.get(0)))), y, at));
    assertCostsWhatItWrites(
        "given",
        y -> warm(Transforms.compile(in -> List.of(step.apply(in.get(1), in.get(0)))), y, at, y));
  }

  /**
   * Returns a second call, before which the first one's result and a view of the target are open.
   */
  private static Runnable warm(CompiledFunction f, NDArray target, NDArray... inputs) {
    List<NDArray> open = new ArrayList<>(f.call(inputs));
    open.add(target.get("3"));
    return () -> open.addAll(f.call(inputs));
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aCallDoesWhatEagerCodeDoesAndViewsKeepTheirValues(String name) {
    NDArray at = positions(3, 1, 3);
    NDArray y = table(100);
    NDArray twin = table(100);
    CompiledFunction f = Transforms.compile(in -> List.of(STEPS.get(name).apply(y, in.get(0))));
    List<NDArray> actual = new ArrayList<>();
    List<NDArray> expected = new ArrayList<>();
    for (int call = 0; call < 3; call++) {
      actual.addAll(List.of(y.get("1:4"), f.call(at).get(0)));
      expected.addAll(List.of(twin.get("1:4").copy(), STEPS.get(name).apply(twin, at).copy()));
    }
    assertSameBits(twin, y, "the target");
    for (int n = 0; n < actual.size(); n++) {
      assertSameBits(expected.get(n), actual.get(n), "array " + n);
    }
  }

  @ParameterizedTest
  @MethodSource("steps")
  void aCallThatThrowsAfterItsWritesHasChangedNothing(String name) {
    NDArray y = table(100);
    CompiledFunction f =
        Transforms.compile(
            in -> {
              NDArray result = STEPS.get(name).apply(y, in.get(0));
              // The position that is out of range is known only once the writes have been made.
              NDArray zero = y.get(":8").sum().mul(0).astype(DType.INT64);
              return List.of(result, in.get(0).get(in.get(1).add(zero)));
            });
    NDArray at = positions(3, 1, 3);
    assertThrows(IndexException.class, () -> f.call(at, positions(3)));
    assertSameBits(table(100), y, "after the first call");
    f.call(at, positions(0));
    NDArray before = y.copy();
    assertThrows(IndexException.class, () -> f.call(at, positions(3)));
    assertSameBits(before, y, "after a later call");
  }

  @Test
  void decodingNeverCopiesTheCache() {
    NDArray cache = ND.zeros(2000, COLUMNS);
    CompiledFunction step =
        Transforms.compile(
            in -> List.of(cache.set(in.get(0), in.get(1).add(1)).get(":2"), cache.get(in.get(0))));
    List<NDArray> open = new ArrayList<>(step.call(positions(0), cache.get("0")));
    Runnable decode =
        () -> {
          for (long i = 1; i < 50; i++) {
            open.addAll(step.call(positions(i), cache.get(Index.at(i - 1))));
          }
        };
    assertTrue(bytesTaken(decode) < 50 * 6 * ROW_BYTES);
    assertEquals(50, cache.get("49, 0").toLong());
    assertEquals(0, open.get(0).get("1, 0").toLong());
    assertEquals(2, open.get(2).get("1, 0").toLong());
  }

  @Test
  void aViewThatOneFunctionReturnsIsNoObstacleToAnother() {
    assertCostsWhatItWrites(
        "a returned view",
        y -> {
          CompiledFunction read = Transforms.compile(in -> List.of(y.get("3")));
          CompiledFunction write = Transforms.compile(in -> List.of(y.set("3", 0).get("4")));
          write.plan();
          NDArray row = read.call().get(0);
          return () -> {
            write.call();
            assertEquals(3 * COLUMNS, row.get("0").toLong());
          };
        });
  }

  @Test
  void aStepWithMomentumOverwritesBothArrays() {
    assertCostsWhatItWrites(
        "momentum",
        weights -> {
          NDArray velocity = weights.mul(0);
          NDArray gradient = weights.add(1);
          CompiledFunction step =
              Transforms.compile(
                  in -> {
                    velocity.assign(velocity.mul(0.9).add(in.get(0)));
                    weights.assign(weights.sub(velocity.mul(0.1)));
                    return List.of();
                  });
          return warm(step, weights, gradient);
        });
  }
}
