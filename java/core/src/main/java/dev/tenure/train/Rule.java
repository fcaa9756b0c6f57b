package dev.tenure.train;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ShapeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The formulas of an optimiser, which are PyTorch's. Each is elementwise, so that it fuses into one
 * pass over a parameter.
 */
sealed interface Rule {
  /** Returns it with another weight decay. */
  Rule withDecay(double weightDecay);

  /** Returns the names of the arrays that it keeps for each parameter. They start as zeros. */
  List<String> moments();

  /** Returns its constants by name. */
  Map<String, Double> settings();

  /** Does the work that all parameters share in step {@code count}. Both arrays have rank 0. */
  Step begin(NDArray learningRate, NDArray count);

  /** One step of a rule. */
  @FunctionalInterface
  interface Step {
    /** Advances the moments, and returns the parameter's next value. All have one dtype. */
    NDArray advance(NDArray parameter, NDArray gradient, List<NDArray> moments);
  }

  record Sgd(double momentum, double weightDecay, boolean nesterov) implements Rule {
    public Sgd(double momentum, double weightDecay) {
      this(momentum, weightDecay, false);
    }

    @Override
    public Rule withDecay(double decay) {
      return new Sgd(momentum, decay, nesterov);
    }

    @Override
    public List<String> moments() {
      return momentum == 0 ? List.of() : List.of("velocity");
    }

    @Override
    public Map<String, Double> settings() {
      return flagged(
          Map.of("momentum", momentum, "weightDecay", weightDecay), "nesterov", nesterov);
    }

    @Override
    public Step begin(NDArray learningRate, NDArray count) {
      return (parameter, gradient, moments) -> {
        NDArray direction = weightDecay == 0 ? gradient : gradient.add(parameter.mul(weightDecay));
        if (momentum != 0) {
          NDArray velocity = moments.get(0);
          velocity.assign(velocity.mul(momentum).add(direction));
          direction = nesterov ? direction.add(velocity.mul(momentum)) : velocity;
        }
        return parameter.sub(direction.mul(learningRate.astype(parameter.dtype())));
      };
    }
  }

  /** Unless its weight decay is {@code decoupled}, it is plain Adam. */
  record AdamW(double beta1, double beta2, double epsilon, double weightDecay, boolean decoupled)
      implements Rule {
    public AdamW(double beta1, double beta2, double epsilon, double weightDecay) {
      this(beta1, beta2, epsilon, weightDecay, true);
    }

    @Override
    public Rule withDecay(double decay) {
      return new AdamW(beta1, beta2, epsilon, decay, decoupled);
    }

    @Override
    public List<String> moments() {
      return List.of("mean", "meanSquare");
    }

    @Override
    public Map<String, Double> settings() {
      return flagged(
          Map.of("beta1", beta1, "beta2", beta2, "epsilon", epsilon, "weightDecay", weightDecay),
          "coupledDecay",
          !decoupled);
    }

    @Override
    public Step begin(NDArray learningRate, NDArray count) {
      // Both bias corrections go into the step size and epsilon, which leaves one division each.
      NDArray root = correction(beta2, count).sqrt();
      NDArray size = learningRate.mul(root).div(correction(beta1, count));
      NDArray floor = root.mul(epsilon);
      NDArray decay = learningRate.mul(-weightDecay).add(1);
      return (parameter, given, moments) -> {
        DType dtype = parameter.dtype();
        boolean isShrunk = decoupled && weightDecay != 0;
        NDArray gradient =
            decoupled || weightDecay == 0 ? given : given.add(parameter.mul(weightDecay));
        NDArray mean = moments.get(0);
        NDArray meanSquare = moments.get(1);
        mean.assign(mean.mul(beta1).add(gradient.mul(1 - beta1)));
        meanSquare.assign(meanSquare.mul(beta2).add(gradient.square().mul(1 - beta2)));
        NDArray direction = mean.div(meanSquare.sqrt().add(floor.astype(dtype)));
        NDArray decayed = isShrunk ? parameter.mul(decay.astype(dtype)) : parameter;
        return decayed.sub(direction.mul(size.astype(dtype)));
      };
    }

    private static NDArray correction(double beta, NDArray count) {
      return ND.sub(1, ND.pow(beta, count));
    }
  }

  /** The user's own. */
  record Custom(UpdateRule rule, List<String> state) implements Rule {
    @Override
    public Rule withDecay(double decay) {
      throw new ArgumentException(
          "weightDecay is no setting of a custom rule. Apply it in the rule.");
    }

    @Override
    public List<String> moments() {
      return state.stream().map(name -> "state." + name).toList();
    }

    @Override
    public Map<String, Double> settings() {
      return Map.of();
    }

    @Override
    public Step begin(NDArray learningRate, NDArray count) {
      return (parameter, gradient, moments) -> {
        DType dtype = parameter.dtype();
        NDArray own = parameter.get(Index.ellipsis());
        NDArray next =
            rule.next(own, gradient, moments, learningRate.astype(dtype), count.astype(dtype));
        if (!requireNonNull(next, "the rule gave null").shape().equals(parameter.shape())) {
          throw new ShapeException(
              "the rule gave shape %s for a parameter of shape %s"
                  .formatted(next.shape(), parameter.shape()));
        }
        return next.astype(dtype);
      };
    }

    @Override
    public String toString() {
      return "Custom" + state;
    }
  }

  /** A flag that is off has no entry, so that checkpoints from before it existed still match. */
  private static Map<String, Double> flagged(
      Map<String, Double> settings, String flag, boolean on) {
    Map<String, Double> all = new HashMap<>(settings);
    if (on) {
      all.put(flag, 1.0);
    }
    return all;
  }
}
