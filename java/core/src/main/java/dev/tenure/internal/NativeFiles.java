package dev.tenure.internal;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The native methods that load and save arrays. What {@link Native} says of ids holds here. */
public final class NativeFiles extends NativeMethods {
  static {
    Native.link();
  }

  private NativeFiles() {}

  public static native long load(long arena, String path, boolean map) throws IOException;

  /** Returns a {@code long[]} of ids, followed by the name of each. */
  public static native Object[] loadAll(long arena, String path, boolean map) throws IOException;

  /** Returns each key, followed by its value. */
  public static native Object[] loadMetadata(String path) throws IOException;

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
  public static native Object[] readAll(long arena, String name, Pipe source) throws IOException;

  /** As {@link #loadMetadata}. */
  public static native Object[] readMetadata(String name, Pipe source) throws IOException;

  /** As {@link #save}. */
  public static native void write(String name, Pipe target, long id) throws IOException;

  /** As {@link #saveAll}. */
  public static native void writeAll(
      String name, Pipe target, String[] names, long[] ids, String @Nullable [] metadata)
      throws IOException;
}
