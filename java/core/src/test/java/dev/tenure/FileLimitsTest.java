package dev.tenure;

import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A load or a save stops at the limit on memory, or when it is cancelled, and leaves nothing. */
@ExtendWith(NoLeaks.class)
class FileLimitsTest {
  @TempDir Path folder;

  @Test
  void aLongListOfEmptyArraysCountsAgainstTheLimit() throws IOException {
    NDArray empty = ND.zeros(0);
    Map<String, NDArray> arrays = new HashMap<>();
    for (int i = 0; i < 4_000; i++) {
      arrays.put("n".repeat(800) + i, empty);
    }
    long limit = Memory.stats().limit();
    for (String name : List.of("x.npz", "x.safetensors", "x.safetensors.index.json")) {
      Path file = folder.resolve(name);
      ND.saveAll(file, arrays);
      Memory.setLimit(Device.cpu(), 1 << 20);
      try {
        assertThrows(OutOfNativeMemoryException.class, () -> ND.loadAll(file));
        assertThrows(OutOfNativeMemoryException.class, () -> ND.listMembers(file));
        assertThrows(OutOfNativeMemoryException.class, () -> ND.saveAll(file, arrays));
      } finally {
        Memory.setLimit(Device.cpu(), limit);
      }
      assertEquals(arrays.size(), ND.listMembers(file).size());
    }
  }

  @Test
  void aStoppedSaveLeavesTheOldFileAndNoOther() throws Exception {
    // Far more than could be written before the deadline, and little enough for any disk.
    Map<String, NDArray> large = Map.of("x", ND.ones(1).broadcastTo(1L << 29));
    for (String name : List.of("x.npz", "x.safetensors", "x.safetensors.index.json")) {
      Path file = Files.createTempDirectory(folder, "").resolve(name);
      ND.saveAll(file, Map.of("x", ND.arange(2)));
      int files = file.getParent().toFile().list().length;
      assertThrows(
          CancelledException.class,
          () ->
              Cancellation.after(Duration.ofMillis(20))
                  .within(
                      () -> {
                        ND.saveAll(file, large);
                        return file;
                      }));
      assertValues(ND.loadAll(file).get("x"), 0, 1);
      if (OS.WINDOWS.isCurrentOs()) {
        // It may list a deleted file until the thread that frees its pages has closed it.
        Checks.collectUntil(() -> file.getParent().toFile().list().length == files);
      }
      assertEquals(files, file.getParent().toFile().list().length, name);
    }
  }

  @Test
  void aSaveThatCouldBeStoppedButIsNotIsWhole() throws IOException {
    Path file = folder.resolve("x.npy");
    NDArray loaded =
        Cancellation.create()
            .within(
                () -> {
                  ND.save(file, ND.arange(2));
                  return ND.load(file);
                });
    assertValues(loaded, 0, 1);
    assertEquals(List.of("x.npy"), Arrays.asList(folder.toFile().list()));
  }

  @Test
  void aLoadStopsInTheMiddleOfAnArray() throws IOException {
    for (ArchiveFormat format : ArchiveFormat.values()) {
      ByteArrayOutputStream saved = new ByteArrayOutputStream();
      ND.saveAll(saved, Map.of("x", ND.zeros(1 << 20)), format);
      Cancellation cancellation = Cancellation.create();
      InputStream in =
          new ByteArrayInputStream(saved.toByteArray()) {
            @Override
            public int readNBytes(byte[] piece, int start, int length) {
              if (pos > 1 << 20) {
                cancellation.cancel();
                // Native code may trust its last answer for a millisecond.
                LockSupport.parkNanos(2_000_000);
              }
              return super.readNBytes(piece, start, length);
            }
          };
      assertThrows(CancelledException.class, () -> cancellation.within(() -> ND.loadAll(in)));
      assertTrue(in.available() > 0);
    }
  }
}
