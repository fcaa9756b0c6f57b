package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.examples.models.ModelFiles;
import dev.tenure.examples.models.SentenceEncoder;
import dev.tenure.examples.models.TextGenerator;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The operations that are whole programs, in Tenure. Each method prepares one and returns what is
 * timed. programs.py is the peers' counterpart.
 */
final class TenurePrograms {
  private TenurePrograms() {}

  private static final int COMPARED_STEPS = 5;

  /** Makes an operand into positions, labels or tokens. */
  static NDArray integers(NDArray operand) {
    return operand.abs().mul(4096).astype(DType.INT64);
  }

  static Supplier<NDArray> nearest(NDArray a, NDArray b, NDArray query) {
    NDArray index =
        ResourceScope.using(
            () -> {
              NDArray rows = a.expandDims(1).add(b).reshape(-1, query.size());
              return rows.div(rows.vecdot(rows).sqrt().expandDims(1));
            });
    return () -> index.matmul(query.div(query.norm())).topk(10).get(0);
  }

  static Supplier<NDArray> chain(NDArray a, NDArray b) {
    ArrayFunction chain = Transforms.compile(in -> List.of(eightSteps(in.get(0), in.get(1))));
    return () -> chain.call(a, b).get(0);
  }

  private static NDArray eightSteps(NDArray a, NDArray b) {
    return a.mul(b).add(a).relu().mul(0.5).sub(b).abs().add(1).sqrt();
  }

  static Supplier<NDArray> longProgram(NDArray a, NDArray b, NDArray c) {
    ArrayFunction program = recurrence(c.div(4).toDoubleArray());
    return () -> program.call(a, b).get(0);
  }

  static Supplier<NDArray> firstCall(NDArray a, NDArray b, NDArray c) {
    ArrayFunction program = recurrence(c.div(4).toDoubleArray());
    return () -> Transforms.compile(program).call(a, b).get(0);
  }

  private static ArrayFunction recurrence(double[] factors) {
    return in -> {
      NDArray x = in.get(0);
      for (double factor : factors) {
        x = x.mul(factor).add(in.get(1)).abs().sub(in.get(0));
      }
      return List.of(x);
    };
  }

  static Supplier<NDArray> constantMatmul(NDArray a, NDArray b) {
    ArrayFunction product = Transforms.compile(in -> List.of(in.get(0).matmul(b)));
    return () -> product.call(a).get(0);
  }

  /** Gives the next state, from the products of the input and of the state with their weights. */
  interface Cell {
    NDArray next(NDArray state, NDArray ofInput, NDArray ofState);
  }

  static NDArray tanhCell(NDArray state, NDArray ofInput, NDArray ofState) {
    return ofInput.add(ofState).tanh();
  }

  static NDArray gruCell(NDArray state, NDArray ofInput, NDArray ofState) {
    List<NDArray> x = ofInput.split(3, -1);
    List<NDArray> h = ofState.split(3, -1);
    NDArray reset = x.get(0).add(h.get(0)).sigmoid();
    NDArray update = x.get(1).add(h.get(1)).sigmoid();
    NDArray candidate = x.get(2).add(reset.mul(h.get(2))).tanh();
    return candidate.add(update.mul(state.sub(candidate)));
  }

  static Supplier<NDArray> recurrent(Cell cell, NDArray a, NDArray b, NDArray c) {
    NDArray inputWeights = b.div(32);
    NDArray stateWeights = c.div(32);
    ArrayFunction step =
        in -> {
          NDArray state = in.get(0);
          NDArray next =
              cell.next(state, in.get(1).matmul(inputWeights), state.matmul(stateWeights));
          return List.of(next, next);
        };
    List<NDArray> first = List.of(ND.zeros(a.dim(1), c.dim(0)));
    ArrayFunction states = Transforms.compile(in -> Control.scan(step, first, in).outputs());
    return () -> states.call(a).get(0);
  }

  static Supplier<NDArray> setRow(NDArray a, NDArray b, NDArray c) {
    NDArray table = a.copy();
    NDArray position = integers(c).remainder(a.dim(0));
    ArrayFunction write =
        Transforms.compile(in -> List.of(table.set(in.get(0), in.get(1)).get(in.get(0))));
    return () -> write.call(position, b).get(0);
  }

  private record Layer(NDArray weights, NDArray bias) {}

  static Supplier<NDArray> adamWStep(NDArray batch, NDArray b, List<NDArray> matrices) {
    List<Layer> layers = new ArrayList<>();
    Map<String, NDArray> parameters = new HashMap<>();
    for (NDArray matrix : matrices) {
      double inputs = (double) matrix.dim(0);
      Layer layer = new Layer(matrix.div(2 * Math.sqrt(inputs)), ND.zeros(matrix.dim(1)));
      parameters.put("weights" + layers.size(), layer.weights());
      parameters.put("bias" + layers.size(), layer.bias());
      layers.add(layer);
    }
    NDArray labels = integers(b).remainder(matrices.get(matrices.size() - 1).dim(1));
    Optimizer optimizer = Optimizer.adamW(1e-3).build(parameters);
    ArrayFunction step =
        Transforms.compile(
            in ->
                List.of(
                    optimizer.minimize(() -> logits(layers, in.get(0)).crossEntropy(in.get(1)))));

    List<NDArray> losses = new ArrayList<>();
    for (int i = 0; i < COMPARED_STEPS; i++) {
      losses.add(step.call(batch, labels).get(0));
    }
    NDArray compared = ND.stack(losses);
    // A network that had learned its one batch by heart would go on to time subnormal numbers.
    optimizer.setLearningRate(1e-8);
    return () -> {
      step.call(batch, labels);
      return compared;
    };
  }

  private static NDArray logits(List<Layer> layers, NDArray batch) {
    NDArray x = batch;
    for (int i = 0; i < layers.size(); i++) {
      x = (i == 0 ? x : x.relu()).matmul(layers.get(i).weights()).add(layers.get(i).bias());
    }
    return x;
  }

  static Supplier<NDArray> embed(NDArray a) {
    try {
      ArrayFunction model = SentenceEncoder.load(ModelFiles.of(SentenceEncoder.MINI_LM)).function();
      NDArray tokens = integers(a);
      NDArray mask = ND.ones(DType.BOOL, a.shape());
      return () -> model.call(tokens, mask).get(0);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  static Supplier<NDArray> generate(NDArray a, int count) {
    try {
      TextGenerator model = TextGenerator.load(ModelFiles.of(TextGenerator.DISTIL_GPT2));
      long[] prompt = integers(a).toLongArray();
      return () -> ND.array(model.generate(prompt, count, token -> {}));
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }
}
