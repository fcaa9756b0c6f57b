package dev.tenure;

import static dev.tenure.Checks.assertFails;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the check of the documents can fail. */
class SnippetsTest {
  @TempDir Path folder;

  private void check(String code) throws Exception {
    Path page = Files.writeString(folder.resolve("page.md"), "```java\n" + code + "```\n");
    Snippets.check(page, folder, Fork.tenureJar());
  }

  @Test
  void aClaimIsAllThatItsOwnStatementPrints() {
    String code =
        """
        System.out.println(1); // 2
        System.out.println(2); // 2
        System.out.println(34); // 3
        if (arguments == null) {
          System.out.println(2); // 2
        }
        System.out.println(
            "a;)\\n b");
        // a;)
        //  b
        List.of(5, 6).forEach(System.out::println); // 5
        System.out.println("seven eight"); // seven ...
        System.out.println("seven eight"); // eight ...
        """;
    assertFails(
        AssertionError.class,
        () -> check(code),
        "5 failures",
        "page.md:2 ",
        "page.md:4 ",
        "page.md:6 never ran",
        "page.md:12 ",
        "page.md:14 ");
  }

  @Test
  void aPageThatShowsItsImportsHasNoOthers() {
    assertFails(
        AssertionError.class,
        () -> check("import dev.tenure.*;\nMemory.stats();\n"),
        "page.md:3:",
        "Memory");
  }
}
