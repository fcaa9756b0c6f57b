package dev.tenure.internal.bridge;

import dev.tenure.graph.Operator;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.io.Pipe;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The native methods that load and save arrays. What {@link Native} says of ids holds here. A path
 * is one that {@link PathAccess#toNative} gave.
 */
public final class NativeFiles extends NativeMethods {
  static {
    Native.link();
  }

  private NativeFiles() {}

  public static native long load(long arena, String path, boolean map) throws IOException;

  /** Returns a {@code long[]} of ids, followed by the name of each. Null names means all. */
  public static native Object[] loadAll(
      long arena, String path, String @Nullable [] names, boolean map) throws IOException;

  /**
   * Returns a {@code long[]} with the dtype, the rank and the sizes of each member, where -1 stands
   * for none. The name, the stored dtype and the problem of each follow it.
   */
  public static native Object[] list(String path) throws IOException;

  /** Returns each key, followed by its value. */
  public static native Object[] loadMetadata(String path) throws IOException;

  /**
   * Returns a {@code long[]} of ids and one of their formats, where -1 stands for none. The name of
   * each follows. The one element of {@code metadata} becomes the bytes of the keys and values.
   */
  public static native Object[] loadGguf(
      long arena, String path, boolean tensors, boolean map, byte[][] metadata) throws IOException;

  /** Returns the id of a symbol. */
  public static native long loadOnnx(String path, Operator[] operators) throws IOException;

  public static native long readOnnx(String name, Pipe source, Operator[] operators)
      throws IOException;

  public static native void saveOnnx(String path, long symbol) throws IOException;

  public static native void writeOnnx(Pipe target, long symbol) throws IOException;

  public static native Object[] onnxLabels(long symbol);

  /** As {@link #loadMetadata}. */
  public static native Object[] onnxMetadata(long symbol);

  public static native void save(String path, long id) throws IOException;

  /** Writes safetensors, or {@code .npz} if the metadata is null. */
  public static native void saveAll(
      String path, String[] names, long[] ids, String @Nullable [] metadata) throws IOException;

  public static native void saveSharded(
      String index, String[] names, long[] ids, String[] metadata, long shardBytes)
      throws IOException;

  /** As {@link #load}. Here and below, {@code name} stands for the pipe in errors. */
  public static native long read(long arena, String name, Pipe source) throws IOException;

  /** As {@link #loadAll}. */
  public static native Object[] readAll(
      long arena, String name, Pipe source, String @Nullable [] names) throws IOException;

  /** As {@link #list}. */
  public static native Object[] readList(String name, Pipe source) throws IOException;

  /** As {@link #loadMetadata}. */
  public static native Object[] readMetadata(String name, Pipe source) throws IOException;

  /** As {@link #save}. */
  public static native void write(String name, Pipe target, long id) throws IOException;

  /** As {@link #saveAll}. */
  public static native void writeAll(
      String name, Pipe target, String[] names, long[] ids, String @Nullable [] metadata)
      throws IOException;

  /**
   * Reads a table of text as one matrix, or else as columns. Returns what {@link #loadAll} does,
   * followed by the warnings.
   */
  public static native Object[] loadTable(
      long arena, String path, String[] format, boolean matrix, String @Nullable [] names)
      throws IOException;

  /** As {@link #loadTable}. */
  public static native Object[] readTable(
      long arena,
      String name,
      Pipe source,
      String[] format,
      boolean matrix,
      String @Nullable [] names)
      throws IOException;

  public static native void saveTable(String path, String[] format, long id) throws IOException;

  /** As {@link #saveTable}. */
  public static native void writeTable(String name, Pipe target, String[] format, long id)
      throws IOException;
}
