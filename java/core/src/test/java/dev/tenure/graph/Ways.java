package dev.tenure.graph;

import dev.tenure.NDArray;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The ways in which a function from one array to one array can be run. */
final class Ways {
  private Ways() {}

  /** Gives its result at once, compiled, and from a symbol that was saved in {@code folder}. */
  static List<NDArray> results(ArrayFunction f, NDArray x, Path folder) throws IOException {
    Path file = folder.resolve("symbol.safetensors");
    try (Deferred deferred = Deferred.open()) {
      deferred.symbol(Map.of("x", x), Map.of("y", f.call(x).get(0))).save(file);
    }
    return List.of(
        f.call(x).get(0),
        Transforms.compile(f).call(x).get(0),
        Symbol.load(file).run(Map.of("x", x)).get("y"));
  }
}
