package dev.tenure;

import dev.tenure.internal.bridge.NativeFiles;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.scope.Scope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loading and saving arrays by path. */
final class ArrayFiles {
  private static final long DEFAULT_SHARD_BYTES = 5_000_000_000L;

  private ArrayFiles() {}

  static NDArray load(Path file, boolean map) throws IOException {
    Scope scope = Scope.current();
    return PathAccess.read(
        file,
        path ->
            NDArray.adopt(
                Collector.retrying(() -> NativeFiles.load(Scope.arenaOf(scope), path, map)), scope),
        ArrayStreams::load);
  }

  /** Loads the arrays with these names, or all if that is null. */
  static Map<String, NDArray> loadAll(Path file, String @Nullable [] names, boolean map)
      throws IOException {
    Scope scope = Scope.current();
    return PathAccess.read(
        file,
        path ->
            Archive.adopt(
                Collector.retrying(
                    () -> NativeFiles.loadAll(Scope.arenaOf(scope), path, names, map))),
        (name, in) -> ArrayStreams.loadAll(name, in, names));
  }

  static List<ArchiveMember> listMembers(Path file) throws IOException {
    return PathAccess.read(
        file,
        path -> Archive.members(Collector.retrying(() -> NativeFiles.list(path))),
        ArrayStreams::listMembers);
  }

  static Map<String, String> loadMetadata(Path file) throws IOException {
    return PathAccess.read(
        file,
        path -> Archive.metadata(Collector.retrying(() -> NativeFiles.loadMetadata(path))),
        ArrayStreams::loadMetadata);
  }

  static void save(Path file, NDArray array) throws IOException {
    PathAccess.write(
        file,
        array,
        path -> NativeFiles.save(path, array.idForReading()),
        out -> ArrayStreams.save(file.toString(), out, array));
    Extensions.warnIfMisleading("ND.save", file, Extensions.NPY);
  }

  /** Returns the format that a file's name asks for. */
  static ArchiveFormat formatOf(Path file) {
    return Extensions.has(file, Extensions.SAFETENSORS) || Extensions.isIndex(file)
        ? ArchiveFormat.SAFETENSORS
        : ArchiveFormat.NPZ;
  }

  static void saveAll(Path file, Archive archive) throws IOException {
    if (Extensions.isIndex(file)) {
      saveSharded(file, archive, DEFAULT_SHARD_BYTES);
    } else {
      PathAccess.write(
          file,
          archive,
          path -> NativeFiles.saveAll(path, archive.names, archive.ids(), archive.metadata),
          out -> ArrayStreams.saveAll(file.toString(), out, archive));
      Extensions.warnIfMisleading(
          "ND.saveAll", file, archive.metadata == null ? Extensions.NPZ : Extensions.SAFETENSORS);
    }
  }

  static void saveSharded(Path index, Archive archive, long shardBytes) throws IOException {
    if (shardBytes <= 0) {
      throw new ArgumentException("saveSharded: a shard cannot hold " + shardBytes + " bytes");
    }
    if (!PathAccess.isLocal(index)) {
      throw new ArgumentException(index + ": shards can be saved only on the default file system");
    }
    String[] metadata = archive.metadata == null ? new String[0] : archive.metadata;
    PathAccess.writeLocally(
        index,
        archive,
        path -> NativeFiles.saveSharded(path, archive.names, archive.ids(), metadata, shardBytes));
  }
}
