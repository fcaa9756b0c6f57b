package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT64;
import static dev.tenure.DType.UINT8;
import static dev.tenure.Index.at;
import static dev.tenure.Index.slice;
import static dev.tenure.Index.until;
import static dev.tenure.benchmarks.programs.Programs.program;
import static dev.tenure.benchmarks.programs.Programs.repeat;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.ArrayList;
import java.util.List;

/**
 * Programs that were written after the tuning, and never profiled. Once one has been, it belongs
 * with the others.
 */
final class Unseen {
  private Unseen() {}

  private static final Input PHOTO = Input.below(256, 480, 640, 3).as(UINT8);
  private static final Input RETURNS = Input.of(1500, 200).between(-0.02, 0.021);

  static final List<Program> ALL =
      List.of(
          program("pendulums", Input.of(5000), Unseen::pendulums),
          program("epidemic", Input.of(200, 200).between(0, 1), Unseen::epidemic),
          program("poisson", Input.of(120, 120), Unseen::poisson),
          program(
              "bond-yields",
              Input.of(3000, 1).between(1, 8),
              Input.of(3000).between(80, 120),
              Unseen::bondYields),
          program("momentum", RETURNS, Unseen::momentum),
          program(
              "robust-regression", Input.of(8000, 15), Input.of(8000), Unseen::robustRegression),
          program("shuffle-test", Input.of(400), Input.of(1000, 400), Unseen::shuffleTest)
              .within(1e-2),
          program(
              "chi-squared",
              Input.below(40, 400_000),
              Input.below(25, 400_000),
              Unseen::chiSquared),
          program("threshold", PHOTO, Unseen::threshold),
          program("hue", PHOTO, Unseen::hue).within(1e-5),
          program("seam", Input.of(300, 500), Unseen::seam),
          program("autocorrelation", Input.of(20_000), Unseen::autocorrelation),
          program("triangles", Input.of(500, 500), Unseen::triangles),
          program("naive-bayes", Input.of(10_000, 20), Input.below(6, 10_000), Unseen::naiveBayes),
          program("matrix-factors", Input.of(400, 300).between(0, 1), Unseen::matrixFactors));

  static NDArray pendulums(NDArray start) {
    NDArray angle = start.mul(3);
    NDArray speed = ND.zerosLike(start);
    repeat(
        100,
        step -> {
          NDArray force = angle.sin().mul(-9.8).sub(speed.mul(0.1)).add(Math.cos(0.02 * step));
          speed.assign(speed.add(force.mul(0.01)));
          angle.assign(angle.add(speed.mul(0.01)).add(Math.PI).remainder(2 * Math.PI).sub(Math.PI));
        });
    return angle;
  }

  static NDArray epidemic(NDArray frailty) {
    NDArray days = frailty.greater(0.995).astype(INT64);
    NDArray totals = ND.zeros(INT64, 40);
    repeat(
        40,
        day -> {
          NDArray ill = days.greater(0).logicalAnd(days.less(6));
          NDArray p = ill.astype(FLOAT64).pad(1);
          NDArray near =
              p.get("2:, 1:-1")
                  .add(p.get(":-2, 1:-1"))
                  .add(p.get("1:-1, 2:"))
                  .add(p.get("1:-1, :-2"));
          days.set(ill, days.get(ill).add(1));
          days.set(days.equal(0).logicalAnd(near.mul(frailty).greater(0.35)), 1);
          totals.set(new Index[] {at(day)}, ill.sum());
        });
    return totals;
  }

  static NDArray poisson(NDArray charge) {
    NDArray u = ND.zerosLike(charge);
    NDArray changes = ND.zeros(FLOAT64, 150);
    repeat(
        150,
        step -> {
          NDArray inner =
              u.get("2:, 1:-1")
                  .add(u.get(":-2, 1:-1"))
                  .add(u.get("1:-1, 2:"))
                  .add(u.get("1:-1, :-2"))
                  .add(charge.get("1:-1, 1:-1"))
                  .div(4);
          changes.setDouble(step, inner.sub(u.get("1:-1, 1:-1")).abs().max().toDouble());
          u.set("1:-1, 1:-1", inner);
        });
    return changes;
  }

  static NDArray bondYields(NDArray coupons, NDArray prices) {
    NDArray years = ND.arange(FLOAT64, 30).add(1);
    NDArray flows = coupons.add(years.equal(30).mul(100.0));
    NDArray rates = ND.ones(FLOAT64, 3000).mul(0.04);
    repeat(
        8,
        step -> {
          NDArray worth = flows.div(rates.get(":, None").add(1).pow(years));
          rates.assign(
              rates.add(worth.sum(1).sub(prices).mul(rates.add(1)).div(worth.mul(years).sum(1))));
        });
    return rates;
  }

  static NDArray momentum(NDArray returns) {
    NDArray prices = returns.add(1).cumulativeProd(0);
    NDArray order = prices.get("60:-1").div(prices.get(":-61")).argsort(1);
    NDArray next = returns.get("61:");
    NDArray gains =
        next.takeAlongAxis(order.get(":, -20:"), 1)
            .mean(1)
            .sub(next.takeAlongAxis(order.get(":, :20"), 1).mean(1));
    return gains.add(1).cumulativeProd(0);
  }

  static NDArray robustRegression(NDArray x, NDArray noise) {
    NDArray y = x.sum(1).add(noise.pow(5).mul(10));
    NDArray slopes = ND.zeros(FLOAT64, 15);
    repeat(
        10,
        step -> {
          NDArray errors = y.sub(x.matmul(slopes)).abs();
          NDArray scale = errors.median().mul(2);
          NDArray weighted =
              x.mul(ND.where(errors.less(scale), 1.0, scale.div(errors)).get(":, None"))
                  .transpose();
          slopes.assign(weighted.matmul(x).solve(weighted.matmul(y)));
        });
    return slopes;
  }

  static NDArray shuffleTest(NDArray sample, NDArray draws) {
    NDArray shuffled = sample.get(draws.argsort(1));
    return shuffled
        .get(":, :150")
        .mean(1)
        .sub(shuffled.get(":, 150:").mean(1))
        .abs()
        .quantile(0.95);
  }

  static NDArray chiSquared(NDArray first, NDArray second) {
    NDArray seen = first.mul(25).add(second).bincount().reshape(40, 25).astype(FLOAT64);
    NDArray expected = seen.sum(1).outer(seen.sum(0)).div(seen.sum());
    return seen.sub(expected).pow(2).div(expected).sum();
  }

  static NDArray threshold(NDArray photo) {
    NDArray grey = photo.astype(FLOAT64).mean(2).astype(INT64);
    NDArray shares = grey.flatten().bincount(null, 256).astype(FLOAT64).div(grey.size());
    NDArray below = shares.cumulativeSum();
    NDArray means = shares.mul(ND.arange(256)).cumulativeSum();
    NDArray between =
        means.get("-1").mul(below).sub(means).pow(2).div(below.mul(ND.sub(1, below)).add(1e-9));
    return grey.greater(between.argmax()).astype(UINT8).mul(255);
  }

  static NDArray hue(NDArray photo) {
    NDArray rgb = photo.astype(FLOAT32).div(255);
    NDArray r = rgb.get("..., 0");
    NDArray g = rgb.get("..., 1");
    NDArray b = rgb.get("..., 2");
    NDArray most = rgb.max(2);
    NDArray range = most.sub(rgb.min(2)).add(1e-6);
    NDArray others =
        ND.where(most.equal(g), b.sub(r).div(range).add(2), r.sub(g).div(range).add(4));
    NDArray sixths = ND.where(most.equal(r), g.sub(b).div(range), others);
    return ND.stack(List.of(sixths.div(6), range.div(most.add(0.01)), most), 2);
  }

  static NDArray seam(NDArray picture) {
    NDArray cost = picture.diff(1, 0).get(":, 1:").abs().add(picture.diff(1, 1).get("1:").abs());
    repeat(
        298,
        row -> {
          NDArray above = cost.get(at(row));
          NDArray best = above.get(":-2").minimum(above.get("1:-1")).minimum(above.get("2:"));
          Index[] inner = {at(row + 1), slice(1, -1)};
          cost.set(inner, cost.get(inner).add(best));
        });
    return cost.get("-1");
  }

  static NDArray autocorrelation(NDArray series) {
    NDArray centred = series.sub(series.mean());
    List<NDArray> sums = new ArrayList<>();
    for (int lag = 1; lag <= 200; lag++) {
      sums.add(centred.get(Index.from(lag)).mul(centred.get(until(-lag))).mean());
    }
    return ND.stack(sums).div(centred.variance());
  }

  static NDArray triangles(NDArray draws) {
    NDArray upper = draws.greater(0.9).astype(FLOAT64).triu(1);
    NDArray links = upper.add(upper.transpose());
    NDArray degree = links.sum(1);
    return links.matmul(links).mul(links).sum(1).div(degree.mul(degree.sub(1)).maximum(1));
  }

  static NDArray naiveBayes(NDArray x, NDArray labels) {
    List<NDArray> scores = new ArrayList<>();
    for (int label = 0; label < 6; label++) {
      NDArray own = x.get(labels.equal(label));
      NDArray spread = own.variance(0);
      NDArray terms = x.sub(own.mean(0)).pow(2).div(spread).add(spread.log());
      scores.add(terms.sum(1).mul(-0.5).add(Math.log((double) own.dim(0))));
    }
    return ND.stack(scores, 1).argmax(1);
  }

  static NDArray matrixFactors(NDArray table) {
    NDArray w = table.get(":, :12").copy();
    NDArray h = table.get(":12").copy();
    repeat(
        30,
        step -> {
          h.assign(
              h.mul(w.transpose().matmul(table)).div(w.transpose().matmul(w).matmul(h).add(1e-9)));
          w.assign(
              w.mul(table.matmul(h.transpose())).div(w.matmul(h.matmul(h.transpose())).add(1e-9)));
        });
    return table.sub(w.matmul(h)).norm();
  }
}
