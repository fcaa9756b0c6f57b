package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT64;
import static dev.tenure.Index.at;
import static dev.tenure.benchmarks.programs.Programs.program;

import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Prices, risks and portfolios. */
final class Finance {
  private Finance() {}

  private static final Input RETURNS = Input.of(2500, 50).between(-0.03, 0.03);

  static final List<Program> ALL =
      List.of(
          program(
              "black-scholes",
              Input.of(100_000).between(50, 150),
              Input.of(100_000).between(0.1, 3),
              Finance::blackScholes),
          program("asian-option", Input.of(1).between(95, 96), Finance::asianOption).within(0.1),
          program("binomial-tree", Input.of(1).between(100, 101), Finance::binomialTree),
          program("moving-average", RETURNS, Finance::movingAverage),
          program(
              "least-variance", Input.of(1000, 300).between(-0.03, 0.03), Finance::leastVariance),
          program("rolling-volatility", RETURNS, Finance::rollingVolatility),
          program(
              "expected-shortfall",
              Input.of(100_000, 20),
              Input.of(20),
              Finance::expectedShortfall));

  static NDArray blackScholes(NDArray spot, NDArray years) {
    NDArray spread = years.sqrt().mul(0.2);
    NDArray d = spot.div(100).log().add(years.mul(0.05)).div(spread);
    return spot.mul(normalCdf(d))
        .sub(years.mul(-0.03).exp().mul(100).mul(normalCdf(d.sub(spread))));
  }

  private static NDArray normalCdf(NDArray x) {
    NDArray t = ND.div(1, x.abs().mul(0.33267).add(1));
    NDArray series = t.mul(0.4361836).sub(t.pow(2).mul(0.1201676)).add(t.pow(3).mul(0.937298));
    NDArray tail = x.pow(2).mul(-0.5).exp().mul(0.3989423).mul(series);
    return ND.where(x.greater(0), ND.sub(1, tail), tail);
  }

  static NDArray asianOption(NDArray strike) {
    NDArray moves = Generator.of(1).normal(FLOAT64, 20_000, 52).mul(0.03).add(0.0005);
    return moves.cumulativeSum(1).exp().mul(100).mean(1).sub(strike).maximum(0).mean();
  }

  static NDArray binomialTree(NDArray strike) {
    NDArray prices = ND.pow(1.01, ND.arange(FLOAT64, -500, 501, 2)).mul(100);
    NDArray values = strike.sub(prices).maximum(0);
    for (int step = 0; step < 500; step++) {
      prices = prices.get(":-1").mul(1.01);
      values =
          values.get("1:").mul(0.499).add(values.get(":-1").mul(0.5)).maximum(strike.sub(prices));
    }
    return values;
  }

  static NDArray movingAverage(NDArray returns) {
    NDArray smooth = ND.zerosLike(returns);
    for (int t = 1; t < returns.dim(0); t++) {
      smooth.set(
          new Index[] {at(t)}, smooth.get(at(t - 1)).mul(0.94).add(returns.get(at(t)).mul(0.06)));
    }
    return smooth;
  }

  static NDArray leastVariance(NDArray returns) {
    NDArray centred = returns.sub(returns.mean(0));
    NDArray covariance = centred.transpose().matmul(centred).div(999);
    NDArray weights = covariance.add(ND.eye(FLOAT64, 300).mul(1e-5)).solve(ND.ones(FLOAT64, 300));
    return weights.div(weights.sum());
  }

  static NDArray rollingVolatility(NDArray returns) {
    NDArray logs = returns.add(1).cumulativeProd(0).log().diff(1, 0);
    NDArray sums = logs.cumulativeSum(0);
    NDArray squares = logs.pow(2).cumulativeSum(0);
    NDArray mean = sums.get("20:").sub(sums.get(":-20")).div(20);
    return squares.get("20:").sub(squares.get(":-20")).div(20).sub(mean.pow(2)).mul(252).sqrt();
  }

  static NDArray expectedShortfall(NDArray scenarios, NDArray holdings) {
    NDArray losses = scenarios.matmul(holdings).negative();
    return scenarios.get(losses.greater(losses.quantile(0.975))).mul(holdings).mean(0);
  }
}
