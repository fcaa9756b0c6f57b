package dev.tenure.benchmarks;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/** A speed-up that Tenure should reach on a workload, and the time that it is relative to. */
sealed interface Target {
  double factor();

  /** Names what Tenure is compared with. */
  String baseline();

  /** The time to compare with, if all that it depends on was measured. */
  OptionalDouble baselineNanos(Workload workload, Results results);

  default OptionalDouble speedUp(Workload workload, Results results) {
    return baselineNanos(workload, results).stream()
        .flatMap(base -> results.nanos(workload, Library.TENURE).stream().map(own -> base / own))
        .findAny();
  }

  static Target times(double factor, Library... peers) {
    return new OverPeers(factor, List.of(peers));
  }

  /** Relative to the fastest of some peers on the same workload. */
  record OverPeers(double factor, List<Library> peers) implements Target {
    @Override
    public String baseline() {
      String names = peers.stream().map(Library::title).collect(Collectors.joining(", "));
      return peers.size() == 1 ? names : "best of " + names;
    }

    @Override
    public OptionalDouble baselineNanos(Workload workload, Results results) {
      List<OptionalDouble> times = peers.stream().map(p -> results.nanos(workload, p)).toList();
      return times.contains(OptionalDouble.empty())
          ? OptionalDouble.empty()
          : times.stream().mapToDouble(OptionalDouble::getAsDouble).min();
    }
  }

  /** A limit on Tenure's time, as a multiple of its own on a lighter workload. */
  record Within(double multiple, Workload other) implements Target {
    @Override
    public double factor() {
      return 1 / multiple;
    }

    @Override
    public String baseline() {
      return other.name();
    }

    @Override
    public OptionalDouble baselineNanos(Workload workload, Results results) {
      return results.nanos(other, Library.TENURE);
    }
  }

  /** Relative to Tenure itself on another workload. */
  record OverWorkload(double factor, Workload other) implements Target {
    @Override
    public String baseline() {
      return other.name();
    }

    @Override
    public OptionalDouble baselineNanos(Workload workload, Results results) {
      return results.nanos(other, Library.TENURE);
    }
  }
}
