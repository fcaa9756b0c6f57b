package dev.tenure.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays out a run's results as Markdown tables of times, ratios and verdicts. */
final class Table {
  private static final Target CEILING = new Target.OfCeiling(0);

  private Table() {}

  /** A row for each of the workloads that ran, and a column for each library that ran one. */
  static String rows(Results results, List<Workload> workloads) {
    List<Workload> ran = workloads.stream().filter(results.workloads()::contains).toList();
    List<Library> libraries =
        Arrays.stream(Library.values())
            .filter(library -> ran.stream().anyMatch(w -> results.get(w, library).isPresent()))
            .toList();
    var table = new StringBuilder();
    table.append(row("Workload", libraries.stream().map(Library::title), "Of ceiling", "Target"));
    table.append(row("---", libraries.stream().map(library -> "--:"), "--:", "---"));
    for (Workload workload : ran) {
      Stream<String> cells = libraries.stream().map(library -> cell(results, workload, library));
      table.append(
          row(workload.name(), cells, ofCeiling(results, workload), verdicts(results, workload)));
    }
    return table.toString();
  }

  /**
   * A cell for each workload of a grid that ran whole: its ratio, and its fraction of the ceiling.
   */
  static String grid(Results results, Grid grid) {
    var table = new StringBuilder();
    table.append(row("", grid.columns().stream()));
    table.append(row("---", grid.columns().stream().map(column -> "--:")));
    grid.rows()
        .forEach(
            (label, members) ->
                table.append(
                    row(label, members.stream().map(member -> gridCell(results, member)))));
    double[] ratios =
        grid.members().stream()
            .mapToDouble(member -> Grid.ratio(results, member).orElseThrow())
            .toArray();
    double mean = Math.exp(Arrays.stream(ratios).map(Math::log).average().orElseThrow());
    double[] spreads =
        grid.members().stream()
            .flatMap(
                member ->
                    Arrays.stream(Library.values())
                        .flatMap(library -> results.get(member, library).stream()))
            .mapToDouble(Measurement::spread)
            .sorted()
            .toArray();
    return "%s%nGeometric mean: %s. Half the spreads are under +%s, and nine in ten under +%s.%n"
        .formatted(
            table,
            verdict(grid.mean(), mean),
            percent(spreads[spreads.length / 2]),
            percent(spreads[spreads.length * 9 / 10]));
  }

  private static String gridCell(Results results, Workload workload) {
    List<String> parts = new ArrayList<>();
    for (Target target :
        List.of(
            workload.targets().get(0),
            workload.targets().stream()
                .filter(Target.OfCeiling.class::isInstance)
                .findAny()
                .orElse(CEILING))) {
      target
          .advantage(workload, results)
          .ifPresent(
              x -> {
                String figure = target instanceof Target.OfCeiling ? percent(x) : ratio(x);
                parts.add(x < target.factor() ? "**" + figure + "**" : figure);
              });
    }
    return String.join(" ", parts);
  }

  /** A time with its spread, such as "1.25 ms +3%". */
  static String time(Measurement measurement) {
    return duration(measurement.nanos()) + " +" + Math.round(100 * measurement.spread()) + "%";
  }

  static String duration(double nanos) {
    List<String> units = List.of("ns", "µs", "ms", "s");
    double value = nanos;
    int unit = 0;
    while (value >= 999.5 && unit < units.size() - 1) {
      value /= 1000;
      unit++;
    }
    return digits(value, RoundingMode.HALF_EVEN) + " " + units.get(unit);
  }

  static String row(String first, Stream<String> middle, String... last) {
    return Stream.concat(middle, Stream.of(last))
        .collect(Collectors.joining(" | ", "| " + first + " | ", " |\n"));
  }

  private static String ofCeiling(Results results, Workload workload) {
    return CEILING.advantage(workload, results).stream()
        .mapToObj(Table::percent)
        .collect(Collectors.joining());
  }

  private static String cell(Results results, Workload workload, Library library) {
    Optional<Measurement> found = results.get(workload, library);
    if (found.isEmpty()) {
      return "";
    }
    double speedUp = found.get().nanos() / results.nanos(workload, Library.TENURE).orElseThrow();
    return time(found.get())
        + rate(workload, found.get())
        + memory(workload, found.get())
        + (library == Library.TENURE ? "" : " (" + ratio(speedUp) + ")");
  }

  private static String rate(Workload workload, Measurement measurement) {
    if (workload.tokens().isEmpty()) {
      return "";
    }
    double perSecond = workload.tokens().getAsLong() * 1e9 / measurement.nanos();
    return ", " + digits(perSecond, RoundingMode.HALF_EVEN) + " tokens/s";
  }

  private static String memory(Workload workload, Measurement measurement) {
    boolean judged = workload.targets().stream().anyMatch(Target.Leaner.class::isInstance);
    return judged && measurement.peakBytes() > 0
        ? ", " + (measurement.peakBytes() >> 20) + " MiB"
        : "";
  }

  private static String verdicts(Results results, Workload workload) {
    List<String> verdicts = new ArrayList<>();
    for (Target target : workload.targets()) {
      target.advantage(workload, results).ifPresent(x -> verdicts.add(verdict(target, x)));
    }
    return String.join("; ", verdicts);
  }

  private static String verdict(Target target, double speedUp) {
    String outcome = speedUp >= target.factor() ? "meets" : "**misses**";
    if (target instanceof Target.Within limit) {
      return "%s× the time of %s %s at most %s"
          .formatted(
              digits(1 / speedUp, RoundingMode.UP),
              limit.baseline(),
              outcome,
              ratio(limit.multiple()));
    }
    if (target instanceof Target.OfCeiling) {
      return outcome + " " + percent(target.factor());
    }
    String against = target.baseline().isEmpty() ? " " : " " + target.baseline() + " ";
    return ratio(speedUp) + against + outcome + " " + ratio(target.factor());
  }

  /** Rounded down, as a ratio is. */
  private static String percent(double fraction) {
    return BigDecimal.valueOf(fraction).movePointRight(2).intValue() + "%";
  }

  /** Rounded down, so that a near miss never prints as its target. */
  static String ratio(double value) {
    return digits(value, RoundingMode.DOWN) + "×";
  }

  private static String digits(double value, RoundingMode rounding) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3, rounding));
    return rounded.stripTrailingZeros().toPlainString();
  }
}
