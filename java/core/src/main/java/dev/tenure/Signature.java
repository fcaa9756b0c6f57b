package dev.tenure;

import static java.util.stream.Collectors.joining;

import dev.tenure.internal.bridge.NativeCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the catalogue says of an operation, and which argument goes to which of its parameters. */
record Signature(String name, int number, boolean givesList, List<Parameter> parameters) {
  private static final Map<String, Signature> KNOWN = new ConcurrentHashMap<>();

  static Signature of(String name) {
    Signature known = KNOWN.get(name);
    return known != null ? known : KNOWN.computeIfAbsent(name, Signature::fetch);
  }

  private static Signature fetch(String name) {
    Object[] found = NativeCalls.signature(name);
    if (found == null) {
      throw new ArgumentException(
          "there is no operation '%s'. Use a name from docs/operations.md, such as broadcastTo."
              .formatted(name));
    }
    long[] numbers = (long[]) found[0];
    List<Parameter> parameters = new ArrayList<>();
    for (int n = 0; n < numbers.length - 2; n++) {
      String kind = ((String) found[3 * n + 2]).toUpperCase(Locale.ROOT);
      parameters.add(
          new Parameter(
              name,
              n,
              (String) found[3 * n + 1],
              Parameter.Kind.valueOf(kind),
              numbers[n + 2] != 0,
              (String) found[3 * n + 3]));
    }
    return new Signature(name, (int) numbers[0], numbers[1] != 0, List.copyOf(parameters));
  }

  /** Returns the call with these arguments. */
  Call bind(List<@Nullable Object> arguments) {
    Call call = new Call(number);
    int required = 0;
    for (Parameter parameter : parameters) {
      required += parameter.mayBeLeftOut() ? 0 : 1;
    }
    int next = 0;
    for (Parameter parameter : parameters) {
      int left = arguments.size() - next;
      required -= parameter.mayBeLeftOut() ? 0 : 1;
      boolean isLast = parameter.position() == parameters.size() - 1;
      if (parameter.mayBeLeftOut()
          && (left <= required || parameter.isPassedOverBy(arguments.get(next)))) {
        parameter.put(call, null);
      } else if (left == 0) {
        throw new ArgumentException(name + ": " + parameter.name() + " is missing. " + usage());
      } else if (isLast && left > 1 && parameter.isList()) {
        parameter.put(call, arguments.subList(next, arguments.size()));
        next += left;
      } else {
        Object argument = arguments.get(next++);
        parameter.put(call, argument instanceof Complex z ? weakly(z, arguments) : argument);
      }
    }
    if (next < arguments.size()) {
      throw new ArgumentException(
          "%s: %s arguments are too many. %s".formatted(name, arguments.size(), usage()));
    }
    return call;
  }

  /** Returns an array of {@code z} that widens no float among the arguments, on their device. */
  private static NDArray weakly(Complex z, List<@Nullable Object> arguments) {
    return ResourceScope.using(
        () -> {
          NDArray array = ND.scalar(z);
          for (Object argument : arguments) {
            if (argument instanceof NDArray fellow) {
              DType dtype = fellow.dtype();
              if (dtype.isFloat() || dtype.isComplex()) {
                return array.astype(dtype.promote(DType.COMPLEX64)).to(fellow.device());
              }
              array = array.to(fellow.device());
            }
          }
          return array;
        });
  }

  private String usage() {
    return parameters.stream()
        .map(each -> each.mayBeLeftOut() ? "[" + each.name() + "]" : each.name())
        .collect(joining(", ", "It takes ", "."));
  }
}
