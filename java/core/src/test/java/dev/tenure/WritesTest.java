package dev.tenure;

import static dev.tenure.Checks.collectUntil;
import static dev.tenure.Checks.rounds;
import static dev.tenure.Writes.COLUMNS;
import static dev.tenure.Writes.ROW_BYTES;
import static dev.tenure.Writes.assertCostsWhatItWrites;
import static dev.tenure.Writes.assertSameBits;
import static dev.tenure.Writes.bytesTaken;
import static dev.tenure.Writes.table;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import dev.tenure.memory.Spill;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Eager writes to arrays that have open views: what they cost, and what the views keep. */
@ExtendWith(NoLeaks.class)
class WritesTest {
  private static final Map<String, UnaryOperator<NDArray>> VIEWS =
      Map.of(
          "a row", y -> y.get("3"),
          "an element", y -> y.get("3, 5"),
          "a block", y -> y.get("2:6, 10:90:3"),
          "a view of a view", y -> y.get("2:6").get("1:").get("::-1, 4"),
          "a transposed part", y -> y.get(":4").transpose(),
          "a broadcast row", y -> y.get("3").broadcastTo(Shape.of(300, COLUMNS)),
          "parts from split", y -> y.get(":4").split(2).get(1),
          "parts from unstack", y -> y.get("2:5").unstack().get(1),
          "nothing", y -> y.get("3:3"));

  @Test
  void anOpenViewIsCopiedOutAndKeepsItsValues() {
    Map<String, Consumer<NDArray>> writes =
        Map.of(
            "a slice", y -> y.set("2:5", -1),
            "an index array", y -> y.set(Writes.positions(3, 2, 3), -1),
            "a range", y -> y.copyFrom(3 * COLUMNS, new float[COLUMNS], 0, COLUMNS));
    VIEWS.forEach(
        (kind, viewOf) ->
            writes.forEach(
                (how, write) ->
                    ResourceScope.run(
                        () -> {
                          NDArray y = table(200);
                          NDArray view = viewOf.apply(y);
                          NDArray before = view.copy();
                          long taken = bytesTaken(() -> write.accept(y));
                          assertTrue(taken < 30 * ROW_BYTES, kind + ", " + how + ": " + taken);
                          assertSameBits(before, view, kind);
                          NDArray unshared = table(200);
                          write.accept(unshared);
                          assertSameBits(unshared, y, how);
                        })));
  }

  @Test
  void anOperandMayBeAViewOfTheTarget() {
    assertCostsWhatItWrites("a value", y -> () -> y.set("1", y.get("2")));
    assertCostsWhatItWrites("an overlap", y -> () -> y.set("1:4", y.get("0:3")));
    assertCostsWhatItWrites(
        "an index",
        y -> {
          NDArray links = y.astype(DType.INT64);
          return () -> links.set(links.get("0, 1:3"), links.get("5"));
        });
    NDArray y = table(200);
    NDArray first = y.get("0");
    assertTrue(bytesTaken(() -> y.set("0", y.get("1")).set("1", first)) < 4 * ROW_BYTES);
    assertArrayEquals(new float[] {COLUMNS, 0, 2 * COLUMNS}, y.get(":3, 0").toFloatArray());
  }

  @Test
  void aRecurrenceOverRowsTakesEachRowTwice() {
    int rows = rounds(700, 7000);
    NDArray y = ND.zeros(rows, COLUMNS);
    List<NDArray> open = new ArrayList<>();
    Runnable fill =
        () -> {
          for (int i = 1; i < rows; i++) {
            open.add(y.get(Index.at(i - 1)));
            y.set(new Index[] {Index.at(i)}, open.get(i - 1).add(1));
          }
        };
    assertTrue(bytesTaken(fill) <= 2L * rows * ROW_BYTES);
    assertEquals(rows - 1, y.get("-1, -1").toLong());
    assertEquals(5, open.get(5).get("0").toLong());
  }

  @Test
  void viewsAreFoundAmongManyThatWereClosed() {
    assertCostsWhatItWrites(
        "a view that is older than many",
        y -> {
          NDArray kept = y.get("1");
          IntStream.range(0, 5000).forEach(i -> y.get("2").close());
          return () -> y.set("1", kept.add(1));
        });
    NDArray y = table(1000);
    long before = Memory.stats().bookkeepingBytes();
    IntStream.range(0, 20_000).forEach(i -> y.get(Index.at(0)).close());
    assertTrue(Memory.stats().bookkeepingBytes() - before < 20_000);
  }

  @Test
  void theTargetIsCopiedOnceIfItIsTheSmallerSide() {
    NDArray y = table(200);
    NDArray head = y.get(":150");
    NDArray tail = y.get("50:");
    long live = Memory.stats().liveBytes();
    y.set("60", 0).set("61", 0);
    assertEquals(200 * ROW_BYTES, Memory.stats().liveBytes() - live);
    assertEquals(60 * COLUMNS, head.get("60, 0").toLong());
    assertEquals(60 * COLUMNS, tail.get("10, 0").toLong());

    List<NDArray> elements = y.get(":20").reshape(-1).unstack();
    live = Memory.stats().liveBytes();
    y.set("0", -1).set("1", -1);
    assertEquals(200 * ROW_BYTES, Memory.stats().liveBytes() - live);
    assertEquals(7, elements.get(7).toLong());
  }

  @Test
  void aTargetMayBeAViewItself() {
    NDArray half = ResourceScope.using(() -> table(400).get("::2"));
    NDArray row = half.get("1");
    assertTrue(bytesTaken(() -> half.set("1", 0)) < 4 * ROW_BYTES);
    assertEquals(2 * COLUMNS, row.get("0").toLong());

    // While its source is open, it moves and its own views stay.
    NDArray y = table(400);
    NDArray part = y.get(":100");
    NDArray inner = part.get("1");
    long live = Memory.stats().liveBytes();
    part.set("1", 0);
    assertEquals(100 * ROW_BYTES, Memory.stats().liveBytes() - live);
    assertTrue(bytesTaken(() -> y.set("1", -1)) < 4 * ROW_BYTES);
    assertEquals(COLUMNS, inner.get("0").toLong());
  }

  @Test
  void viewsAndTargetsThatACompiledFunctionKnows() {
    NDArray y = table(200);
    NDArray captured = y.get("1");
    NDArray given = y.get("2");
    CompiledFunction f = Transforms.compile(in -> List.of(in.get(0).add(captured).add(y.get("1"))));
    assertEquals(4 * COLUMNS, f.call(given).get(0).get("0").toLong());
    assertTrue(bytesTaken(() -> y.set("1:3", 0)) < 8 * ROW_BYTES);
    assertEquals(3 * COLUMNS, f.call(given).get(0).get("0").toLong());
  }

  @Test
  void aCopiedViewIsSummedInTheSameOrder() {
    NDArray y = ResourceScope.using(() -> Generator.of(1).normal(40, 50, 60));
    NDArray view = ResourceScope.using(() -> y.get("::-2, :40, ::3").transpose(2, 0, 1));
    List<NDArray> sums = List.of(view.sum(), view.sum(0), view.sum(1, 2), view.exp().sum());
    assertTrue(bytesTaken(() -> y.set("0", 0)) < 4 * y.size() / 2);
    assertSameBits(sums.get(0), view.sum(), "all axes");
    assertSameBits(sums.get(1), view.sum(0), "one axis");
    assertSameBits(sums.get(2), view.sum(1, 2), "two axes");
    assertSameBits(sums.get(3), view.exp().sum(), "an elementwise result");
  }

  @Test
  void aCopiedViewTakesNoRoomInAWorkspace() {
    NDArray outer = table(200);
    NDArray kept = outer.get("1");
    WorkspaceConfig config =
        WorkspaceConfig.builder().initialSize(200 * ROW_BYTES).spill(Spill.FAIL).build();
    try (Workspace workspace = WorkspaceManager.create(config)) {
      for (int i = 0; i < 3; i++) {
        try (ResourceScope cycle = workspace.enter()) {
          NDArray inner = ND.ones(200, COLUMNS);
          assertTrue(bytesTaken(() -> inner.set("1", inner.get("0"))) < 4 * ROW_BYTES);
          assertTrue(bytesTaken(() -> outer.set("1", inner.get("1"))) < 4 * ROW_BYTES);
        }
      }
    }
    assertEquals(COLUMNS, kept.get("0").toLong());
    assertEquals(1, outer.get("1, 0").toLong());
  }

  @Test
  void aRefusedWriteChangesNeitherSide() {
    NDArray y = table(200);
    NDArray view = y.get("1");
    assertThrows(ShapeException.class, () -> y.set("1, :5", view));
    NDArray lastIsOutside = ND.arange(2000).minimum(200);
    assertThrows(IndexException.class, () -> y.set(lastIsOutside, view));
    assertSameBits(table(200), y, "the target");
    assertEquals(COLUMNS, view.get("0").toLong());
  }

  @Test
  void aScopeLetsGoOfForgottenViewsThatWereCopiedOut() throws Exception {
    try (ResourceScope scope = ResourceScope.open()) {
      NDArray y = ND.zeros(DType.INT8, 8 << 20);
      for (int i = 0; i < 12; i++) {
        y.set("-1", y.get(Index.until(6 << 20)).get("0").add(i));
      }
      collectUntil(() -> Memory.stats().liveBytes() < 48 << 20);
      assertEquals(11, y.get("-1").toLong());
    }
  }

  /** The model is Java's arrays, where making a view copies at once. */
  @Test
  void randomViewsAndWritesAgreeWithCopies() {
    for (int seed = 0; seed < rounds(4, 200); seed++) {
      Random random = new Random(seed);
      try (ResourceScope scope = ResourceScope.open()) {
        List<NDArray> arrays = new ArrayList<>(List.of(table(300)));
        List<float[]> models = new ArrayList<>(List.of(arrays.get(0).toFloatArray()));
        for (int step = 0; step < 150; step++) {
          int n = random.nextBoolean() ? 0 : random.nextInt(arrays.size());
          int other = random.nextInt(arrays.size());
          int rows = models.get(n).length / COLUMNS;
          int first = random.nextInt(rows);
          int count = models.get(other).length / COLUMNS;
          if (random.nextInt(3) == 0) {
            int end = first + 1 + random.nextInt(Math.min(rows - first, step % 5 == 0 ? 200 : 4));
            arrays.add(arrays.get(n).get(Index.slice(first, end)));
            models.add(Arrays.copyOfRange(models.get(n), first * COLUMNS, end * COLUMNS));
          } else if (other > 0 && random.nextInt(5) == 0) {
            arrays.remove(other).close();
            models.remove(other);
          } else if (first + count <= rows) {
            arrays.get(n).set(new Index[] {Index.slice(first, first + count)}, arrays.get(other));
            System.arraycopy(models.get(other), 0, models.get(n), first * COLUMNS, count * COLUMNS);
          } else {
            arrays.get(n).set(new Index[] {Index.at(first)}, -step);
            Arrays.fill(models.get(n), first * COLUMNS, (first + 1) * COLUMNS, -step);
          }
        }
        for (int n = 0; n < arrays.size(); n++) {
          assertArrayEquals(models.get(n), arrays.get(n).toFloatArray(), "seed " + seed);
        }
      }
    }
  }
}
