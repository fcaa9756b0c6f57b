package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import dev.tenure.internal.bridge.Batch;
import java.util.List;

/**
 * Branches and loops that depend on arrays, and that can be compiled, saved and differentiated.
 *
 * <pre>{@code
 * // Running totals: each turn adds one row to the state, and gives the new state as its output too.
 * Control.Scanned totals =
 *     Control.scan(
 *         in -> {
 *           NDArray sum = in.get(0).add(in.get(1));
 *           return List.of(sum, sum);
 *         },
 *         List.of(ND.zeros(3)),
 *         List.of(rows));
 * }</pre>
 *
 * <p>In eager code a function is called each time that it is needed. Under {@link
 * Transforms#compile}, {@link Transforms#grad} or a {@link Deferred}, each function is traced once,
 * as a compiled function is. Reading one of its arrays then throws {@link TraceException}.
 *
 * <p>Either way, a function may capture arrays, assign to them, and draw from a generator. It may
 * also {@code set} the arrays that it is given, which leaves the caller's as they were. All results
 * are new arrays in the current scope.
 */
public final class Control {
  private Control() {}

  /**
   * The results of a {@link #scan}.
   *
   * @param state the state after the last turn
   * @param outputs each output of every turn, stacked on axis 0
   */
  public record Scanned(List<NDArray> state, List<NDArray> outputs) {
    /** Keeps copies of the lists. */
    public Scanned {
      state = List.copyOf(state);
      outputs = List.copyOf(outputs);
    }
  }

  /**
   * Returns what {@code then} gives for {@code operands} if the one element of {@code test} is
   * nonzero, and else what {@code otherwise} gives. The other branch does not run.
   *
   * <p>Where they are traced, both must give as many arrays, with the same dtypes and ranks.
   *
   * @throws ShapeException if {@code test} has not exactly one element
   */
  public static List<NDArray> cond(
      NDArray test, ArrayFunction then, ArrayFunction otherwise, List<NDArray> operands) {
    requireNonNull(test, "the test is null");
    requireNonNull(then, "the first branch is null");
    requireNonNull(otherwise, "the second branch is null");
    List<NDArray> given = Batch.snapshot(operands, "operands");
    return Deferred.isActive()
        ? RecordedControl.cond(test, then, otherwise, given)
        : ResourceScope.using(() -> EagerControl.cond(test, then, otherwise, given));
  }

  /**
   * Replaces {@code state} by what {@code body} gives for it, as long as the one element that
   * {@code test} gives for it is nonzero. Returns the last state.
   *
   * @throws ArgumentException if {@code test} gives not one array, or {@code body} not one for each
   *     of the state
   * @throws DTypeException if a turn changes a dtype of the state
   * @throws ShapeException if a turn changes a shape of the state, or the test's array has not
   *     exactly one element
   */
  public static List<NDArray> whileLoop(
      ArrayFunction test, ArrayFunction body, List<NDArray> state) {
    requireNonNull(test, "the test is null");
    requireNonNull(body, "the body is null");
    List<NDArray> first = Batch.snapshot(state, "arrays of the state");
    ArrayFunction verdict = giving(test, 1, 1, "whileLoop: the test must give one array");
    int count = first.size();
    ArrayFunction turn =
        giving(
            body, count, count, "whileLoop: the body must give the state's " + count + " arrays");
    return Deferred.isActive()
        ? RecordedControl.whileLoop(verdict, turn, first)
        : ResourceScope.using(() -> EagerControl.whileLoop(verdict, turn, first));
  }

  /**
   * Calls {@code step} once for each position along axis 0 of the {@code sequences}. It takes the
   * state, then one slice of each sequence. It gives the new state, then its outputs.
   *
   * <p>With sequences of length 0, even eager code traces {@code step}, to find the shapes of its
   * outputs.
   *
   * @throws ArgumentException if there is no sequence, or {@code step} gives fewer arrays than the
   *     state has
   * @throws DTypeException if a turn changes a dtype of the state or of an output
   * @throws ShapeException if a turn changes such a shape, or the sequences differ in length
   */
  public static Scanned scan(ArrayFunction step, List<NDArray> state, List<NDArray> sequences) {
    requireNonNull(step, "the step is null");
    List<NDArray> first = Batch.snapshot(state, "arrays of the state");
    List<NDArray> given = Batch.snapshot(sequences, "sequences");
    if (given.isEmpty()) {
      throw new ArgumentException(
          "scan: there must be a sequence, which decides the number of turns. Pass ND.arange(n).");
    }
    int count = first.size();
    ArrayFunction turn =
        giving(
            step,
            count,
            Integer.MAX_VALUE,
            "scan: the step must give the state's " + count + " arrays first");
    List<NDArray> results =
        Deferred.isActive()
            ? RecordedControl.scan(turn, first, given)
            : ResourceScope.using(() -> EagerControl.scan(turn, first, given));
    return new Scanned(results.subList(0, count), results.subList(count, results.size()));
  }

  /** Returns {@code function}, with a check on the number of its outputs. */
  private static ArrayFunction giving(ArrayFunction function, int least, int most, String rule) {
    return inputs -> {
      List<NDArray> outputs = Transforms.outputsOf(function, inputs);
      if (outputs.size() < least || outputs.size() > most) {
        throw new ArgumentException(rule + ", but it gave " + outputs.size());
      }
      return outputs;
    };
  }
}
