package dev.tenure.graph;

import static dev.tenure.graph.Transforms.aliases;
import static dev.tenure.graph.Transforms.joined;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.Checks;
import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.IndexException;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Seeded programs with views, writes, masks, draws, branches and loops. However they are run, they
 * must give and leave behind what plain Java loops over eager operations do.
 *
 * <p>A program that fails is shrunk and printed. Its first three parameters are its inputs, and it
 * captures the others.
 */
@ExtendWith(NoLeaks.class)
class RandomControlTest {
  private static final int PROGRAMS = Checks.rounds(300, 20_000);

  /** What is compared with the unrolled program. */
  enum Check {
    EAGER,
    COMPILED,
    UNDONE,
    SHAPELESS,
    DEFERRED,
    RELOADED,
    GRADIENT
  }

  @ParameterizedTest
  @EnumSource
  void programsAgreeWithTheirUnrolledForm(Check check) {
    for (int seed = 0; seed < PROGRAMS; seed++) {
      Trial trial = new Trial(check, seed);
      Optional<Throwable> failure = trial.failure();
      if (failure.isPresent()) {
        Class<?> kind = failure.get().getClass();
        trial.program.shrink(() -> trial.failure().filter(kind::isInstance).isPresent());
        throw new AssertionError(
            "seed %s, with n = %s:\n%s".formatted(seed, trial.side, trial.program),
            trial.failure().orElseGet(failure::get));
      }
    }
  }

  private static final class Trial {
    final Check check;
    final int seed;
    final int side;
    final RandomProgram program;

    Trial(Check check, int seed) {
      this.check = check;
      this.seed = seed;
      // Some have matrices of several tiles.
      boolean isLarge = seed % 20 == 19;
      side = isLarge ? 35 : 2 + seed % 3;
      program = new RandomProgram(seed, isLarge ? 1 : 3);
    }

    Optional<Throwable> failure() {
      try (ResourceScope scope = ResourceScope.open()) {
        switch (check) {
          case EAGER -> compareEffects(Way.EAGER::of);
          case COMPILED -> compareEffects(Way.COMPILED::of);
          case UNDONE -> failAtTheEnd();
          case SHAPELESS -> compareSizes(Way.SHAPELESS::of);
          case DEFERRED -> compareEffects(Trial::deferredUntilRead);
          case RELOADED -> compareSizes(Way.RELOADED::of);
          case GRADIENT -> compareGradients();
        }
        return Optional.empty();
      } catch (RuntimeException | AssertionError thrown) {
        return Optional.of(thrown);
      }
    }

    private static ArrayFunction deferredUntilRead(ArrayFunction f) {
      return inputs -> {
        try (Deferred deferred = Deferred.open()) {
          return ResourceScope.using(() -> aliases(f.apply(inputs)));
        }
      };
    }

    /** Later calls have a warm plan, and see what the earlier ones assigned and drew. */
    private void compareEffects(UnaryOperator<ArrayFunction> way) {
      List<NDArray> model = arguments(side);
      List<NDArray> actual = arguments(side);
      Generator modelDraws = Generator.of(seed);
      Generator draws = Generator.of(seed);
      ArrayFunction f =
          way.apply(in -> program.run(Flow.CONTROL, draws, joined(in, actual.subList(3, 6))));
      for (int call = 0; call < 3; call++) {
        // An open view must keep its values. Without one, a write can be made in place.
        try (ResourceScope scope = ResourceScope.open()) {
          List<NDArray> before = call == 1 ? aliases(model) : List.of();
          List<NDArray> views = call == 1 ? aliases(actual) : List.of();
          List<NDArray> expected = program.run(Flow.UNROLLED, modelDraws, model);
          assertAlike("results of call " + call, expected, f.apply(actual.subList(0, 3)));
          assertAlike("arguments after call " + call, model, actual);
          assertAlike("older views", before, views);
          assertEquals(modelDraws.draws(), draws.draws(), "draws");
        }
      }
    }

    /**
     * The index that fails comes from all that the program has written, and so after the writes.
     */
    private void failAtTheEnd() {
      List<NDArray> actual = arguments(side);
      Generator draws = Generator.of(seed);
      ArrayFunction f =
          Transforms.compile(
              in -> {
                List<NDArray> all = joined(in, actual.subList(3, 6));
                List<NDArray> results = program.run(Flow.CONTROL, draws, all);
                NDArray index = RandomProgram.loss(all).astype(DType.INT64).maximum(side);
                return joined(results, List.of(all.get(0).get(index)));
              });
      assertThrows(IndexException.class, () -> f.apply(actual.subList(0, 3)));
      assertAlike("arguments after a failure", arguments(side), actual);
      assertEquals(0, draws.draws(), "draws");
    }

    private void compareSizes(UnaryOperator<ArrayFunction> way) {
      ArrayFunction f = way.apply(pure(Flow.CONTROL));
      // A symbol's draws after a loop stay as they were recorded, however many turns it then takes.
      boolean isFixed = check == Check.RELOADED && program.mayDraw();
      for (int n : isFixed ? new int[] {side} : new int[] {side, side + 1, 2}) {
        assertAlike("at n = " + n, pure(Flow.UNROLLED).apply(arguments(n)), f.apply(arguments(n)));
      }
    }

    private void compareGradients() {
      UnaryOperator<ArrayFunction> slopes =
          f -> Transforms.valueAndGrad(in -> List.of(RandomProgram.loss(f.apply(in))));
      Way way = List.of(Way.values()).get(seed % Way.values().length);
      assertAlike(
          "gradients, " + way,
          slopes.apply(pure(Flow.UNROLLED)).apply(arguments(side)),
          way.of(slopes.apply(pure(Flow.CONTROL))).apply(arguments(side)));
    }

    /** Returns the program with no effects. It also gives what it would have left behind. */
    private ArrayFunction pure(Flow flow) {
      return inputs -> {
        List<NDArray> own = aliases(inputs);
        return joined(program.run(flow, Generator.of(seed), own), own);
      };
    }

    private List<NDArray> arguments(long n) {
      Random random = new Random(31L * seed + 7);
      Generator generator = Generator.of(seed + 1L);
      List<NDArray> arrays = new ArrayList<>();
      for (char kind : RandomProgram.PARAMETERS.toCharArray()) {
        Shape shape = kind == 'M' ? Shape.of(n, n) : kind == 'V' ? Shape.of(n) : Shape.of();
        arrays.add(
            ResourceScope.using(
                () -> {
                  NDArray x = generator.integers(shape, -4, 5).astype(DType.FLOAT64);
                  return switch (random.nextInt(6)) {
                    case 0 -> x.transpose();
                    case 1 -> x.flip();
                    default -> x;
                  };
                }));
      }
      return arrays;
    }
  }

  /** The tolerance matters only where whole numbers have outgrown a double's 53 bits. */
  private static void assertAlike(String what, List<NDArray> expected, List<NDArray> actual) {
    assertEquals(expected.size(), actual.size(), what);
    for (int i = 0; i < expected.size(); i++) {
      double[] values = expected.get(i).toDoubleArray();
      double scale = Arrays.stream(values).map(Math::abs).filter(Double::isFinite).max().orElse(0);
      assertEquals(expected.get(i).shape(), actual.get(i).shape(), what + ", array " + i);
      assertArrayEquals(
          values, actual.get(i).toDoubleArray(), 1e-13 * scale, what + ", array " + i);
    }
  }
}
