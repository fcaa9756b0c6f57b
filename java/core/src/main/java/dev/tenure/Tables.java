package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.NativeFiles;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.io.Pipe;
import dev.tenure.internal.scope.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loading and saving tables of text in one format. */
final class Tables {
  private final TextFormat format;

  Tables(TextFormat format) {
    this.format = requireNonNull(format, "the format is null");
  }

  NDArray matrix(Path file) throws IOException {
    return requireNonNull(load(file, true, null).get(""));
  }

  NDArray matrix(InputStream in) throws IOException {
    return requireNonNull(read(ArrayStreams.UNNAMED, in, true, null).get(""));
  }

  /** Loads the columns with these names, or all that hold numbers if that is null. */
  Map<String, NDArray> columns(Path file, @Nullable Collection<String> names) throws IOException {
    return load(file, false, names == null ? null : Archive.distinct(names));
  }

  Map<String, NDArray> columns(InputStream in, @Nullable Collection<String> names)
      throws IOException {
    return read(ArrayStreams.UNNAMED, in, false, names == null ? null : Archive.distinct(names));
  }

  private Map<String, NDArray> load(Path file, boolean matrix, String @Nullable [] names)
      throws IOException {
    long arena = Scope.arenaOf(Scope.current());
    return PathAccess.read(
        file,
        path ->
            adopt(
                file.toString(),
                Collector.retrying(
                    () -> NativeFiles.loadTable(arena, path, format.encode(), matrix, names))),
        (name, in) -> read(name, in, matrix, names));
  }

  private Map<String, NDArray> read(
      String name, InputStream in, boolean matrix, String @Nullable [] names) throws IOException {
    long arena = Scope.arenaOf(Scope.current());
    return adopt(
        name,
        Pipe.once(
            () ->
                NativeFiles.readTable(arena, name, Pipe.from(in), format.encode(), matrix, names)));
  }

  private static Map<String, NDArray> adopt(String name, Object[] loaded) {
    Map<String, NDArray> arrays = Archive.adopt(loaded);
    for (int n = 1 + arrays.size(); n < loaded.length; n++) {
      System.getLogger("dev.tenure").log(Level.WARNING, name + ": " + loaded[n]);
    }
    return arrays;
  }

  void save(Path file, NDArray table) throws IOException {
    PathAccess.write(
        file,
        table,
        path -> NativeFiles.saveTable(path, format.encode(), table.idForReading()),
        out -> write(file.toString(), out, table));
  }

  void write(String name, OutputStream out, NDArray table) throws IOException {
    try {
      Pipe.once(
          () -> {
            NativeFiles.writeTable(name, Pipe.to(out), format.encode(), table.idForReading());
            return out;
          });
    } finally {
      Reference.reachabilityFence(table);
    }
    out.flush();
  }
}
