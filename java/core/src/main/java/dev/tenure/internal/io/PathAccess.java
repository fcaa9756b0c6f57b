package dev.tenure.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.tenure.FormatException;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Watch;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.net.URLDecoder;
import java.nio.channels.ClosedByInterruptException;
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
  /**
   * Whether the locale could not decode the name of the folder in which the JVM started. The JVM
   * then resolves paths against a folder that does not exist, but the system still knows the real
   * one.
   */
  private static final boolean FOLDER_IS_GARBLED =
      System.getProperty("user.dir", "").contains("\uFFFD") && !Files.isDirectory(Path.of(""));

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

  /**
   * Returns the system's own name for a path of the default file system, with one unit in each
   * char: a byte on Unix, and UTF-16 on Windows. The path's text would not do. It is relative to
   * {@code user.dir}, and lacks any byte that the locale cannot decode.
   */
  public static String toNative(Path file) {
    if (File.separatorChar != '/') {
      return file.toAbsolutePath().toString();
    }
    if (FOLDER_IS_GARBLED && !file.isAbsolute()) {
      return "." + toNative(Path.of("/").resolve(file));
    }
    // Only a URI shows the bytes. It is absolute, and has a last slash if it is a folder's.
    String name = URLDecoder.decode(file.toUri().getRawPath().replace("+", "%2B"), ISO_8859_1);
    return name.length() > 1 && name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
  }

  public static <T> T read(Path file, PathReader<T> local, StreamReader<T> other)
      throws IOException {
    Watch.check();
    if (isLocal(file)) {
      try {
        return local.read(toNative(file));
      } catch (FormatException opened) {
        throw opened;
      } catch (IOException failure) {
        // Java's own exceptions, such as NoSuchFileException, are the ones that callers expect.
        file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
        throw failure;
      }
    }
    try (InputStream in = Files.newInputStream(file)) {
      return other.read(file.toString(), in);
    } catch (ClosedByInterruptException interrupted) {
      Watch.check();
      throw interrupted;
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
      Watch.check();
      Files.move(draft, file, REPLACE_EXISTING);
    } catch (ClosedByInterruptException interrupted) {
      Watch.check();
      throw interrupted;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Runs a native save, and keeps its {@code content} from being collected meanwhile. */
  public static void writeLocally(Path file, Object content, PathWriter save) throws IOException {
    Watch.check();
    String path = toNative(file);
    try {
      Collector.retrying(
          () -> {
            save.write(path);
            return content;
          });
    } finally {
      Reference.reachabilityFence(content);
    }
  }
}
