package dev.tenure;

import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.internal.scope.Watch;
import dev.tenure.memory.Memory;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each family of long calls can be stopped from inside, and has then changed and leaked nothing.
 * The shapes leave no way to stop but in the middle of one row, plane or product.
 */
@ExtendWith(NoLeaks.class)
@ParameterizedClass
@ValueSource(ints = {1, 3})
class StoppedCallsTest {
  /** Several polls' worth, and no multiple of any tile. */
  private static final int LONG = 70_001;

  private final int usualThreads = Tenure.threads();

  @Parameter int threads;

  @BeforeEach
  void setThreads() {
    Tenure.setThreads(threads);
  }

  @AfterEach
  void restoreThreads() {
    Tenure.setThreads(usualThreads);
  }

  /** Fires when native code asks for the {@code n}th time, and never for Java's own checks. */
  private static final class Countdown implements Watch.Trigger {
    private int left;

    Countdown(int n) {
      left = n;
    }

    @Override
    public @Nullable String reason() {
      if (left > 0 && isAskedByNativeCode()) {
        left--;
        awaitNextQuestion();
      }
      return left == 0 ? "the test says so" : null;
    }

    private static boolean isAskedByNativeCode() {
      return StackWalker.getInstance()
          .walk(frames -> frames.limit(6).anyMatch(StackWalker.StackFrame::isNativeMethod));
    }
  }

  /** Native code asks once a millisecond at most. After this pause its next poll asks, always. */
  private static void awaitNextQuestion() {
    for (long start = System.nanoTime(); System.nanoTime() - start < 1_100_000; ) {
      LockSupport.parkNanos(1_100_000);
    }
  }

  /**
   * Stops {@code call} ever later, and checks after each stop that all is {@code unchanged}.
   * Returns the result of the first call that gets to its end.
   */
  private static <T> T afterStops(String name, Supplier<T> call, Runnable unchanged) {
    for (int n = 1; ; n *= 3) {
      long[] before = held();
      awaitNextQuestion();
      try {
        Countdown countdown = new Countdown(n);
        T result = ResourceScope.using(() -> Watch.within(countdown, call::get));
        // Only the calling thread asks, and other threads may do all the work before it can.
        assertTrue(n > 1 || Tenure.threads() > 1, name + " could not be stopped");
        return result;
      } catch (CancelledException stopped) {
        long[] after = held();
        assertEquals(before[0], after[0], name + ": resources");
        assertEquals(before[1], after[1], name + ": bytes");
        ResourceScope.run(unchanged::run);
      }
    }
  }

  private static long[] held() {
    return new long[] {Memory.stats().liveResources(), Memory.stats().liveBytes()};
  }

  /** Work that can be cancelled is cut into other pieces, which must not show. */
  private static void assertStopsAndThenAgrees(Map<String, Supplier<NDArray>> calls) {
    calls.forEach(
        (name, call) ->
            ResourceScope.run(
                () -> assertSame(name, afterStops(name, call, () -> {}), call.get())));
  }

  private static void assertSame(String name, NDArray actual, NDArray expected) {
    assertEquals(expected.shape(), actual.shape(), name);
    assertEquals(expected.toByteBuffer(), actual.toByteBuffer(), name);
  }

  private static NDArray noise(long... shape) {
    return Generator.of(1).uniform(shape);
  }

  @Test
  void passesOverOneRow() {
    NDArray x = noise(LONG);
    NDArray longer = x.tile(4);
    NDArray labels = x.mul(1000).astype(DType.INT64);
    Map<String, Supplier<NDArray>> calls = new LinkedHashMap<>();
    calls.put("tanh", x::tanh);
    calls.put("a cast", () -> x.astype(DType.FLOAT16));
    calls.put("a reversed copy", () -> x.flip().copy());
    calls.put("full", () -> ND.full(Shape.of(LONG), 2.0));
    calls.put("arange", () -> ND.arange(20L * LONG));
    calls.put("concat", () -> ND.concat(List.of(x, x)));
    calls.put("sum", () -> longer.flip().sum());
    calls.put("argmax", () -> longer.flip().argmax());
    calls.put("cumulativeSum", x::cumulativeSum);
    calls.put("softmax", longer::softmax);
    calls.put("layerNorm", x::layerNorm);
    calls.put("bincount", labels::bincount);
    calls.put("take", () -> x.take(labels));
    calls.put("nonzero", () -> labels.nonzero().get(0));
    calls.put("scatterAdd", () -> x.scatterAdd(labels, x));
    NDArray rows = longer.reshape(2, -1);
    NDArray pick = ND.array(new long[] {1});
    calls.put("get of a long row", () -> rows.get(pick));
    NDArray wide = noise(1500, 70).transpose();
    calls.put("a transposed copy", wide::flatten);
    NDArray narrow = noise(1500, 20).transpose();
    calls.put("a transposed copy of near columns", narrow::flatten);
    assertStopsAndThenAgrees(calls);
  }

  @Test
  void sorts() {
    NDArray x = noise(LONG);
    NDArray ties = x.mul(3).floor();
    Map<String, Supplier<NDArray>> calls = new LinkedHashMap<>();
    calls.put("sort", x::sort);
    calls.put("argsort of ties", ties::argsort);
    calls.put("uniqueInverse", () -> ties.uniqueInverse().get(1));
    calls.put("topk of a few", () -> x.topk(3).get(1));
    calls.put("topk of many", () -> x.topk(20_000).get(1));
    assertStopsAndThenAgrees(calls);
  }

  @Test
  void productsAndLayers() {
    NDArray square = noise(130, 130);
    NDArray row = noise(1, LONG);
    NDArray column = row.transpose();
    NDArray integers = row.mul(100).astype(DType.INT64);
    NDArray twoRows = ND.concat(List.of(integers, integers.flip()));
    NDArray twoColumns = twoRows.transpose().copy();
    NDArray corner = twoColumns.get(":2");
    NDArray flat = noise(600, 100);
    NDArray query = noise(1, 1);
    NDArray line = row.reshape(1, 1, 1, LONG);
    NDArray taps = noise(1, 1, 1, 3);
    NDArray stack = noise(12, 24, 24);
    Map<String, Supplier<NDArray>> calls = new LinkedHashMap<>();
    calls.put("one product", () -> square.matmul(square));
    calls.put("one dot product", () -> row.matmul(column));
    calls.put("a vector times a matrix", () -> row.get(":, :600").matmul(flat));
    calls.put("a deep product of integers", () -> twoRows.matmul(twoColumns));
    calls.put("a wide product of integers", () -> corner.matmul(twoRows));
    calls.put("attention of one query", () -> ND.scaledDotProductAttention(query, column, column));
    calls.put("conv2d of one line", () -> line.conv2d(taps));
    calls.put("maxPool2d of one line", () -> line.maxPool2d(1));
    calls.put("inv of a stack", stack::inv);
    ArrayFunction gradient = Transforms.grad(x -> List.of(x.get(0).conv2d(x.get(1)).sum()), 0, 1);
    calls.put("the gradient of conv2d", () -> gradient.apply(List.of(line, taps)).get(0));
    assertStopsAndThenAgrees(calls);
  }

  @Test
  void runsAndCandidatesAreFoundAcrossThePiecesOfARow() {
    NDArray positions = ND.arange(DType.INT64, 0, LONG, 1);
    // The first run ends with a piece, and the second goes on through several.
    NDArray steps = positions.greaterEqual(1 << 14).astype(DType.INT8);
    assertValues(steps.uniqueCounts().get(1), 1 << 14, LONG - (1 << 14));
    assertValues(positions.topk(2).get(1), LONG - 1, LONG - 2);
  }

  @Test
  void aLargeResultThatIsWrittenOutOfOrder() {
    NDArray rows = ND.arange(DType.FLOAT64, 0, 1_100_000, 1).reshape(2, -1);
    assertStopsAndThenAgrees(
        Map.of("concat", () -> ND.concat(List.of(rows.get(":, :1"), rows), 1)));
  }

  @Test
  void oneFilterAsLargeAsItsImage() {
    NDArray image = ND.ones(1, 1, 730, 730);
    assertValues(afterStops("conv2d", () -> image.conv2d(image), () -> {}), 730 * 730);
  }

  @Test
  void aStoppedDrawDoesNotCount() {
    Generator generator = Generator.of(7);
    Generator twin = Generator.of(7);
    Runnable unchanged = () -> assertEquals(twin.draws(), generator.draws());
    NDArray shuffle = afterStops("permutation", () -> generator.permutation(LONG), unchanged);
    assertSame("permutation", shuffle, twin.permutation(LONG));
    NDArray normal = afterStops("normal", () -> generator.normal(4L * LONG), unchanged);
    assertSame("normal", normal, twin.normal(4L * LONG));
  }

  @Test
  void aLongWriteIsWholeOrNotMade() {
    int size = 1_100_000;
    NDArray everyOther = ND.arange(size / 2).mul(2).astype(DType.INT64);
    assertWholeOrNotMade(size, size / 2, x -> x.set("::2", 1));
    assertWholeOrNotMade(size, size / 2, x -> x.set(everyOther, 1));
    byte[] ones = new byte[4_200_000];
    Arrays.fill(ones, (byte) 1);
    assertWholeOrNotMade(ones.length + 5, ones.length, x -> x.set("5:", 1));
    assertWholeOrNotMade(ones.length + 5, ones.length, x -> x.copyFrom(5, ones, 0, ones.length));
  }

  private static void assertWholeOrNotMade(int size, int written, Consumer<NDArray> write) {
    NDArray x = ND.zeros(DType.INT8, size);
    Supplier<NDArray> call =
        () -> {
          write.accept(x);
          return x;
        };
    afterStops("a write", call, () -> assertEquals(0, countOnes(x)));
    assertEquals(written, countOnes(x));
  }

  private static int countOnes(NDArray bytes) {
    int count = 0;
    for (byte value : bytes.toByteArray()) {
      count += value;
    }
    return count;
  }

  @Test
  void aWriteInPlaceIsNeverStoppedHalfway() {
    NDArray x = ND.zeros(DType.INT8, 2 * LONG);
    NDArray odd = ND.arange(LONG).mul(2).add(1).astype(DType.INT64);
    awaitNextQuestion();
    Watch.within(new Countdown(1), () -> x.set("::2", 1));
    assertEquals(LONG, countOnes(x));
    afterStops("set", () -> x.set(odd, 1), () -> assertEquals(LONG, countOnes(x)));
    assertEquals(2 * LONG, countOnes(x));
  }

  @Test
  void aLongWriteWithNoRoomForACopyIsMadeInPlace() {
    NDArray x = ND.zeros(DType.INT8, 16 << 20);
    long limit = Memory.stats().limit();
    Memory.trim();
    Memory.setLimit(Device.cpu(), Memory.stats().reservedBytes() + (8 << 20));
    try {
      Cancellation.create().within(() -> x.set("::16", 1));
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
    assertEquals(1 << 20, countOnes(x));
  }

  @Test
  void aCompiledCallHasAssignedNothingAndDrawnNothing() {
    NDArray x = noise(LONG);
    NDArray calls = ND.zeros(1);
    Generator generator = Generator.of(3);
    CompiledFunction f =
        Transforms.compile(
            inputs -> {
              calls.assign(calls.add(1));
              return List.of(inputs.get(0).add(generator.uniform(LONG)).tanh().sort());
            });
    f.plan(x);
    Runnable unchanged =
        () -> {
          assertValues(calls, 0);
          assertEquals(0, generator.draws());
        };
    NDArray result = afterStops("a compiled call", () -> f.call(x).get(0), unchanged);
    assertSame("a compiled call", result, x.add(Generator.of(3).uniform(LONG)).tanh().sort());
    assertValues(calls, 1);
  }

  @Test
  void aPlanOfManySmallKernels() {
    NDArray turn = ND.array(new double[] {0, 1, -1, 0}, 2, 2);
    CompiledFunction f =
        Transforms.compile(
            inputs -> {
              NDArray x = inputs.get(0);
              for (int i = 0; i < 100; i++) {
                x = x.matmul(inputs.get(0));
              }
              return List.of(x);
            });
    f.plan(turn);
    assertSame(
        "101 quarter turns", afterStops("a plan", () -> f.call(turn).get(0), () -> {}), turn);
  }

  @Test
  void deferredArraysAndSymbols() {
    NDArray x = noise(LONG);
    NDArray expected = x.mul(2).tanh().add(x);
    NDArray pending;
    Symbol symbol;
    try (Deferred deferred = Deferred.open()) {
      pending = x.mul(2).tanh().add(x);
      symbol = deferred.symbol(Map.of("x", x), Map.of("y", pending));
    }
    NDArray first = afterStops("evaluating", () -> pending.get("0"), () -> {});
    assertSame("the first element", first, expected.get("0"));
    assertSame("a deferred array", pending, expected);
    assertStopsAndThenAgrees(Map.of("a symbol", () -> symbol.run(Map.of("x", x)).get("y")));
  }

  @Test
  void anOptimisersStepIsWholeOrNotMade() {
    NDArray a = ND.ones(LONG);
    NDArray b = ND.ones(LONG);
    Optimizer optimizer = Optimizer.sgd(0.25).momentum(0.5).build(Map.of("a", a, "b", b));
    optimizer.minimize(() -> a.add(b).sum());
    Runnable unchanged =
        () -> {
          assertEquals(1, optimizer.steps());
          assertValues(ND.concat(List.of(a, b)).uniqueValues(), 0.75);
        };
    afterStops("minimize", () -> optimizer.minimize(() -> a.add(b).sum()), unchanged);
    assertEquals(2, optimizer.steps());
    assertValues(ND.concat(List.of(a, b)).uniqueValues(), 0.75 - 0.25 * 1.5);
  }

  @Test
  void transfersAndFiles(@TempDir Path folder) throws IOException {
    NDArray x = noise(LONG);
    float[] values = x.toFloatArray();
    Path one = folder.resolve("one.npy");
    Path several = folder.resolve("several.safetensors");
    ND.save(one, x);
    ND.saveAll(several, Map.of("x", x));
    Map<String, Supplier<NDArray>> calls = new LinkedHashMap<>();
    calls.put("from an array", () -> ND.array(values));
    calls.put("from a buffer", () -> ND.fromBuffer(FloatBuffer.wrap(values), LONG));
    calls.put("load", unchecked(() -> ND.load(one)));
    calls.put("loadAll", unchecked(() -> ND.loadAll(several).get("x")));
    assertStopsAndThenAgrees(calls);
    assertEquals(
        FloatBuffer.wrap(values),
        FloatBuffer.wrap(afterStops("to an array", x::toFloatArray, () -> {})));
  }

  private static Supplier<NDArray> unchecked(Body<NDArray, IOException> load) {
    return () -> {
      try {
        return load.run();
      } catch (IOException cause) {
        throw new UncheckedIOException(cause);
      }
    };
  }
}
