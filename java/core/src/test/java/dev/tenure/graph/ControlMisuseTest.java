package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.graph.Numbers.number;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.ArgumentException;
import dev.tenure.Cancellation;
import dev.tenure.CancelledException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import dev.tenure.TraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Branches and loops that are wrong, endless or too deep. */
@ExtendWith(NoLeaks.class)
class ControlMisuseTest {
  private static final int DEPTH = 128;
  private static final ArrayFunction SAME = in -> in;
  private static final ArrayFunction ALWAYS = in -> List.of(number(true));

  private static void assertRefused(
      Way way, Class<? extends TenureException> type, ArrayFunction f, String... parts) {
    assertFails(type, () -> way.call(f, ND.ones(3)), parts);
    assertFalse(Deferred.isActive());
  }

  private static ArrayFunction scanning(ArrayFunction step) {
    return in -> Flow.CONTROL.scan(step, in, List.of(ND.arange(3)));
  }

  private static ArrayFunction looping(ArrayFunction body) {
    return in -> Control.whileLoop(ALWAYS, body, in);
  }

  @ParameterizedTest
  @EnumSource
  void aTestMustBeOneArrayOfOneElement(Way way) {
    Class<ShapeException> shape = ShapeException.class;
    assertRefused(
        way, shape, in -> Control.cond(in.get(0), SAME, SAME, in), "cond: ", "(3,)", "any");
    assertRefused(way, shape, in -> Control.cond(ND.ones(0), SAME, SAME, in), "cond: ", "(0,)");
    assertRefused(way, shape, in -> Control.whileLoop(SAME, SAME, in), "whileLoop: ", "(3,)");
    assertRefused(
        way,
        ArgumentException.class,
        in -> Control.whileLoop(x -> List.of(), SAME, in),
        "whileLoop: ",
        "one array",
        "gave 0");
  }

  @ParameterizedTest
  @EnumSource
  void aTurnMustKeepTheCountDTypesAndShapesOfTheState(Way way) {
    Map<String, UnaryOperator<ArrayFunction>> loops =
        Map.of("scan: ", ControlMisuseTest::scanning, "whileLoop: ", ControlMisuseTest::looping);
    loops.forEach(
        (name, loop) -> {
          ArrayFunction none = loop.apply(s -> List.of());
          ArrayFunction wider = loop.apply(s -> List.of(s.get(0).astype(DType.FLOAT64)));
          ArrayFunction shorter = loop.apply(s -> List.of(s.get(0).get("1:")));
          ArrayFunction fewer = loop.apply(s -> List.of(s.get(0).get(s.get(0).less(0))));
          assertRefused(way, ArgumentException.class, none, name, "gave 0");
          assertRefused(
              way, DTypeException.class, wider, name, "float32 (3,)", "float64", "astype");
          assertRefused(way, ShapeException.class, shorter, name, "(3,)", "(2,)", "set");
          assertRefused(way, ShapeException.class, fewer, name, "(3,)", "(0,)");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aScanNeedsSequencesOfOneLengthAndOutputsOfOneShape(Way way) {
    Function<List<NDArray>, ArrayFunction> over =
        sequences -> in -> Flow.CONTROL.scan(SAME, in, sequences);
    assertRefused(way, ArgumentException.class, over.apply(List.of()), "scan: ", "arange");
    assertRefused(way, ShapeException.class, over.apply(List.of(ND.ones())), "scan: ", "axis");
    for (long length : new long[] {0, 4}) {
      ArrayFunction unequal = over.apply(List.of(ND.ones(length), ND.ones(5, 2)));
      assertRefused(way, ShapeException.class, unequal, "scan: ", "has " + length, "(5, 2)");
    }
    ArrayFunction growing =
        scanning(s -> List.of(s.get(0), s.get(0).get(ND.arange(3).lessEqual(s.get(1)))));
    assertRefused(way, ShapeException.class, growing, "scan: ", "(1,)", "(2,)", "same shapes");
  }

  @ParameterizedTest
  @EnumSource(names = "EAGER", mode = EnumSource.Mode.EXCLUDE)
  void tracedBranchesMustAgreeInCountDTypeAndRank(Way way) {
    UnaryOperator<ArrayFunction> beside = f -> in -> Control.cond(in.get(0).any(), SAME, f, in);
    assertRefused(way, ArgumentException.class, beside.apply(x -> List.of()), "cond: ", "as many");
    assertRefused(
        way, DTypeException.class, beside.apply(x -> List.of(x.get(0).less(0))), "cond: ", "bool");
    assertRefused(
        way, ShapeException.class, beside.apply(x -> List.of(x.get(0).sum())), "cond: ", "ranks");
  }

  @ParameterizedTest
  @EnumSource(names = "EAGER", mode = EnumSource.Mode.EXCLUDE)
  void aTracedBodyCannotReadItsArraysOrDoWhatWouldHappenOnce(Way way) {
    NDArray captured = ND.ones(3);
    Scalar scalar = Scalar.of(1.0);
    Generator generator = Generator.of(1);
    List<Function<NDArray, ?>> misuses =
        List.of(
            NDArray::toDoubleArray,
            x -> x.sum().toDouble(),
            x -> captured.assign(x).toDoubleArray(),
            x -> Deferred.paused(() -> x.add(1)),
            x -> scalar.set(2.0),
            x -> generator.setSeed(2));
    for (Function<NDArray, ?> misuse : misuses) {
      ArrayFunction step =
          s -> {
            var unused = misuse.apply(s.get(0));
            return s;
          };
      assertRefused(way, TraceException.class, scanning(step));
    }
    assertValues(captured, 1, 1, 1);
  }

  @ParameterizedTest
  @EnumSource(names = "EAGER", mode = EnumSource.Mode.EXCLUDE)
  void anArrayCannotEscapeFromATracedBody(Way way) {
    List<NDArray> escaped = new ArrayList<>();
    ArrayFunction loop =
        scanning(
            s -> {
              escaped.add(s.get(0).add(1).detach());
              return s;
            });
    assertRefused(
        way, TraceException.class, in -> List.of(loop.apply(in).get(0).add(escaped.get(0))));
    escaped.forEach(NDArray::close);
  }

  @ParameterizedTest
  @EnumSource
  void nullsClosedArraysAndABodysOwnExceptionAreReported(Way way) {
    NDArray closed = ND.ones(3);
    closed.close();
    ArrayFunction throwing =
        s -> {
          throw new IllegalStateException("mine");
        };
    assertFails(
        IllegalStateException.class, () -> way.call(scanning(throwing), ND.ones(1)), "mine");
    assertFails(NullPointerException.class, () -> way.call(looping(s -> null), ND.ones(1)), "null");
    assertRefused(way, ClosedResourceException.class, scanning(s -> List.of(closed)));
    assertRefused(way, ClosedResourceException.class, in -> looping(SAME).call(closed));
  }

  @ParameterizedTest
  @EnumSource
  void anEndlessLoopIsCancelled(Way way) {
    ArrayFunction counting = looping(s -> List.of(s.get(0).add(1)));
    List<ArrayFunction> endless =
        List.of(
            counting,
            looping(SAME),
            looping(s -> List.of(s.get(0).add(s.get(0).get(s.get(0).less(0)).sum()))),
            in ->
                Flow.CONTROL.scan(
                    s -> s.subList(0, 1), in, List.of(ND.ones().broadcastTo(1L << 50))),
            scanning(s -> counting.apply(s.subList(0, 1))),
            in -> List.of(in.get(0).add(counting.call(ND.arange(3.0)).get(0))),
            Transforms.grad(in -> List.of(counting.apply(in).get(0).sum())));
    for (ArrayFunction f : endless) {
      Cancellation soon = Cancellation.after(Duration.ofMillis(30));
      assertThrows(CancelledException.class, () -> soon.within(() -> way.call(f, ND.ones(3))));
    }
  }

  @Test
  void aCancelledCompiledLoopHasAssignedAndDrawnNothing() {
    NDArray table = ND.zeros(2, 2);
    Generator generator = Generator.of(1);
    CompiledFunction f =
        Transforms.compile(looping(s -> List.of(table.set("0", generator.uniform(2)).sum())));
    NDArray x = ND.ones();
    f.plan(x);
    Cancellation soon = Cancellation.after(Duration.ofMillis(30));
    assertThrows(CancelledException.class, () -> soon.within(() -> f.call(x)));
    assertValues(table, 0, 0, 0, 0);
    assertEquals(0, generator.draws());
  }

  /** Doubles a positive input, inside so many branches and loops of one turn. */
  private static ArrayFunction nested(int depth) {
    if (depth == 0) {
      return in -> List.of(in.get(0).mul(2));
    }
    ArrayFunction inner = nested(depth - 1);
    return switch (depth % 3) {
      case 0 -> in -> Control.cond(in.get(0), inner, SAME, in);
      case 1 -> in -> Control.scan(s -> inner.call(s.get(0)), in, List.of(ND.ones(1))).state();
      default -> in -> Control.whileLoop(s -> List.of(s.get(0).less(2)), inner, in);
    };
  }

  @ParameterizedTest
  @EnumSource
  void theStatedDepthWorksOnASmallStackAndOneMoreIsRefused(Way way) throws Exception {
    FutureTask<Void> task =
        new FutureTask<>(
            () ->
                ResourceScope.run(
                    () -> {
                      assertValues(way.call(nested(DEPTH), ND.ones()).get(0), 2);
                      if (way != Way.EAGER) {
                        assertFails(
                            ArgumentException.class,
                            () -> way.call(nested(DEPTH + 1), ND.ones()),
                            "more than 128 deep");
                      }
                    }),
            null);
    new Thread(null, task, "small", 512 << 10).start();
    task.get();
  }

  @Test
  void deeplyNestedLoopsCanBeDifferentiated() {
    assertValues(Transforms.grad(nested(18)).call(ND.ones()).get(0), 2);
  }
}
