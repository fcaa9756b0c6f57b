package dev.tenure.benchmarks;

import dev.tenure.benchmarks.catalogue.Rows;
import dev.tenure.benchmarks.programs.Programs;
import dev.tenure.benchmarks.programs.Training;
import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Times twins in Tenure, NumPy and PyTorch, and checks that they agree.
 *
 * <p>There are too many for each to wait until the previous library's idle threads stop spinning.
 * So the libraries take turns on batches.
 */
final class TwinBench {
  private static final int BATCH = 24;

  static final List<Twin> ALL =
      Stream.of(Programs.TUNED, Programs.UNSEEN, Training.ALL, Rows.all())
          .flatMap(List::stream)
          .toList();

  private final Map<Library, TwinMeter> meters = new EnumMap<>(Library.class);
  private final TwinResults results = new TwinResults();
  private final Map<Twin, double[]> expected = new HashMap<>();
  private final List<String> failures = new ArrayList<>();

  private TwinBench(Set<Library> libraries, TwinInputs files) {
    meters.put(Library.TENURE, new TenureTwinMeter(files));
    Stream.of(Library.NUMPY, Library.PYTORCH)
        .filter(libraries::contains)
        .forEach(peer -> meters.put(peer, new PythonTwinMeter(peer, files)));
  }

  static List<Twin> matching(String filter) {
    Pattern pattern = Pattern.compile(filter);
    return ALL.stream().filter(twin -> pattern.matcher(twin.name()).find()).toList();
  }

  /** Runs them all, and only then fails if a peer did, or if it gave another result. */
  static TwinResults run(List<Twin> twins, Set<Library> libraries, Exchange exchange)
      throws InterruptedException {
    var bench = new TwinBench(libraries, new TwinInputs(exchange));
    try {
      for (int first = 0; first < twins.size(); first += BATCH) {
        bench.compare(twins.subList(first, Math.min(twins.size(), first + BATCH)));
      }
    } finally {
      bench.meters.values().forEach(TwinMeter::close);
    }
    if (!bench.failures.isEmpty()) {
      throw new IllegalStateException(String.join("\n", bench.failures));
    }
    return bench.results;
  }

  private void compare(List<Twin> batch) throws InterruptedException {
    for (int round = 0; round < Schedule.ROUNDS; round++) {
      for (var entry : meters.entrySet()) {
        Thread.sleep(120);
        batch.forEach(twin -> measure(twin, entry.getKey(), entry.getValue()));
      }
    }
    batch.forEach(twin -> System.err.print(TwinTables.progress(results, twin)));
  }

  private void measure(Twin twin, Library library, TwinMeter meter) {
    if (library != Library.TENURE && PythonTwinMeter.source(twin, library).isEmpty()) {
      return;
    }
    try {
      TwinMeter.Round round = meter.round(twin, Schedule.of(twin));
      results.add(twin, library, round.measurement());
      double[] first = expected.computeIfAbsent(twin, unused -> round.digest());
      Agreement.ofDigests(first, round.digest(), twin.tolerance())
          .ifPresent(why -> failures.add(twin.name() + ": in " + library.title() + ", " + why));
    } catch (IOException failure) {
      failures.add(String.valueOf(failure.getMessage()));
    }
  }
}
