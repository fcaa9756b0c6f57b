package dev.tenure;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Deferred;
import dev.tenure.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs the Java snippets of the README and the guides, with the jar alone. */
class DocumentsTest {
  /** The tests of the integrations and of the pretrained models run these. */
  private static final Set<String> NEED_MORE_JARS = Set.of("arrow.md", "spark.md", "text.md");

  /** Captures the Java and the result. */
  private static final Pattern TABLE_ROW =
      Pattern.compile("(?m)^\\| `[^`]+` \\| `([^`]+)` \\| `[^`]+` \\| `([^`]+)` \\|$");

  static List<Path> pages() throws IOException {
    try (Stream<Path> guides = Files.list(Snippets.ROOT.resolve("docs"))) {
      return guides
          .sorted()
          .filter(page -> !NEED_MORE_JARS.contains(page.getFileName().toString()))
          .filter(Files::isRegularFile)
          .filter(Snippets::areIn)
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void snippetsRunAndPrintWhatTheyClaim(Path page, @TempDir Path folder) throws Exception {
    Snippets.check(page, folder, Fork.tenureJar());
  }

  @Test
  void theReadmeRunsBesideAModel(@TempDir Path folder) throws Exception {
    Path file = Files.createDirectory(folder.resolve("run")).resolve("model.onnx");
    try (ResourceScope scope = ResourceScope.open();
        Deferred deferred = Deferred.open()) {
      NDArray x = ND.zeros(2, 4);
      Onnx.save(file, deferred.symbol(Map.of("x", x), Map.of("scores", x.linear(ND.eye(3, 4)))));
    }
    Snippets.check(Snippets.ROOT.resolve("README.md"), folder, Fork.tenureJar());
  }

  @Test
  void theReferencesExamplesPrintWhatTheyClaim(@TempDir Path folder) throws Exception {
    // One JVM serves all the pages, each of which has a block to itself.
    StringBuilder all = new StringBuilder();
    try (Stream<Path> pages = Files.list(Snippets.ROOT.resolve("docs/operations"))) {
      for (Path page : pages.toList()) {
        assertTrue(Snippets.areIn(page), page + " has no example");
        all.append("```java\n{\n```\n").append(Files.readString(page)).append("```java\n}\n```\n");
      }
    }
    Snippets.check(Files.writeString(folder.resolve("all.md"), all), folder, Fork.tenureJar());
  }

  @Test
  void theNumPyTablesJavaGivesItsResults(@TempDir Path folder) throws Exception {
    List<MatchResult> rows =
        TABLE_ROW
            .matcher(Files.readString(Snippets.ROOT.resolve("docs/numpy.md")))
            .results()
            .toList();
    assertNotEquals(List.of(), rows);
    String source =
        """
        %s
        class Table {
          static void show(java.util.function.UnaryOperator<NDArray> cell) {
            NDArray result = cell.apply(ND.array(new double[] {1, 2, 3, 4}, 2, 2));
            System.out.println(result.expandDims(0).toList().get(0));
          }
          public static void main(String[] args) { %s }
        }
        """
            .formatted(
                Snippets.USUAL_IMPORTS,
                rows.stream().map(row -> "show(x -> " + row.group(1) + ");").collect(joining()));
    Path file = Files.writeString(folder.resolve("Table.java"), source);
    assertEquals(
        rows.stream().map(row -> row.group(2)).toList(),
        Fork.java(Map.of(), List.of("-cp", Fork.tenureJar(), file.toString())).lines().toList());
  }
}
