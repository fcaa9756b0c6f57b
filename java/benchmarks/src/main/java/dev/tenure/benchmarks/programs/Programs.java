package dev.tenure.benchmarks.programs;

import dev.tenure.ResourceScope;
import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** The list of the programs, and what they are all written with. */
public final class Programs {
  private Programs() {}

  /** The programs that were profiled, and that Tenure was tuned on. */
  public static final List<Twin> TUNED =
      named(
          "program",
          Simulation.ALL,
          Finance.ALL,
          Statistics.ALL,
          Images.ALL,
          Signals.ALL,
          Graphs.ALL,
          Learning.ALL);

  /** Those that stand for a user's own. */
  public static final List<Twin> UNSEEN = named("unseen", Unseen.ALL);

  /** A program, whose Python twin is the function of that name. */
  record Program(String name, List<Input> inputs, Twin.Ternary body, double tolerance) {
    /** For one that draws random numbers, or that magnifies rounding. */
    Program within(double fraction) {
      return new Program(name, inputs, body, fraction);
    }
  }

  static Program program(String name, Input a, Twin.Unary body) {
    return new Program(name, List.of(a), (x, y, z) -> body.of(x), 1e-7);
  }

  static Program program(String name, Input a, Input b, Twin.Binary body) {
    return new Program(name, List.of(a, b), (x, y, z) -> body.of(x, y), 1e-7);
  }

  static Program program(String name, Input a, Input b, Input c, Twin.Ternary body) {
    return new Program(name, List.of(a, b, c), body, 1e-7);
  }

  /** A loop with a scope for each turn, as the manual advises. */
  static void repeat(long turns, IntConsumer body) {
    for (int turn = 0; turn < turns; turn++) {
      try (var scope = ResourceScope.open()) {
        body.accept(turn);
      }
    }
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  private static List<Twin> named(String prefix, List<Program>... fields) {
    return Stream.of(fields).flatMap(List::stream).map(program -> twin(prefix, program)).toList();
  }

  private static Twin twin(String prefix, Program program) {
    String arguments = "xp, a, b, c".substring(0, 2 + 3 * program.inputs.size());
    String call = program.name.replace('-', '_') + "(" + arguments + ")";
    return new Twin(
        prefix + "-" + program.name,
        program.name,
        program.inputs,
        Twin.binding(program.body),
        new Twin.Python(call, call),
        program.tolerance);
  }
}
