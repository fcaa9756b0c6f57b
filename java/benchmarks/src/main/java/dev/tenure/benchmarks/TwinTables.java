package dev.tenure.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tenure.benchmarks.twins.Twin;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Lays out the results of twins as Markdown. */
final class TwinTables {
  private TwinTables() {}

  /** Below this ratio Tenure counts as slower. A smaller gap is within the noise. */
  static final double LEVEL = 0.9;

  private static final List<Library> LIBRARIES =
      List.of(Library.TENURE, Library.NUMPY, Library.PYTORCH);

  /** A section for each kind of twin that ran. */
  static String sections(TwinResults results) {
    return times("Programs that were not tuned for", results, results.twins("unseen-"))
        + times("Programs that were tuned for", results, results.twins("program-"))
        + times("Gradients", results, results.twins("train-"))
        + bySize("Every operation", results, results.twins("op-"));
  }

  static String progress(TwinResults results, Twin twin) {
    return row(twin.name(), results, twin);
  }

  private static String times(String title, TwinResults results, List<Twin> twins) {
    var table =
        new StringBuilder(
            "| | Tenure | NumPy | PyTorch | Ratio |\n| --- | --: | --: | --: | --: |\n");
    twins.forEach(twin -> table.append(row(twin.label(), results, twin)));
    return section(title, table, results, twins);
  }

  /** A row for each label, with Tenure's time and its ratio at each size. */
  private static String bySize(String title, TwinResults results, List<Twin> twins) {
    var table =
        new StringBuilder(
            "| | Small | Ratio | Medium | Ratio | Large | Ratio |\n| --- |"
                + " --: |".repeat(6)
                + "\n");
    twins.stream()
        .collect(groupingBy(Twin::label, LinkedHashMap::new, toList()))
        .forEach(
            (label, sizes) ->
                table.append(
                    Table.row(
                        label,
                        Stream.of("-small", "-medium", "-large")
                            .flatMap(size -> cells(results, sizes, size)))));
    return section(title, table, results, twins);
  }

  private static Stream<String> cells(TwinResults results, List<Twin> twins, String size) {
    return twins.stream()
        .filter(twin -> twin.name().endsWith(size))
        .findAny()
        .map(twin -> Stream.of(time(results, twin, Library.TENURE), ratio(results, twin)))
        .orElseGet(() -> Stream.of("", ""));
  }

  private static String section(
      String title, CharSequence table, TwinResults results, List<Twin> twins) {
    if (twins.isEmpty()) {
      return "";
    }
    double[] ratios =
        twins.stream().flatMapToDouble(twin -> results.ratio(twin).stream()).toArray();
    return "## "
        + title
        + "\n\n"
        + (ratios.length == 0 ? "" : summary(ratios) + "\n\n")
        + table
        + "\n";
  }

  static String summary(double[] ratios) {
    double mean = Math.exp(Arrays.stream(ratios).map(Math::log).average().orElseThrow());
    long slower = Arrays.stream(ratios).filter(ratio -> ratio < LEVEL).count();
    return "The geometric mean of the ratios is %s, and %d of %d are below %s."
        .formatted(Table.ratio(mean), slower, ratios.length, Table.ratio(LEVEL));
  }

  private static String row(String name, TwinResults results, Twin twin) {
    return Table.row(
        name,
        LIBRARIES.stream().map(library -> time(results, twin, library)),
        ratio(results, twin));
  }

  private static String time(TwinResults results, Twin twin, Library library) {
    return results.get(twin, library).map(found -> Table.duration(found.nanos())).orElse("");
  }

  private static String ratio(TwinResults results, Twin twin) {
    return results.ratio(twin).stream()
        .mapToObj(x -> x < LEVEL ? "**" + Table.ratio(x) + "**" : Table.ratio(x))
        .findAny()
        .orElse("");
  }
}
