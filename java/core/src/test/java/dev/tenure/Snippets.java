package dev.tenure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * Compiles and runs the Java snippets of a page, and checks what they claim to print.
 *
 * <p>The snippets continue each other. A comment after a statement that prints, on its line or on
 * those straight below, is all that the statement prints. If the comment ends in " ...", it is how
 * that begins.
 */
public final class Snippets {
  public static final Path ROOT = Path.of(System.getProperty("tenure.root"));

  /** What a page may count on, unless it imports from the package {@code dev.tenure} itself. */
  static final String USUAL_IMPORTS =
      "import dev.tenure.*; import dev.tenure.memory.*; import java.nio.file.*;"
          + " import java.util.*; import java.util.concurrent.*;";

  private static final Pattern OWN_IMPORTS = Pattern.compile("import dev\\.tenure\\.[*A-Z]");
  private static final Pattern SNIPPET = Pattern.compile("(?ms)^ *```java$(.*?)^ *```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^ *import [^;]*;");
  private static final Pattern PRINT = Pattern.compile("System\\.out(?=(?:\\.|::)print)");
  private static final Pattern BRACKET_OR_LITERAL =
      Pattern.compile("[(){};]|\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])'|//.*");
  private static final Pattern COMMENTS = Pattern.compile("(?:\n? *//.*)+");

  /** All that comes before the snippets is on one line, so that errors give the page's lines. */
  private static final String PROGRAM =
      """
      %s class Snippet { public static void main(String[] arguments) throws Exception { %s
        }
        static java.io.PrintStream claim(int number) {
          try {
            return new java.io.PrintStream(
                new java.io.FileOutputStream("../printed-" + number, true), true, "UTF-8");
          } catch (java.io.IOException e) {
            throw new java.io.UncheckedIOException(e);
          }
        }
      }
      """;

  private record Claim(String place, String text, Path output) {
    void check() throws IOException {
      assertTrue(Files.exists(output), place + " never ran");
      String printed = Files.readString(output).lines().collect(joining("\n"));
      if (text.endsWith(" ...") && printed.startsWith(text.substring(0, text.length() - 4))) {
        return;
      }
      assertEquals(text, printed, place);
    }
  }

  private Snippets() {}

  static boolean areIn(Path page) {
    try {
      return SNIPPET.matcher(Files.readString(page)).find();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Checks one guide, on this JVM's class path. */
  public static void checkGuide(String name, Path folder, String... flags) throws Exception {
    check(ROOT.resolve("docs").resolve(name), folder, System.getProperty("java.class.path"), flags);
  }

  /** Checks a page in a JVM of its own, which runs in {@code folder/run}. */
  public static void check(Path page, Path folder, String classPath, String... flags)
      throws Exception {
    assertTrue(areIn(page), page + " has no Java");
    String code = codeOf(Files.readString(page));
    List<Claim> claims = new ArrayList<>();
    StringBuilder redirected = new StringBuilder();
    Matcher print = PRINT.matcher(code);
    while (print.find()) {
      Matcher comments = COMMENTS.matcher(code).region(endOf(code, print.end()), code.length());
      if (comments.lookingAt()) {
        String place = page.getFileName() + ":" + code.substring(0, print.end()).lines().count();
        String text = comments.group().strip().replaceAll("(?m)^ *// ?", "");
        print.appendReplacement(redirected, "Snippet.claim(" + claims.size() + ")");
        claims.add(new Claim(place, text, folder.resolve("printed-" + claims.size())));
      }
    }
    Path classes = compile(page, print.appendTail(redirected).toString(), folder, classPath);

    List<String> arguments = new ArrayList<>(List.of(flags));
    arguments.addAll(List.of("-cp", classes + File.pathSeparator + classPath, "Snippet"));
    Fork.java(Files.createDirectories(folder.resolve("run")), Map.of(), arguments);
    assertAll(claims.stream().map(claim -> claim::check));
  }

  /** Returns the page with all but its Java blanked out. */
  private static String codeOf(String page) {
    StringBuilder code = new StringBuilder();
    int end = 0;
    for (MatchResult snippet : SNIPPET.matcher(page).results().toList()) {
      code.append(page.substring(end, snippet.start(1)).replaceAll(".+", ""))
          .append(snippet.group(1));
      end = snippet.end(1);
    }
    return code.toString();
  }

  /** Returns where the statement ends that {@code start} is in. */
  private static int endOf(String code, int start) {
    Matcher token = BRACKET_OR_LITERAL.matcher(code).region(start, code.length());
    int depth = 0;
    while (token.find()) {
      char first = code.charAt(token.start());
      if (first == '(' || first == '{') {
        depth++;
      } else if (first == ')' || first == '}') {
        depth--;
      } else if (first == ';' && depth <= 0) {
        return token.end();
      }
    }
    return code.length();
  }

  private static Path compile(Path page, String code, Path folder, String classPath)
      throws IOException {
    String imports = IMPORT.matcher(code).results().map(MatchResult::group).collect(joining(" "));
    String source =
        PROGRAM.formatted(
            OWN_IMPORTS.matcher(imports).find() ? imports : USUAL_IMPORTS + imports,
            IMPORT.matcher(code).replaceAll(""));
    Path classes = Files.createDirectory(folder.resolve("classes"));
    Path file = Files.writeString(classes.resolve("Snippet.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {"-proc:none", "-encoding", "UTF-8", "-cp", classPath, file.toString()};
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertEquals(0, status, errors.toString(UTF_8).replace(file.toString(), page.toString()));
    return classes;
  }
}
