package dev.tenure;

import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;

/** What the end of a file's name asks for when it is saved, in any case of letters. */
final class Extensions {
  static final String NPY = ".npy";
  static final String NPZ = ".npz";
  static final String SAFETENSORS = ".safetensors";

  /** Other programs choose their reader by these. */
  private static final List<String> KNOWN =
      List.of(
          NPY,
          NPZ,
          SAFETENSORS,
          ".json",
          ".pt",
          ".pth",
          ".pkl",
          ".gguf",
          ".onnx",
          ".h5",
          ".hdf5",
          ".mat",
          ".parquet",
          ".arrow",
          ".csv",
          ".tsv",
          ".txt",
          ".gz");

  /** A loop that saves one file again and again is warned once. */
  private static final AtomicReference<String> LAST_WARNING = new AtomicReference<>("");

  private Extensions() {}

  static boolean isIndex(Path file) {
    return has(file, SAFETENSORS + ".index.json");
  }

  /** Warns if a file that {@code method} wrote in the format of {@code written} claims another. */
  static void warnIfMisleading(String method, Path file, String written) {
    for (String claimed : KNOWN) {
      if (has(file, claimed) && !claimed.equals(written)) {
        String warning =
            "%s wrote %s in %s format, though its name ends in %s. Other programs may not read it. %s"
                .formatted(method, file, written, claimed, wayOut(claimed, written));
        if (!warning.equals(LAST_WARNING.getAndSet(warning))) {
          System.getLogger("dev.tenure").log(Level.WARNING, warning);
        }
      }
    }
  }

  private static String wayOut(String claimed, String written) {
    String rename = "End the name in " + written;
    return switch (claimed) {
      case NPY -> rename + ", or write one array with ND.save.";
      case NPZ, SAFETENSORS -> rename + ", or use ND.saveAll(file, arrays).";
      case ".csv", ".tsv", ".txt" -> rename + ", or write a table with ND.saveText.";
      default -> rename + ".";
    };
  }

  static boolean has(Path file, String ending) {
    // Only ASCII is folded, as in native code, and so no locale has a say.
    String name = file.toString();
    String end = name.substring(Math.max(0, name.length() - ending.length()));
    return end.chars().allMatch(c -> c < 0x80) && end.toLowerCase(Locale.ROOT).equals(ending);
  }
}
