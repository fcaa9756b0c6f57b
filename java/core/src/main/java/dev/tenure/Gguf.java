package dev.tenure;

import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.NativeFiles;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a GGUF file, which is the format of llama.cpp. Given any part of a model that is
 * split into several files, it has the contents of them all.
 *
 * <p>Its arrays and matrices belong to the scope in which it was loaded. Their shapes are in
 * NumPy's order, which is the reverse of the order in the file.
 */
public final class Gguf implements ResourceHolder {
  private static final List<Quantization> FORMATS = List.of(Quantization.values());

  private final byte[] stored;
  private final Map<String, NDArray> arrays = new LinkedHashMap<>();
  private final Map<String, QuantizedMatrix> matrices = new LinkedHashMap<>();

  /** A vocabulary takes many times its stored size, so this is made only if it is asked for. */
  private volatile @Nullable Map<String, Object> metadata;

  private Gguf(Object[] loaded, byte[] stored) {
    this.stored = stored;
    List<NDArray> tensors = Batch.adopt((long[]) loaded[0]);
    for (int n = 0; n < tensors.size(); n++) {
      String name = (String) loaded[n + 2];
      int format = (int) ((long[]) loaded[1])[n];
      if (format < 0) {
        arrays.put(name, tensors.get(n));
      } else {
        matrices.put(name, new QuantizedMatrix(tensors.get(n), FORMATS.get(format)));
      }
    }
  }

  /**
   * Reads a file's tensors and metadata.
   *
   * @throws FormatException if it is damaged, or a tensor has a format that Tenure does not read
   */
  public static Gguf load(Path file) throws IOException {
    return read(file, true, false);
  }

  /**
   * As {@link #load}, but the tensors stay in the file. As with {@link ND#map}, the file must not
   * be changed or truncated while they are open, or the JVM may crash.
   */
  public static Gguf map(Path file) throws IOException {
    return read(file, true, true);
  }

  /** Reads only the {@link #metadata}, whatever formats the tensors have. */
  public static Map<String, Object> loadMetadata(Path file) throws IOException {
    return read(file, false, false).metadata();
  }

  private static Gguf read(Path file, boolean tensors, boolean map) throws IOException {
    Watch.check();
    long arena = Scope.arenaOf(Scope.current());
    byte[][] stored = new byte[1][];
    return PathAccess.read(
        file,
        path ->
            new Gguf(
                Collector.retrying(() -> NativeFiles.loadGguf(arena, path, tensors, map, stored)),
                stored[0]),
        (name, in) -> {
          throw new IOException(
              name + ": GGUF is read only from a file on the default file system");
        });
  }

  /**
   * Returns the keys and values in the file's order. A value is a {@code Long}, a {@code Double}, a
   * {@code Boolean}, a {@code String} or a {@code List} of values. An integer too large for a
   * {@code Long} is a {@code BigInteger}.
   */
  public Map<String, Object> metadata() {
    Map<String, Object> known = metadata;
    if (known == null) {
      known = GgufMetadata.decode(stored);
      metadata = known;
    }
    return known;
  }

  /** Returns the tensors of plain floats or integers, by name. */
  public Map<String, NDArray> arrays() {
    return Collections.unmodifiableMap(arrays);
  }

  /** Returns the quantised tensors by name. All but the last axis of each are merged into rows. */
  public Map<String, QuantizedMatrix> matrices() {
    return Collections.unmodifiableMap(matrices);
  }

  @Override
  public Collection<?> resources() {
    return List.of(arrays, matrices);
  }

  @Override
  public String toString() {
    return "GGUF with %d arrays and %d quantised matrices"
        .formatted(arrays.size(), matrices.size());
  }
}
