package dev.tenure.loading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Fork;
import dev.tenure.ND;
import dev.tenure.Tenure;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A JVM to be started, whose temporary and home folders are those of one test. */
final class Start {
  /** What {@link Program} prints once Tenure has computed something. */
  static final String SUCCESS = "sum 45";

  final Path temp;
  final Path home;
  private final List<String> command = new ArrayList<>();
  private Path jar = Path.of(Fork.tenureJar());
  private Class<?> main = Program.class;

  Start(Path folder) throws Exception {
    temp = Files.createDirectories(folder.resolve("temp"));
    home = Files.createDirectories(folder.resolve("home"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    flags("-Djava.io.tmpdir=" + temp, "-Duser.home=" + home);
    // These start sooner, and a JVM that is killed leaves no file of its own.
    flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");
  }

  /** Prints the sum, or the error and what a later caller is told. */
  static final class Program {
    public static void main(String[] args) {
      try {
        System.out.println("sum ".concat(Long.toString(ND.arange(10).sum().toLong())));
      } catch (UnsatisfiedLinkError error) {
        System.out.println(error);
        System.out.println(Tenure.info());
      }
    }
  }

  Start flags(String... flags) {
    command.addAll(List.of(flags));
    return this;
  }

  /** Has another program start the JVM. */
  Start under(List<String> wrapper) {
    command.addAll(0, wrapper);
    return this;
  }

  Start jar(Path jar) {
    this.jar = jar;
    return this;
  }

  Start main(Class<?> main) {
    this.main = main;
    return this;
  }

  Process launch() throws Exception {
    Path tests = Path.of(Start.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> line = new ArrayList<>(command);
    line.addAll(List.of("-cp", jar + File.pathSeparator + tests, main.getName()));
    return new ProcessBuilder(line).redirectErrorStream(true).start();
  }

  String run() throws Exception {
    return outputOf(launch());
  }

  /** Returns the little that a process printed, once it has succeeded. */
  static String outputOf(Process process) throws Exception {
    try {
      assertTrue(process.waitFor(5, MINUTES));
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertEquals(0, process.exitValue(), output);
      return output;
    } finally {
      process.destroyForcibly();
    }
  }

  /** Returns the files that are left in the places where the library may be unpacked. */
  List<Path> leftovers() throws IOException {
    try (Stream<Path> inTemp = Files.walk(temp);
        Stream<Path> inHome = Files.walk(home)) {
      return Stream.concat(inTemp, inHome).filter(path -> !Files.isDirectory(path)).toList();
    }
  }
}
