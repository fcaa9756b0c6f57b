package dev.tenure.train;

import static java.util.Objects.requireNonNull;

import dev.tenure.Action;
import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ResourceHolder;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.TraceException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Transforms;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.recording.Recording;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Moves parameters against their gradients, by PyTorch's formulas.
 *
 * <pre>{@code
 * Optimizer optimizer = Optimizer.adamW(1e-3).clipNorm(1).build(Map.of("w", w, "b", b));
 * CompiledFunction step = Transforms.compile(batch -> List.of(
 *     optimizer.minimize(() -> batch.get(0).matmul(w).add(b).crossEntropy(batch.get(1)))));
 * }</pre>
 *
 * <p>It assigns to the parameters, which keep their owners. Its own state lies in no workspace, and
 * is freed when it is closed. That includes a {@code FLOAT32} copy of each 16-bit parameter, in
 * which small steps add up, and which follows whatever else is written to the parameter. One thread
 * at a time may train with it.
 */
public final class Optimizer implements NativeResource, ResourceHolder {
  /** What {@link #minimizeWithExtras} gives: the loss, and the other arrays that came with it. */
  public record Step(NDArray loss, List<NDArray> extras) {}

  private final State state;

  /** Fuses the update, and makes it all or nothing, where the caller has not compiled it. */
  private final CompiledFunction advance;

  private boolean hasWarned;

  private Optimizer(State state, CompiledFunction advance) {
    this.state = state;
    this.advance = advance;
  }

  /** Begins stochastic gradient descent, by default with no momentum and no weight decay. */
  public static Builder sgd(double learningRate) {
    return new Builder(new Rule.Sgd(0, 0), learningRate);
  }

  /** Begins AdamW, by default with betas of 0.9 and 0.999, epsilon 1e-8 and weight decay 0.01. */
  public static Builder adamW(double learningRate) {
    return new Builder(new Rule.AdamW(0.9, 0.999, 1e-8, 0.01), learningRate);
  }

  /**
   * Computes a loss from the parameters, takes one step down its gradient, and returns the loss as
   * it was before the step. Everything else that {@code loss} makes is freed.
   *
   * <p>The loss is a float array of one element. Arrays that were computed before this call are
   * constants to it, and a parameter that it does not use has a gradient of zero. The first loss
   * that uses none at all logs a warning to the {@link System.Logger} {@code dev.tenure}.
   */
  public NDArray minimize(Supplier<NDArray> loss) {
    requireNonNull(loss, "the loss is null");
    return minimizeWithExtras(() -> List.of(requireNonNull(loss.get(), "the loss gave null")))
        .loss();
  }

  /**
   * As {@link #minimize}, for a function that gives the loss and then any other arrays, such as
   * predictions. They all have the values that they had before the step.
   */
  public Step minimizeWithExtras(Supplier<List<NDArray>> lossAndExtras) {
    requireNonNull(lossAndExtras, "the loss is null");
    checkOpen();
    List<State.Parameter> parameters = state.parameters();
    ArrayFunction objective =
        watched -> {
          // This changes no value, but lets the loss reach its parameters however it likes.
          for (int i = 0; i < watched.size(); i++) {
            parameters.get(i).value().assign(watched.get(i));
          }
          List<NDArray> outputs = Batch.snapshot(lossAndExtras.get(), "outputs");
          if (outputs.isEmpty()) {
            throw new ArgumentException("minimize: the function gave no loss");
          }
          warnIfConstant(outputs.get(0), watched);
          return outputs;
        };
    return ResourceScope.using(
        () -> {
          // A gradient has the dtype of its input, and could overflow or vanish in 16 bits.
          List<NDArray> inputs = parameters.stream().map(State.Parameter::widened).toList();
          List<NDArray> results = Transforms.valueAndGrad(objective).apply(inputs);
          int extras = 1 + inputs.size();
          advance.apply(results.subList(1, extras));
          return new Step(results.get(0), List.copyOf(results.subList(extras, results.size())));
        });
  }

  private void warnIfConstant(NDArray loss, List<NDArray> watched) {
    if (!hasWarned && !Recording.dependsOn(loss, watched)) {
      hasWarned = true;
      System.getLogger("dev.tenure")
          .log(
              Level.WARNING,
              "minimize: the loss uses no parameter of this optimiser, so every gradient is zero"
                  + " and nothing is learnt. Compute the whole loss inside the function that"
                  + " minimize is given, from the same arrays that the optimiser was built with.");
    }
  }

  /**
   * Takes one step, given a float gradient of the same name and shape for each parameter. If it
   * throws, nothing has changed.
   */
  public void update(Map<String, NDArray> gradients) {
    checkOpen();
    SortedMap<String, NDArray> unused = floatsByName(gradients, "update", "gradient");
    List<NDArray> ordered = new ArrayList<>();
    for (State.Parameter parameter : state.parameters()) {
      NDArray gradient = unused.remove(parameter.name());
      if (gradient == null) {
        throw new ArgumentException("update: parameter '" + parameter.name() + "' has no gradient");
      }
      if (!gradient.shape().equals(parameter.value().shape())) {
        throw new ShapeException(
            "update: parameter '%s' has shape %s, but its gradient has %s"
                .formatted(parameter.name(), parameter.value().shape(), gradient.shape()));
      }
      ordered.add(gradient);
    }
    if (!unused.isEmpty()) {
      throw new ArgumentException("update: there are no parameters named " + unused.keySet());
    }
    // A parameter may be given as a gradient, but a compiled function cannot take what it assigns.
    ResourceScope.run(
        () -> advance.apply(ordered.stream().map(g -> g.get(Index.ellipsis())).toList()));
  }

  /**
   * Returns the learning rate of the next step. Inside a compiled function it is read only once,
   * when that is traced.
   */
  public double learningRate() {
    checkOpen();
    return state.rate().toDouble();
  }

  /**
   * Changes the learning rate, and returns this optimiser. A compiled step needs no new trace.
   *
   * @throws TraceException inside a compiled function. Call it between steps.
   */
  public Optimizer setLearningRate(double learningRate) {
    checkOpen();
    Recording.refuseInTrace(
        "setLearningRate",
        "Call it between the calls of the compiled step, which then uses the new rate.");
    state.rate().set(nonNegative("the learning rate", learningRate));
    return this;
  }

  /**
   * Returns how many steps it has taken, those before a restored checkpoint included. Call it
   * between steps: inside a compiled function it is read only once, or refused after a step.
   */
  public long steps() {
    checkOpen();
    try {
      return state.steps().toLong();
    } catch (TraceException traced) {
      throw new TraceException(
          "steps: the count is not known inside a compiled function that takes a step. Call it"
              + " between the calls of the compiled step.");
    }
  }

  /**
   * Writes one safetensors file with the parameters under their names, this optimiser's state and
   * learning rate, the positions of any generators that the run draws from, and a checksum.
   */
  public void save(Path file, Generator... generators) throws IOException {
    onFile("save", () -> new Checkpoint(file, state, List.of(generators)).save());
  }

  /**
   * Assigns what {@link #save} wrote to the parameters, this optimiser and the generators, so that
   * the run goes on exactly as it would have. If it throws, nothing has changed.
   *
   * @throws FormatException if the file is damaged, or was saved with other parameters, settings or
   *     number of generators
   */
  public void restore(Path file, Generator... generators) throws IOException {
    onFile("restore", () -> new Checkpoint(file, state, List.of(generators)).restore());
  }

  private void onFile(String what, Action<IOException> action) throws IOException {
    checkOpen();
    if (Deferred.isActive()) {
      throw new TraceException(
          what
              + " cannot be recorded. Call it between steps, outside compile, grad, minimize and"
              + " Deferred.");
    }
    // A checkpoint would overflow a workspace that was sized for a step.
    ResourceScope.unscoped(
        () -> {
          ResourceScope.run(action);
          return true;
        });
  }

  private void checkOpen() {
    if (isClosed()) {
      throw new ClosedResourceException(
          "the optimiser is closed. Build it in a scope that lasts as long as the training.");
    }
  }

  /** Returns the parameters, which so survive any scope that this optimiser is returned from. */
  @Override
  public List<NDArray> resources() {
    return state.parameters().stream().map(State.Parameter::value).toList();
  }

  /** Frees its state, but not the parameters. */
  @Override
  public void close() {
    advance.close();
    state.close();
  }

  @Override
  public boolean isClosed() {
    return advance.isClosed();
  }

  @Override
  public String toString() {
    String text = state.rule() + " of " + state.parameters().size() + " parameters";
    return isClosed() ? text + " <closed>" : text;
  }

  /** Sorts them, since the order of a sum decides its last bits, and a map's order can vary. */
  private static SortedMap<String, NDArray> floatsByName(
      Map<String, NDArray> arrays, String operation, String role) {
    SortedMap<String, NDArray> sorted = new TreeMap<>();
    requireNonNull(arrays, () -> "the map of " + role + "s is null")
        .forEach(
            (name, array) -> {
              requireNonNull(name, () -> "the name of a " + role + " is null");
              requireNonNull(array, () -> role + " '" + name + "' is null");
              if (!array.dtype().isFloat()) {
                throw new DTypeException(
                    "%s: %s '%s' must be a float, not %s"
                        .formatted(operation, role, name, array.dtype()));
              }
              sorted.put(name, array);
            });
    return sorted;
  }

  private static double nonNegative(String what, double value) {
    return require(value >= 0 && Double.isFinite(value), what, "finite and at least 0", value);
  }

  private static double require(boolean holds, String what, String range, double value) {
    if (!holds) {
      throw new ArgumentException(what + " must be " + range + ", not " + value);
    }
    return value;
  }

  /** An optimiser's settings. One that is out of range, or not its own, is an argument error. */
  public static final class Builder {
    private final double learningRate;
    private Rule rule;
    private double maxNorm = State.UNCLIPPED;

    private Builder(Rule rule, double learningRate) {
      this.rule = rule;
      this.learningRate = nonNegative("the learning rate", learningRate);
    }

    /** Sets how much of its velocity SGD keeps from one step to the next, from 0 up to 1. */
    public Builder momentum(double momentum) {
      if (!(rule instanceof Rule.Sgd sgd)) {
        throw new ArgumentException("momentum is a setting of SGD. For AdamW, use betas.");
      }
      rule = new Rule.Sgd(fraction("momentum", momentum), sgd.weightDecay());
      return this;
    }

    /** Sets how much AdamW keeps of its averages of the gradient and of its square. */
    public Builder betas(double beta1, double beta2) {
      Rule.AdamW old = adamW("betas");
      rule =
          new Rule.AdamW(
              fraction("beta1", beta1), fraction("beta2", beta2), old.epsilon(), old.weightDecay());
      return this;
    }

    /** Sets the positive number that AdamW adds to its divisor. */
    public Builder epsilon(double epsilon) {
      Rule.AdamW old = adamW("epsilon");
      rule =
          new Rule.AdamW(old.beta1(), old.beta2(), positive("epsilon", epsilon), old.weightDecay());
      return this;
    }

    /**
     * Sets the weight decay. SGD adds this multiple of a parameter to its gradient. AdamW shrinks
     * the parameter itself, by this fraction times the learning rate.
     */
    public Builder weightDecay(double weightDecay) {
      nonNegative("weightDecay", weightDecay);
      if (rule instanceof Rule.Sgd sgd) {
        rule = new Rule.Sgd(sgd.momentum(), weightDecay);
      } else if (rule instanceof Rule.AdamW old) {
        rule = new Rule.AdamW(old.beta1(), old.beta2(), old.epsilon(), weightDecay);
      }
      return this;
    }

    /** Scales the gradients down whenever their joint Euclidean norm exceeds {@code maxNorm}. */
    public Builder clipNorm(double maxNorm) {
      this.maxNorm = positive("clipNorm", maxNorm);
      return this;
    }

    /**
     * Returns an optimiser of these float arrays, which joins the current scope. They are on one
     * device, where its state is kept too. Each has one name, and none begins with {@code
     * optimizer.}, which checkpoints reserve.
     */
    public Optimizer build(Map<String, NDArray> parameters) {
      Map<String, NDArray> sorted = floatsByName(parameters, "build", "parameter");
      checkParameters(sorted);
      Optimizer optimizer = Deferred.paused(() -> ResourceScope.unscoped(() -> create(sorted)));
      ResourceScope.current().ifPresent(scope -> scope.add(optimizer));
      return optimizer;
    }

    /** The scope frees what was made if memory runs out. Otherwise the optimiser takes it over. */
    private Optimizer create(Map<String, NDArray> parameters) {
      try (ResourceScope scope = ResourceScope.open()) {
        State state = State.initial(rule, maxNorm, parameters, learningRate);
        CompiledFunction advance =
            Transforms.compile(
                gradients -> {
                  state.advance(gradients);
                  return List.of();
                });
        scope.moveToOuter(List.of(state, advance));
        return new Optimizer(state, advance);
      }
    }

    private static void checkParameters(Map<String, NDArray> parameters) {
      if (parameters.isEmpty()) {
        throw new ArgumentException("build: there are no parameters to optimise");
      }
      Map.Entry<String, NDArray> first = parameters.entrySet().iterator().next();
      IdentityHashMap<NDArray, String> names = new IdentityHashMap<>();
      parameters.forEach(
          (name, array) -> {
            if (name.startsWith(Checkpoint.PREFIX)) {
              throw new ArgumentException(
                  "build: checkpoints reserve names like '" + name + "'. Choose another.");
            }
            if (!array.device().equals(first.getValue().device())) {
              throw new DeviceException(
                  "build: '%s' is on %s, but '%s' is on %s. Give each device an optimiser."
                      .formatted(first.getKey(), first.getValue().device(), name, array.device()));
            }
            String other = names.put(array, name);
            if (other != null) {
              throw new ArgumentException(
                  "build: '%s' and '%s' are the same array. Give a shared parameter one name."
                      .formatted(other, name));
            }
          });
    }

    private Rule.AdamW adamW(String setting) {
      if (!(rule instanceof Rule.AdamW adamW)) {
        throw new ArgumentException(setting + " is a setting of AdamW, not of SGD");
      }
      return adamW;
    }

    private static double fraction(String what, double value) {
      return require(value >= 0 && value < 1, what, "at least 0 and below 1", value);
    }

    private static double positive(String what, double value) {
      return require(value > 0 && Double.isFinite(value), what, "finite and above 0", value);
    }
  }
}
