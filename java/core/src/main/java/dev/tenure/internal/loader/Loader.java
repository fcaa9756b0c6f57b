package dev.tenure.internal.loader;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads the native library, from the jar or from where the property {@code tenure.library} says,
 * and explains any failure.
 *
 * <p>This runs as a program starts, so it avoids lambdas and formatters, which are slow at first.
 */
public final class Loader {
  private static final String OVERRIDE = "tenure.library";

  private static volatile @Nullable String failure;
  private static @Nullable String linked;

  private Loader() {}

  /** Returns why loading failed. The JVM gives the reason only to the first caller. */
  public static @Nullable String failure() {
    return failure;
  }

  /** Links the library, unless that has been done, and returns where it came from. */
  public static synchronized String load() {
    if (linked == null) {
      try {
        checkNotRelocated();
        String override = System.getProperty(OVERRIDE);
        linked =
            override == null
                ? linkBundled(Loader.class, "/dev/tenure/native/", "tenure", null)
                : linkOverride(override);
      } catch (UnsatisfiedLinkError error) {
        failure = error.getMessage();
        throw error;
      }
    }
    return linked;
  }

  /** Returns the error for a library that was linked and turns out to be the wrong one. */
  public static UnsatisfiedLinkError reject(String message, @Nullable Throwable cause) {
    failure = message;
    return error(message, cause);
  }

  /** The JVM finds native methods by the names of their classes. */
  private static void checkNotRelocated() {
    // In parts, since a relocator would rewrite the whole name here too.
    String original = String.join(".", "dev", "tenure");
    String actual = Loader.class.getPackageName();
    if (!actual.equals(original + ".internal.loader")) {
      throw new UnsatisfiedLinkError(
          "Tenure's classes were relocated, as "
              + actual
              + " shows, and its native library cannot follow. Shade it without relocating "
              + original
              + ".");
    }
  }

  private static String linkOverride(String path) {
    String source = "-D" + OVERRIDE + "=" + path;
    try {
      if (!Files.isRegularFile(Path.of(path))) {
        throw new UnsatisfiedLinkError("there is no such file");
      }
      link(Path.of(path));
      return source;
    } catch (UnsatisfiedLinkError | InvalidPathException cause) {
      throw error("cannot load " + source + ": " + cause.getMessage(), cause);
    } catch (IllegalCallerException denied) {
      throw accessDenied(Loader.class, denied);
    }
  }

  /**
   * Links the library with this {@code name}, from its platform's folder among the resources of
   * {@code owner}. A library belongs to the class that links it, so any other class gives a {@code
   * linker}.
   */
  public static String linkBundled(
      Class<?> owner, String root, String name, @Nullable Consumer<Path> linker) {
    String platform = Platform.name();
    String file = System.mapLibraryName(name);
    URL library = owner.getResource(root + platform + "/" + file);
    if (library == null) {
      throw new UnsatisfiedLinkError(
          "this Tenure jar has no native library for " + platform + ". " + Platform.advice());
    }
    StringBuilder attempts = new StringBuilder();
    String[] folders = {
      System.getProperty("java.io.tmpdir"), System.getProperty("user.home") + "/.cache/tenure"
    };
    for (String folder : folders) {
      try {
        linkCopy(library, Path.of(folder), file, linker);
        return library.toString();
      } catch (IOException | InvalidPathException unwritable) {
        attempts.append("\n  cannot unpack it in ").append(folder).append(": ").append(unwritable);
      } catch (UnsatisfiedLinkError refused) {
        attempts.append("\n  cannot run it from ").append(folder).append(": ");
        attempts.append(Platform.explain(String.valueOf(refused.getMessage())));
      } catch (IllegalCallerException denied) {
        throw accessDenied(owner, denied);
      }
    }
    throw new UnsatisfiedLinkError(
        "cannot load Tenure's native library:"
            + attempts
            + "\nPoint -Djava.io.tmpdir at a folder that allows writing and running files"
            + (linker == null ? ", or -D" + OVERRIDE + " at a copy of " + library : ""));
  }

  private static void linkCopy(
      URL library, Path folder, String file, @Nullable Consumer<Path> linker) throws IOException {
    URLConnection connection = library.openConnection();
    // A cached connection would keep the jar open after its class loader has been closed.
    connection.setUseCaches(false);
    // File locks belong to the process, so its class loaders take turns. All share this string.
    synchronized (OVERRIDE.intern()) {
      try (InputStream stream = connection.getInputStream();
          ReadAhead content = ReadAhead.of(stream);
          PrivateCopy copy = PrivateCopy.of(content, folder, file)) {
        if (linker == null) {
          link(copy.path());
        } else {
          linker.accept(copy.path());
        }
      }
    }
  }

  @SuppressWarnings("restricted")
  private static void link(Path library) {
    System.load(library.toAbsolutePath().toString());
  }

  private static UnsatisfiedLinkError accessDenied(Class<?> owner, IllegalCallerException cause) {
    Module module = owner.getModule();
    return error(
        "this JVM denies native access to Tenure. Run java with --enable-native-access="
            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
        cause);
  }

  private static UnsatisfiedLinkError error(String message, @Nullable Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }
}
