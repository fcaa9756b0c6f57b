package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.BOOLEAN;
import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.LONG;

import dev.tenure.ND;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Joining, cutting and ordering arrays, and making positions. */
final class ArrangementRows {
  private ArrangementRows() {}

  static void addTo(Rows rows) {
    joins(rows);
    orders(rows);
    positions(rows);
  }

  private static void joins(Rows rows) {
    rows.on(DOUBLE, Case::vector, Case::vector)
        .add("atleast1d", a -> a.atleast1d(), "xp.atleast_1d(a)")
        .add("atleast2d", a -> a.atleast2d(), "xp.atleast_2d(a)")
        .add("atleast3d", a -> a.atleast3d(), "xp.atleast_3d(a)")
        .add("vstack", (a, b) -> ND.vstack(List.of(a, b)), "xp.vstack([a, b])")
        .add("hstack", (a, b) -> ND.hstack(List.of(a, b)), "xp.hstack([a, b])")
        .add("dstack", (a, b) -> ND.dstack(List.of(a, b)), "xp.dstack([a, b])")
        .add("columnStack", (a, b) -> ND.columnStack(List.of(a, b)), "xp.column_stack([a, b])")
        .add(
            "concatFlat",
            (a, b) -> ND.concatFlat(List.of(a, b)),
            "xp.concat([a, b], axis=None)",
            "")
        .add("append", (a, b) -> a.append(b), "xp.append(a, b)", "")
        .add("delete", a -> a.delete(3), "xp.delete(a, 3)", "")
        .add("insert", a -> a.insert(3, 0.5), "xp.insert(a, 3, 0.5)", "")
        .add(
            "arraySplit",
            a -> a.arraySplit(3).get(1),
            "xp.array_split(a, 3)[1]",
            "a.tensor_split(3)[1]")
        .add(
            "slidingWindowView",
            a -> a.slidingWindowView(3),
            "xp.lib.stride_tricks.sliding_window_view(a, 3)",
            "a.unfold(0, 3, 1)");
    rows.on(DOUBLE, Case::matrix, at -> Input.below(at.side(), at.side(), 3))
        .add("rollAxes", a -> a.rollAxes(new int[] {1, 2}, 0, 1), "xp.roll(a, (1, 2), (0, 1))")
        .add(
            "putAlongAxis",
            (a, b) -> a.putAlongAxis(b, 0, 1),
            "xp.put_along_axis(x := a.copy(), b, 0, 1) or x",
            "a.scatter(1, b, 0)");
  }

  private static void orders(Rows rows) {
    rows.on(LONG, Case::keys, Case::keys)
        .add("lexsort", (a, b) -> ND.lexsort(List.of(a, b)), "xp.lexsort([a, b])", "")
        .add(
            "argpartition",
            a -> a.take(a.argpartition(5).get("5")),
            "a[xp.argpartition(a, 5)[5]]",
            "")
        .add("setdiff1d", (a, b) -> a.setdiff1d(b), "xp.setdiff1d(a, b)", "")
        .add("intersect1d", (a, b) -> a.intersect1d(b), "xp.intersect1d(a, b)", "")
        .add("union1d", (a, b) -> a.union1d(b), "xp.union1d(a, b)", "");
  }

  private static void positions(Rows rows) {
    rows.on(BOOLEAN, Case::matrix)
        .add("flatnonzero", a -> a.flatnonzero(), "xp.flatnonzero(a)", "")
        .add("argwhere", a -> a.argwhere(), "xp.argwhere(a)")
        .add("indices", a -> ND.indices(a.shape().toArray()), "xp.indices(a.shape)", "")
        .add("diagIndices", a -> ND.diagIndices(a.dim(0)).get(1), "xp.diag_indices(len(a))[1]", "")
        .add(
            "triuIndices",
            a -> ND.triuIndices(a.dim(0)).get(1),
            "xp.triu_indices(len(a))[1]",
            "xp.triu_indices(len(a), len(a))[1]")
        .add(
            "trilIndices",
            a -> ND.trilIndices(a.dim(0)).get(1),
            "xp.tril_indices(len(a))[1]",
            "xp.tril_indices(len(a), len(a))[1]");
    rows.on(LONG, Case::vector, Case::vector)
        .add("unravelIndex", a -> a.unravelIndex(15, 7).get(1), "xp.unravel_index(a, (15, 7))[1]")
        .add(
            "ravelMultiIndex",
            (a, b) -> ND.ravelMultiIndex(List.of(a, b), 100, 100),
            "xp.ravel_multi_index((a, b), (100, 100))",
            "")
        .add("ix", (a, b) -> ND.ix(List.of(a, b)).get(1), "xp.ix_(a, b)[1]", "");
  }
}
