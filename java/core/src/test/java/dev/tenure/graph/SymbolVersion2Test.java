package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Cancellation;
import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.Operations;
import dev.tenure.ResourceScope;
import dev.tenure.TenureException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;

/**
 * Branches, loops and integers in a symbol's file, written out from docs/symbol-format.md. In these
 * texts V is the type of a vector, N of a number and I of an integer, and x is value 0.
 */
@ExtendWith(NoLeaks.class)
class SymbolVersion2Test {
  private static final String NEGATIVE =
      "{'op':'negative','arguments':{'x':{'array':0}},'results':[V]}";
  private static final String ARGMAX =
      step("argmax", "'x':{'array':0},'keepDims':{'bool':false}", "I");
  private static final String SAME = graph("V", "", "0");

  /** -x, or x if its first element is the greatest. */
  private static final String COND =
      graph("V", ARGMAX + "," + cond(1, graph("V", NEGATIVE, "1")), "2");

  /** The same, as a loop, if the first or else another element is the least. */
  private static final String WHILE =
      graph(
          "V",
          step(
              "whileLoop",
              "'state':{'arrays':[0]},'captured':{'arrays':[]},'test':{'graph':%s},'body':{'graph':%s}"
                  .formatted(graph("V", ARGMAX, "1,0"), graph("V", NEGATIVE, "1")),
              "V"),
          "1");

  /** x plus its sum. */
  private static final String SCAN =
      graph(
          "V",
          step(
              "scan",
              "'state':{'arrays':[0]},'sequences':{'arrays':[0]},'captured':{'arrays':[]},'step':{'graph':%s}"
                  .formatted(
                      graph("V,N", step("add", "'x':{'array':0},'other':{'array':1}", "V"), "2,1")),
              "V,V"),
          "1");

  /** x from its greatest element on. */
  private static final String SLICE =
      graph(
          "V",
          ARGMAX
              + ",{'op':'get','arguments':{'x':{'array':0},'index':{'index':[{'slice':"
              + "{'start':1,'stop':null,'step':1}}]}},"
              + "'integers':[{'argument':'index','part':0,'value':1}],'results':[V]}",
          "2");

  /** Three uniform numbers, after as many draws as the position of the greatest element. */
  private static final String DRAW =
      graph(
          "V",
          ARGMAX
              + ","
              + step(
                  "uniform",
                  "'generator':{'stream':{'seed':7,'draw':0,'after':1}},'dtype':{'dtype':'float64'},"
                      + "'shape':{'ints':[3]},'low':{'float':'0.0'},'high':{'float':'1.0'}",
                  "V"),
          "2");

  private static String step(String op, String arguments, String results) {
    return "{'op':'%s','arguments':{%s},'results':[%s]}".formatted(op, arguments, results);
  }

  private static String graph(String leaves, String steps, String outputs) {
    return "{'leaves':[%s],'steps':[%s],'outputs':[%s],'guards':[]}"
        .formatted(leaves, steps, outputs);
  }

  private static String cond(int test, String then) {
    return step(
        "cond",
        "'test':{'arrays':[%s]},'operands':{'arrays':[0]},'then':{'graph':%s},'otherwise':{'graph':%s}"
            .formatted(test, then, SAME),
        "V");
  }

  private static Symbol load(String graph) throws IOException {
    String typed =
        graph
            .replaceAll("\\bV\\b", "{'dtype':'float64','shape':[3]}")
            .replaceAll("\\bN\\b", "{'dtype':'float64','shape':[]}")
            .replaceAll("\\bI\\b", "{'dtype':'int64','shape':[]}");
    String text =
        "{'version':2,'inputs':['x'],'constants':[],'outputs':['y'],'graph':" + typed + "}";
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.saveAll(out, Map.of(), Map.of("tenure.graph", text.replace('\'', '"')));
    return Symbol.load(new ByteArrayInputStream(out.toByteArray()));
  }

  private static NDArray run(String graph, double... x) throws IOException {
    return load(graph).run(Map.of("x", ND.array(x))).get("y");
  }

  @Test
  void graphsThatFollowTheFormatRun() throws IOException {
    assertValues(run(COND, 1, 2), -1, -2);
    assertValues(run(COND, 2, 1), 2, 1);
    assertValues(run(WHILE, 1, 2), -1, -2);
    assertValues(run(SCAN, 1, 2, 3, 4), 11, 12, 13, 14);
    assertValues(run(SLICE, 1, 2, 9, 4), 9, 4);
    Generator random = Generator.of(7);
    assertValues(run(DRAW, 2, 1), random.uniform(DType.FLOAT64, 3).toDoubleArray());
    assertValues(run(DRAW, 1, 2), random.uniform(DType.FLOAT64, 3).toDoubleArray());
  }

  private static String saved(Symbol symbol) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    symbol.save(out);
    return out.toString(StandardCharsets.ISO_8859_1).replace("\\\"", "'");
  }

  private static String saved(UnaryOperator<NDArray> f) throws IOException {
    NDArray x = ND.ones(3);
    try (Deferred deferred = Deferred.open()) {
      return saved(deferred.symbol(Map.of("x", x), Map.of("y", f.apply(x))));
    }
  }

  @Test
  void onlyAGraphThatNeedsVersion2IsWrittenAsThat() throws IOException {
    for (String graph : List.of(COND, WHILE, SCAN, SLICE, DRAW)) {
      assertMentions(saved(load(graph)), "'version':2");
    }
    assertMentions(saved(x -> Operations.call("roll", x, x.argmax())), "'version':2");
    assertMentions(saved(x -> Operations.call("roll", x, 1)), "'version':1");
  }

  @Test
  void aDamagedGraphIsRefused() {
    String[][] edits = {
      {COND, "'test':{'arrays':[1]}", "'test':{'arrays':[]}"},
      {COND, "'test':{'arrays':[1]}", "'test':{'arrays':[1,1]}"},
      {COND, "'test':{'arrays':[1]}", "'test':{'arrays':[0]}"},
      {COND, "'operands':{'arrays':[0]}", "'operands':{'arrays':[0,0]}"},
      {COND, "'operands':{'arrays':[0]}", "'operands':{'arrays':[1]}"},
      {COND, SAME, graph("V,V", "", "0")},
      {COND, SAME, graph("V", "", "0,0")},
      {COND, SAME, graph("V", "", "1")},
      {COND, SAME, graph("V", ARGMAX, "1")},
      {COND, "'otherwise'", "'else'"},
      {WHILE, "'state':{'arrays':[0]}", "'state':{'arrays':[]}"},
      {WHILE, "'state':{'arrays':[0]}", "'state':{'arrays':[0,0]}"},
      {WHILE, "'captured':{'arrays':[]}", "'captured':{'arrays':[0]}"},
      {WHILE, "'outputs':[1,0]", "'outputs':[]"},
      {WHILE, "'outputs':[1,0]", "'outputs':[1]"},
      {WHILE, "'outputs':[1,0]", "'outputs':[0,0]"},
      {WHILE, "'outputs':[1,0]", "'outputs':[1,1]"},
      {WHILE, graph("V", NEGATIVE, "1"), graph("V", NEGATIVE, "")},
      {WHILE, graph("V", NEGATIVE, "1"), graph("V,V", NEGATIVE, "1")},
      {WHILE, graph("V", NEGATIVE, "1"), graph("V", ARGMAX, "1")},
      {SCAN, "'state':{'arrays':[0]}", "'state':{'arrays':[]}"},
      {SCAN, "'state':{'arrays':[0]}", "'state':{'arrays':[0,0,0]}"},
      {SCAN, "'sequences':{'arrays':[0]}", "'sequences':{'arrays':[]}"},
      {SCAN, "'sequences':{'arrays':[0]}", "'sequences':{'arrays':[0,0]}"},
      {SCAN, "'outputs':[2,1]", "'outputs':[2]"},
      {SCAN, "'outputs':[2,1]", "'outputs':[1,2]"},
      {SCAN, "'results':[V,V]", "'results':[V,N]"},
      {SLICE, "'part':0", "'part':3"},
      {SLICE, "'part':0,", ""},
      {SLICE, "'argument':'index'", "'argument':'x'"},
      {SLICE, "'argument':'index'", "'argument':'stop'"},
      {SLICE, "'value':1", "'value':0"},
      {SLICE, "'value':1", "'value':2"},
      {SLICE, "'value':1}],'results':[V]", "'value':1}],'results':[V,V]"},
      {DRAW, "'after':1", "'after':0"},
      {DRAW, "'after':1", "'after':2"},
    };
    List<Executable> checks = new ArrayList<>();
    for (String[] edit : edits) {
      String damaged = edit[0].replace(edit[1], edit[2]);
      assertNotEquals(edit[0], damaged, edit[1]);
      checks.add(
          () ->
              assertThrows(FormatException.class, () -> load(damaged), edit[1] + " as " + edit[2]));
    }
    assertAll(checks);

    // A shape that depends on elements does not spare what follows it from the checks.
    String masked = step("get", "'x':{'array':0},'index':{'index':[{'array':1}]}", "V");
    String test =
        step("isfinite", "'x':{'array':0}", "{'dtype':'bool','shape':[3]}") + "," + masked;
    String loop = WHILE.replace(graph("V", ARGMAX, "1,0"), graph("V", test + "," + ARGMAX, "3,0"));
    assertThrows(
        FormatException.class, () -> load(loop.replace("'outputs':[3,0]", "'outputs':[3]")));
    assertThrows(
        FormatException.class,
        () -> load(loop.replace(graph("V", NEGATIVE, "1"), graph("V,V", "", "1"))));
  }

  private static String nested(int depth) {
    String[] around = graph("V", ARGMAX + "," + cond(1, "@"), "2").split("@", -1);
    return around[0].repeat(depth) + graph("V", NEGATIVE, "1") + around[1].repeat(depth);
  }

  @Test
  void nestingIsBounded() throws IOException {
    assertValues(run(nested(128), 1, 2), -1, -2);
    assertFails(FormatException.class, () -> load(nested(129)), "128 deep");
    assertFails(FormatException.class, () -> load(nested(rounds(200, 5000))), "128 deep");
  }

  @Test
  void aGraphWithAnyReferenceOrTypeChangedIsRefusedOrRunsWithoutAnInternalError() {
    List<String> graphs = List.of(COND, WHILE, SCAN, SLICE, DRAW, nested(2));
    List<String> strays =
        List.of("0", "1", "2", "3", "", "0,0", "1,0", "V", "N", "I", "V,V", "4294967296");
    Random random = new Random(1);
    int ran = 0;
    for (int round = 0; round < rounds(1500, 50_000); round++) {
      String graph = graphs.get(round % graphs.size());
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        List<MatchResult> parts =
            Pattern.compile("\\b(\\d|V|N|I)\\b").matcher(graph).results().toList();
        MatchResult part = parts.get(random.nextInt(parts.size()));
        graph =
            graph.substring(0, part.start())
                + strays.get(random.nextInt(strays.size()))
                + graph.substring(part.end());
      }
      String edited = graph;
      try (ResourceScope scope = ResourceScope.open()) {
        Symbol symbol = load(edited);
        NDArray x = ND.array(new double[] {1, 2, 3});
        // An edit can make a loop endless.
        Cancellation.after(Duration.ofMillis(100)).within(() -> symbol.run(Map.of("x", x)));
        ran++;
      } catch (IOException | TenureException refused) {
        assertNotEquals(
            TenureException.class, refused.getClass(), () -> refused + " for " + edited);
      }
    }
    assertTrue(ran > 30, "only " + ran + " ran");
  }
}
