package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.DTypeException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Makes functions of functions: faster ones, batched ones, and their derivatives. They nest in any
 * order.
 */
public final class Transforms {
  /** For {@link #vmap(ArrayFunction, int...)}: every example gets the whole of this input. */
  public static final int NO_AXIS = Integer.MIN_VALUE;

  private Transforms() {}

  /**
   * Returns a function that gives what {@code f} does, by running an optimised plan. It joins the
   * current scope.
   *
   * <p>It calls {@code f} only to <em>trace</em> it: once for each set of input dtypes and shapes,
   * of which it {@linkplain CompiledFunction#keepSignatures keeps} 32. So Java values that {@code
   * f} captures or computes are constants, and its Java side effects are not repeated. These do
   * hold on every call:
   *
   * <ul>
   *   <li>A captured array or {@link Scalar} has its present value. If you close it, the plans that
   *       exist go on using the value that it had, and tracing for new shapes throws.
   *   <li>{@link NDArray#assign} and {@code set}, on a captured array or an input, take effect.
   *   <li>A captured {@link Generator} makes the draws that it would have made without compiling.
   * </ul>
   *
   * <p>The arrays that {@code f} sees have no values. Reading one, or using it after {@code f} has
   * returned, throws {@link TraceException}.
   */
  public static CompiledFunction compile(ArrayFunction f) {
    return CompiledFunction.of(checked(f), false);
  }

  /**
   * As {@link #compile}, but one trace serves all sizes. It traces {@code f} once for each set of
   * input dtypes, ranks and devices, and again only when a size that {@code f} read has changed.
   *
   * <p>{@link NDArray#dim} reads one size of an array, {@link NDArray#size} their product, and
   * {@link NDArray#shape} all of them. {@link NDArray#unstack} reads the size of its axis.
   */
  public static CompiledFunction compileShapeless(ArrayFunction f) {
    return CompiledFunction.of(checked(f), true);
  }

  /**
   * Returns a function that gives the gradient of the first output of {@code f} for each input.
   * That output must be a float with one element, or the function throws {@link DTypeException} or
   * {@link ShapeException}; and so must the inputs be floats.
   *
   * <p>Unless it is compiled, {@code f} runs on every call, and may read values to decide what to
   * do.
   */
  public static ArrayFunction grad(ArrayFunction f) {
    return new Gradient(checked(f), Choice.all("grad"), false);
  }

  /** As {@link #grad(ArrayFunction)}, for the inputs at the given positions, in that order. */
  public static ArrayFunction grad(ArrayFunction f, int... inputs) {
    return new Gradient(checked(f), Choice.of("grad", inputs), false);
  }

  /**
   * As {@link #grad(ArrayFunction)}, but the function gives the first output of {@code f}, then the
   * gradients, and then any other outputs of {@code f}.
   */
  public static ArrayFunction valueAndGrad(ArrayFunction f) {
    return new Gradient(checked(f), Choice.all("grad"), true);
  }

  /**
   * As {@link #valueAndGrad(ArrayFunction)}, for the inputs at the given positions, in that order.
   */
  public static ArrayFunction valueAndGrad(ArrayFunction f, int... inputs) {
    return new Gradient(checked(f), Choice.of("grad", inputs), true);
  }

  /**
   * Returns the outputs of {@code f}, followed by the product of the {@code cotangents}, one in the
   * shape of each output, with its Jacobian: an array in the shape of each input.
   */
  public static List<NDArray> vjp(ArrayFunction f, List<NDArray> inputs, List<NDArray> cotangents) {
    return Gradient.vjp(
        checked(f), Batch.snapshot(inputs, "inputs"), Batch.snapshot(cotangents, "cotangents"));
  }

  /**
   * Returns a function that gives what {@code f} does, but whose gradient is given by {@code rule}.
   * Any array that needs a gradient must be one of its inputs, and not captured.
   */
  public static ArrayFunction customGradient(ArrayFunction f, GradientRule rule) {
    return new CustomGradient(checked(f), requireNonNull(rule, "the rule is null"));
  }

  /**
   * Returns a function that applies {@code f} to each slice of its inputs along axis 0, and stacks
   * each output on a new axis 0. It runs the operations of {@code f} on the whole batch at once.
   *
   * <p>It traces {@code f} for one example, so the arrays that {@code f} sees have no values.
   * Arrays that {@code f} captures are shared by all examples, and each example gets its own random
   * draws. It throws {@link TraceException} if {@code f} assigns to a captured array, or if a shape
   * depends on an example's elements.
   */
  public static ArrayFunction vmap(ArrayFunction f) {
    return new Mapped(checked(f), null);
  }

  /**
   * As {@link #vmap(ArrayFunction)}, along one axis of each input. A negative one counts from the
   * end, and an input with {@link #NO_AXIS} is shared by all examples.
   */
  public static ArrayFunction vmap(ArrayFunction f, int... axes) {
    return new Mapped(checked(f), axes.clone());
  }

  /**
   * Returns a function that takes the inputs of {@code f} and then a tangent in the shape of each.
   * It gives the outputs of {@code f}, and then how fast each changes as the inputs move along the
   * tangents. The tangent of an input that is not a float is ignored, and that of such an output is
   * zero.
   */
  public static ArrayFunction jvp(ArrayFunction f) {
    return new Tangent(checked(f));
  }

  /**
   * Returns a function that gives the Jacobian of the first output of {@code f} for each input. It
   * has the axes of that output, and then those of the input. All must be real floats.
   */
  public static ArrayFunction jacobian(ArrayFunction f) {
    return new Jacobian(checked(f), Choice.all("jacobian"), 1);
  }

  /** As {@link #jacobian(ArrayFunction)}, for the inputs at the given positions, in that order. */
  public static ArrayFunction jacobian(ArrayFunction f, int... inputs) {
    return new Jacobian(checked(f), Choice.of("jacobian", inputs), 1);
  }

  /**
   * Returns a function that gives the second derivatives of the first output of {@code f}. For
   * {@code n} inputs it gives {@code n * n} arrays. The one at {@code i * n + j} has the axes of
   * the output, then those of input {@code i}, and then those of input {@code j}.
   */
  public static ArrayFunction hessian(ArrayFunction f) {
    return new Jacobian(checked(f), Choice.all("hessian"), 2);
  }

  /** As {@link #hessian(ArrayFunction)}, for the inputs at the given positions, in that order. */
  public static ArrayFunction hessian(ArrayFunction f, int... inputs) {
    return new Jacobian(checked(f), Choice.of("hessian", inputs), 2);
  }

  /**
   * Returns a function that gives what {@code f} does, and keeps none of its intermediate arrays
   * for a gradient. The gradient computes them again, with the same random draws.
   *
   * <p>In a recording it traces {@code f}, so the arrays that {@code f} sees have no values.
   */
  public static ArrayFunction recompute(ArrayFunction f) {
    ArrayFunction body = checked(f);
    return inputs -> {
      List<NDArray> given = Batch.snapshot(inputs, "inputs");
      return Deferred.isActive()
          ? RecordedControl.recompute(body, given)
          : ResourceScope.using(() -> aliases(outputsOf(body, aliases(given))));
    };
  }

  /**
   * Runs {@code body} in the current recording, or else in one whose results are computed at once.
   */
  static List<NDArray> recorded(String transform, Function<Recording, List<NDArray>> body) {
    return ResourceScope.using(
        transform,
        () -> {
          try (Mode mode = Mode.joinOrBegin(Recording.Purpose.GRADIENT)) {
            Recording recording = mode.recording();
            // Temporaries are closed before anything is computed, so that none is stored.
            List<NDArray> pending =
                ResourceScope.using(transform, () -> List.copyOf(body.apply(recording)));
            return mode.isOutermost()
                ? Batch.from(() -> Native.settle(recording.id(), Batch.ids(pending)))
                : pending;
          }
        });
  }

  private static ArrayFunction checked(ArrayFunction f) {
    return requireNonNull(f, "the function is null");
  }

  static List<NDArray> outputsOf(ArrayFunction f, List<NDArray> inputs) {
    return Batch.snapshot(f.apply(inputs), "outputs");
  }

  /** Calls {@code f} on the stand-ins of a trace or a body, and tells that what it returned. */
  static void trace(Recording recording, ArrayFunction f, List<NDArray> standIns) {
    List<NDArray> outputs = outputsOf(f, standIns);
    Batch.fenced(
        () -> {
          Native.traceOutputs(recording.id(), Batch.ids(outputs));
          return outputs;
        });
  }

  static List<NDArray> joined(List<NDArray> first, List<NDArray> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** Returns new arrays with the same values, so that closing a result closes nothing else. */
  static List<NDArray> aliases(List<NDArray> arrays) {
    return arrays.stream().map(array -> array.get(Index.ellipsis())).toList();
  }
}
