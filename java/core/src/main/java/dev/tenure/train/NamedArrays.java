package dev.tenure.train;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.NDArray;
import dev.tenure.ShapeException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Checks the maps of arrays that an optimiser is given. */
final class NamedArrays {
  private NamedArrays() {}

  /** Returns them in the order of their names. */
  static Map<String, NDArray> parameters(Map<String, NDArray> given) {
    Map<String, NDArray> parameters = floatsByName(given, "build", "parameter");
    if (parameters.isEmpty()) {
      throw new ArgumentException("build: there are no parameters to optimise");
    }
    Map.Entry<String, NDArray> first = parameters.entrySet().iterator().next();
    IdentityHashMap<NDArray, String> names = new IdentityHashMap<>();
    parameters.forEach(
        (name, array) -> {
          if (name.startsWith(Checkpoint.PREFIX)) {
            throw new ArgumentException(
                "build: checkpoints reserve names like '" + name + "'. Choose another.");
          }
          if (!array.device().equals(first.getValue().device())) {
            throw new DeviceException(
                "build: '%s' is on %s, but '%s' is on %s. Give each device an optimiser."
                    .formatted(first.getKey(), first.getValue().device(), name, array.device()));
          }
          String other = names.put(array, name);
          if (other != null) {
            throw new ArgumentException(
                "build: '%s' and '%s' are the same array. Give a shared parameter one name."
                    .formatted(other, name));
          }
        });
    return parameters;
  }

  /** Returns the gradient of each of the parameters. */
  static List<NDArray> gradients(Map<String, NDArray> gradients, List<Parameter> parameters) {
    SortedMap<String, NDArray> unused = floatsByName(gradients, "update", "gradient");
    List<NDArray> ordered = new ArrayList<>();
    for (Parameter parameter : parameters) {
      NDArray gradient = unused.remove(parameter.name());
      if (gradient == null) {
        throw new ArgumentException("update: parameter '" + parameter.name() + "' has no gradient");
      }
      if (!gradient.shape().equals(parameter.value().shape())) {
        throw new ShapeException(
            "update: parameter '%s' has shape %s, but its gradient has %s"
                .formatted(parameter.name(), parameter.value().shape(), gradient.shape()));
      }
      ordered.add(gradient);
    }
    if (!unused.isEmpty()) {
      throw new ArgumentException("update: there are no parameters named " + unused.keySet());
    }
    return ordered;
  }

  /** Sorts them, since the order of a sum decides its last bits, and a map's order can vary. */
  private static SortedMap<String, NDArray> floatsByName(
      Map<String, NDArray> arrays, String operation, String role) {
    SortedMap<String, NDArray> sorted = new TreeMap<>();
    requireNonNull(arrays, () -> "the map of " + role + "s is null")
        .forEach(
            (name, array) -> {
              requireNonNull(name, () -> "the name of a " + role + " is null");
              requireNonNull(array, () -> role + " '" + name + "' is null");
              if (!array.dtype().isFloat()) {
                throw new DTypeException(
                    "%s: %s '%s' must be a float, not %s"
                        .formatted(operation, role, name, array.dtype()));
              }
              sorted.put(name, array);
            });
    return sorted;
  }
}
