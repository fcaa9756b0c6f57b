package dev.tenure.memory;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Fork;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Transforms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What describes arrays and computations: its counter, its owners, and the backstop. */
@ExtendWith(NoLeaks.class)
class BookkeepingTest {
  private static final long MIB = 1 << 20;

  private static NDArray layers(NDArray x) {
    for (int i = 0; i < 500; i++) {
      x = x.sin().add(1).cumulativeSum();
    }
    return x;
  }

  @Test
  void theReportPutsTheCounterDownToItsOwner() {
    NDArray x = ND.ones(4);
    assertOwned("views", () -> IntStream.range(0, 3000).mapToObj(n -> x.reshape(2, 2)).toList());
    assertOwned(
        "pending",
        () -> {
          try (Deferred deferred = Deferred.open()) {
            return layers(x);
          }
        });
    assertOwned(
        "symbol",
        () -> {
          try (Deferred deferred = Deferred.open()) {
            return deferred.symbol(Map.of("x", x), Map.of("y", layers(x)));
          }
        });
    assertOwned(
        "compiled",
        () -> {
          CompiledFunction f = Transforms.compile(in -> List.of(layers(in.get(0))));
          f.call(x);
          f.call(x.get("::2"));
          return f;
        });
  }

  private static void assertOwned(String name, Supplier<Object> make) {
    ResourceScope.run(() -> assertNotNull(make.get()));
    long before = Memory.stats().bookkeepingBytes();
    long live = Memory.stats().liveBytes();
    try (ResourceScope scope = ResourceScope.open(name)) {
      Object kept = ResourceScope.using(make::get);
      double counted = (double) (Memory.stats().bookkeepingBytes() - before);
      String report = Memory.report();
      Matcher line =
          Pattern.compile("scope '" + name + "'.* about (\\d+) bytes of bookkeeping")
              .matcher(report);
      assertTrue(line.find(), report);
      assertEquals(1, Long.parseLong(line.group(1)) / counted, 0.4, () -> report + kept.getClass());
      assertTrue(Memory.stats().liveBytes() - live < 1000);
    }
    assertEquals((double) before, (double) Memory.stats().bookkeepingBytes(), 64 << 10, name);
  }

  @Test
  void aCallThatIsRefusedForItsHeaderDrawsNothing() {
    long limit = Memory.stats().limit();
    Generator generator = Generator.of(3);
    List<NDArray> kept = new ArrayList<>();
    Memory.setLimit(Device.cpu(), MIB);
    try (ResourceScope scope = ResourceScope.open()) {
      assertFails(
          OutOfNativeMemoryException.class,
          () ->
              IntStream.range(0, 1 << 20)
                  .forEach(n -> kept.add(generator.uniform(DType.FLOAT32, new long[] {0}))),
          "bookkeeping");
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
    Generator twin = Generator.of(3);
    kept.forEach(unused -> twin.uniform(DType.FLOAT32, new long[] {0}).close());
    assertArrayEquals(
        twin.uniform(DType.FLOAT32, new long[] {4}).toFloatArray(),
        generator.uniform(DType.FLOAT32, new long[] {4}).toFloatArray());
  }

  @Test
  void forgottenViewsAndSymbolsWakeTheBackstop() throws Exception {
    for (String line : Fork.run(Forget.class, "-Xms1g", "-Xmx1g").lines().toList()) {
      assertTrue(Long.parseLong(line.split(" ", 2)[0]) < 300 * MIB, line);
    }
  }

  static final class Forget {
    public static void main(String[] args) {
      Supplier<NDArray> make = () -> ND.zeros(DType.UINT8, 4 * MIB);
      forget("views that were returned", () -> ResourceScope.using(() -> make.get().get("0")));
      forget(
          "views of closed arrays",
          () -> {
            try (NDArray whole = make.get()) {
              assertValues(whole.get("0"), 0);
            }
          });
      NDArray x = ND.ones(4);
      forget(
          "symbols",
          () ->
              ResourceScope.using(
                  () -> {
                    NDArray constant = make.get().get(":4");
                    try (Deferred deferred = Deferred.open()) {
                      return deferred.symbol(Map.of("x", x), Map.of("y", x.add(constant)));
                    }
                  }));
    }

    private static void forget(String what, Runnable step) {
      Memory.resetPeak();
      ResourceScope.run(() -> IntStream.range(0, 150).forEach(unused -> step.run()));
      IntStream.range(0, 150).forEach(unused -> step.run());
      System.out.println(Memory.stats().peakBytes() + " bytes for " + what);
    }
  }
}
