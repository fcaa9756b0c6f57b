package dev.tenure;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the Java snippets of the README and the guides, with the jar alone. */
class DocumentsTest {
  private static final Pattern SNIPPET =
      Pattern.compile("^```java\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);

  /** A line that prints, with what it prints in a comment. */
  private static final Pattern PRINTS = Pattern.compile("System\\.out\\.println\\(.*\\); +// (.*)");

  @Test
  void snippetsRunAndPrintWhatTheyClaim(@TempDir Path folder) throws Exception {
    Path root = Path.of(System.getProperty("tenure.root"));
    StringBuilder blocks = new StringBuilder();
    try (Stream<Path> guides = Files.list(root.resolve("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(root.resolve("README.md")), guides.sorted()).toList()) {
        // The snippets of a page continue each other.
        blocks.append("\n{ // ").append(page.getFileName()).append('\n');
        SNIPPET
            .matcher(Files.readString(page))
            .results()
            .forEach(match -> blocks.append(match.group(1).replaceAll("(?m)^import .*", "")));
        blocks.append("}\n");
      }
    }
    String source =
        """
        import dev.tenure.*;
        import dev.tenure.memory.*;
        import java.nio.file.*;
        import java.util.*;
        import java.util.concurrent.*;
        class Snippets { public static void main(String[] args) throws Exception { %s } }
        """
            .formatted(blocks);
    Path file = Files.writeString(folder.resolve("Snippets.java"), source);
    String output = Fork.java(folder, Map.of(), List.of("-cp", Fork.tenureJar(), file.toString()));

    String[] claims =
        PRINTS.matcher(blocks).results().map(match -> match.group(1)).toArray(String[]::new);
    assertNotEquals(0, claims.length);
    assertMentions(output, claims);
  }
}
