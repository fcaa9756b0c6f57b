package dev.tenure.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lays out a run's results as a Markdown table of times, ratios and verdicts. */
final class Table {
  private Table() {}

  static String render(Results results, List<Workloads.Suite> suites) {
    Set<Library> libraries = results.versions().keySet();
    var table = new StringBuilder();
    table.append(row("Workload", libraries.stream().map(Library::title).toList(), "Target"));
    table.append(row("---", Collections.nCopies(libraries.size(), "--:"), "---"));
    for (Workload workload : results.workloads()) {
      List<String> cells = libraries.stream().map(l -> cell(results, workload, l)).toList();
      table.append(row(workload.name(), cells, verdicts(results, workload)));
    }
    List<String> blanks = Collections.nCopies(libraries.size(), "");
    for (Workloads.Suite suite : suites) {
      meanVerdict(results, suite)
          .ifPresent(v -> table.append(row("geometric mean: " + suite.name(), blanks, v)));
    }
    return table.toString();
  }

  /** A time with its spread, such as "1.25 ms +3%". */
  static String time(Measurement measurement) {
    List<String> units = List.of("ns", "µs", "ms", "s");
    double value = measurement.nanos();
    int unit = 0;
    while (value >= 999.5 && unit < units.size() - 1) {
      value /= 1000;
      unit++;
    }
    long percent = Math.round(100 * measurement.spread());
    return digits(value, RoundingMode.HALF_EVEN) + " " + units.get(unit) + " +" + percent + "%";
  }

  private static String row(String first, List<String> middle, String last) {
    return "| " + first + " | " + String.join(" | ", middle) + " | " + last + " |\n";
  }

  private static String cell(Results results, Workload workload, Library library) {
    Optional<Measurement> found = results.get(workload, library);
    if (found.isEmpty()) {
      return "";
    }
    double speedUp = found.get().nanos() / results.nanos(workload, Library.TENURE).orElseThrow();
    return time(found.get())
        + rate(workload, found.get())
        + (library == Library.TENURE ? "" : " (" + ratio(speedUp) + ")");
  }

  private static String rate(Workload workload, Measurement measurement) {
    if (workload.tokens().isEmpty()) {
      return "";
    }
    double perSecond = workload.tokens().getAsLong() * 1e9 / measurement.nanos();
    return ", " + digits(perSecond, RoundingMode.HALF_EVEN) + " tokens/s";
  }

  private static String verdicts(Results results, Workload workload) {
    List<String> verdicts = new ArrayList<>();
    for (Target target : workload.targets()) {
      target.speedUp(workload, results).ifPresent(x -> verdicts.add(verdict(target, x)));
    }
    return String.join("; ", verdicts);
  }

  /** Empty unless every member ran: a mean of the chosen few would not be the suite's. */
  private static Optional<String> meanVerdict(Results results, Workloads.Suite suite) {
    double[] speedUps =
        suite.members().stream()
            .flatMapToDouble(member -> suite.target().speedUp(member, results).stream())
            .toArray();
    if (speedUps.length < suite.members().size()) {
      return Optional.empty();
    }
    double mean = Math.exp(Arrays.stream(speedUps).map(Math::log).average().orElseThrow());
    return Optional.of(verdict(suite.target(), mean));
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
    return String.join(" ", ratio(speedUp), target.baseline(), outcome, ratio(target.factor()));
  }

  /** Rounded down, so that a near miss never prints as its target. */
  private static String ratio(double value) {
    return digits(value, RoundingMode.DOWN) + "×";
  }

  private static String digits(double value, RoundingMode rounding) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3, rounding));
    return rounded.stripTrailingZeros().toPlainString();
  }
}
