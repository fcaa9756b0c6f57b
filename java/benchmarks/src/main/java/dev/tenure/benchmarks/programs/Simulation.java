package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT32;
import static dev.tenure.DType.UINT8;
import static dev.tenure.Index.at;
import static dev.tenure.benchmarks.programs.Programs.program;
import static dev.tenure.benchmarks.programs.Programs.repeat;

import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Physical systems, stepped through time. */
final class Simulation {
  private Simulation() {}

  static final List<Program> ALL =
      List.of(
          program("heat", Input.of(300, 300), Simulation::heat),
          program("n-body", Input.of(200, 3), Input.of(200).between(0.5, 2), Simulation::nBody),
          program("life", Input.mask(0.3, 256, 256), Simulation::life),
          program("mandelbrot", Input.of(300, 400), Input.of(300, 400), Simulation::mandelbrot),
          program("lorenz", Input.of(3, 50), Simulation::lorenz),
          program("wave", Input.of(2000), Simulation::wave),
          program("random-walks", Input.of(1).between(10, 11), Simulation::randomWalks).within(0.1),
          program(
              "ising",
              Input.of(128, 128),
              Input.of(20, 128, 128).between(0, 1),
              Simulation::ising));

  static NDArray heat(NDArray start) {
    NDArray u = start.copy();
    repeat(
        50,
        step -> {
          NDArray centre = u.get("1:-1, 1:-1");
          NDArray around =
              u.get("2:, 1:-1")
                  .add(u.get(":-2, 1:-1"))
                  .add(u.get("1:-1, 2:"))
                  .add(u.get("1:-1, :-2"));
          u.set("1:-1, 1:-1", centre.add(around.sub(centre.mul(4)).mul(0.2)));
        });
    return u;
  }

  static NDArray nBody(NDArray start, NDArray mass) {
    NDArray position = start.copy();
    NDArray velocity = ND.zerosLike(start);
    repeat(
        5,
        step -> {
          NDArray gap = position.get("None, :, :").sub(position.get(":, None, :"));
          NDArray pull = gap.pow(2).sum(2).add(0.01).pow(-1.5).mul(mass);
          velocity.assign(velocity.add(gap.mul(pull.get(":, :, None")).sum(1).mul(0.001)));
          position.assign(position.add(velocity.mul(0.001)));
        });
    return position;
  }

  static NDArray life(NDArray start) {
    NDArray board = start.astype(INT32);
    repeat(
        20,
        step -> {
          NDArray columns = board.add(board.roll(1, 0)).add(board.roll(-1, 0));
          NDArray near = columns.add(columns.roll(1, 1)).add(columns.roll(-1, 1)).sub(board);
          board.assign(
              near.equal(3).logicalOr(board.equal(1).logicalAnd(near.equal(2))).astype(INT32));
        });
    return board;
  }

  static NDArray mandelbrot(NDArray real, NDArray imaginary) {
    NDArray x = ND.zerosLike(real);
    NDArray y = ND.zerosLike(real);
    NDArray count = ND.zerosLike(real);
    repeat(
        20,
        step -> {
          NDArray alive = x.mul(x).add(y.mul(y)).less(4);
          NDArray p = x.get(alive);
          NDArray q = y.get(alive);
          x.set(alive, p.mul(p).sub(q.mul(q)).add(real.get(alive)));
          y.set(alive, p.mul(2).mul(q).add(imaginary.get(alive)));
          count.set(alive, step);
        });
    return count;
  }

  static NDArray lorenz(NDArray start) {
    NDArray state = start.copy();
    repeat(
        100,
        step -> {
          NDArray k1 = slope(state);
          NDArray k2 = slope(state.add(k1.mul(0.005)));
          NDArray k3 = slope(state.add(k2.mul(0.005)));
          NDArray k4 = slope(state.add(k3.mul(0.01)));
          state.assign(state.add(k1.add(k2.mul(2)).add(k3.mul(2)).add(k4).mul(0.01 / 6)));
        });
    return state;
  }

  private static NDArray slope(NDArray state) {
    NDArray x = state.get("0");
    NDArray y = state.get("1");
    NDArray z = state.get("2");
    return ND.stack(
        List.of(y.sub(x).mul(10), x.mul(ND.sub(28, z)).sub(y), x.mul(y).sub(z.mul(8.0 / 3))));
  }

  static NDArray wave(NDArray start) {
    NDArray u = start.copy();
    NDArray before = start.copy();
    repeat(
        500,
        step -> {
          NDArray next = u.mul(2).sub(before);
          next.set("1:-1", next.get("1:-1").add(u.diff(2).mul(0.25)));
          next.set("0", 0);
          next.set("-1", 0);
          before.assign(u);
          u.assign(next);
        });
    return u;
  }

  static NDArray randomWalks(NDArray barrier) {
    NDArray walks = Generator.of(1).normal(FLOAT64, 4000, 250).cumulativeSum(1);
    NDArray beyond = walks.abs().greater(barrier);
    return beyond.astype(UINT8).argmax(1).get(beyond.any(1)).mean();
  }

  static NDArray ising(NDArray start, NDArray draws) {
    NDArray spins = start.sign();
    NDArray sites = ND.arange(128);
    NDArray colour = sites.get(":, None").add(sites).remainder(2);
    repeat(
        20,
        step -> {
          NDArray field =
              spins.roll(1, 0).add(spins.roll(-1, 0)).add(spins.roll(1, 1)).add(spins.roll(-1, 1));
          NDArray accepted = draws.get(at(step)).less(spins.mul(-0.8).mul(field).exp());
          spins.assign(
              ND.where(accepted.logicalAnd(colour.equal(step % 2)), spins.negative(), spins));
        });
    return spins;
  }
}
