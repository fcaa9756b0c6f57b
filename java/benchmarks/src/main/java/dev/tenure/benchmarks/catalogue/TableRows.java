package dev.tenure.benchmarks.catalogue;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Reading CSV files, beside pandas. The largest has a million rows. */
final class TableRows {
  private static final Map<Shape, Path> FILES = new HashMap<>();

  private TableRows() {}

  @FunctionalInterface
  private interface Reader {
    NDArray read(Path file) throws IOException;
  }

  static void addTo(Rows rows) {
    rows.on(Rows.DOUBLE, at -> at.values(at.pick(10, 10_000, 1_000_000), 6))
        .add("loadText", a -> read(a, ND::loadText), "xp.read_csv(xp.saved(a)).to_numpy()", "")
        .add(
            "loadColumns",
            a -> read(a, file -> Objects.requireNonNull(ND.loadColumns(file).get("c1"))),
            "xp.read_csv(xp.saved(a)).c1",
            "");
  }

  private static NDArray read(NDArray table, Reader reader) {
    try {
      Path file = FILES.get(table.shape());
      return reader.read(file != null ? file : save(table));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Writes a header, a column of whole numbers, and five with four decimals. */
  private static Path save(NDArray table) throws IOException {
    Path file = Files.createTempFile("table", ".csv");
    file.toFile().deleteOnExit();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("c0,c1,c2,c3,c4,c5");
      for (double[] row : table.mul(1000).round(4).toNestedArray(double[][].class)) {
        out.write("\n" + (long) row[0]);
        for (int column = 1; column < row.length; column++) {
          out.write("," + row[column]);
        }
      }
    }
    FILES.put(table.shape(), file);
    return file;
  }
}
