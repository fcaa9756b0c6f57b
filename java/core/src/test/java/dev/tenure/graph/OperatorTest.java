package dev.tenure.graph;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.collectUntil;
import static dev.tenure.graph.Transforms.compile;
import static dev.tenure.graph.Transforms.grad;
import static dev.tenure.graph.Transforms.jacobian;
import static dev.tenure.graph.Transforms.jvp;
import static dev.tenure.graph.Transforms.recompute;
import static dev.tenure.graph.Transforms.vmap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.ArraySpec;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.TraceException;
import dev.tenure.onnx.Onnx;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An operator works wherever an operation does. */
@ExtendWith(NoLeaks.class)
public class OperatorTest {
  /** Where the arrays lie. */
  protected Device device() {
    return Device.cpu();
  }

  private NDArray of(double... values) {
    return ND.array(device(), values);
  }

  /** The sums of each element with those before it, and the number of elements. */
  private static Operator.Builder totals(String name, boolean backwards) {
    return Operator.named(name)
        .outputs(in -> List.of(in.get(0), ArraySpec.of(DType.INT32)))
        .scratch(
            in ->
                List.of(
                    new ArraySpec(DType.FLOAT64, in.get(0).shape()), ArraySpec.of(DType.INT8, 100)))
        .kernel(
            (in, out, scratch) -> {
              long size = in.get(0).size();
              double sum = 0;
              for (long n = 0; n < size; n++) {
                long i = backwards ? size - 1 - n : n;
                // Were these not zeros, or were they one buffer, the sums would be wrong.
                sum +=
                    in.get(0).getDouble(i) + scratch.get(0).getDouble(i) + out.get(0).getDouble(i);
                scratch.get(0).setDouble(i, sum);
                scratch.get(1).setLong(i % 100, -1);
              }
              LongStream.range(0, size)
                  .forEach(i -> out.get(0).setDouble(i, scratch.get(0).getDouble(i)));
              out.get(1).setLong(0, size);
            });
  }

  /** The totals forwards and backwards, of which each is the other's gradient. */
  private static List<Operator> differentiable() {
    List<Operator> both = new ArrayList<>();
    for (boolean backwards : new boolean[] {false, true}) {
      both.add(
          totals(backwards ? "remainders" : "totals", backwards)
              .gradient((x, y, dy) -> both.get(backwards ? 0 : 1).call(dy.get(0)).subList(0, 1))
              .build());
    }
    return both;
  }

  @Test
  void runsInEveryWayOnAnyLayoutAndSize() {
    Operator totals = totals("totals", false).build();
    for (Way way : List.of(Way.EAGER, Way.COMPILED, Way.SHAPELESS, Way.DEFERRED)) {
      ArrayFunction f =
          way.of(in -> totals.call(totals.call(in.get(0).get("::-1").mul(2)).get(0).add(1)));
      for (int again = 0; again < 2; again++) {
        List<NDArray> results = f.call(of(3, 2, 1));
        assertArray(results.get(0), DType.FLOAT64, Shape.of(3), 3, 10, 23);
        assertArray(results.get(1), DType.INT32, Shape.of(), 3);
        assertEquals(device(), results.get(0).device());
        assertValues(f.call(of(5)).get(0), 11);
        assertValues(f.call(of()).get(0));
      }
    }
    assertArray(
        totals.call(of(1, 2).astype(DType.BFLOAT16)).get(0), DType.BFLOAT16, Shape.of(2), 1, 3);
  }

  @Test
  void hasEveryTransformOfTheOperationThatItCopies() {
    Operator own = differentiable().get(0);
    Function<UnaryOperator<NDArray>, ArrayFunction> loss =
        sums -> in -> List.of(sums.apply(in.get(0).sin()).pow(3).sum());
    NDArray x = of(1, 2, 3, 4, 5, 6).reshape(2, 3);
    List<UnaryOperator<ArrayFunction>> transforms =
        List.of(
            f -> f,
            Transforms::grad,
            Transforms::hessian,
            f -> grad(recompute(f)),
            f -> in -> jvp(f).call(in.get(0), in.get(0).cos()),
            f ->
                grad(
                    in ->
                        Control.cond(
                            in.get(0).sum().greater(7), f, s -> List.of(s.get(0).sum()), in)),
            f ->
                grad(
                    in ->
                        Control.scan(
                                s -> f.call(s.get(0).mul(s.get(1))),
                                List.of(in.get(0).sum()),
                                List.of(ND.stack(List.of(in.get(0), in.get(0)))))
                            .state()));
    for (UnaryOperator<ArrayFunction> transform : transforms) {
      List<NDArray> expected = vmap(transform.apply(loss.apply(NDArray::cumulativeSum))).call(x);
      ArrayFunction f = transform.apply(loss.apply(y -> own.call(y).get(0)));
      for (Way way : List.of(Way.EAGER, Way.COMPILED)) {
        TransformsTest.assertClose(expected, way.call(vmap(f), x));
        TransformsTest.assertClose(
            expected.stream().map(y -> y.get("1")).toList(), way.call(f, x.get("1")));
      }
    }
  }

  @Test
  void withNoRuleOnlyWhatDoesNotPassThroughItHasAGradient() {
    Operator totals = totals("totals", false).build();
    ArrayFunction through = in -> List.of(totals.apply(in).get(0).sum());
    for (ArrayFunction f : List.of(grad(through), jacobian(through), compile(grad(through)))) {
      assertFails(TraceException.class, () -> f.call(of(1, 2)), "totals", "gradient");
    }
    ArrayFunction beside =
        in -> List.of(totals.call(in.get(0).stopGradient()).get(0).mul(in.get(0)).sum());
    assertValues(grad(beside).call(of(1, 2)).get(0), 1, 3);
  }

  @Test
  void itsExceptionReachesTheCallerAsItselfWithNothingAssigned() {
    IllegalStateException own = new IllegalStateException("mine");
    Operator picky =
        Operator.named("picky")
            .outputs(in -> in)
            .kernel(
                (in, out, scratch) -> {
                  if (in.get(0).getDouble(0) < 0) {
                    throw own;
                  }
                })
            .build();
    NDArray count = of(0);
    ArrayFunction step =
        in -> {
          count.assign(count.add(1));
          return Control.scan(picky, List.of(), in).outputs();
        };
    CompiledFunction compiled = compile(step);
    compiled.call(of(1, 2));
    assertSame(own, assertThrows(IllegalStateException.class, () -> compiled.call(of(1, -2))));
    assertValues(count, 1);
    for (ArrayFunction f : List.of(picky, vmap(picky), Way.DEFERRED.of(picky))) {
      assertSame(own, assertThrows(IllegalStateException.class, () -> f.call(of(-1))));
    }
    Operator refusing =
        Operator.named("refusing")
            .outputs(
                in -> {
                  throw own;
                })
            .kernel((in, out, scratch) -> {})
            .build();
    assertSame(own, assertThrows(IllegalStateException.class, () -> compile(refusing).call(count)));
  }

  @Test
  void aSavedSymbolNamesItAndLoadingBindsIt() throws IOException {
    List<Operator> both = differentiable();
    Operator totals = both.get(0);
    NDArray x = of(1, 2, 3);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (Deferred deferred = Deferred.open()) {
      Symbol symbol = deferred.symbol(Map.of("x", x), Map.of("y", totals.call(x).get(0).sum()));
      assertMentions(symbol.toString(), "totals");
      symbol.save(file);
      assertFails(
          ArgumentException.class, () -> Onnx.save(new ByteArrayOutputStream(), symbol), "totals");
    }
    byte[] bytes = file.toByteArray();
    assertFails(
        FormatException.class, () -> Symbol.load(new ByteArrayInputStream(bytes)), "totals");
    assertFails(
        ArgumentException.class,
        () ->
            Symbol.load(new ByteArrayInputStream(bytes), List.of(totals, differentiable().get(0))),
        "two of the operators");
    Symbol loaded = Symbol.load(new ByteArrayInputStream(bytes), both).to(device());
    assertValues(loaded.run(Map.of("x", of(1, 1))).get("y"), 3);
    assertValues(
        grad(in -> List.of(loaded.run(Map.of("x", in.get(0))).get("y"))).call(x).get(0), 3, 2, 1);
  }

  @Test
  void whatCallsItKeepsItAliveAndNothingElseDoes() throws InterruptedException {
    List<WeakReference<Operator>> made = new ArrayList<>();
    ArrayFunction fresh =
        in -> {
          Operator totals = totals("totals", false).build();
          made.add(new WeakReference<>(totals));
          return totals.apply(in).subList(0, 1);
        };
    ResourceScope.run(
        () -> {
          NDArray x = of(1, 2);
          CompiledFunction compiled = compile(fresh);
          compiled.call(x);
          NDArray pending;
          Symbol symbol;
          try (Deferred deferred = Deferred.open()) {
            pending = fresh.call(x).get(0);
          }
          NDArray earlier;
          try (Deferred deferred = Deferred.open()) {
            earlier = fresh.call(x).get(0);
          }
          try (Deferred deferred = Deferred.open()) {
            NDArray y = fresh.call(x).get(0).add(earlier);
            symbol = deferred.symbol(Map.of("x", x), Map.of("y", y)).to(device());
            y.close();
            earlier.close();
          }
          System.gc();
          assertValues(pending, 1, 3);
          assertValues(compiled.call(x).get(0), 1, 3);
          assertValues(symbol.run(Map.of("x", x)).get("y"), 2, 6);
        });
    collectUntil(() -> made.stream().allMatch(reference -> reference.get() == null));
  }

  @Test
  void aPlanSharesScratchBetweenOperators() {
    Operator totals = totals("totals", false).build();
    NDArray x = ND.ones(device(), DType.FLOAT64, 4096);
    Plan once = compile(totals).plan(x);
    Plan twice = compile(in -> totals.call(totals.apply(in).get(0))).plan(x);
    assertMentions(once.toString(), "totals");
    assertEquals(2, once.scratchSlots().size());
    assertTrue(once.scratchBytes() >= 4096 * 8 + 100);
    assertEquals(once.scratchSlots(), twice.scratchSlots());
  }
}
