package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.memory.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Metadata, shards and memory mapping. */
@ExtendWith(NoLeaks.class)
class CheckpointsTest {
  private static final String INDEX = "model.safetensors.index.json";
  private static final Path FIXTURES =
      Path.of(System.getProperty("tenure.root"), "rust/formats/tests/fixtures");

  @TempDir Path folder;

  private List<String> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  /** Arrays of 16, 16, 80 and 8 bytes. */
  private static Map<String, NDArray> weights() {
    Map<String, NDArray> weights = new LinkedHashMap<>();
    weights.put("z", ND.arange(2));
    weights.put("y", ND.ones(2, 2));
    weights.put("x", ND.arange(10));
    weights.put("w", ND.scalar(0.5));
    return weights;
  }

  @Test
  void metadataIsReadAndWritten() throws IOException {
    assertEquals(Map.of("format", "np"), ND.loadMetadata(FIXTURES.resolve("common.safetensors")));
    assertEquals(Map.of(), ND.loadMetadata(FIXTURES.resolve("stored.npz")));
    Map<String, String> metadata = Map.of("", "\"\\\n\0", "größe", "🙂");
    Path file = folder.resolve("model");
    ND.saveAll(file, weights(), metadata);
    assertEquals(metadata, ND.loadMetadata(file));
    assertEquals(List.of("z", "y", "x", "w"), List.copyOf(ND.loadAll(file).keySet()));
  }

  @Test
  void shardsAreFilledInOrderAndLoadAsOne() throws IOException {
    Path index = folder.resolve(INDEX);
    ND.saveSharded(index, weights(), Map.of("format", "pt"), 32);
    String shard = "model-0000%s-of-00003.safetensors";
    assertEquals(
        List.of(shard.formatted(1), shard.formatted(2), shard.formatted(3), INDEX), files());
    assertEquals(
        List.of("z", "y"), List.copyOf(ND.loadAll(folder.resolve(shard.formatted(1))).keySet()));
    assertEquals(Map.of("format", "pt"), ND.loadMetadata(index));
    for (Map<String, NDArray> loaded : List.of(ND.loadAll(index), ND.mapAll(index))) {
      assertEquals(List.of("z", "y", "x", "w"), List.copyOf(loaded.keySet()));
      assertArray(loaded.get("y"), DType.FLOAT32, Shape.of(2, 2), 1, 1, 1, 1);
      assertValues(loaded.get("w"), 0.5);
    }
  }

  @Test
  void aFailedShardedSaveLeavesNothing() throws IOException {
    Map<String, NDArray> weights = weights();
    weights.put("__metadata__", ND.ones(100));
    assertFails(
        ArgumentException.class,
        () -> ND.saveSharded(folder.resolve(INDEX), weights, Map.of(), 32),
        "reserves");
    assertFails(
        ArgumentException.class,
        () -> ND.saveSharded(folder.resolve("model.json"), weights(), Map.of(), 32),
        ".safetensors.index.json");
    assertEquals(List.of(), files());
  }

  @Test
  void anIndexMustNameShardsInItsFolderThatHaveItsArrays() throws IOException {
    Path outside = folder.resolve("outside.safetensors");
    ND.saveAll(outside, weights());
    Path index = Files.createDirectory(folder.resolve("model")).resolve(INDEX);
    String text = "{\"weight_map\": {\"%s\": \"%s\"}}";
    String absolute = outside.toString().replace('\\', '/');
    for (String shard :
        List.of("../outside.safetensors", "a/../../outside.safetensors", absolute, "", ".")) {
      Files.writeString(index, text.formatted("z", shard));
      assertFails(FormatException.class, () -> ND.loadAll(index), "inside the index's folder");
    }
    Files.writeString(index, text.formatted("z", INDEX));
    assertFails(FormatException.class, () -> ND.loadAll(index), "not safetensors");
    Files.writeString(index, text.formatted("absent", "part"));
    assertFails(IOException.class, () -> ND.loadAll(index), "shard 'part'", "cannot open");
    Files.copy(outside, index.resolveSibling("part"));
    assertFails(FormatException.class, () -> ND.loadAll(index), "no array 'absent'");
    Files.writeString(index, "{\"architectures\": []}");
    assertFails(FormatException.class, () -> ND.loadAll(index), "weight_map");
  }

  @Test
  void aMappedArrayTakesNoMemoryUntilItIsChanged() throws IOException {
    Path file = folder.resolve("x.npy");
    ResourceScope.run(() -> ND.save(file, ND.arange(4)));
    byte[] saved = Files.readAllBytes(file);
    NDArray mapped = ND.map(file);
    NDArray tail = ResourceScope.using(() -> ND.map(file).get("2:"));
    assertEquals(0, Memory.stats().liveBytes());
    assertValues(mapped.set("0", 9), 9, 1, 2, 3);
    assertValues(tail.copyFrom(1, new int[] {7}, 0, 1), 2, 7);
    assertArrayEquals(saved, Files.readAllBytes(file));
  }

  @Test
  void mappingGivesWhatLoadingDoes() throws IOException {
    for (String name : List.of("fortran.npy", "loose_booleans.npy", "version3.npy")) {
      Path file = FIXTURES.resolve(name);
      assertEquals(ND.load(file).toByteBuffer(), ND.map(file).toByteBuffer(), name);
    }
    for (String name : List.of("common.safetensors", "big_endian.npz")) {
      Map<String, NDArray> mapped = ND.mapAll(FIXTURES.resolve(name));
      ND.loadAll(FIXTURES.resolve(name))
          .forEach((key, x) -> assertEquals(x.toByteBuffer(), mapped.get(key).toByteBuffer(), key));
    }
  }

  @Test
  void misalignedAndBigEndianElementsAreCopied() throws IOException {
    for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
      boolean big = order.equals(ByteOrder.BIG_ENDIAN);
      String header = "{'descr': '%si4', 'fortran_order': False, 'shape': (2,)}";
      int length = big ? 118 : 119;
      ByteBuffer content = ByteBuffer.allocate(10 + length + 8);
      String start = "\u0093NUMPY\1\0" + (char) length + "\0" + header.formatted(big ? '>' : '<');
      content.put(
          (start + " ".repeat(10 + length - start.length())).getBytes(StandardCharsets.ISO_8859_1));
      content.order(order).putInt(1).putInt(256);
      try (NDArray x = ND.map(Files.write(folder.resolve(order + ".npy"), content.array()))) {
        assertValues(x, 1, 256);
        assertEquals(8, Memory.stats().liveBytes());
      }
    }
  }
}
