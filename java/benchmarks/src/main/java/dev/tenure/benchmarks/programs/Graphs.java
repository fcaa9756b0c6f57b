package dev.tenure.benchmarks.programs;

import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT64;
import static dev.tenure.Index.all;
import static dev.tenure.Index.at;
import static dev.tenure.Index.newAxis;
import static dev.tenure.benchmarks.programs.Programs.program;
import static dev.tenure.benchmarks.programs.Programs.repeat;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.programs.Programs.Program;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Networks, as lists of edges or as matrices. */
final class Graphs {
  private Graphs() {}

  private static final Input ENDS = Input.below(20_000, 100_000);

  static final List<Program> ALL =
      List.of(
          program("page-rank", ENDS, ENDS, Graphs::pageRank),
          program("shortest-paths", Input.of(150, 150).between(1, 100), Graphs::shortestPaths),
          program("breadth-first", ENDS, ENDS, Graphs::breadthFirst),
          program("spectral-cut", Input.of(300, 2), Graphs::spectralCut));

  static NDArray pageRank(NDArray from, NDArray to) {
    NDArray degree = from.bincount(null, 20_000).maximum(1);
    NDArray rank = ND.ones(FLOAT64, 20_000);
    repeat(
        20,
        step -> rank.assign(to.bincount(rank.div(degree).get(from), 20_000).mul(0.85).add(0.15)));
    return rank;
  }

  static NDArray shortestPaths(NDArray lengths) {
    NDArray d = lengths.copy();
    repeat(150, k -> d.assign(d.minimum(d.get(all(), at(k), newAxis()).add(d.get(at(k))))));
    return d;
  }

  static NDArray breadthFirst(NDArray from, NDArray to) {
    NDArray depth = ND.ones(INT64, 20_000).negative();
    depth.set(":3", 0);
    repeat(
        10,
        level -> {
          NDArray reached = to.get(depth.get(from).equal(level));
          depth.set(reached.get(depth.get(reached).less(0)), level + 1);
        });
    return depth;
  }

  static NDArray spectralCut(NDArray points) {
    NDArray weights = points.get(":, None").sub(points).norm(2).mul(-4).exp();
    NDArray laplacian = ND.eye(FLOAT64, 300).mul(weights.sum(1)).sub(weights);
    return laplacian.eigh().get(1).get(":, 1").abs();
  }
}
