package dev.tenure.train;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import java.util.List;
import java.util.Map;

/**
 * The formulas of an optimiser, which are PyTorch's. Each is elementwise, so that it fuses into one
 * pass over a parameter.
 */
sealed interface Rule {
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

  record Sgd(double momentum, double weightDecay) implements Rule {
    @Override
    public List<String> moments() {
      return momentum == 0 ? List.of() : List.of("velocity");
    }

    @Override
    public Map<String, Double> settings() {
      return Map.of("momentum", momentum, "weightDecay", weightDecay);
    }

    @Override
    public Step begin(NDArray learningRate, NDArray count) {
      return (parameter, gradient, moments) -> {
        NDArray direction = weightDecay == 0 ? gradient : gradient.add(parameter.mul(weightDecay));
        if (momentum != 0) {
          NDArray velocity = moments.get(0);
          direction = velocity.assign(velocity.mul(momentum).add(direction));
        }
        return parameter.sub(direction.mul(learningRate.astype(parameter.dtype())));
      };
    }
  }

  record AdamW(double beta1, double beta2, double epsilon, double weightDecay) implements Rule {
    @Override
    public List<String> moments() {
      return List.of("mean", "meanSquare");
    }

    @Override
    public Map<String, Double> settings() {
      return Map.of("beta1", beta1, "beta2", beta2, "epsilon", epsilon, "weightDecay", weightDecay);
    }

    @Override
    public Step begin(NDArray learningRate, NDArray count) {
      // Both bias corrections go into the step size and epsilon, which leaves one division each.
      NDArray root = correction(beta2, count).sqrt();
      NDArray size = learningRate.mul(root).div(correction(beta1, count));
      NDArray floor = root.mul(epsilon);
      NDArray decay = learningRate.mul(-weightDecay).add(1);
      return (parameter, gradient, moments) -> {
        DType dtype = parameter.dtype();
        NDArray mean = moments.get(0);
        NDArray meanSquare = moments.get(1);
        mean.assign(mean.mul(beta1).add(gradient.mul(1 - beta1)));
        meanSquare.assign(meanSquare.mul(beta2).add(gradient.square().mul(1 - beta2)));
        NDArray direction = mean.div(meanSquare.sqrt().add(floor.astype(dtype)));
        NDArray decayed = weightDecay == 0 ? parameter : parameter.mul(decay.astype(dtype));
        return decayed.sub(direction.mul(size.astype(dtype)));
      };
    }

    private static NDArray correction(double beta, NDArray count) {
      return ND.sub(1, ND.pow(beta, count));
    }
  }
}
