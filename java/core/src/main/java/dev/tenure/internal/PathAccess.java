package dev.tenure.internal;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Reaching a file by its path. Native code opens those of the default file system itself, and those
 * of any other, such as a jar's, go through streams.
 */
public final class PathAccess {
  private PathAccess() {}

  /** Reads a file natively. */
  @FunctionalInterface
  public interface PathReader<T> {
    T read(String path) throws IOException;
  }

  /** Reads a stream, which {@code name} stands for in errors. */
  @FunctionalInterface
  public interface StreamReader<T> {
    T read(String name, InputStream in) throws IOException;
  }

  /** Writes a file natively. */
  @FunctionalInterface
  public interface PathWriter {
    void write(String path) throws IOException;
  }

  /** Writes a stream. */
  @FunctionalInterface
  public interface StreamWriter {
    void write(OutputStream out) throws IOException;
  }

  public static boolean isLocal(Path file) {
    return file.getFileSystem().equals(FileSystems.getDefault());
  }

  public static <T> T read(Path file, PathReader<T> local, StreamReader<T> other)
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

  /** Writes {@code content}. If that fails, the old file is still whole. */
  public static void write(Path file, Object content, PathWriter local, StreamWriter other)
      throws IOException {
    if (isLocal(file)) {
      writeLocally(file, content, local);
      return;
    }
    Path draft = file.resolveSibling(".tenure-" + UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = Files.newOutputStream(draft, CREATE_NEW)) {
        other.write(out);
      }
      Files.move(draft, file, REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Runs a native save, and keeps its {@code content} from being collected meanwhile. */
  public static void writeLocally(Path file, Object content, PathWriter save) throws IOException {
    try {
      Collector.retrying(
          () -> {
            save.write(file.toString());
            return content;
          });
    } finally {
      Reference.reachabilityFence(content);
    }
  }
}
