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
import java.util.List;

/** Series of samples in time. */
final class Signals {
  private Signals() {}

  static final List<Program> ALL =
      List.of(
          program(
                  "fir-filter",
                  Input.of(48_000).as(FLOAT32),
                  Input.of(32).as(FLOAT32),
                  Signals::firFilter)
              .within(1e-5),
          program("spectrogram", Input.of(64_000), Signals::spectrogram),
          program("peaks", Input.of(300_000), Signals::peaks),
          program("kalman", Input.of(200, 2), Signals::kalman),
          program("time-warping", Input.of(60), Input.of(70), Signals::timeWarping));

  static NDArray firFilter(NDArray signal, NDArray taps) {
    NDArray out = ND.zeros(FLOAT32, 48_000 - 32);
    repeat(32, k -> out.assign(out.add(signal.get(slice(k, k - 32)).mul(taps.get(at(k))))));
    return out;
  }

  static NDArray spectrogram(NDArray signal) {
    NDArray n = ND.arange(FLOAT64, 256);
    NDArray frames = signal.get(ND.arange(0, 63_700, 100).get(":, None").add(ND.arange(256)));
    NDArray windowed = frames.mul(ND.sub(0.5, n.mul(2 * Math.PI / 256).cos().mul(0.5)));
    NDArray angles = n.outer(n.get(":129")).mul(2 * Math.PI / 256);
    return windowed
        .matmul(angles.cos())
        .pow(2)
        .add(windowed.matmul(angles.sin()).pow(2))
        .add(1e-3)
        .log10();
  }

  static NDArray peaks(NDArray signal) {
    NDArray smooth = signal.get("2:").add(signal.get("1:-1")).add(signal.get(":-2")).div(3);
    NDArray middle = smooth.get("1:-1");
    NDArray isPeak =
        middle
            .greater(smooth.get("2:"))
            .logicalAnd(middle.greater(smooth.get(":-2")))
            .logicalAnd(middle.greater(0.1));
    return isPeak.nonzero().get(0).diff().bincount();
  }

  static NDArray kalman(NDArray readings) {
    NDArray identity = ND.eye(FLOAT64, 4);
    NDArray motion = identity.add(identity.roll(2, 1).triu().mul(0.1));
    NDArray seen = identity.get(":2");
    NDArray x = ND.zeros(FLOAT64, 4);
    NDArray p = identity.copy();
    repeat(
        200,
        t -> {
          NDArray guess = motion.matmul(x);
          NDArray doubt = motion.matmul(p).matmul(motion.transpose()).add(identity.mul(0.01));
          NDArray noise = seen.matmul(doubt).matmul(seen.transpose()).add(ND.eye(FLOAT64, 2));
          NDArray gain = doubt.matmul(seen.transpose()).matmul(noise.inv());
          x.assign(guess.add(gain.matmul(readings.get(at(t)).sub(seen.matmul(guess)))));
          p.assign(identity.sub(gain.matmul(seen)).matmul(doubt));
        });
    return x;
  }

  static NDArray timeWarping(NDArray first, NDArray second) {
    NDArray cost = first.get(":, None").sub(second).abs();
    for (int i = 1; i < 60; i++) {
      for (int j = 1; j < 70; j++) {
        double best =
            Math.min(cost.get(at(i - 1), at(j)).toDouble(), cost.get(at(i), at(j - 1)).toDouble());
        cost.set(new Index[] {at(i), at(j)}, cost.get(at(i), at(j)).toDouble() + best);
      }
    }
    return cost;
  }
}
