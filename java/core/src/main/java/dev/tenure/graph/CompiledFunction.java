package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import dev.tenure.internal.Owned;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A function that runs as an optimised plan, in one native call. {@link Transforms#compile} makes
 * one, and says what tracing means for the code in it.
 *
 * <p>Any number of threads may call it at once. They trace different signatures at the same time,
 * and wait for each other's trace of the same one. If nearly every call traces, it logs one warning
 * to the {@link System.Logger} {@code dev.tenure}.
 *
 * <p>Closing it frees its plans, and whatever arrays they alone kept alive.
 */
public final class CompiledFunction extends Owned implements ArrayFunction, NativeResource {
  private static final int PROFILE_RUNS = 10;

  private final ArrayFunction function;
  private final Tracer tracer;

  /** Those that its plans call, which refer to them weakly. */
  private final Set<Operator> operators = ConcurrentHashMap.newKeySet();

  private CompiledFunction(long id, ArrayFunction function, boolean shapeless) {
    super(Handle.Kind.FUNCTION, id);
    this.function = function;
    this.tracer = new Tracer(shapeless);
  }

  static CompiledFunction of(ArrayFunction function, boolean shapeless) {
    long id = Collector.retrying(() -> Native.newCompiled(shapeless));
    return Handle.adopt(
        id,
        made -> new CompiledFunction(made, function, shapeless),
        made -> made.handle,
        Scope.current());
  }

  /**
   * Returns the outputs, which are new arrays in the current scope. If it throws, it has assigned
   * nothing and drawn nothing. Inside a recording, the function's own code is recorded there.
   */
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = checked(inputs);
    if (Deferred.isActive()) {
      return ResourceScope.using(() -> Transforms.aliases(Transforms.outputsOf(function, given)));
    }
    long arena = Scope.arenaOf(Scope.current());
    return Batch.adopt(onceTraced(given, ids -> Native.callCompiled(handle.id(), arena, ids)));
  }

  /**
   * Sets how many traces it keeps, which is 32 at first, and returns this function. Those that were
   * used last stay. Each trace keeps plans for as many sets of sizes.
   */
  public CompiledFunction keepSignatures(int count) {
    if (count < 1) {
      throw new ArgumentException("keepSignatures: the count must be at least 1, not " + count);
    }
    try {
      Native.keepSignatures(handle.id(), count);
      tracer.setKept(count);
      return this;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Lets its plans round differently from the same calls made eagerly, and returns this function.
   * It then fuses layer norm, GELU and attention where they are written out, and folds batch norm
   * into convolutions. Results differ in their last few bits. An imported model is always planned
   * so.
   */
  public CompiledFunction relaxRounding() {
    try {
      Native.relaxRounding(handle.id());
      return this;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Returns how many traces it has made, whether or not it still keeps them. A trace that threw
   * does not count, and nor does a call inside a recording.
   */
  public long traceCount() {
    return tracer.count();
  }

  /**
   * Returns the plan for inputs like these. It does not run it, unless a shape depends on elements:
   * then it computes those, and gives the last part of the plan. It assigns nothing and leaves
   * generators as they were.
   */
  public Plan plan(NDArray... inputs) {
    return new Plan(report(inputs, 0), false);
  }

  /** As {@link #plan}, but runs it ten times, and gives the least time that each kernel took. */
  public Plan profile(NDArray... inputs) {
    return new Plan(report(inputs, PROFILE_RUNS), true);
  }

  private Object[] report(NDArray[] inputs, int runs) {
    List<NDArray> given = checked(Arrays.asList(inputs));
    return Deferred.paused(() -> onceTraced(given, ids -> Native.report(handle.id(), ids, runs)));
  }

  /**
   * Returns this function with a hook, which sees the name and each output of every recorded
   * operation, in order. A whole gradient is one operation, named {@code gradient}.
   *
   * <p>This is for debugging: each call first runs without fusion and keeps every array until the
   * hook has seen them all. The real call follows, so a hook that throws prevents any assignment.
   * Inside a recording, the hook is not called.
   */
  public ArrayFunction withHook(BiConsumer<String, NDArray> hook) {
    requireNonNull(hook, "the hook is null");
    return withInputHook((operation, output, inputs) -> hook.accept(operation, output));
  }

  /** As {@link #withHook}, with a hook that also sees each operation's inputs. */
  public ArrayFunction withInputHook(OperationHook hook) {
    requireNonNull(hook, "the hook is null");
    handle.checkOpen();
    return inputs -> {
      List<NDArray> given = checked(inputs);
      if (!Deferred.isActive()) {
        ResourceScope.run(
            () -> show(onceTraced(given, ids -> Native.observe(handle.id(), ids)), hook));
      }
      return apply(given);
    };
  }

  private static void show(Object[] observation, OperationHook hook) {
    List<NDArray> values = Batch.adopt((long[]) observation[0]);
    long[] outline = (long[]) observation[1];
    for (int step = 2, at = 0; step < observation.length; step++) {
      List<NDArray> outputs = values.subList((int) outline[at], (int) outline[at + 1]);
      int end = at + 3 + (int) outline[at + 2];
      List<NDArray> inputs =
          Arrays.stream(outline, at + 3, end).mapToObj(n -> values.get((int) n)).toList();
      for (NDArray output : outputs) {
        hook.accept((String) observation[step], output, inputs);
      }
      at = end;
    }
  }

  private List<NDArray> checked(List<NDArray> inputs) {
    handle.checkOpen();
    return Batch.snapshot(inputs, "inputs");
  }

  /** Makes a native call that gives null until the function has been traced for these inputs. */
  private <T> T onceTraced(List<NDArray> inputs, Function<long[], @Nullable T> call) {
    Watch.check();
    T result = Batch.<@Nullable T, RuntimeException>fenced(() -> call.apply(Batch.ids(inputs)));
    if (result != null) {
      tracer.noteWarmCall();
      return result;
    }
    Supplier<@Nullable T> again =
        () -> Batch.<@Nullable T, RuntimeException>fenced(() -> call.apply(Batch.ids(inputs)));
    return tracer.<T>traceAndCall(inputs, () -> trace(inputs), again);
  }

  private void trace(List<NDArray> inputs) {
    try (Mode mode = Mode.begin(Recording.Purpose.TRACE)) {
      Recording trace = mode.recording();
      // Once its scope has closed, what the function made can be told from what it captured.
      try (ResourceScope scope = Scope.openForTrace().facade()) {
        List<NDArray> standIns =
            Batch.from(() -> Native.traceInputs(trace.id(), Batch.ids(inputs)));
        Transforms.trace(trace, function, standIns);
      }
      operators.addAll(trace.operators());
      Batch.fenced(
          () -> {
            Native.install(handle.id(), trace.id());
            return trace;
          });
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Takes this function out of its scope, and returns it. */
  public CompiledFunction detach() {
    leaveScope();
    return this;
  }

  @Override
  public void close() {
    handle.close();
  }

  @Override
  public boolean isClosed() {
    return handle.isClosed();
  }

  @Override
  public String toString() {
    return isClosed() ? "compiled " + handle + " <closed>" : "compiled " + handle;
  }
}
