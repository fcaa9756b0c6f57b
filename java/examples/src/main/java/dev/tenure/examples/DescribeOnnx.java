package dev.tenure.examples;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.Tenure;
import dev.tenure.TenureException;
import dev.tenure.graph.Symbol;
import dev.tenure.memory.Memory;
import dev.tenure.onnx.Onnx;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Describes any ONNX model, and times it on inputs that it makes up. */
public final class DescribeOnnx {
  private static final String USAGE =
      "Usage: onnx MODEL [INPUT=SIZExSIZE...] [INPUT=FILE.npy...] [SCALAR=NUMBER...]";

  /** What is tried for a free size that is not given. An input's first free size is 1. */
  private static final long[] LENGTHS = {64, 224, 256, 512, 16_000};

  private DescribeOnnx() {}

  /** Takes a model, and then a shape, a file or a number for any of its inputs. */
  public static void main(String[] args) {
    if (args.length == 0) {
      System.err.println(USAGE);
      System.exit(2);
    }
    try {
      run(Path.of(args[0]), Arrays.asList(args).subList(1, args.length), 2, System.out);
    } catch (FormatException refusal) {
      System.err.println(refusal.getMessage());
      System.exit(1);
    } catch (IOException | TenureException | IllegalArgumentException failure) {
      System.err.println(failure + "\n" + USAGE);
      System.exit(1);
    }
  }

  static void run(Path file, List<String> choices, double seconds, PrintStream out)
      throws IOException {
    try (ResourceScope scope = ResourceScope.open("onnx")) {
      out.println(Tenure.info());
      long start = System.nanoTime();
      Symbol model = Onnx.load(file);
      out.printf(Locale.ROOT, "loaded in %.0f ms%n", millisSince(start));
      describe(model, out);

      for (int n = 0; ; n++) {
        try {
          time(model, inputs(model, choices, LENGTHS[n]), seconds, out);
          return;
        } catch (ShapeException misfit) {
          if (n == LENGTHS.length - 1) {
            throw misfit;
          }
        }
      }
    }
  }

  private static void describe(Symbol model, PrintStream out) {
    model.inputs().forEach(input -> out.println("input  " + input));
    Onnx.metadata(model).keySet().forEach(key -> out.println("metadata " + key));
    if (!Onnx.labels(model).isEmpty()) {
      out.println("labels " + Onnx.labels(model));
    }
    long count = model.constants().values().stream().mapToLong(NDArray::size).sum();
    out.printf(Locale.ROOT, "weights %,d%n", count);
    model.toString().lines().filter(line -> line.contains("onnx")).forEach(out::println);
  }

  private static void show(String role, String name, Map<String, NDArray> all, PrintStream out) {
    NDArray array = requireNonNull(all.get(name));
    List<Long> sizes = Arrays.stream(array.shape().toArray()).boxed().toList();
    out.println(role + " " + new Symbol.Input(name, array.dtype(), sizes));
  }

  private static Map<String, NDArray> inputs(Symbol model, List<String> choices, long length)
      throws IOException {
    Map<String, String> chosen = new HashMap<>();
    for (String choice : choices) {
      int split = choice.lastIndexOf('=');
      if (split < 0 || !model.inputNames().contains(choice.substring(0, split))) {
        throw new ArgumentException("'" + choice + "' names none of " + model.inputNames());
      }
      chosen.put(choice.substring(0, split), choice.substring(split + 1));
    }
    Map<String, NDArray> inputs = new HashMap<>();
    for (Symbol.Input input : model.inputs()) {
      String choice = chosen.getOrDefault(input.name(), "");
      boolean isFile = choice.endsWith(".npy");
      inputs.put(input.name(), isFile ? ND.load(Path.of(choice)) : madeUp(input, choice, length));
    }
    return inputs;
  }

  /** Floats are random. Anything else is 1, which suits tokens, masks and lengths. */
  private static NDArray madeUp(Symbol.Input input, String choice, long length) {
    List<Long> declared = input.sizes() == null ? List.of(1L) : input.sizes();
    if (declared.isEmpty() && !choice.isEmpty()) {
      return ND.full(input.dtype(), Shape.of(), Double.parseDouble(choice));
    }
    long[] sizes = new long[declared.size()];
    int batch = declared.indexOf(-1L);
    Arrays.setAll(sizes, n -> n == batch ? 1 : declared.get(n) < 0 ? length : declared.get(n));
    if (!choice.isEmpty()) {
      sizes = Arrays.stream(choice.split("x")).mapToLong(Long::parseLong).toArray();
    }
    return input.dtype().isFloat()
        ? Generator.of(0).uniform(input.dtype(), Shape.of(sizes), 0.5, 1)
        : ND.ones(input.dtype(), sizes);
  }

  private static void time(
      Symbol model, Map<String, NDArray> inputs, double seconds, PrintStream out) {
    long first = System.nanoTime();
    Map<String, NDArray> outputs = model.run(inputs);
    out.printf(Locale.ROOT, "first run in %.0f ms%n", millisSince(first));
    model.inputNames().forEach(name -> show("given ", name, inputs, out));
    model.outputNames().forEach(name -> show("output", name, outputs, out));

    DoubleStream.Builder times = DoubleStream.builder();
    long begun = System.nanoTime();
    do {
      long start = System.nanoTime();
      ResourceScope.run(() -> model.run(inputs));
      times.add(millisSince(start));
    } while (millisSince(begun) < 1000 * seconds);
    double[] sorted = times.build().sorted().toArray();
    out.printf(
        Locale.ROOT,
        "median of %,d runs %.3f ms, with at most %.1f MB of native memory%n",
        sorted.length,
        sorted[sorted.length / 2],
        Memory.stats().peakBytes() / 1e6);
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
