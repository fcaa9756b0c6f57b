package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.BOOLEAN;
import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;

import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Making arrays, viewing them, joining them and indexing them. */
final class StructureRows {
  private StructureRows() {}

  static void addTo(Rows rows) {
    creation(rows);
    views(rows);
    copies(rows);
    indexing(rows);
    elements(rows);
  }

  private static void creation(Rows rows) {
    // NumPy's zeros has the system map pages that it never touches. Its twin here writes them.
    rows.on(DOUBLE, Case::vector)
        .add("zeros", a -> ND.zeros(a.dtype(), a.size()), "xp.full(a.shape, 0.0)")
        .add("ones", a -> ND.ones(a.dtype(), a.size()), "xp.ones(a.shape)")
        .add("full", a -> ND.full(a.dtype(), a.shape(), 2.5), "xp.full(a.shape, 2.5)")
        .add("zerosLike", a -> ND.zerosLike(a), "xp.zeros_like(a)")
        .add("onesLike", a -> ND.onesLike(a), "xp.ones_like(a)")
        .add("fullLike", a -> ND.fullLike(a, 2.5), "xp.full_like(a, 2.5)")
        .add("arange", a -> ND.arange(a.size()), "xp.arange(a.shape[0])")
        .add(
            "linspace",
            a -> ND.linspace(a.dtype(), 0, 1, a.size()),
            "xp.linspace(0, 1, a.shape[0])");
    rows.on(DOUBLE, Case::matrix)
        .add("eye", a -> ND.eye(a.dtype(), a.dim(0)), "xp.eye(a.shape[0])");
  }

  private static void views(Rows rows) {
    rows.on(DOUBLE, Case::matrix, Case::row)
        .add("reshape", a -> a.reshape(-1, 1), "a.reshape(-1, 1)")
        .add("transpose", a -> a.transpose(), "a.T")
        .add("matrixTranspose", a -> a.matrixTranspose(), "a.mT")
        .add("broadcastTo", (a, b) -> b.broadcastTo(a.shape()), "xp.broadcast_to(b, a.shape)")
        .add(
            "broadcastArrays",
            (a, b) -> ND.broadcastArrays(List.of(a, b)).get(1),
            "xp.broadcast_arrays(a, b)[1]",
            "xp.broadcast_tensors(a, b)[1]")
        .add("expandDims", a -> a.expandDims(1), "xp.expand_dims(a, 1)", "a.unsqueeze(1)")
        .add("flatten", a -> a.flatten(), "a.ravel()")
        .add("moveaxis", a -> a.moveaxis(0, 1), "xp.moveaxis(a, 0, 1)")
        .add("swapaxes", a -> a.swapaxes(0, 1), "a.swapaxes(0, 1)")
        .add("flip", a -> a.flip(0), "xp.flip(a, (0,))")
        .add("diagonal", a -> a.diagonal(), "a.diagonal()")
        .add("unstack", a -> a.unstack().get(1), "xp.unstack(a)[1]", "a.unbind()[1]")
        .add(
            "meshgrid",
            (a, b) -> ND.meshgrid(List.of(b, b), "ij").get(0),
            "xp.meshgrid(b, b, indexing='ij')[0]")
        .add("shapeOf", a -> ND.shapeOf(a), "xp.asarray(a.shape)")
        .add("dimOf", a -> ND.dimOf(a, 1), "xp.asarray(a.shape[1])")
        .add("to", a -> a.to(Device.cpu()), "a.to_device('cpu')", "a.to('cpu')")
        .add("stopGradient", a -> a.stopGradient(), "", "a.detach()")
        .add("get/slices", a -> a.get("1:, ::2"), "a[1:, ::2]")
        .add("get/row", a -> a.get(Index.at(2)), "a[2]");
    rows.on(DOUBLE, Case::column).add("squeeze", a -> a.squeeze(), "a.squeeze()");
    rows.on(DOUBLE, Case::points)
        .add("split", a -> a.split(3, 1).get(1), "xp.split(a, 3, 1)[1]", "a.chunk(3, 1)[1]");
  }

  private static void copies(Rows rows) {
    rows.on(FLOATS, Case::matrix, Case::matrix)
        .add("copy", a -> a.copy(), "a.copy()", "a.clone()")
        .add("copy/transposed", a -> a.transpose().copy(), "a.T.copy()", "a.T.contiguous()")
        .add("astype/int64", a -> a.astype(DType.INT64), "a.astype(xp.int64)", "a.long()")
        .add("astype/float16", a -> a.astype(DType.FLOAT16), "a.astype(xp.float16)", "")
        .add("concat", (a, b) -> ND.concat(List.of(a, b)), "xp.concat([a, b])")
        .add("concat/across", (a, b) -> ND.concat(List.of(a, b), 1), "xp.concat([a, b], 1)")
        .add("stack", (a, b) -> ND.stack(List.of(a, b)), "xp.stack([a, b])")
        .add("stack/last", (a, b) -> ND.stack(List.of(a, b), -1), "xp.stack([a, b], -1)")
        .add("tile", a -> a.tile(1, 2), "xp.tile(a, (1, 2))")
        .add("repeat", a -> a.repeat(2, 1), "a.repeat(2, 1)", "a.repeat_interleave(2, 1)")
        .add("roll", a -> a.roll(1, 1), "xp.roll(a, 1, 1)")
        .add("pad", a -> a.pad(1), "xp.pad(a, 1)")
        .add(
            "pad/edge",
            a -> a.pad(new int[] {1}, "edge"),
            "xp.pad(a, 1, 'edge')",
            "xp.nn.pad(a[None], (1, 1, 1, 1), 'replicate')")
        .add("tril", a -> a.tril(), "xp.tril(a)")
        .add("triu", a -> a.triu(), "xp.triu(a)");
    rows.on(List.of(DType.UINT8, DType.INT64), Case::vector)
        .add("astype/float32", a -> a.astype(DType.FLOAT32), "a.astype(xp.float32)", "a.float()");
  }

  private static void indexing(Rows rows) {
    rows.on(FLOATS, Case::vector, Case::mask)
        .add("get/mask", (a, b) -> a.get(b), "a[b]")
        .add("set/mask", (a, b) -> a.set(b, 0.5), "a[b] = 0.5; a");
    rows.on(DOUBLE, Case::vector, at -> Input.mask(0.01, at.length()))
        .add("get/sparse-mask", (a, b) -> a.get(b), "a[b]")
        .add("set/sparse-mask", (a, b) -> a.set(b, 0.5), "a[b] = 0.5; a");
    rows.on(DOUBLE, Case::vector, Case::positions, Case::vector)
        .add("take", (a, b) -> a.take(b), "a.take(b)")
        .add("set/positions", (a, b) -> a.set(b, 0.5), "a[b] = 0.5; a")
        .add(
            "addAt",
            (a, b, c) -> a.addAt(new Index[] {Index.of(b)}, c),
            "d = a.copy(); xp.add.at(d, b, c); d",
            "a.index_add(0, b, c)")
        .add(
            "scatterAdd",
            (a, b, c) -> a.scatterAdd(b, c),
            "d = a.copy(); xp.add.at(d, b, c); d",
            "a.scatter_add(0, b, c)");
    rows.on(
            DOUBLE,
            Case::matrix,
            at -> Input.below(at.side(), at.side()),
            at -> Input.below(at.side(), at.side(), at.side()))
        .add("take/rows", (a, b) -> a.take(b, 0), "a.take(b, 0)", "a.index_select(0, b)")
        .add("take/columns", (a, b) -> a.take(b, 1), "a.take(b, 1)", "a.index_select(1, b)")
        .add("get/pairs", (a, b) -> a.get(Index.of(b), Index.of(b)), "a[b, b]")
        .add(
            "takeAlongAxis",
            (a, b, c) -> a.takeAlongAxis(c, 1),
            "xp.take_along_axis(a, c, 1)",
            "a.gather(1, c)")
        .add("set/slices", a -> a.set("1:-1, 1:-1", 0.5), "a[1:-1, 1:-1] = 0.5; a")
        .add("set/column", a -> a.set(":, 1", 0.5), "a[:, 1] = 0.5; a")
        .add("setAt", a -> a.setAt("1", 0.5), "d = xp.copy(a); d[1] = 0.5; d");
    rows.on(BOOLEAN, Case::matrix)
        .add("nonzero", a -> a.nonzero().get(1), "a.nonzero()[1]", "a.nonzero()[:, 1]");
  }

  /** Each reads or writes the first 15 elements, so that the scope round it does not show. */
  private static void elements(Rows rows) {
    rows.on(DOUBLE, Case::matrix)
        .add("getDouble", a -> each(a, (i, j) -> a.getDouble(i, j)), fifteen("a[%d, %d]"))
        .add(
            "setDouble", a -> each(a, (i, j) -> a.setDouble(i, j, 0.5)), fifteen("a[%d, %d] = 0.5"))
        .add(
            "get/element",
            a -> each(a, (i, j) -> a.get(Index.at(i), Index.at(j)).toDouble()),
            fifteen("float(a[%d, %d])"));
  }

  @FunctionalInterface
  private interface Visit {
    void at(long row, long column);
  }

  private static NDArray each(NDArray a, Visit visit) {
    for (int n = 0; n < 15; n++) {
      visit.at(n / 3, n % 3);
    }
    return a;
  }

  @SuppressWarnings("AnnotateFormatMethod") // As in Chart.
  private static String fifteen(String statement) {
    var source = new StringBuilder();
    for (int n = 0; n < 15; n++) {
      source.append(statement.formatted(n / 3, n % 3)).append("; ");
    }
    return source + "a";
  }
}
