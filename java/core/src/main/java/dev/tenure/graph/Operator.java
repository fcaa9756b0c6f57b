package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.Action;
import dev.tenure.ArgumentException;
import dev.tenure.ArraySpec;
import dev.tenure.DType;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.NativeOperators;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Scope;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An operation whose kernel is your own JVM code.
 *
 * <pre>{@code
 * Operator cube =
 *     Operator.named("cube")
 *         .outputs(inputs -> inputs)
 *         .kernel((inputs, outputs, scratch) -> {
 *           Elements x = inputs.get(0);
 *           for (long i = 0; i < x.size(); i++) {
 *             outputs.get(0).setDouble(i, Math.pow(x.getDouble(i), 3));
 *           }
 *         })
 *         .gradient((x, y, dy) -> List.of(x.get(0).square().mul(3).mul(dy.get(0))))
 *         .build();
 * }</pre>
 *
 * <p>It runs eagerly, and under {@link Deferred}, {@link Control} and every one of the {@link
 * Transforms}. Its kernel runs on the thread that needs its outputs. Arrays on a GPU are copied to
 * main memory and back. It takes and gives no complex numbers.
 *
 * <p>It holds no native memory, and needs no closing. Any number of threads may call it at once.
 */
public final class Operator implements ArrayFunction {
  /** A rule may call its own operator, whose rule is then recorded too, so far and no deeper. */
  private static final int HIGHEST_DERIVATIVE = 3;

  private static final ThreadLocal<int[]> RULES_BEING_RECORDED =
      ThreadLocal.withInitial(() -> new int[1]);

  private static final AtomicLong IDENTITIES = new AtomicLong();

  /** Says what arrays an operator gives or needs. */
  @FunctionalInterface
  public interface Specs {
    /**
     * Returns them for inputs like these, or throws to refuse the inputs. It must always give the
     * same answer for the same inputs.
     */
    List<ArraySpec> of(List<ArraySpec> inputs);
  }

  /** The computation of an operator. */
  @FunctionalInterface
  public interface Kernel {
    /**
     * Fills the {@code outputs} from the {@code inputs}. Outputs and scratch begin as zeros.
     * Whatever it throws reaches the caller as it is.
     *
     * <p>It should depend on its inputs alone: a plan may skip a call whose outputs are not used,
     * or repeat one. It may call Tenure, whose operations then run at once, in a scope that closes
     * when the kernel returns.
     */
    void run(List<Elements> inputs, List<Elements> outputs, List<Elements> scratch);
  }

  // Native code reads these two, and calls declare and run.
  private final String name;

  @SuppressWarnings("UnusedVariable")
  private final long identity = IDENTITIES.incrementAndGet();

  private final Specs outputs;
  private final Specs scratch;
  private final Kernel kernel;
  private final @Nullable GradientRule rule;

  private Operator(
      String name, Specs outputs, Specs scratch, Kernel kernel, @Nullable GradientRule rule) {
    this.name = name;
    this.outputs = outputs;
    this.scratch = scratch;
    this.kernel = kernel;
    this.rule = rule;
  }

  /** Begins an operator. Plans, messages and saved symbols call it by this name. */
  public static Builder named(String name) {
    if (requireNonNull(name, "the name is null").isBlank()) {
      throw new ArgumentException("an operator's name cannot be blank");
    }
    return new Builder(name);
  }

  /** Returns its name. */
  public String name() {
    return name;
  }

  /** Returns its outputs, which are new arrays in the current scope. */
  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    Recording recording = Recording.current();
    if (recording == null) {
      long arena = Scope.arenaOf(Scope.current());
      return Batch.from(() -> NativeOperators.run(this, arena, Batch.ids(given)));
    }
    recording.hold(List.of(this));
    ArrayFunction call =
        arguments ->
            Batch.from(() -> NativeOperators.record(this, recording.id(), Batch.ids(arguments)));
    int[] depth = RULES_BEING_RECORDED.get();
    if (rule == null || depth[0] == HIGHEST_DERIVATIVE) {
      return call.apply(given);
    }
    depth[0]++;
    try {
      return new CustomGradient(call, rule).apply(given);
    } finally {
      depth[0]--;
    }
  }

  /** Returns the list of its outputs and then that of its scratch, given that of its inputs. */
  @SuppressWarnings("UnusedMethod")
  private long[] declare(long[] words) {
    List<ArraySpec> inputs = readSpecs(LongBuffer.wrap(words));
    LongStream.Builder answer = LongStream.builder();
    isolated(
        () -> {
          writeSpecs(outputs.of(inputs), "outputs", answer);
          writeSpecs(scratch.of(inputs), "scratch", answer);
        });
    return answer.build().toArray();
  }

  /**
   * Runs the kernel on the memory of its inputs, outputs and scratch, which ends with this call.
   */
  @SuppressWarnings("UnusedMethod")
  private @Nullable Void run(long[] words, ByteBuffer[] pieces) {
    Elements.Lease lease = new Elements.Lease();
    try {
      LongBuffer lists = LongBuffer.wrap(words);
      Iterator<ByteBuffer> memory = Arrays.asList(pieces).iterator();
      List<Elements> read = elements(lease, "input", lists, memory);
      List<Elements> written = elements(lease, "output", lists, memory);
      List<Elements> room = elements(lease, "scratch", lists, memory);
      isolated(() -> kernel.run(read, written, room));
      return null;
    } finally {
      // This is no call, so not even a stack overflow can skip it.
      lease.owner = null;
    }
  }

  private List<Elements> elements(
      Elements.Lease lease, String role, LongBuffer lists, Iterator<ByteBuffer> memory) {
    List<ArraySpec> specs = readSpecs(lists);
    Elements[] all = new Elements[specs.size()];
    Arrays.setAll(all, n -> new Elements(lease, name, role, n, specs.get(n), memory));
    return List.of(all);
  }

  /** Keeps the user's code out of the recording and the workspace of the call that runs it. */
  private static void isolated(Action<RuntimeException> code) {
    Mode pause = Mode.pause();
    try (pause) {
      ResourceScope.unscoped(
          () -> {
            ResourceScope.run(code);
            return true;
          });
    }
  }

  /** A list crosses as its length, and then the dtype, the rank and the sizes of each. */
  private static List<ArraySpec> readSpecs(LongBuffer words) {
    ArraySpec[] specs = new ArraySpec[(int) words.get()];
    for (int n = 0; n < specs.length; n++) {
      DType dtype = Native.dtype(words.get());
      long[] sizes = new long[(int) words.get()];
      words.get(sizes);
      specs[n] = ArraySpec.of(dtype, sizes);
    }
    return List.of(specs);
  }

  private void writeSpecs(List<ArraySpec> specs, String what, LongStream.Builder words) {
    Object[] copy =
        requireNonNull(specs, () -> name + ": the list of " + what + " is null").toArray();
    words.add(copy.length);
    for (Object item : copy) {
      ArraySpec spec =
          (ArraySpec) requireNonNull(item, () -> name + ": a spec of " + what + " is null");
      words.add(Native.code(spec.dtype())).add(spec.shape().rank());
      LongStream.of(spec.shape().toArray()).forEach(words);
    }
  }

  @Override
  public String toString() {
    return "operator '" + name + "'";
  }

  /** The parts of an operator. It needs its outputs and its kernel. */
  public static final class Builder {
    private final String name;
    private @Nullable Specs outputs;
    private Specs scratch = inputs -> List.of();
    private @Nullable Kernel kernel;
    private @Nullable GradientRule rule;

    private Builder(String name) {
      this.name = name;
    }

    /** Declares its outputs, of which there must be one at least. */
    public Builder outputs(Specs outputs) {
      this.outputs = requireNonNull(outputs, "the outputs are null");
      return this;
    }

    /** Declares its working memory. A plan shares that between its kernels. */
    public Builder scratch(Specs scratch) {
      this.scratch = requireNonNull(scratch, "the scratch is null");
      return this;
    }

    /** Sets its computation. */
    public Builder kernel(Kernel kernel) {
      this.kernel = requireNonNull(kernel, "the kernel is null");
      return this;
    }

    /**
     * Sets its gradient, which may call other operators. Without one, differentiating through it
     * throws.
     */
    public Builder gradient(GradientRule rule) {
      this.rule = requireNonNull(rule, "the rule is null");
      return this;
    }

    /** Returns the operator. */
    public Operator build() {
      if (outputs == null || kernel == null) {
        throw new ArgumentException(
            "operator '%s' needs %s before build()"
                .formatted(name, outputs == null ? "outputs(...)" : "kernel(...)"));
      }
      return new Operator(name, outputs, scratch, kernel, rule);
    }
  }
}
