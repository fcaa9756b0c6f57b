package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.Index.at;
import static dev.tenure.Index.slice;
import static dev.tenure.benchmarks.programs.Programs.program;
import static dev.tenure.benchmarks.programs.Programs.repeat;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.ArrayList;
import java.util.List;

/** Classical machine learning, written out by hand. */
final class Learning {
  private Learning() {}

  static final List<Program> ALL =
      List.of(
          program("k-means", Input.of(5000, 8), Learning::kMeans),
          program(
              "logistic-regression",
              Input.of(5000, 30),
              Input.below(2, 5000),
              Learning::logisticRegression),
          program(
              "nearest-neighbours",
              Input.of(2000, 16),
              Input.below(5, 2000),
              Input.of(200, 16),
              Learning::nearestNeighbours),
          program("principal-components", Input.of(2000, 100), Learning::principalComponents),
          program(
                  "backpropagation",
                  Input.of(1280, 64).as(FLOAT32),
                  Input.below(10, 1280),
                  Input.of(74, 100).as(FLOAT32),
                  Learning::backpropagation)
              .within(1e-3),
          program("hidden-markov", Input.of(12, 12), Input.of(500, 12), Learning::hiddenMarkov),
          program("gaussian-mixture", Input.of(4000, 5), Learning::gaussianMixture));

  static NDArray kMeans(NDArray points) {
    NDArray centres = points.get(":10").copy();
    repeat(
        5,
        step -> {
          NDArray labels = points.get(":, None").sub(centres).pow(2).sum(2).argmin(1);
          for (int k = 0; k < 10; k++) {
            centres.set(new Index[] {at(k)}, points.get(labels.equal(k)).mean(0));
          }
        });
    return centres;
  }

  static NDArray logisticRegression(NDArray x, NDArray y) {
    NDArray w = ND.zeros(FLOAT64, 30);
    NDArray losses = ND.zeros(FLOAT64, 40);
    repeat(
        40,
        step -> {
          NDArray z = x.matmul(w);
          losses.set(new Index[] {at(step)}, ND.logaddexp(0, z).sub(y.mul(z)).mean());
          w.assign(
              w.sub(x.transpose().matmul(ND.div(1, z.negative().exp().add(1)).sub(y)).div(5000)));
        });
    return losses;
  }

  static NDArray nearestNeighbours(NDArray known, NDArray labels, NDArray asked) {
    NDArray distances = known.pow(2).sum(1).sub(asked.matmul(known.transpose()).mul(2));
    NDArray votes = labels.get(distances.argsort(1).get(":, :7"));
    return votes.get(":, :, None").equal(ND.arange(5)).sum(1).argmax(1);
  }

  static NDArray principalComponents(NDArray x) {
    NDArray scaled = x.sub(x.mean(0)).div(x.std(0));
    NDArray axes = scaled.svd(false).get(2).get(":10");
    return scaled.sub(scaled.matmul(axes.transpose()).matmul(axes)).norm(1);
  }

  static NDArray backpropagation(NDArray x, NDArray labels, NDArray start) {
    NDArray first = start.get(":64").mul(0.1);
    NDArray second = start.get("64:").transpose().mul(0.1);
    NDArray wanted = ND.eye(FLOAT32, 10).get(labels);
    repeat(
        40,
        step -> {
          Index batch = slice(32L * step, 32L * step + 32);
          NDArray hidden = x.get(batch).matmul(first).maximum(0);
          NDArray logits = hidden.matmul(second);
          NDArray odds = logits.sub(logits.max(new int[] {1}, true)).exp();
          NDArray error = odds.div(odds.sum(new int[] {1}, true)).sub(wanted.get(batch));
          NDArray back = error.matmul(second.transpose()).mul(hidden.greater(0));
          second.assign(second.sub(hidden.transpose().matmul(error).mul(0.003)));
          first.assign(first.sub(x.get(batch).transpose().matmul(back).mul(0.003)));
        });
    return first;
  }

  static NDArray hiddenMarkov(NDArray moves, NDArray evidence) {
    NDArray score = evidence.get("0");
    List<NDArray> pointers = new ArrayList<>();
    for (int t = 1; t < 500; t++) {
      NDArray options = score.get(":, None").add(moves);
      pointers.add(options.argmax(0));
      score = options.max(0).add(evidence.get(at(t)));
    }
    return ND.stack(pointers);
  }

  static NDArray gaussianMixture(NDArray x) {
    NDArray means = x.get(":4").copy();
    NDArray spreads = ND.eye(FLOAT64, 5).tile(4, 1, 1);
    repeat(
        4,
        step -> {
          NDArray gaps = x.get(":, None").sub(means);
          NDArray squares = ND.einsum("nki,kij,nkj->nk", List.of(gaps, spreads.inv(), gaps));
          NDArray odds = squares.add(spreads.det().log()).mul(-0.5).exp();
          NDArray shares = odds.div(odds.sum(new int[] {1}, true));
          NDArray counts = shares.sum(0);
          means.assign(shares.transpose().matmul(x).div(counts.get(":, None")));
          spreads.assign(
              ND.einsum("nk,nki,nkj->kij", List.of(shares, gaps, gaps))
                  .div(counts.get(":, None, None")));
        });
    return means;
  }
}
