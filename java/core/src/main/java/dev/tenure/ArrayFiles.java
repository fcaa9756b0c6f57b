package dev.tenure;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.tenure.internal.Collector;
import dev.tenure.internal.Native;
import dev.tenure.internal.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Loading and saving, on any file system that Java has. */
final class ArrayFiles {
  private ArrayFiles() {}

  static NDArray load(Path file) throws IOException {
    Scope scope = Scope.current();
    return read(
        file,
        path ->
            NDArray.adopt(
                Collector.retrying(() -> Native.load(Scope.arenaOf(scope), path)), scope));
  }

  static Map<String, NDArray> loadAll(Path file) throws IOException {
    return read(file, ArrayFiles::loadAll);
  }

  private static Map<String, NDArray> loadAll(String path) throws IOException {
    Scope scope = Scope.current();
    Object[] loaded = Collector.retrying(() -> Native.loadAll(Scope.arenaOf(scope), path));
    Map<String, NDArray> arrays = new LinkedHashMap<>();
    for (NDArray array : NDArray.adoptAll((long[]) loaded[0], scope)) {
      arrays.put((String) loaded[arrays.size() + 1], array);
    }
    return arrays;
  }

  static void save(Path file, NDArray array) throws IOException {
    try {
      write(
          file,
          path -> {
            Native.save(path, array.handle.id());
            return path;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
  }

  static void saveAll(Path file, Map<String, NDArray> arrays) throws IOException {
    Map<String, NDArray> snapshot = new LinkedHashMap<>(arrays);
    if (snapshot.containsKey(null) || snapshot.containsValue(null)) {
      throw new NullPointerException("a name or an array is null");
    }
    String[] names = snapshot.keySet().toArray(new String[0]);
    long[] ids = snapshot.values().stream().mapToLong(array -> array.handle.id()).toArray();
    try {
      write(
          file,
          path -> {
            Native.saveAll(path, names, ids);
            return path;
          });
    } finally {
      Reference.reachabilityFence(snapshot);
    }
  }

  /** Work on a file that native code can open. */
  @FunctionalInterface
  private interface Task<T> {
    T run(String path) throws IOException;
  }

  private static <T> T read(Path file, Task<T> task) throws IOException {
    // Java's own exceptions, such as NoSuchFileException, are the ones that callers expect.
    file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
    if (isLocal(file)) {
      return task.run(file.toString());
    }
    try (StandIn standIn = new StandIn(file)) {
      try (OutputStream out = Files.newOutputStream(standIn.path)) {
        Files.copy(file, out);
      }
      return task.run(standIn.path.toString());
    }
  }

  private static void write(Path file, Task<String> task) throws IOException {
    if (isLocal(file)) {
      Collector.retrying(() -> task.run(file.toString()));
      return;
    }
    try (StandIn standIn = new StandIn(file)) {
      write(standIn.path, task);
      Files.copy(standIn.path, file, REPLACE_EXISTING);
    }
  }

  private static boolean isLocal(Path file) {
    return file.getFileSystem().equals(FileSystems.getDefault());
  }

  /** A temporary file, ending in the same name, for one inside a jar or the like. */
  private static final class StandIn implements AutoCloseable {
    final Path path;

    StandIn(Path file) throws IOException {
      path = Files.createTempFile("tenure", "-" + file.getFileName());
    }

    @Override
    public void close() throws IOException {
      Files.deleteIfExists(path);
    }
  }
}
