package dev.tenure.internal.loader;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;

/** Names the system that this JVM runs on, and says what may keep a library from running there. */
final class Platform {
  private Platform() {}

  /** Returns the name of its folder in the jar, such as {@code linux-x86_64}. */
  static String name() {
    String os = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    if (os.startsWith("mac")) {
      os = "macos";
    } else if (os.startsWith("windows")) {
      os = "windows";
    } else if (usesMusl()) {
      os += "-musl";
    }
    String arch = System.getProperty("os.arch", "");
    return os + "-" + (arch.equals("amd64") ? "x86_64" : arch);
  }

  /** Says what to do when the jar has no library for this platform. */
  static String advice() {
    return "Use the jar for all platforms, or one that was built on or for this one. If it is"
        + " repackaged, keep its folder of native libraries."
        + (usesMusl() ? " This JVM runs on musl, as on Alpine, so one for glibc will not do." : "");
  }

  /** Adds the likely cause to a complaint of the system's dynamic linker. */
  static String explain(String complaint) {
    if (complaint.contains("GLIBC_")) {
      return complaint
          + " (it was built for a newer glibc than this system has; release builds need 2.28)";
    }
    return complaint.contains("failed to map segment")
        ? complaint + " (the folder is probably mounted noexec)"
        : complaint;
  }

  /** Asks what this process has mapped, since a system may have both C libraries installed. */
  private static boolean usesMusl() {
    try (InputStream mappings = new FileInputStream("/proc/self/maps")) {
      return new String(mappings.readAllBytes(), ISO_8859_1).contains("/ld-musl-");
    } catch (IOException notLinux) {
      return false;
    }
  }
}
