package dev.tenure.cuda;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.Device;
import dev.tenure.DeviceException;
import dev.tenure.Fork;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Scalar;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Branches and loops on a device. They share a few steps, since each new kernel takes a second. */
class ControlTest extends OnDevices {
  private enum Way {
    EAGER,
    COMPILED,
    SHAPELESS,
    DEFERRED;

    ArrayFunction of(ArrayFunction f) {
      return switch (this) {
        case EAGER -> f;
        case COMPILED -> Transforms.compile(f);
        case SHAPELESS -> Transforms.compileShapeless(f);
        case DEFERRED ->
            inputs -> {
              try (Deferred deferred = Deferred.open()) {
                return f.apply(inputs);
              }
            };
      };
    }
  }

  private interface Trial {
    void run(Way way);
  }

  private static void everyWay(Trial trial) {
    assertAll(
        Stream.of(Way.values())
            .<Executable>map(way -> () -> assertAll(way.name(), () -> trial.run(way))));
  }

  private static Map<String, NDArray> numbered(List<NDArray> arrays) {
    Map<String, NDArray> named = new LinkedHashMap<>();
    arrays.forEach(array -> named.put("n" + named.size(), array));
    return named;
  }

  /** Returns {@code f} as a symbol that was recorded on the CPU, saved and loaded. */
  private static ArrayFunction reloaded(ArrayFunction f, List<NDArray> like) throws IOException {
    List<NDArray> inputs = like.stream().map(x -> x.to(Device.cpu())).toList();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (Deferred deferred = Deferred.open()) {
      deferred.symbol(numbered(inputs), numbered(f.apply(inputs))).save(file);
    }
    Symbol symbol = Symbol.load(new ByteArrayInputStream(file.toByteArray()));
    return given -> List.copyOf(symbol.run(numbered(given)).values());
  }

  private void assertGives(ArrayFunction f, List<NDArray> inputs, double[]... expected) {
    List<NDArray> results = f.apply(inputs);
    assertEquals(expected.length, results.size());
    for (int i = 0; i < expected.length; i++) {
      assertOn(gpu, results.get(i), expected[i]);
    }
  }

  private void check(ArrayFunction f, List<NDArray> inputs, double[]... expected)
      throws IOException {
    everyWay(way -> assertGives(way.of(f), inputs, expected));
    assertGives(reloaded(f, inputs), inputs, expected);
  }

  private static double[] values(double... values) {
    return values;
  }

  private NDArray floats(float... values) {
    return ND.array(gpu, values);
  }

  private static ArrayFunction total(ArrayFunction f) {
    return in -> List.of(f.apply(in).get(0).sum());
  }

  /** Squares its input if the sum of that is positive, and else triples it. */
  private static List<NDArray> branch(List<NDArray> in) {
    return Control.cond(
        in.get(0).sum().greater(0),
        x -> List.of(x.get(0).mul(x.get(0))),
        x -> List.of(x.get(0).mul(3)),
        in.subList(0, 1));
  }

  /** Triples its input until the sum of that reaches 50. */
  private static List<NDArray> grow(List<NDArray> in) {
    return Control.whileLoop(
        x -> List.of(x.get(0).sum().less(50)), x -> List.of(x.get(0).mul(3)), in.subList(0, 1));
  }

  /** The last and then all of the running products of a start and some rows. */
  private static List<NDArray> products(List<NDArray> in) {
    Control.Scanned scanned =
        Control.scan(
            x -> {
              NDArray product = x.get(0).mul(x.get(1));
              return List.of(product, product);
            },
            in.subList(0, 1),
            in.subList(1, 2));
    return List.of(scanned.state().get(0), scanned.outputs().get(0));
  }

  @Test
  void aBranchAndItsGradientFollowTheTest() throws IOException {
    ArrayFunction slope = Transforms.grad(total(ControlTest::branch));
    check(ControlTest::branch, List.of(floats(1, 2)), values(1, 4));
    check(ControlTest::branch, List.of(floats(1, -2)), values(3, -6));
    check(slope, List.of(floats(1, 2)), values(2, 4));
    check(slope, List.of(floats(1, -2)), values(3, 3));
  }

  @Test
  void aLoopAndItsGradientTakeAsManyTurnsAsTheTestAsks() throws IOException {
    check(ControlTest::grow, List.of(floats(1, 2)), values(27, 54));
    check(ControlTest::grow, List.of(floats(1, 60)), values(1, 60));
    check(Transforms.grad(total(ControlTest::grow)), List.of(floats(1, 2)), values(27, 27));
  }

  @Test
  void aScanStacksItsOutputsAndHasAGradient() throws IOException {
    List<NDArray> inputs = List.of(floats(1, 2), floats(2, 3, 4, 5, 6, 7).reshape(3, 2));
    check(ControlTest::products, inputs, values(48, 210), values(2, 6, 8, 30, 48, 210));
    check(
        Transforms.grad(total(ControlTest::products)),
        inputs,
        values(48, 105),
        values(24, 70, 12, 42, 8, 30));
    check(ControlTest::products, List.of(floats(1, 2), ND.ones(gpu, 0, 2)), values(1, 2), values());
  }

  @Test
  void theyNest() throws IOException {
    ArrayFunction choose =
        x ->
            Control.cond(
                x.get(1).sum().greater(0), ControlTest::grow, ControlTest::branch, x.subList(0, 1));
    ArrayFunction nested = in -> Control.scan(choose, in.subList(0, 1), in.subList(1, 2)).state();
    // The start is squared, and then tripled three times.
    List<NDArray> inputs = List.of(floats(1, 2), floats(-1, -1, 1, 1).reshape(2, 2));
    check(nested, inputs, values(27, 108));
    check(Transforms.grad(total(nested), 0), inputs, values(54, 108));
  }

  @Test
  void aBodyMayMakeArraysOfItsOwnAndCaptureOthers() throws IOException {
    ArrayFunction f =
        in -> {
          NDArray x = in.get(0);
          ArrayFunction step = y -> List.of(y.get(0).mul(x).add(ND.ones(x.device(), 2)));
          return Control.scan(step, in, List.of(ND.zeros(x.device(), 2))).state();
        };
    check(f, List.of(floats(2, 3)), values(11, 31));
  }

  @Test
  void eachTurnDrawsWhatTheCpuWould() {
    Generator host = Generator.of(5);
    double[] first = ND.stack(List.of(host.uniform(2), host.uniform(2)), 0).toDoubleArray();
    double[] second = ND.stack(List.of(host.uniform(2), host.uniform(2)), 0).toDoubleArray();
    everyWay(
        way -> {
          Generator random = Generator.of(5);
          ArrayFunction draws =
              way.of(
                  in ->
                      Control.scan(x -> List.of(random.uniform(gpu, 2)), List.of(), in).outputs());
          assertArrayEquals(first, draws.call(floats(0, 0)).get(0).toDoubleArray());
          assertArrayEquals(second, draws.call(floats(0, 0)).get(0).toDoubleArray());
        });
  }

  @Test
  void bodiesAssignToWhatTheyCapture() {
    everyWay(
        way -> {
          NDArray turns = ND.zeros(gpu, 2);
          NDArray marks = ND.zeros(gpu, 2, 2);
          ArrayFunction mark =
              x -> {
                marks.set(new Index[] {Index.at(1)}, x.get(0));
                return x;
              };
          ArrayFunction body =
              x -> {
                turns.assign(turns.add(1));
                Control.cond(x.get(0).sum().less(10), mark, y -> y, x);
                return List.of(x.get(0).mul(3));
              };
          ArrayFunction loop =
              way.of(in -> Control.whileLoop(x -> List.of(x.get(0).sum().less(50)), body, in));
          assertOn(gpu, loop.call(floats(1, 2)).get(0), 27, 54);
          assertOn(gpu, turns, 3, 3);
          assertOn(gpu, marks, 0, 0, 3, 6);
        });
  }

  @Test
  void theBranchNotTakenRefusesNoIndex() {
    everyWay(
        way -> {
          ArrayFunction pick =
              way.of(
                  in ->
                      Control.cond(
                          in.get(0).sum().greater(0),
                          x -> List.of(x.get(0).get(x.get(1))),
                          x -> x.subList(0, 1),
                          in));
          NDArray beyond = ND.array(gpu, new long[] {0, 2});
          assertOn(gpu, pick.call(floats(1, -2), beyond).get(0), 1, -2);
          assertFails(
              IndexException.class,
              () -> pick.call(floats(1, 2), beyond).get(0).toDoubleArray(),
              "index 2");
        });
  }

  @Test
  void aMaskMayCutTheBodyOfALoop() throws IOException {
    ArrayFunction step = x -> List.of(x.get(0).add(x.get(1).get(x.get(1).greater(0)).sum()));
    check(
        in -> Control.scan(step, in.subList(0, 1), in.subList(1, 2)).state(),
        List.of(floats(0, 1), floats(1, -2, 3, 4).reshape(2, 2)),
        values(8, 9));
  }

  @Test
  void aCompiledLoopThatFailsInItsSecondTurnHasWrittenNothing() {
    NDArray cache = ND.zeros(gpu, 3, 2);
    ArrayFunction step =
        x -> {
          cache.set(x.get(1), x.get(0));
          return x.subList(0, 1);
        };
    ArrayFunction fill =
        Transforms.compile(in -> Control.scan(step, in.subList(0, 1), in.subList(1, 2)).state());
    NDArray beyond = ND.array(gpu, new long[] {1, 5});
    assertFails(IndexException.class, () -> fill.call(floats(1, 2), beyond), "index 5");
    fill.call(floats(1, 2), ND.array(gpu, new long[] {0, 2}));
    assertOn(gpu, cache, 1, 2, 0, 0, 1, 2);
  }

  @Test
  void theTestAndTheStateMayLieOnSeveralDevices() {
    ArrayFunction body =
        x -> List.of(x.get(0).add(1), x.get(1).mul(3), x.get(2).add(x.get(1).to(other)));
    everyWay(
        way -> {
          List<NDArray> state =
              way.of(in -> Control.whileLoop(x -> List.of(x.get(0).less(3)), body, in))
                  .call(ND.zeros(), floats(1, 2), ND.zeros(other, 2));
          assertOn(Device.cpu(), state.get(0), 3);
          assertOn(gpu, state.get(1), 27, 54);
          assertOn(other, state.get(2), 13, 26);

          List<NDArray> both =
              way.of(
                      in ->
                          Control.cond(
                              in.get(0),
                              x -> List.of(x.get(0).mul(3).to(other), x.get(0).to(Device.cpu())),
                              x -> List.of(x.get(0).to(other), ND.zeros(2)),
                              in.subList(1, 2)))
                  .call(ND.ones(), floats(1, 2));
          assertOn(other, both.get(0), 3, 6);
          assertOn(Device.cpu(), both.get(1), 1, 2);
        });
  }

  @Test
  void theStateMustStayOnItsDevice() {
    ArrayFunction leave = x -> List.of(x.get(0).to(other));
    everyWay(
        way ->
            assertFails(
                DeviceException.class,
                () -> way.of(in -> Control.scan(leave, in, in).state()).call(floats(1, 2)),
                "scan"));
  }

  /** The emulator runs queued work only when it is waited for, and is told to fail a reduction. */
  static final class Waits {
    public static void main(String[] args) {
      Device gpu = Device.cuda(0);
      Generator random = Generator.of(5);
      Scalar factor = Scalar.of(3.0);
      NDArray start = ND.ones(gpu, 2);
      NDArray rows = ND.ones(gpu, 4, 2);
      ArrayFunction noisy = x -> List.of(x.get(0).mul(factor), random.uniform(gpu, 2));
      ArrayFunction counted = x -> List.of(x.get(0).add(1), x.get(1).mul(3));
      List<ArrayFunction> loops =
          List.of(
              ControlTest::products,
              Transforms.grad(total(ControlTest::products)),
              in -> Control.scan(noisy, in.subList(0, 1), in.subList(1, 2)).outputs(),
              in -> Control.cond(ND.ones(), ControlTest::products, x -> x, in),
              in ->
                  Control.whileLoop(
                      x -> List.of(x.get(0).less(3)), counted, List.of(ND.zeros(), in.get(0))));
      // Freeing a block may wait too, so everything is kept.
      List<Object> kept = new ArrayList<>(List.of(ND.ones(gpu, 2).argmax()));
      for (Way way : List.of(Way.EAGER, Way.COMPILED)) {
        loops.forEach(loop -> kept.add(way.of(loop).call(start, rows)));
      }
      System.out.println("queued: " + (kept.size() - 1));
      System.out.println(failureOf(start::toList));
    }

    private static String failureOf(Supplier<Object> read) {
      try {
        return "read: " + read.get();
      } catch (DeviceException failure) {
        return failure.getMessage();
      }
    }
  }

  @Test
  void nothingWaitsForADeviceThatHasNoTestToRead() throws Exception {
    String output = Fork.run(Map.of("TENURE_EMULATOR_FAIL_KERNEL", "reduce_rows"), Waits.class);
    assertMentions(output, "queued: 10", "work that was queued earlier failed");
  }
}
