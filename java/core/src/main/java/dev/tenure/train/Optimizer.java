package dev.tenure.train;

import static dev.tenure.train.Ranges.atLeast;
import static dev.tenure.train.Ranges.fraction;
import static dev.tenure.train.Ranges.nonNegative;
import static dev.tenure.train.Ranges.positive;
import static java.util.Objects.requireNonNull;

import dev.tenure.Action;
import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ResourceHolder;
import dev.tenure.ResourceScope;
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
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /** Begins Adam, by default with betas of 0.9 and 0.999, epsilon 1e-8 and no weight decay. */
  public static Builder adam(double learningRate) {
    return new Builder(new Rule.AdamW(0.9, 0.999, 1e-8, 0, false), learningRate);
  }

  /**
   * Begins an optimiser with your own rule. For each parameter it keeps one array under each name
   * in {@code state}. The names differ, and have no dot.
   */
  public static Builder custom(double learningRate, List<String> state, UpdateRule rule) {
    List<String> names = List.copyOf(state);
    if (names.stream().filter(name -> !name.contains(".")).distinct().count() < names.size()) {
      throw new ArgumentException("custom: the names " + names + " must differ, and have no dot");
    }
    return new Builder(
        new Rule.Custom(requireNonNull(rule, "the rule is null"), names), learningRate);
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
    List<Parameter> parameters = state.parameters();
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
          // Scaling would have to be undone, so the true loss goes along as an extra.
          return Stream.concat(Stream.of(scaled(outputs.get(0))), outputs.stream()).toList();
        };
    return ResourceScope.using(
        () -> {
          // A gradient has the dtype of its input, and could overflow or vanish in 16 bits.
          List<NDArray> inputs = parameters.stream().map(Parameter::widened).toList();
          List<NDArray> results = Transforms.valueAndGrad(objective).apply(inputs);
          int loss = 1 + inputs.size();
          advance.apply(results.subList(1, loss));
          return new Step(
              results.get(loss), List.copyOf(results.subList(loss + 1, results.size())));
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
   * throws, nothing has changed. Where the loss is scaled, they are those of the {@link #scaled}
   * loss.
   */
  public void update(Map<String, NDArray> gradients) {
    checkOpen();
    List<NDArray> ordered = NamedArrays.gradients(gradients, state.parameters());
    // A parameter may be given as a gradient, but a compiled function cannot take what it assigns.
    ResourceScope.run(
        () -> advance.apply(ordered.stream().map(g -> g.get(Index.ellipsis())).toList()));
  }

  /**
   * Takes a step on the gradients that have been {@linkplain Builder#accumulate accumulated} since
   * the last one, if there are any.
   */
  public void flush() {
    checkOpen();
    if (state.settings().accumulates()) {
      advance.call();
    }
  }

  /**
   * Returns a new array of {@code loss} times the {@linkplain Builder#scaleLoss scale}, whose
   * gradient {@link #update} takes. {@link #minimize} does this itself.
   */
  public NDArray scaled(NDArray loss) {
    checkOpen();
    if (!state.settings().scales() || !loss.dtype().isFloat()) {
      return loss.get(Index.ellipsis());
    }
    return ResourceScope.using(
        () -> loss.mul(state.scale().astype(Parameter.working(loss)).to(loss.device())));
  }

  /**
   * Returns the learning rate of the next step, with its schedule applied. Inside a compiled
   * function it is read only once, when that is traced.
   */
  public double learningRate() {
    checkOpen();
    Group group = state.mainGroup();
    return state.rate().toDouble() * (group.schedule() == null ? 1 : group.factor(steps()));
  }

  /**
   * Changes the learning rate, and returns this optimiser. A compiled step needs no new trace. A
   * schedule multiplies the new rate, and the rates of all groups change in proportion.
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
    return betweenSteps("steps", "count", state.steps()::toLong);
  }

  /**
   * Returns how many steps it has {@linkplain Builder#skipNonFinite skipped}. See {@link #steps}.
   */
  public long skippedSteps() {
    return betweenSteps("skippedSteps", "count", state.skipped()::toLong);
  }

  /** Returns what the next loss is multiplied by, which is 1 unless it is {@link #scaled}. */
  public double lossScale() {
    return betweenSteps("lossScale", "scale", state.scale()::toDouble);
  }

  /**
   * Returns the joint Euclidean norm of the last step's gradients, before they were clipped. It is
   * NaN until there has been a step. See {@link #steps}.
   *
   * @throws ArgumentException unless it was built to {@linkplain Builder#measureNorm measure} that
   */
  public double gradientNorm() {
    if (!state.settings().measures()) {
      throw new ArgumentException(
          "gradientNorm: this optimiser does not measure it. Build it with measureNorm().");
    }
    return betweenSteps("gradientNorm", "norm", state.norm()::toDouble);
  }

  private <T> T betweenSteps(String method, String what, Supplier<T> read) {
    checkOpen();
    try {
      return read.get();
    } catch (TraceException traced) {
      throw new TraceException(
          ("%s: the %s is not known inside a compiled function that takes a step. Call it"
                  + " between the calls of the compiled step.")
              .formatted(method, what));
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
    return state.parameters().stream().map(Parameter::value).toList();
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
    String text = state.mainGroup().rule() + " of " + state.parameters().size() + " parameters";
    return isClosed() ? text + " <closed>" : text;
  }

  /** An optimiser's settings. One that is out of range, or not its own, is an argument error. */
  public static final class Builder {
    private final double learningRate;
    private final List<Group> groups = new ArrayList<>();
    private Rule rule;
    private @Nullable Schedule schedule;
    private Settings settings = Settings.PLAIN;

    private Builder(Rule rule, double learningRate) {
      this.rule = rule;
      this.learningRate = nonNegative("the learning rate", learningRate);
    }

    /** Sets how much of its velocity SGD keeps from one step to the next, from 0 up to 1. */
    public Builder momentum(double momentum) {
      Rule.Sgd old = sgd("momentum");
      rule = new Rule.Sgd(fraction("momentum", momentum), old.weightDecay(), old.nesterov());
      return this;
    }

    /** As {@link #momentum}, and has SGD look ahead along its velocity, by Nesterov's method. */
    public Builder nesterov(double momentum) {
      rule = new Rule.Sgd(fraction("momentum", momentum), sgd("nesterov").weightDecay(), true);
      return this;
    }

    /** Sets how much Adam keeps of its averages of the gradient and of its square. */
    public Builder betas(double beta1, double beta2) {
      Rule.AdamW old = adam("betas");
      fraction("beta1", beta1);
      fraction("beta2", beta2);
      rule = new Rule.AdamW(beta1, beta2, old.epsilon(), old.weightDecay(), old.decoupled());
      return this;
    }

    /** Sets the positive number that Adam adds to its divisor. */
    public Builder epsilon(double epsilon) {
      Rule.AdamW old = adam("epsilon");
      positive("epsilon", epsilon);
      rule = new Rule.AdamW(old.beta1(), old.beta2(), epsilon, old.weightDecay(), old.decoupled());
      return this;
    }

    /**
     * Sets the weight decay. SGD and Adam add this multiple of a parameter to its gradient. AdamW
     * shrinks the parameter itself, by this fraction times the learning rate.
     */
    public Builder weightDecay(double weightDecay) {
      rule = rule.withDecay(nonNegative("weightDecay", weightDecay));
      return this;
    }

    /** Multiplies the learning rate by a factor that depends on the step. */
    public Builder schedule(Schedule schedule) {
      this.schedule = requireNonNull(schedule, "the schedule is null");
      return this;
    }

    /**
     * Gives the parameters whose names pass a test the rule and the learning rate of {@code own}.
     * They follow its schedule if it has one, and else this one's. A parameter joins the first
     * group that takes it, and each group must get one.
     */
    public Builder group(Predicate<String> names, Builder own) {
      requireNonNull(names, "the test is null");
      if (!own.settings.equals(Settings.PLAIN) || !own.groups.isEmpty()) {
        throw new ArgumentException(
            "group: a group has a rule, a rate and a schedule. Give the rest to the whole"
                + " optimiser.");
      }
      positive("with groups, the optimiser's own learning rate", learningRate);
      groups.add(new Group(names, own.rule, own.learningRate / learningRate, own.schedule));
      return this;
    }

    /** Scales the gradients down whenever their joint Euclidean norm exceeds {@code maxNorm}. */
    public Builder clipNorm(double maxNorm) {
      settings = settings.clippingAt(positive("clipNorm", maxNorm));
      return this;
    }

    /** Has each step measure the {@link #gradientNorm}. One that clips or skips does so anyway. */
    public Builder measureNorm() {
      settings = settings.measuring();
      return this;
    }

    /**
     * Takes one step for so many calls of {@link #minimize} or {@link #update}, on the mean of
     * their gradients.
     */
    public Builder accumulate(int batches) {
      settings = settings.accumulating((int) atLeast(1, "accumulate: the batches", batches));
      return this;
    }

    /** Skips a step in which any gradient is infinite or NaN. It does not count among the steps. */
    public Builder skipNonFinite() {
      settings = settings.skipping();
      return this;
    }

    /** As {@link #scaleLoss(double, long)}, with PyTorch's 65,536 and 2,000. */
    public Builder scaleLoss() {
      return scaleLoss(0x1p16, 2000);
    }

    /**
     * Multiplies the loss by a scale and divides the gradients by it, so that those do not vanish
     * in {@code FLOAT16}. A step whose gradients are not finite is skipped, and halves the scale.
     * So many {@code steps} in a row double it.
     */
    public Builder scaleLoss(double firstScale, long steps) {
      positive("scaleLoss: the scale", firstScale);
      settings = settings.scaling(firstScale, atLeast(1, "scaleLoss: the steps", steps));
      return this;
    }

    /**
     * Returns an optimiser of these float arrays, which joins the current scope. They are on one
     * device, where its state is kept too. Each has one name, and none begins with {@code
     * optimizer.}, which checkpoints reserve.
     */
    public Optimizer build(Map<String, NDArray> parameters) {
      Map<String, NDArray> sorted = NamedArrays.parameters(parameters);
      Optimizer optimizer = Deferred.paused(() -> ResourceScope.unscoped(() -> create(sorted)));
      ResourceScope.current().ifPresent(scope -> scope.add(optimizer));
      return optimizer;
    }

    /** The scope frees what was made if memory runs out. Otherwise the optimiser takes it over. */
    private Optimizer create(Map<String, NDArray> parameters) {
      try (ResourceScope scope = ResourceScope.open()) {
        List<Group> all = new ArrayList<>();
        groups.forEach(group -> all.add(group.orOn(schedule)));
        all.add(new Group(name -> true, rule, 1, schedule));
        State state = State.initial(settings, all, parameters, learningRate);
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

    private Rule.Sgd sgd(String setting) {
      if (!(rule instanceof Rule.Sgd sgd)) {
        throw new ArgumentException(setting + " is a setting of SGD. For AdamW, use betas.");
      }
      return sgd;
    }

    private Rule.AdamW adam(String setting) {
      if (!(rule instanceof Rule.AdamW adam)) {
        throw new ArgumentException(
            setting + " is a setting of Adam and AdamW, and of no other rule");
      }
      return adam;
    }
  }
}
