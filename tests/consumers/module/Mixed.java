package app;

import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.graph.Symbol;
import java.util.stream.Stream;

/** It compiles only if another module can name the common type of different resources. */
final class Mixed {
  private Mixed() {}

  static void closeBoth(NDArray array, Symbol symbol) {
    Stream.of(array, symbol).forEach(NativeResource::close);
  }
}
