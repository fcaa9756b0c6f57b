package dev.tenure;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a program in a JVM of its own, for tests of flags, of exit and of resident memory. */
public final class Fork {
  private Fork() {}

  /** Runs {@code main} with this JVM's class path, and returns its output once it has succeeded. */
  public static String run(Class<?> main, String... flags) throws Exception {
    return run(Map.of(), main, flags);
  }

  public static String run(Map<String, String> environment, Class<?> main, String... flags)
      throws Exception {
    List<String> arguments = new ArrayList<>(List.of(flags));
    arguments.add("-Dtenure.stress=" + Boolean.getBoolean("tenure.stress"));
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return java(environment, arguments);
  }

  public static String java(Map<String, String> environment, List<String> arguments)
      throws Exception {
    return java(Path.of("."), environment, arguments);
  }

  public static String java(Path folder, Map<String, String> environment, List<String> arguments)
      throws Exception {
    List<String> command = new ArrayList<>(arguments);
    command.addAll(
        0,
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED"));
    Path log = Files.createTempFile("fork", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(15, MINUTES);
      String output = Files.readString(log);
      assertTrue(ended, output);
      assertEquals(0, process.exitValue(), output);
      return output;
    } finally {
      process.destroyForcibly();
      // Windows may hold it open for a moment longer.
      log.toFile().delete();
    }
  }

  /** Returns the jar under test. */
  public static String tenureJar() throws Exception {
    return Path.of(ND.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
