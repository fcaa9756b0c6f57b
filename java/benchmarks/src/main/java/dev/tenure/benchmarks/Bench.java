package dev.tenure.benchmarks;

import dev.tenure.Tenure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.openjdk.jmh.runner.RunnerException;

/** The program behind {@code ./dev bench}: progress goes to stderr, and the report to stdout. */
public final class Bench {
  private Bench() {}

  private static final String LEGEND =
      """
      Times include allocating and freeing the result. Each is the tenth percentile of %d \
      samples from interleaved rounds, followed by how far the median lies above it; with several \
      calling threads it is the inverse of their combined throughput. In brackets: how many times \
      faster Tenure is. Every result agreed with Tenure's.
      """;

  /** Takes a regular expression for the workloads' names, then the peers to run beside Tenure. */
  public static void main(String[] args) throws Exception {
    List<Workload> workloads = Workloads.matching(args[0]);
    if (workloads.isEmpty()) {
      List<String> names = Workloads.ALL.stream().map(Workload::name).toList();
      exit("no workload matches '" + args[0] + "'. There are: " + names);
    }
    Set<Library> peers = EnumSet.noneOf(Library.class);
    for (String name : Arrays.asList(args).subList(1, args.length)) {
      try {
        peers.add(Library.valueOf(name.toUpperCase(Locale.ROOT)));
      } catch (IllegalArgumentException unknown) {
        exit("no library is called '" + name + "'. There are: " + List.of(Library.values()));
      }
    }
    peers.remove(Library.TENURE);

    var results = new Results();
    var load = new DoubleSummaryStatistics();
    var exchange = new Exchange(Files.createTempDirectory("tenure-bench"));
    try {
      // One workload at a time, so that a drift in the machine's speed touches all libraries alike.
      for (Workload workload : workloads) {
        exchange.writeOperands(workload);
        for (int round = 0; round < Measurement.ROUNDS; round++) {
          compare(workload, peers, exchange, results);
        }
        load.accept(Machine.backgroundLoad());
      }
    } finally {
      exchange.delete();
    }
    report(results, load.getAverage());
  }

  private static void compare(
      Workload workload, Set<Library> peers, Exchange exchange, Results results)
      throws IOException, InterruptedException, RunnerException {
    results.add(workload, Library.TENURE, measure(workload, Library.TENURE, exchange));
    double[] expected = exchange.takeResult();
    for (Library peer : peers.stream().filter(workload::appliesTo).toList()) {
      results.add(workload, peer, measure(workload, peer, exchange));
      Optional<String> difference =
          Agreement.difference(expected, exchange.takeResult(), workload.resultType());
      if (difference.isPresent()) {
        throw new IllegalStateException(
            "%s: %s disagrees with Tenure: %s"
                .formatted(workload.name(), peer.title(), difference.get()));
      }
    }
  }

  private static Measurement measure(Workload workload, Library library, Exchange exchange)
      throws IOException, InterruptedException, RunnerException {
    // Fetched here even for a JVM library, whose fork could show no progress.
    Optional<Path> model = Models.fetch(workload.operation(), library);
    Measurement measurement =
        library.runsOnJvm()
            ? JvmMeter.measure(workload, library, exchange)
            : PythonMeter.measure(workload, library, exchange, model);
    System.err.printf(
        "%-24s %-13s %s%n", workload.name(), library.title(), Table.time(measurement));
    return measurement;
  }

  private static void report(Results results, double load) throws IOException {
    Tenure.setThreads(Machine.THREADS);
    String versions =
        results.versions().entrySet().stream()
            .map(entry -> entry.getKey().title() + " " + entry.getValue())
            .collect(Collectors.joining(", "));
    System.out.printf(
        "%n%s, %d threads per library, %.0f%% background load.%n",
        Machine.processor(), Machine.THREADS, 100 * load);
    System.out.printf("%s%n%s, on Java %s.%n%n", Tenure.info(), versions, Runtime.version());
    System.out.println(Table.render(results, Workloads.SUITES));
    System.out.print(LEGEND.formatted(Measurement.ROUNDS * Measurement.SAMPLES));
  }

  private static void exit(String message) {
    System.err.println("bench: " + message);
    System.exit(2);
  }
}
