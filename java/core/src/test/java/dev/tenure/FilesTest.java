package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The Java side of files. The formats themselves are tested in rust/formats. */
@ExtendWith(NoLeaks.class)
class FilesTest {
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
    }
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
