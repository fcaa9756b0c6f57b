package dev.tenure.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenure.FormatException;
import dev.tenure.NDArray;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * The checksum of a checkpoint's arrays. It lies in the metadata, so that a file which a program
 * has rewritten from the arrays alone has none, and still restores.
 */
final class Checksum {
  private static final String KEY = Checkpoint.PREFIX + "checksum";
  private static final String ALGORITHM = "crc32c:";
  private static final int PIECE_BYTES = 1 << 16;

  private Checksum() {}

  /** Returns the metadata to save with {@code arrays}. */
  static Map<String, String> metadataOf(Map<String, NDArray> arrays) {
    return Map.of(KEY, of(arrays));
  }

  /** Refuses arrays that differ from the checksum in the metadata, if there is one. */
  static void verify(Path file, Map<String, NDArray> arrays, Map<String, String> metadata)
      throws FormatException {
    String saved = metadata.get(KEY);
    // The value gives away a checksum whose key is what was damaged.
    boolean damaged =
        saved == null
            ? metadata.values().stream().anyMatch(value -> value.startsWith(ALGORITHM))
            : !saved.equals(of(arrays));
    if (damaged) {
      throw new FormatException(
          "cannot restore %s: it is damaged, since its arrays do not match its checksum. Restore"
                  .formatted(file)
              + " another checkpoint. If you changed it on purpose, save it without its metadata.");
    }
  }

  /** Covers each name, dtype, shape and element. Files hold this, so it must never change. */
  private static String of(Map<String, NDArray> arrays) {
    CRC32C crc = new CRC32C();
    ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    new TreeMap<>(arrays)
        .forEach(
            (name, array) -> {
              String sizes = Arrays.toString(array.shape().toArray());
              crc.update((name + "\0" + array.dtype().name() + sizes).getBytes(UTF_8));
              int width = array.dtype().itemSize();
              long size = array.size();
              for (long start = 0; start < size; start += PIECE_BYTES / width) {
                piece.clear().limit((int) Math.min(PIECE_BYTES / width, size - start) * width);
                array.copyTo(start, piece);
                crc.update(piece);
              }
            });
    return ALGORITHM + HexFormat.of().toHexDigits((int) crc.getValue());
  }
}
