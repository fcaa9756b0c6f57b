package dev.tenure;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The operations that the reference lists, for tests that try them all. */
public final class Catalogue {
  private static final Pattern LINK = Pattern.compile("\\[(\\w+)]\\(operations/\\w+\\.md#");

  private Catalogue() {}

  public static List<String> names() throws IOException {
    Path index = Path.of(System.getProperty("tenure.root"), "docs", "operations.md");
    List<String> names =
        LINK.matcher(Files.readString(index)).results().map(link -> link.group(1)).toList();
    assertTrue(names.contains("add"), "the reference no longer lists operations as links");
    return names;
  }
}
