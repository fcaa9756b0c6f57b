package dev.tenure;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.tenure.internal.Collector;
import dev.tenure.internal.Native;
import dev.tenure.internal.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/**
 * Loading and saving by path. Native code opens the files of the default file system itself, and
 * those of any other, such as a jar's, go through {@link ArrayStreams}.
 */
final class ArrayFiles {
  private static final long DEFAULT_SHARD_BYTES = 5_000_000_000L;

  private ArrayFiles() {}

  static NDArray load(Path file, boolean map) throws IOException {
    Scope scope = Scope.current();
    return read(
        file,
        path ->
            NDArray.adopt(
                Collector.retrying(() -> Native.load(Scope.arenaOf(scope), path, map)), scope),
        ArrayStreams::load);
  }

  static Map<String, NDArray> loadAll(Path file, boolean map) throws IOException {
    Scope scope = Scope.current();
    return read(
        file,
        path ->
            Archive.adopt(
                Collector.retrying(() -> Native.loadAll(Scope.arenaOf(scope), path, map)), scope),
        ArrayStreams::loadAll);
  }

  static Map<String, String> loadMetadata(Path file) throws IOException {
    return read(
        file, path -> Archive.metadata(Native.loadMetadata(path)), ArrayStreams::loadMetadata);
  }

  static void save(Path file, NDArray array) throws IOException {
    if (isLocal(file)) {
      writeLocally(array, () -> Native.save(file.toString(), array.handle.id()));
    } else {
      replace(file, out -> ArrayStreams.save(file.toString(), out, array));
    }
  }

  /** Returns the format that a file's name asks for. */
  static ArchiveFormat formatOf(Path file) {
    return file.toString().endsWith(".safetensors") || isIndex(file)
        ? ArchiveFormat.SAFETENSORS
        : ArchiveFormat.NPZ;
  }

  static void saveAll(Path file, Archive archive) throws IOException {
    if (isIndex(file)) {
      saveSharded(file, archive, DEFAULT_SHARD_BYTES);
    } else if (isLocal(file)) {
      writeLocally(
          archive,
          () -> Native.saveAll(file.toString(), archive.names, archive.ids(), archive.metadata));
    } else {
      replace(file, out -> ArrayStreams.saveAll(file.toString(), out, archive));
    }
  }

  static void saveSharded(Path index, Archive archive, long shardBytes) throws IOException {
    if (shardBytes <= 0) {
      throw new ArgumentException("saveSharded: a shard cannot hold " + shardBytes + " bytes");
    }
    if (!isLocal(index)) {
      throw new ArgumentException(index + ": shards can be saved only on the default file system");
    }
    String[] metadata = archive.metadata == null ? new String[0] : archive.metadata;
    writeLocally(
        archive,
        () ->
            Native.saveSharded(
                index.toString(), archive.names, archive.ids(), metadata, shardBytes));
  }

  @FunctionalInterface
  private interface PathReader<T> {
    T read(String path) throws IOException;
  }

  @FunctionalInterface
  private interface StreamReader<T> {
    T read(String name, InputStream in) throws IOException;
  }

  @FunctionalInterface
  private interface StreamWriter {
    void write(OutputStream out) throws IOException;
  }

  private static <T> T read(Path file, PathReader<T> local, StreamReader<T> other)
      throws IOException {
    if (isLocal(file)) {
      // Java's own exceptions, such as NoSuchFileException, are the ones that callers expect.
      file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
      return local.read(file.toString());
    }
    try (InputStream in = Files.newInputStream(file)) {
      return other.read(file.toString(), in);
    }
  }

  /** Runs a native save, and keeps its {@code content} from being collected meanwhile. */
  private static void writeLocally(Object content, Action<IOException> save) throws IOException {
    try {
      Collector.retrying(
          () -> {
            save.run();
            return content;
          });
    } finally {
      Reference.reachabilityFence(content);
    }
  }

  /** Writes a draft and moves it, so that a failure leaves the old file whole. */
  private static void replace(Path file, StreamWriter writer) throws IOException {
    Path draft = file.resolveSibling(".tenure-" + UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = Files.newOutputStream(draft, CREATE_NEW)) {
        writer.write(out);
      }
      Files.move(draft, file, REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static boolean isIndex(Path file) {
    return file.toString().endsWith(".safetensors.index.json");
  }

  private static boolean isLocal(Path file) {
    return file.getFileSystem().equals(FileSystems.getDefault());
  }
}
