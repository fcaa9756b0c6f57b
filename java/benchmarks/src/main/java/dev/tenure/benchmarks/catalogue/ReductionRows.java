package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.BOOLEAN;
import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.EVERY;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;
import static dev.tenure.benchmarks.catalogue.Rows.LONG;
import static dev.tenure.benchmarks.catalogue.Rows.NUMBERS;

import dev.tenure.DType;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Reductions, running totals, sorting and sets. */
final class ReductionRows {
  private ReductionRows() {}

  static void addTo(Rows rows) {
    totals(rows);
    alongAxes(rows);
    orders(rows);
  }

  private static void totals(Rows rows) {
    rows.on(EVERY, Case::vector)
        .add("max", a -> a.max(), "a.max()")
        .add("argmax", a -> a.argmax(), "a.argmax()");
    rows.on(EVERY, at -> at.vector().between(0, at.dtype().isFloat() ? 0.01 : 100))
        .add("sum", a -> a.sum(), "a.sum()");
    rows.on(NUMBERS, Case::vector)
        .add("min", a -> a.min(), "a.min()")
        .add("argmin", a -> a.argmin(), "a.argmin()")
        .add("cumulativeSum", a -> a.cumulativeSum(), "a.cumsum(0)")
        .add("diff", a -> a.diff(), "xp.diff(a)")
        .add("countNonzero", a -> a.countNonzero(), "xp.count_nonzero(a)");
    rows.on(FLOATS, Case::positive)
        .add("mean", a -> a.mean(), "a.mean()")
        .add("variance", a -> a.variance(), "xp.var(a)")
        .add("norm", a -> a.norm(), "xp.linalg.norm(a)")
        .add("logsumexp", a -> a.logsumexp(), "", "a.logsumexp(0)")
        .add("std", a -> a.std(), "xp.std(a)")
        .add("nansum", a -> a.nansum(), "xp.nansum(a)")
        .add("nanmean", a -> a.nanmean(), "xp.nanmean(a)");
    rows.on(FLOATS, at -> at.vector().between(1 - 1e-3, 1 + 1e-3))
        .add("prod", a -> a.prod(), "a.prod()")
        .add("cumulativeProd", a -> a.cumulativeProd(), "a.cumprod(0)");
    rows.on(BOOLEAN, Case::vector)
        .add("countNonzero", a -> a.countNonzero(), "xp.count_nonzero(a)")
        .add("all/early", a -> a.all(), "a.all()");
    rows.on(BOOLEAN, at -> Input.mask(1, at.length())).add("all", a -> a.all(), "a.all()");
    rows.on(BOOLEAN, at -> Input.mask(0, at.length())).add("any", a -> a.any(), "a.any()");
  }

  private static void alongAxes(Rows rows) {
    for (int axis : new int[] {0, 1}) {
      String along = axis == 0 ? "/down" : "/across";
      along(rows.on(FLOATS, Case::matrix), along, axis);
      along(rows.on(DOUBLE, Case::points), along + "-points", axis);
    }
  }

  private static void along(Rows.On rows, String variant, int axis) {
    rows.add("sum" + variant, a -> a.sum(axis), "a.sum(%d)".formatted(axis))
        .add(
            "max" + variant,
            a -> a.max(axis),
            "a.max(%d)".formatted(axis),
            "a.amax(%d)".formatted(axis))
        .add("argmax" + variant, a -> a.argmax(axis), "a.argmax(%d)".formatted(axis))
        .add("std" + variant, a -> a.std(axis), "xp.std(a, %d)".formatted(axis))
        .add("norm" + variant, a -> a.norm(axis), "xp.linalg.norm(a, axis=%d)".formatted(axis))
        .add("cumulativeSum" + variant, a -> a.cumulativeSum(axis), "a.cumsum(%d)".formatted(axis));
  }

  private static void orders(Rows rows) {
    rows.on(NUMBERS, Case::keys)
        .add("sort", a -> a.sort(), "xp.sort(a)")
        .add("argsort", a -> a.argsort(), "a.argsort(stable=True)")
        .add("uniqueValues", a -> a.uniqueValues(), "xp.unique(a)");
    rows.on(FLOATS, Case::keys)
        .add("median", a -> a.median(), "xp.median(a)")
        .add("quantile", a -> a.quantile(0.9), "xp.quantile(a, 0.9)")
        .add(
            "topk",
            a -> a.topk(10).get(0),
            "xp.sort(xp.partition(a, -10)[-10:])[::-1]",
            "a.topk(10)[0]");
    rows.on(FLOATS, Case::square).add("sort/rows", a -> a.sort(), "xp.sort(a)");
    rows.on(DOUBLE, at -> at.keys().thatIs(Input.Kind.SORTED), Case::keys)
        .add("searchsorted", (a, b) -> a.searchsorted(b), "xp.searchsorted(a, b)");
    rows.on(List.of(DType.INT64, DType.FLOAT64), Case::keys, at -> at.values(100).between(0, 1000))
        .add("isin", (a, b) -> a.isin(b), "xp.isin(a, b)");
    rows.on(LONG, Case::keys)
        .add("uniqueCounts", a -> a.uniqueCounts().get(1), "xp.unique(a, return_counts=True)[1]")
        .add("uniqueInverse", a -> a.uniqueInverse().get(1), "xp.unique(a, return_inverse=True)[1]")
        .add("uniqueAll", a -> a.uniqueAll().get(2), "xp.unique(a, True, True, True)[2]", "")
        .add("bincount", a -> a.bincount(), "xp.bincount(a)");
  }
}
