package dev.tenure.graph;

import dev.tenure.NDArray;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A way to run a function of arrays. All must give the same results. */
enum Way {
  EAGER,
  COMPILED,
  SHAPELESS,
  DEFERRED,
  /** From a symbol that was recorded on the first call's inputs, saved and loaded. */
  RELOADED;

  /** Returns {@code f}, to be run in this way. Its results have been computed. */
  ArrayFunction of(ArrayFunction f) {
    return switch (this) {
      case EAGER -> f;
      case COMPILED -> Transforms.compile(f);
      case SHAPELESS -> Transforms.compileShapeless(f);
      case DEFERRED -> inputs -> deferred(f, inputs);
      case RELOADED -> {
        List<ArrayFunction> loaded = new ArrayList<>();
        yield inputs -> {
          if (loaded.isEmpty()) {
            loaded.add(reloaded(f, inputs));
          }
          return loaded.get(0).apply(inputs);
        };
      }
    };
  }

  List<NDArray> call(ArrayFunction f, NDArray... inputs) {
    return of(f).call(inputs);
  }

  private static List<NDArray> deferred(ArrayFunction f, List<NDArray> inputs) {
    try (Deferred deferred = Deferred.open()) {
      List<NDArray> outputs = f.apply(inputs);
      outputs.forEach(NDArray::toByteBuffer);
      return outputs;
    }
  }

  /** Records {@code f} on {@code examples}, which it leaves as they were. */
  static ArrayFunction reloaded(ArrayFunction f, List<NDArray> examples) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try {
      int count;
      try (Deferred deferred = Deferred.open()) {
        List<NDArray> outputs = Transforms.aliases(f.apply(Transforms.aliases(examples)));
        count = outputs.size();
        // A symbol refuses an input that no output needs.
        List<NDArray> all = Transforms.joined(outputs, Transforms.aliases(examples));
        deferred.symbol(named(examples), named(all)).save(file);
      }
      Symbol symbol = Symbol.load(new ByteArrayInputStream(file.toByteArray()));
      return inputs -> {
        Map<String, NDArray> outputs = symbol.run(named(inputs));
        return IntStream.range(0, count).mapToObj(n -> outputs.get("a" + n)).toList();
      };
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  private static Map<String, NDArray> named(List<NDArray> arrays) {
    Map<String, NDArray> map = new LinkedHashMap<>();
    arrays.forEach(array -> map.put("a" + map.size(), array));
    return map;
  }
}
