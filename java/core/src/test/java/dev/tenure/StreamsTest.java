package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Loading and saving through streams. */
@ExtendWith(NoLeaks.class)
class StreamsTest {
  private static byte[] npy(NDArray array) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.save(out, array);
    return out.toByteArray();
  }

  private static byte[] archive(NDArray array, ArchiveFormat format) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.saveAll(out, Map.of("x", array), format);
    return out.toByteArray();
  }

  /** A stream that gives little at a time, as a socket does, and that must not be closed. */
  private static InputStream trickle(byte[] content) {
    return new FilterInputStream(new ByteArrayInputStream(content)) {
      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        return super.read(target, offset, Math.min(length, 1001));
      }

      @Override
      public void close() {
        throw new AssertionError("closed");
      }
    };
  }

  @Test
  void streamsHoldWhatFilesDo(@TempDir Path folder) throws IOException {
    NDArray view = ND.arange(700_000).get("::-1");
    long[] expected = LongStream.range(0, 700_000).map(i -> 699_999 - i).toArray();
    ND.save(folder.resolve("x.npy"), view);
    assertArrayEquals(Files.readAllBytes(folder.resolve("x.npy")), npy(view));
    assertArrayEquals(expected, ND.load(trickle(npy(view))).toLongArray());
    for (String name : new String[] {"x.npz", "x.safetensors"}) {
      ND.saveAll(folder.resolve(name), Map.of("x", view));
      byte[] content = archive(view, ArrayFiles.formatOf(Path.of(name)));
      assertArrayEquals(Files.readAllBytes(folder.resolve(name)), content);
      assertArrayEquals(expected, ND.loadAll(trickle(content)).get("x").toLongArray());
    }
  }

  @Test
  void arraysFollowEachOtherInOneStream() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.save(out, ND.scalar(true));
    ND.save(out, ND.arange(3));
    out.write(42);
    InputStream in = trickle(out.toByteArray());
    assertArray(ND.load(in), DType.BOOL, Shape.of(), 1);
    assertValues(ND.load(in), 0, 1, 2);
    assertEquals(42, in.read());
  }

  @Test
  void javaReadsAStreamedArchive() throws IOException {
    NDArray x = ND.arange(3);
    try (ZipInputStream zip =
        new ZipInputStream(new ByteArrayInputStream(archive(x, ArchiveFormat.NPZ)))) {
      assertEquals("x.npy", zip.getNextEntry().getName());
      assertArrayEquals(npy(x), zip.readAllBytes());
    }
  }

  @Test
  void metadataCrossesStreams() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ND.saveAll(out, Map.of(), Map.of("step", "7"));
    assertEquals(Map.of("step", "7"), ND.loadMetadata(trickle(out.toByteArray())));
    assertEquals(Map.of(), ND.loadAll(trickle(out.toByteArray())));
  }

  @Test
  void aStreamCutAnywhereIsRefused() throws IOException {
    NDArray x = ND.arange(2);
    byte[] single = npy(x);
    for (int length = 0; length < single.length; length++) {
      InputStream cut = trickle(Arrays.copyOf(single, length));
      assertFails(FormatException.class, () -> ND.load(cut), "stream");
    }
    for (ArchiveFormat format : ArchiveFormat.values()) {
      byte[] whole = archive(x, format);
      for (int length = 0; length < whole.length; length++) {
        InputStream cut = trickle(Arrays.copyOf(whole, length));
        assertFails(FormatException.class, () -> ND.loadAll(cut), "stream");
      }
    }
    byte[] exact = archive(x, ArchiveFormat.SAFETENSORS);
    assertFails(
        FormatException.class,
        () -> ND.loadAll(trickle(Arrays.copyOf(exact, exact.length + 1))),
        "more follow");
  }

  @Test
  void aLyingHeaderAllocatesNoArray() throws IOException {
    String honest = new String(npy(ND.arange(200_000)), ISO_8859_1);
    byte[] lying = honest.replace("(200000,), }   ", "(200000000,), }").getBytes(ISO_8859_1);
    Memory.resetPeak();
    long peak = Memory.stats().peakBytes();
    assertFails(
        FormatException.class, () -> ND.load(trickle(lying)), "1600000000", "after 1600000");
    assertEquals(peak, Memory.stats().peakBytes());
  }

  @Test
  void theStreamsOwnExceptionComesThrough() throws IOException {
    IOException failure = new IOException("unplugged");
    InputStream broken =
        new InputStream() {
          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            throw failure;
          }

          @Override
          public int read() throws IOException {
            throw failure;
          }
        };
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int ignored) throws IOException {
            throw failure;
          }
        };
    NDArray x = ND.arange(20_000);
    assertSame(failure, assertThrows(IOException.class, () -> ND.load(broken)));
    assertSame(failure, assertThrows(IOException.class, () -> ND.save(full, x)));
    for (ArchiveFormat format : ArchiveFormat.values()) {
      assertSame(
          failure, assertThrows(IOException.class, () -> ND.saveAll(full, Map.of("x", x), format)));
      for (int length : new int[] {30, 100_000}) {
        InputStream in =
            new SequenceInputStream(
                new ByteArrayInputStream(archive(x, format), 0, length), broken);
        assertSame(failure, assertThrows(IOException.class, () -> ND.loadAll(in)));
      }
    }
  }

  @Test
  void aStreamMayChangeAndCloseTheArrayThatItIsSaving() throws IOException {
    NDArray x = ND.arange(50_000);
    byte[] expected = npy(x);
    ByteArrayOutputStream meddler =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            if (!x.isClosed()) {
              x.set(":", 0).close();
            }
            super.write(bytes, offset, length);
          }
        };
    ND.save(meddler, x);
    assertTrue(x.isClosed());
    assertArrayEquals(expected, meddler.toByteArray());
  }

  @Test
  void aLoadThatMeetsTheLimitCollectsAndCarriesOn() throws IOException {
    byte[] content = ResourceScope.using(() -> npy(ND.arange(50_000)));
    long limit = Memory.stats().limit();
    try {
      Memory.setLimit(Device.cpu(), 600_000);
      ND.arange(50_000);
      NDArray loaded = ND.load(trickle(content));
      assertThrows(OutOfNativeMemoryException.class, () -> ND.load(trickle(content)));
      assertEquals(49_999, loaded.get("-1").toLong());
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
  }
}
