package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Named arrays and their metadata, in the forms in which they cross to and from native code. */
final class Archive {
  final String[] names;

  /** Each key followed by its value for safetensors, and null for {@code .npz}. */
  final String @Nullable [] metadata;

  private final List<NDArray> arrays;

  private Archive(Map<String, NDArray> arrays, String @Nullable [] metadata) {
    Map<String, NDArray> snapshot = snapshot(arrays, "a name or an array is null");
    this.names = snapshot.keySet().toArray(new String[0]);
    this.arrays = List.copyOf(snapshot.values());
    this.metadata = metadata;
  }

  static Archive of(Map<String, NDArray> arrays, ArchiveFormat format) {
    return switch (requireNonNull(format, "the format is null")) {
      case NPZ -> new Archive(arrays, null);
      case SAFETENSORS -> safetensors(arrays, Map.of());
    };
  }

  static Archive safetensors(Map<String, NDArray> arrays, Map<String, String> metadata) {
    Archive archive = anyDType(arrays, metadata);
    for (int n = 0; n < archive.names.length; n++) {
      if (archive.arrays.get(n).dtype() == DType.COMPLEX128) {
        throw new DTypeException(
            "safetensors has no complex128, which is the dtype of '%s'. Save it as complex64 or as its viewAsReal(). An .npz file from saveAll can hold it."
                .formatted(archive.names[n]));
      }
    }
    return archive;
  }

  /** As {@link #safetensors}, for a stream that only Tenure reads, which may hold any dtype. */
  static Archive anyDType(Map<String, NDArray> arrays, Map<String, String> metadata) {
    return new Archive(
        arrays,
        snapshot(metadata, "a key or a value of the metadata is null").entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .toArray(String[]::new));
  }

  private static <V> Map<String, V> snapshot(Map<String, V> map, String ifNull) {
    Map<String, V> snapshot = new LinkedHashMap<>(map);
    if (snapshot.containsKey(null) || snapshot.containsValue(null)) {
      throw new NullPointerException(ifNull);
    }
    return snapshot;
  }

  /** Returns the arrays' ids, which hold for as long as this archive is reachable. */
  long[] ids() {
    return arrays.stream().mapToLong(Resource::idForReading).toArray();
  }

  /**
   * Gives the current scope the arrays of a {@code long[]} of ids that is followed by their names.
   */
  static Map<String, NDArray> adopt(Object[] loaded) {
    Map<String, NDArray> arrays = new LinkedHashMap<>();
    for (NDArray array : Batch.adopt((long[]) loaded[0])) {
      arrays.put((String) loaded[arrays.size() + 1], array);
    }
    return arrays;
  }

  /** Returns each of the names that a load is for, once. */
  static String[] distinct(Collection<String> names) {
    return requireNonNull(names, "the collection of names is null").stream()
        .map(name -> requireNonNull(name, "a name is null"))
        .distinct()
        .toArray(String[]::new);
  }

  /** Returns the members that {@link dev.tenure.internal.bridge.NativeFiles#list} describes. */
  static List<ArchiveMember> members(Object[] listed) {
    long[] numbers = (long[]) listed[0];
    List<ArchiveMember> members = new ArrayList<>();
    for (int text = 1, next = 0; text < listed.length; text += 3) {
      long dtype = numbers[next++];
      int rank = (int) numbers[next++];
      long[] sizes = Arrays.copyOfRange(numbers, next, next + Math.max(rank, 0));
      next += sizes.length;
      members.add(
          new ArchiveMember(
              (String) listed[text],
              (String) listed[text + 1],
              rank < 0 ? null : shapeIfValid(sizes),
              dtype < 0 ? null : Native.dtype(dtype),
              dtype < 0 ? (String) listed[text + 2] : null));
    }
    return List.copyOf(members);
  }

  private static @Nullable Shape shapeIfValid(long[] sizes) {
    try {
      return Shape.of(sizes);
    } catch (ShapeException tooLarge) {
      return null; // The member's problem says so.
    }
  }

  /** Pairs each key with the value that follows it. The last of equal keys wins. */
  static Map<String, String> metadata(Object[] flat) {
    Map<String, String> metadata = new LinkedHashMap<>();
    for (int i = 0; i < flat.length; i += 2) {
      metadata.put((String) flat[i], (String) flat[i + 1]);
    }
    return metadata;
  }
}
