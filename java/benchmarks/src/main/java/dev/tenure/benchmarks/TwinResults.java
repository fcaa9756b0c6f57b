package dev.tenure.benchmarks;

import dev.tenure.benchmarks.twins.Twin;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** The measurements of twins, by library. */
final class TwinResults {
  private final Map<Twin, Map<Library, Measurement>> rows = new LinkedHashMap<>();

  void add(Twin twin, Library library, Measurement measurement) {
    rows.computeIfAbsent(twin, unused -> new EnumMap<>(Library.class))
        .merge(library, measurement, Measurement::and);
  }

  /** Those that ran and whose names begin so, in order. */
  List<Twin> twins(String prefix) {
    return rows.keySet().stream().filter(twin -> twin.name().startsWith(prefix)).toList();
  }

  Optional<Measurement> get(Twin twin, Library library) {
    return Optional.ofNullable(rows.getOrDefault(twin, Map.of()).get(library));
  }

  /** How many times faster Tenure is than the faster peer, if one ran. */
  OptionalDouble ratio(Twin twin) {
    double own = get(twin, Library.TENURE).orElseThrow().nanos();
    return Stream.of(Library.NUMPY, Library.PYTORCH)
        .flatMap(peer -> get(twin, peer).stream())
        .mapToDouble(peer -> peer.nanos() / own)
        .min();
  }

  /** The libraries that ran anything, with their versions. */
  Map<Library, String> versions() {
    Map<Library, String> versions = new EnumMap<>(Library.class);
    rows.values().forEach(row -> row.forEach((library, m) -> versions.put(library, m.version())));
    return versions;
  }
}
