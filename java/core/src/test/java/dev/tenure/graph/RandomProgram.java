package dev.tenure.graph;

import static dev.tenure.graph.Statements.small;
import static dev.tenure.graph.Transforms.aliases;
import static dev.tenure.graph.Transforms.joined;
import static java.util.stream.Collectors.joining;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.graph.Statements.Form;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/** A seeded program of {@link Statements}, in branches, loops and gradients that nest. */
final class RandomProgram {
  /** The kinds of the arrays that it is given. */
  static final String PARAMETERS = "MVSMVS";

  private record Variable(int number, char kind) {
    @Override
    public String toString() {
      return Character.toLowerCase(kind) + Integer.toString(number);
    }
  }

  private record Statement(
      int number,
      List<Variable> results,
      String text,
      List<Variable> operands,
      List<Block> blocks,
      BiFunction<Run, List<NDArray>, List<NDArray>> action) {}

  private record Block(
      List<Variable> parameters, List<Statement> statements, List<Variable> results) {}

  private final Random random;
  private final List<List<Form>> families = new ArrayList<>();
  private final Block main;
  private int variables;
  private int statements;

  /** The statements that shrinking has taken out. Their results are views of the parameters. */
  private final Set<Integer> skipped = new HashSet<>();

  RandomProgram(long seed, int depth) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    families.addAll(Collections.nCopies(3, Statements.COMPUTATIONS));
    families.addAll(Collections.nCopies(2, Statements.VIEWS));
    families.addAll(Collections.nCopies(random.nextInt(4), Statements.WRITES));
    // A mask cuts a plan and a draw hurries a Deferred, so most programs go without.
    families.addAll(Collections.nCopies(random.nextInt(4) / 3, Statements.MASKS));
    families.addAll(Collections.nCopies(random.nextInt(4) / 3, Statements.DRAWS));
    main = block(List.of(), PARAMETERS, kinds("SVMMR", 1, 3), 3 + random.nextInt(10), depth);
  }

  List<NDArray> run(Flow flow, Generator generator, List<NDArray> arguments) {
    return new Run(flow, generator, arguments).function(main).apply(arguments);
  }

  boolean mayDraw() {
    return families.contains(Statements.DRAWS);
  }

  /** Takes out each statement without which the program {@code stillFails}. */
  void shrink(BooleanSupplier stillFails) {
    for (int number = statements - 1; number >= 0; number--) {
      if (skipped.add(number) && !stillFails.getAsBoolean()) {
        skipped.remove(number);
      }
    }
  }

  private String kinds(String choices, int least, int most) {
    StringBuilder kinds = new StringBuilder();
    for (int count = random.nextInt(least, most + 1); count > 0; count--) {
      kinds.append(choices.charAt(random.nextInt(choices.length())));
    }
    return kinds.toString();
  }

  private List<Variable> declare(String kinds) {
    return kinds.chars().mapToObj(kind -> new Variable(variables++, (char) kind)).toList();
  }

  /** Mostly recent ones, which makes chains. A vector serves where any length will do. */
  private List<Variable> pick(List<Variable> known, String kinds) {
    List<Variable> picked = new ArrayList<>();
    for (int i = 0; i < kinds.length(); i++) {
      char kind = kinds.charAt(i);
      List<Variable> fit =
          known.stream().filter(x -> x.kind == kind || (kind == 'R' && x.kind == 'V')).toList();
      picked.add(fit.get(fit.size() - 1 - random.nextInt(random.nextBoolean() ? fit.size() : 1)));
    }
    return picked;
  }

  private Block block(List<Variable> outer, String takes, String gives, int length, int depth) {
    List<Variable> parameters = declare(takes);
    List<Variable> known = new ArrayList<>(outer);
    known.addAll(parameters);
    List<Variable> invariant = new ArrayList<>(outer);
    List<Statement> body = new ArrayList<>();
    while (body.size() < length) {
      // What uses nothing of a loop's state is the same in each turn, and a plan does it once.
      boolean isInvariant = !outer.isEmpty() && random.nextInt(4) == 0;
      List<Variable> seen = isInvariant ? invariant : known;
      Statement next = depth > 0 && random.nextInt(4) == 0 ? nest(seen, depth - 1) : simple(seen);
      invariant.addAll(isInvariant ? next.results : List.of());
      body.add(next);
      known.addAll(next.results);
    }
    return new Block(parameters, body, pick(known, gives));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Statement simple(List<Variable> known) {
    Form form = any(any(families));
    String[] kinds = (any(List.of(form.signature().split(" ", -1))) + ">").split(">", -1);
    List<Variable> operands = pick(known, kinds[0]);
    return new Statement(
        statements++,
        declare(kinds[1]),
        form.text().formatted(operands.toArray()),
        operands,
        List.of(),
        (run, in) -> List.of(form.action().apply(in.toArray(NDArray[]::new), run.generator)));
  }

  private Statement nest(List<Variable> known, int depth) {
    BiFunction<String, String, Block> inner =
        (takes, gives) -> block(known, takes, gives, random.nextInt(6), depth);
    return switch (random.nextInt(7)) {
      case 0, 1 -> cond(known, inner);
      case 2, 3 -> whileLoop(known, inner);
      case 4, 5 -> scan(known, inner);
      default -> grad(known, inner);
    };
  }

  private Statement cond(List<Variable> known, BiFunction<String, String, Block> inner) {
    String takes = kinds("SVMMR", 0, 2);
    String gives = random.nextBoolean() ? takes : kinds("SVVMMMR", 0, 2);
    List<Block> sides = List.of(inner.apply(takes, gives), inner.apply(takes, gives));
    List<Variable> operands = pick(known, "S" + takes);
    return new Statement(
        statements++,
        declare(gives),
        "cond, if %s is odd, of %s".formatted(operands.get(0), rest(operands)),
        operands,
        sides,
        (run, in) ->
            run.flow.cond(
                in.get(0).remainder(2),
                run.function(sides.get(0)),
                run.function(sides.get(1)),
                rest(in)));
  }

  /** The first of its state counts down the turns, and its blocks do not see that. */
  private Statement whileLoop(List<Variable> known, BiFunction<String, String, Block> inner) {
    String state = kinds("SVMM", 0, 3);
    Block body = inner.apply(state, state);
    Block test = random.nextInt(4) == 0 ? inner.apply(state, "") : block(known, state, "", 0, 0);
    List<Variable> operands = pick(known, "S" + state);
    return new Statement(
        statements++,
        declare(state),
        "whileLoop, for (%s + 2) mod 4 turns, from %s".formatted(operands.get(0), rest(operands)),
        operands,
        List.of(test, body),
        (run, in) ->
            rest(
                run.flow.whileLoop(
                    x -> joined(run.function(test).apply(rest(x)), List.of(x.get(0).greater(0))),
                    x -> joined(List.of(x.get(0).sub(1)), run.function(body).apply(rest(x))),
                    joined(List.of(in.get(0).astype(DType.INT64).add(2).remainder(4)), rest(in)))));
  }

  private Statement scan(List<Variable> known, BiFunction<String, String, Block> inner) {
    String state = kinds("SVMM", 0, 3);
    String slices = kinds("SV", 1, 2);
    String outputs = kinds("SV", 0, 2);
    Block step = inner.apply(state + slices, state + outputs);
    List<Variable> operands = pick(known, state + stacked(slices));
    int count = state.length();
    return new Statement(
        statements++,
        declare(state + stacked(outputs)),
        "scan from %s over %s"
            .formatted(operands.subList(0, count), operands.subList(count, operands.size())),
        operands,
        List.of(step),
        (run, in) ->
            run.flow.scan(run.function(step), in.subList(0, count), in.subList(count, in.size())));
  }

  private Statement grad(List<Variable> known, BiFunction<String, String, Block> inner) {
    String takes = kinds("SVM", 1, 2);
    Block function = inner.apply(takes, takes);
    List<Variable> operands = pick(known, takes);
    return new Statement(
        statements++,
        declare(takes),
        "gradient of the loss at " + operands,
        operands,
        List.of(function),
        (run, in) ->
            Transforms.grad(x -> List.of(loss(run.function(function).apply(aliases(x)))))
                .apply(in));
  }

  /** Returns one number whose slope differs from element to element. */
  static NDArray loss(List<NDArray> arrays) {
    return arrays.stream()
        .map(x -> small(x).square().sum())
        .reduce(ND.zeros(DType.FLOAT64), NDArray::add);
  }

  private static String stacked(String kinds) {
    return kinds.replace('V', 'M').replace('S', 'V');
  }

  private static <T> List<T> rest(List<T> list) {
    return list.subList(1, list.size());
  }

  /** The values of the variables in one call. */
  private final class Run {
    final Flow flow;
    final Generator generator;
    final List<NDArray> arguments;
    final NDArray[] values = new NDArray[variables];

    Run(Flow flow, Generator generator, List<NDArray> arguments) {
      this.flow = flow;
      this.generator = generator;
      this.arguments = arguments;
    }

    ArrayFunction function(Block block) {
      return inputs -> {
        bind(block.parameters, inputs);
        for (Statement next : block.statements) {
          bind(
              next.results,
              skipped.contains(next.number)
                  ? aliases(next.results.stream().map(x -> arguments.get(spare(x))).toList())
                  : next.action.apply(this, read(next.operands)));
        }
        return read(block.results);
      };
    }

    private void bind(List<Variable> names, List<NDArray> arrays) {
      for (int i = 0; i < names.size(); i++) {
        values[names.get(i).number] = arrays.get(i);
      }
    }

    private List<NDArray> read(List<Variable> names) {
      return names.stream().map(x -> values[x.number]).toList();
    }
  }

  /** Returns the position of the parameter that stands in for the result of a skipped statement. */
  private static int spare(Variable result) {
    return PARAMETERS.indexOf(result.kind == 'R' ? 'V' : result.kind);
  }

  @Override
  public String toString() {
    return text(main);
  }

  private String text(Block block) {
    String body = block.statements.stream().map(this::text).collect(joining());
    return block.parameters + " -> {\n" + (body + "return " + block.results).indent(2) + "}\n";
  }

  private String text(Statement statement) {
    if (skipped.contains(statement.number)) {
      return statement.results.stream()
          .map(x -> "[%s] = %s.get(\"...\")\n".formatted(x, main.parameters.get(spare(x))))
          .collect(joining());
    }
    return (statement.results.isEmpty() ? "" : statement.results + " = ")
        + statement.text
        + "\n"
        + statement.blocks.stream().map(block -> text(block).indent(2)).collect(joining());
  }
}
