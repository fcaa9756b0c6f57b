package dev.tenure.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Loads the native library: from the jar, or from where the property {@code tenure.library} says.
 */
final class Loader {
  private Loader() {}

  /** Returns where the library came from. */
  static String load() {
    String override = System.getProperty("tenure.library");
    if (override != null) {
      link(Path.of(override));
      return override;
    }
    String name = System.mapLibraryName("tenure");
    String resource = "/dev/tenure/native/" + platform() + "/" + name;
    try (InputStream library = Loader.class.getResourceAsStream(resource)) {
      if (library == null) {
        throw new UnsatisfiedLinkError(
            "this Tenure jar has no "
                + resource
                + ". Build the jar on "
                + platform()
                + ", or point -Dtenure.library at a library.");
      }
      // A private copy for each class loader, so nothing that another process wrote is ever run.
      Path copy = Files.createTempFile("tenure", name);
      try {
        try (OutputStream out = Files.newOutputStream(copy)) {
          library.transferTo(out);
        }
        link(copy);
      } finally {
        // Only Windows refuses to delete a loaded library.
        if (!copy.toFile().delete()) {
          copy.toFile().deleteOnExit();
        }
      }
      return resource;
    } catch (IOException cause) {
      UnsatisfiedLinkError error =
          new UnsatisfiedLinkError(
              "cannot unpack Tenure's library: "
                  + cause
                  + ". Point -Djava.io.tmpdir at a writable folder.");
      error.initCause(cause);
      throw error;
    }
  }

  @SuppressWarnings("restricted")
  private static void link(Path library) {
    System.load(library.toAbsolutePath().toString());
  }

  private static String platform() {
    String os = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    String arch = System.getProperty("os.arch", "");
    return (os.startsWith("mac") ? "macos" : os.startsWith("windows") ? "windows" : os)
        + "-"
        + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
