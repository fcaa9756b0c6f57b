package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The Java side of files. The formats themselves are tested in rust/formats. */
@ExtendWith(NoLeaks.class)
class FilesTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("tenure.root"), "rust/formats/tests/fixtures");

  @TempDir Path folder;

  @Test
  void archivesKeepNamesOrderAndValues() throws IOException {
    Map<String, NDArray> arrays = new LinkedHashMap<>();
    IntStream.range(0, 100).forEach(i -> arrays.put("layer 𝛂/" + (100 - i), ND.scalar(i)));
    for (String name : List.of("model.npz", "model.safetensors")) {
      ND.saveAll(folder.resolve(name), arrays);
      Map<String, NDArray> loaded = ND.loadAll(folder.resolve(name));
      assertEquals(List.copyOf(arrays.keySet()), List.copyOf(loaded.keySet()));
      assertArray(loaded.get("layer 𝛂/1"), DType.INT32, Shape.of(), 99);
    }
  }

  @Test
  void filesInsideAZipFileSystemWork() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("data.jar"), Map.of("create", true))) {
      ND.save(zip.getPath("x.npy"), ND.arange(6).reshape(2, 3).transpose());
      assertArray(ND.load(zip.getPath("x.npy")), DType.INT64, Shape.of(3, 2), 0, 3, 1, 4, 2, 5);
      Path archive = zip.getPath("x.npz");
      ND.saveAll(archive, Map.of("x", ND.arange(2)));
      Map<String, NDArray> unfit = Map.of("x", ND.ones(DType.BFLOAT16, 1));
      assertFails(DTypeException.class, () -> ND.saveAll(archive, unfit), "x.npz");
      assertArray(ND.mapAll(archive).get("x"), DType.INT64, Shape.of(2), 0, 1);
      Path mixed = Files.copy(FIXTURES.resolve("mixed.safetensors"), zip.getPath("mixed"));
      assertEquals(3, ND.listMembers(mixed).size());
      assertEquals(Set.of("y"), ND.loadAll(mixed, Set.of("y")).keySet());
    }
  }

  @Test
  void aListingSaysWhatEachMemberIsAndWhyItCannotBeLoaded() throws IOException {
    List<ArchiveMember> members = ND.listMembers(FIXTURES.resolve("mixed.npz"));
    assertEquals(
        new ArchiveMember("x", "<f4", Shape.of(2, 3), DType.FLOAT32, null), members.get(1));
    ArchiveMember words = members.get(0);
    assertEquals(new ArchiveMember("words", "<U3", Shape.of(2), null, words.problem()), words);
    assertMentions(words.problem(), "strings");
    assertEquals(
        List.of("x", "y"),
        members.stream().filter(ArchiveMember::isReadable).map(ArchiveMember::name).toList());

    Path notes = folder.resolve("notes.npz");
    try (FileSystem zip = FileSystems.newFileSystem(notes, Map.of("create", true))) {
      Files.writeString(zip.getPath("notes.json"), "{}");
      ND.save(zip.getPath("a.npy"), ND.scalar(1));
    }
    members = ND.listMembers(notes);
    assertNull(members.get(0).shape());
    assertEquals(Shape.of(), members.get(1).shape());
  }

  @Test
  void arraysLoadByNameBesideMembersThatCannot() throws IOException {
    Path file = FIXTURES.resolve("mixed.safetensors");
    assertFails(FormatException.class, () -> ND.mapAll(file), "'w'", "F8_E4M3", "listMembers");
    assertFails(ArgumentException.class, () -> ND.loadAll(file, List.of("z")), "no array 'z'");
    List<String> names = List.of("y", "x", "y");
    NDArray mapped = ND.mapAll(file, names).get("x");
    assertEquals(0, Memory.stats().liveBytes());
    assertValues(mapped, -1.5, -0.75, 0, 0.75, 1.5, 2.25);
    try (InputStream in = Files.newInputStream(file)) {
      for (Map<String, NDArray> loaded : List.of(ND.loadAll(file, names), ND.loadAll(in, names))) {
        assertEquals(List.of("y", "x"), List.copyOf(loaded.keySet()));
        assertValues(loaded.get("x"), -1.5, -0.75, 0, 0.75, 1.5, 2.25);
      }
    }
  }

  @Test
  void theExtensionDecidesInAnyCaseAndAnyLocale() throws IOException {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr")); // Here the lower case of I is not i.
    try {
      for (String name : List.of("a.SafeTensors", "B.SAFETENSORS.INDEX.JSON")) {
        ND.saveAll(folder.resolve(name), Map.of("x", ND.ones(1)));
        assertEquals("F32", ND.listMembers(folder.resolve(name)).get(0).storedDtype());
      }
      assertTrue(Files.exists(folder.resolve("B-00001-of-00001.safetensors")));
      assertValues(ND.loadAll(folder).get("x"), 1);
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void aNameThatClaimsAnotherFormatIsWarnedOfOnce() throws IOException {
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.tenure");
    logger.setFilter(record -> !warnings.add(record.getMessage()));
    try {
      ND.save(folder.resolve("x.NPY"), ND.ones(1));
      ND.saveAll(folder.resolve("x.bin"), Map.of());
      ND.save(folder.resolve("x.Safetensors"), ND.ones(1));
      ND.save(folder.resolve("x.Safetensors"), ND.arange(2));
      ND.saveAll(folder.resolve("x.npz"), Map.of(), Map.of("step", "1"));
    } finally {
      logger.setFilter(null);
    }
    assertEquals(2, warnings.size(), warnings::toString);
    assertMentions(warnings.get(0), "x.Safetensors in .npy format", "ND.saveAll");
    assertMentions(warnings.get(1), "x.npz in .safetensors format");
    assertValues(ND.load(folder.resolve("x.Safetensors")), 0, 1);
  }

  @Test
  void textThatNoFileCanHoldIsRefusedRatherThanChanged() {
    Map<String, NDArray> arrays = Map.of("lone\uD800", ND.ones(1));
    for (String name : List.of("x.npz", "x.safetensors", "x.safetensors.index.json")) {
      assertFails(
          ArgumentException.class, () -> ND.saveAll(folder.resolve(name), arrays), "lone\\uD800");
    }
    assertFails(
        ArgumentException.class,
        () -> ND.saveAll(folder.resolve("x"), Map.of(), Map.of("key", "\uDC00")),
        "surrogate");
    assertEquals(0, folder.toFile().list().length);
  }

  @Test
  void failuresAreTheUsualIoExceptions() throws IOException {
    Path file = folder.resolve("x.npy");
    assertThrows(NoSuchFileException.class, () -> ND.load(file));
    Files.writeString(file, "not an array");
    assertFails(FormatException.class, () -> ND.load(file), "x.npy");
    assertFails(
        IOException.class, () -> ND.save(folder.resolve("missing/x.npy"), ND.zeros(1)), "missing");
  }
}
