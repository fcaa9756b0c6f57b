package dev.tenure;

import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A path means the file that it means to the JVM, whatever the locale and the working folder. */
class FileNamesTest {
  @TempDir Path folder;

  /** Saves and loads in each way, to {@code file} and beside it. */
  private static void saveAndLoad(Path file) throws IOException {
    Files.writeString(file, "stale");
    ND.save(file, ND.arange(2));
    assertEquals(128 + 16, Files.size(file));
    assertValues(ND.load(file), 0, 1);
    try (NDArray mapped = ND.map(file)) {
      assertValues(mapped, 0, 1);
    }

    Path index = file.resolveSibling("model.safetensors.index.json");
    ND.saveAll(index, Map.of("x", ND.arange(2)));
    assertTrue(Files.exists(index.resolveSibling("model-00001-of-00001.safetensors")));
    assertValues(ND.loadAll(index).get("x"), 0, 1);

    NDArray x = ND.ones(1);
    try (Deferred deferred = Deferred.open()) {
      deferred.symbol(Map.of("x", x), Map.of("y", x.add(1))).save(file);
    }
    assertTrue(Files.size(file) > 128 + 16);
    assertEquals(List.of("y"), Symbol.load(file).outputNames());
  }

  @Test
  void aPathMayBeLongerThanWindowsOnceAllowed() throws IOException {
    Path deep = Files.createDirectories(folder.resolve(("d".repeat(100) + "/").repeat(4)));
    ResourceScope.run(() -> saveAndLoad(deep.resolve("array")));
  }

  @Test
  @EnabledOnOs({OS.WINDOWS, OS.MAC})
  void aPathMayHaveAnyCharacter() throws IOException {
    Path foreign = Files.createDirectory(folder.resolve("größe 配列 🙂"));
    ResourceScope.run(() -> saveAndLoad(foreign.resolve("µ")));
  }

  @Test
  void aSaveOverAnOpenFileReplacesItOrLeavesItWhole() throws IOException {
    Path file = folder.resolve("open.npy");
    try (ResourceScope scope = ResourceScope.open()) {
      ND.save(file, ND.arange(2));
      NDArray mapped = ND.map(file);
      try (InputStream reader = new FileInputStream(file.toFile())) {
        ND.save(file, ND.arange(3));
        assertValues(ND.load(file), 0, 1, 2);
        assertEquals(128 + 16, reader.readAllBytes().length);
      } catch (IOException refused) {
        assertTrue(OS.WINDOWS.isCurrentOs(), refused::toString);
        assertValues(ND.load(file), 0, 1);
      }
      assertValues(mapped, 0, 1);
    }
    assertEquals(List.of(file), children(folder));
  }

  static final class Relative {
    public static void main(String[] args) throws IOException {
      saveAndLoad(Path.of("a+b %41"));
      assertThrows(NoSuchFileException.class, () -> ND.load(Path.of("absent")));
    }
  }

  @Test
  void aRelativePathIsResolvedAgainstUserDir() throws Exception {
    Path other = Files.createDirectory(folder.resolve("other"));
    Fork.java(folder, Map.of(), arguments(Relative.class, "-Duser.dir=" + other));
    assertEquals(List.of(other), children(folder));
    assertEquals(3, children(other).size());
  }

  static final class Listed {
    public static void main(String[] args) throws IOException {
      saveAndLoad(children(children(Path.of("")).get(0)).get(0));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aNameThatTheLocaleCannotDecodeIsStillThatFile() throws Exception {
    Path inner = Files.createDirectory(spelled("donn%C3%A9es"));
    Files.createFile(spelled("donn%C3%A9es/latin-%E9"));
    Fork.java(folder, Map.of("LC_ALL", "C"), arguments(Listed.class));
    assertEquals(3, children(inner).size());
  }

  static final class Inside {
    public static void main(String[] args) throws IOException {
      ND.save(Path.of("x.npy"), ND.arange(2));
      assertValues(ND.load(Path.of("x.npy")), 0, 1);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aWorkingFolderThatTheLocaleCannotDecodeIsStillThatFolder() throws Exception {
    Path inner = Files.createDirectory(spelled("donn%C3%A9es"));
    // This JVM's locale may not spell the name either.
    Path link = Files.createSymbolicLink(folder.resolve("link"), inner);
    Fork.java(link, Map.of("LC_ALL", "C"), arguments(Inside.class));
    assertTrue(Files.exists(inner.resolve("x.npy")));
  }

  /** Returns a path in the folder whose bytes are those of a URI, whatever this JVM's locale is. */
  private Path spelled(String name) {
    return Path.of(URI.create(folder.toUri() + name));
  }

  private static List<String> arguments(Class<?> main, String... flags) {
    Stream<String> rest = Stream.of("-cp", System.getProperty("java.class.path"), main.getName());
    return Stream.concat(Stream.of(flags), rest).toList();
  }

  private static List<Path> children(Path parent) throws IOException {
    try (Stream<Path> children = Files.list(parent)) {
      return children.toList();
    }
  }
}
