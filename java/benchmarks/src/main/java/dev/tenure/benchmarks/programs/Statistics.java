package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT64;
import static dev.tenure.benchmarks.programs.Programs.program;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Summaries of samples and tables. */
final class Statistics {
  private Statistics() {}

  static final List<Program> ALL =
      List.of(
          program("bootstrap", Input.of(1000), Input.below(1000, 500, 1000), Statistics::bootstrap),
          program(
              "group-means", Input.below(5000, 200_000), Input.of(200_000), Statistics::groupMeans),
          program("rank-correlation", Input.of(3000, 30), Statistics::rankCorrelation).within(1e-3),
          program("histogram", Input.of(500_000), Statistics::histogram),
          program("kernel-density", Input.of(4000), Statistics::kernelDensity),
          program("outliers", Input.of(20_000, 12), Statistics::outliers),
          program(
              "metropolis", Input.of(5000), Input.of(5000).between(0, 1), Statistics::metropolis));

  static NDArray bootstrap(NDArray sample, NDArray picks) {
    NDArray resampled = sample.get(picks);
    return resampled.mean(1).div(resampled.std(1)).sort().get("12::475");
  }

  static NDArray groupMeans(NDArray keys, NDArray values) {
    NDArray kept = keys.isin(ND.arange(0, 5000, 50)).logicalNot();
    NDArray groups = keys.get(kept).uniqueInverse().get(1);
    return groups.bincount(values.get(kept)).div(groups.bincount());
  }

  static NDArray rankCorrelation(NDArray table) {
    NDArray ranks = table.argsort(0).argsort(0).astype(FLOAT64);
    NDArray scores = ranks.sub(ranks.mean(0)).div(ranks.std(0));
    return scores.transpose().matmul(scores).div(3000);
  }

  static NDArray histogram(NDArray sample) {
    NDArray edges = ND.linspace(FLOAT64, sample.min().toDouble(), sample.max().toDouble(), 65);
    NDArray bins = edges.searchsorted(sample, "right").sub(1).clip(0, 63);
    return bins.bincount().cumulativeSum().div(sample.size());
  }

  static NDArray kernelDensity(NDArray sample) {
    NDArray width = sample.std().mul(0.2);
    NDArray z = ND.linspace(FLOAT64, -1, 1, 300).get(":, None").sub(sample).div(width);
    return z.pow(2).mul(-0.5).exp().mean(1).div(width.mul(2.5066));
  }

  static NDArray outliers(NDArray table) {
    NDArray distance = table.sub(table.median(0)).abs();
    NDArray cleaned = table.copy();
    cleaned.set(distance.greater(distance.median(0).mul(1.8)), Double.NaN);
    return ND.where(cleaned.isnan(), cleaned.nanmean(0), cleaned);
  }

  static NDArray metropolis(NDArray steps, NDArray draws) {
    NDArray chain = ND.zerosLike(steps);
    for (int i = 1; i < 5000; i++) {
      double now = chain.getDouble(i - 1);
      double next = now + steps.getDouble(i);
      chain.setDouble(i, draws.getDouble(i) < 1 + (now * now - next * next) / 2 ? next : now);
    }
    return chain;
  }
}
