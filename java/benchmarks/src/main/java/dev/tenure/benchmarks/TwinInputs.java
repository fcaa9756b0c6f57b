package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The files from which all the libraries read the inputs of twins. Each is written once. */
final class TwinInputs {
  private final Path directory;
  private final Map<Key, Path> files = new HashMap<>();

  /** Floats of any width have the same values. The position is the seed. */
  private record Key(Input input, int position) {}

  TwinInputs(Exchange exchange) {
    this.directory = exchange.directory();
  }

  Path file(Twin twin, int position) throws IOException {
    Input input = twin.inputs().get(position);
    var key = new Key(input.dtype().isFloat() ? input.as(DType.FLOAT64) : input, position);
    Path file = files.computeIfAbsent(key, unused -> directory.resolve("input-" + files.size()));
    if (!Files.exists(file)) {
      Exchange.write(file, input.values(position));
    }
    return file;
  }
}
