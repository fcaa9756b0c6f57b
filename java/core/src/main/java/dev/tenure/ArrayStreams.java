package dev.tenure;

import dev.tenure.internal.bridge.NativeFiles;
import dev.tenure.internal.io.Pipe;
import dev.tenure.internal.scope.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loading and saving through streams. A {@code name} stands for the stream in errors. */
final class ArrayStreams {
  static final String UNNAMED = "stream";

  private ArrayStreams() {}

  static NDArray load(String name, InputStream in) throws IOException {
    Scope scope = Scope.current();
    return NDArray.adopt(
        Pipe.once(() -> NativeFiles.read(Scope.arenaOf(scope), name, Pipe.from(in))), scope);
  }

  /** Loads the arrays with these names, or all if that is null. */
  static Map<String, NDArray> loadAll(String name, InputStream in, String @Nullable [] names)
      throws IOException {
    Scope scope = Scope.current();
    return Archive.adopt(
        Pipe.once(() -> NativeFiles.readAll(Scope.arenaOf(scope), name, Pipe.from(in), names)));
  }

  static List<ArchiveMember> listMembers(String name, InputStream in) throws IOException {
    return Archive.members(Pipe.once(() -> NativeFiles.readList(name, Pipe.from(in))));
  }

  static Map<String, String> loadMetadata(String name, InputStream in) throws IOException {
    return Archive.metadata(Pipe.once(() -> NativeFiles.readMetadata(name, Pipe.from(in))));
  }

  static void save(String name, OutputStream out, NDArray array) throws IOException {
    try {
      Pipe.once(
          () -> {
            NativeFiles.write(name, Pipe.to(out), array.idForReading());
            return out;
          });
    } finally {
      Reference.reachabilityFence(array);
    }
    out.flush();
  }

  static void saveAll(String name, OutputStream out, Archive archive) throws IOException {
    try {
      Pipe.once(
          () -> {
            NativeFiles.writeAll(
                name, Pipe.to(out), archive.names, archive.ids(), archive.metadata);
            return out;
          });
    } finally {
      Reference.reachabilityFence(archive);
    }
    out.flush();
  }
}
