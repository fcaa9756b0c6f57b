package dev.tenure.loading;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.loading.Start.SUCCESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.condition.OS.LINUX;
import static org.junit.jupiter.api.condition.OS.WINDOWS;

import dev.tenure.Fork;
import dev.tenure.Tenure;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** Starts JVMs in awkward circumstances. Each must compute, or say why it cannot. */
class LoaderTest {
  private static final String LIBRARY = System.mapLibraryName("tenure");

  @TempDir Path folder;
  private Start start;

  @BeforeEach
  void prepare() throws Exception {
    start = new Start(folder);
  }

  @Test
  @DisabledOnOs(value = WINDOWS, disabledReason = "a loaded library cannot be deleted")
  void twentyJvmsStartAtOnceAndLeaveNothing() throws Exception {
    List<Process> processes = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      processes.add(start.launch());
    }
    for (Process process : processes) {
      assertMentions(Start.outputOf(process), SUCCESS);
    }
    assertEquals(List.of(), start.leftovers());
  }

  @Test
  void pathsMayHaveSpacesAndAccents() throws Exception {
    assumeTrue(System.getProperty("sun.jnu.encoding").equals("UTF-8"));
    Path odd = folder.resolve("Données de José 100%");
    Start elsewhere = new Start(odd);
    Path jar = Files.copy(Path.of(Fork.tenureJar()), odd.resolve("tenure é.jar"));
    assertMentions(elsewhere.jar(jar).run(), SUCCESS);
    assertFalse(Files.exists(elsewhere.home.resolve(".cache")), "the first place was used");
  }

  @Test
  @EnabledOnOs(LINUX)
  void aReadOnlyOrNoexecTempFolderIsPassedOver() throws Exception {
    for (String option : List.of("ro", "noexec")) {
      Start restricted = new Start(folder.resolve(option));
      assertMentions(restricted.under(mounting(option, restricted.temp)).run(), SUCCESS);
      assertTrue(Files.isDirectory(restricted.home.resolve(".cache/tenure")));
      assertEquals(List.of(), restricted.leftovers());
    }
  }

  @Test
  @EnabledOnOs(LINUX)
  void withNoUsableFolderEachIsExplainedAndTheOverrideStillWorks() throws Exception {
    start.under(mounting("noexec", start.temp)).under(mounting("ro", start.home));
    assertMentions(
        start.run(), start.temp.toString(), "noexec", "Read-only file system", "-Dtenure.library");
    Path library = Files.write(folder.resolve(LIBRARY), library());
    assertMentions(start.flags("-Dtenure.library=" + library).run(), SUCCESS);
  }

  @Test
  @EnabledOnOs(LINUX)
  void aFullTempFolderIsPassedOver() throws Exception {
    assertMentions(start.under(mounting("size=64k", start.temp)).run(), SUCCESS);
  }

  @Test
  @DisabledOnOs(value = WINDOWS, disabledReason = "a loaded library cannot be deleted")
  void whatLiesInTheFolderIsNeverLoadedAndOnlyAbandonedCopiesAreDeleted() throws Exception {
    // Linking this would end in a bus error.
    byte[] truncated = Arrays.copyOf(library(), 100_000);
    Path foreign = Files.write(start.temp.resolve(LIBRARY), truncated);
    Path live = Files.write(unpacked("1"), truncated);
    Files.write(unpacked("2"), truncated);
    Files.createFile(lockOf(unpacked("2")));
    Files.createSymbolicLink(unpacked("3"), foreign);
    Files.setLastModifiedTime(Files.createFile(lockOf(unpacked("4"))), FileTime.fromMillis(0));

    try (FileChannel lock = FileChannel.open(lockOf(live), CREATE, WRITE)) {
      assertTrue(lock.lock().isValid());
      assertMentions(start.run(), SUCCESS);
    }
    assertEquals(Set.of(foreign, live, lockOf(live)), Set.copyOf(start.leftovers()));
  }

  @Test
  void anInterruptedThreadLoadsItAndStaysInterrupted() throws Exception {
    assertMentions(start.main(Interrupted.class).run(), SUCCESS, "interrupted true");
  }

  static final class Interrupted {
    public static void main(String[] args) {
      Thread.currentThread().interrupt();
      Start.Program.main(args);
      System.out.println("interrupted " + Thread.interrupted());
    }
  }

  @Test
  void aBadOverrideIsNamedAndNotPassedOver() throws Exception {
    Path missing = folder.resolve("missing");
    Path text = Files.writeString(folder.resolve(LIBRARY), "not a library");
    Path java = Path.of(System.getProperty("java.home"));
    Path other = java.resolve(WINDOWS.isCurrentOs() ? "bin" : "lib");
    assertMentions(withOverride(missing), "-Dtenure.library=" + missing, "no such file");
    assertMentions(withOverride(text), "cannot load -Dtenure.library=" + text);
    assertMentions(
        withOverride(other.resolve(System.mapLibraryName("prefs"))), "is not Tenure's native");
  }

  @Test
  void aLibraryOfAnotherVersionIsRefused() throws Exception {
    Field field =
        Class.forName("dev.tenure.internal.bridge.Catalogue").getDeclaredField("FINGERPRINT");
    field.setAccessible(true);
    String ours =
        new String(ByteBuffer.allocate(8).putLong(field.getLong(null)).array(), ISO_8859_1);
    assertMentions(
        start.jar(rewrittenJar(text -> text.replace(ours, "12345678"))).run(),
        "another version of Tenure",
        Tenure.info().replaceAll("(?s):.*", ""));
  }

  @Test
  void anUnsupportedPlatformIsNamedToEveryCaller() throws Exception {
    assertMentions(
        start.flags("-Dos.arch=vax").run(),
        "UnsatisfiedLinkError: this Tenure jar has no native library for ",
        "Tenure cannot be loaded: this Tenure jar has no native library for ",
        "-vax");
  }

  @Test
  @EnabledOnOs(LINUX)
  void muslIsNamed() throws Exception {
    assertMentions(start.main(OnMusl.class).run(), "linux-musl-", "Alpine", "glibc");
  }

  /** Stands in for a JVM on musl, by mapping a file with the name of its dynamic linker. */
  static final class OnMusl {
    static ByteBuffer linker;

    public static void main(String[] args) throws Exception {
      Path file = Path.of(System.getProperty("user.home"), "ld-musl-x86_64.so.1");
      try (FileChannel channel = FileChannel.open(Files.write(file, new byte[1]))) {
        linker = channel.map(FileChannel.MapMode.READ_ONLY, 0, 1);
      }
      Start.Program.main(args);
    }
  }

  @Test
  void aRelocatedPackageIsNamed() throws Exception {
    Path jar = rewrittenJar(text -> text.replaceAll("dev([./]tenure)", "lib$1"));
    assertMentions(
        start.jar(jar).main(Relocated.class).run(), "lib.tenure", "without relocating dev.tenure");
  }

  static final class Relocated {
    public static void main(String[] args) throws Exception {
      System.out.println(Class.forName("lib.tenure.Tenure").getMethod("info").invoke(null));
    }
  }

  @Test
  @EnabledForJreRange(minVersion = 24)
  void deniedNativeAccessNamesTheFlag() throws Exception {
    String flag = "--enable-native-access=ALL-UNNAMED";
    assertMentions(start.flags("--illegal-native-access=deny").run(), flag);
    assertEquals(SUCCESS, start.flags(flag).run().strip());
  }

  private String withOverride(Path library) throws Exception {
    return new Start(folder).flags("-Dtenure.library=" + library).run();
  }

  private Path unpacked(String id) {
    return start.temp.resolve("tenure-unpacked-" + id + "-" + LIBRARY);
  }

  private static Path lockOf(Path copy) {
    return Path.of(copy + ".lock");
  }

  /** Returns a wrapper that shows its command, and no other process, a mount over a folder. */
  private static List<String> mounting(String option, Path folder) throws Exception {
    String script = "mount -t tmpfs -o " + option + " tmpfs \"$0\" && exec \"$@\"";
    List<String> wrapper = List.of("unshare", "-rm", "sh", "-c", script, folder.toString());
    List<String> trial = new ArrayList<>(List.of("env"));
    trial.addAll(wrapper);
    trial.add("true");
    assumeTrue(new ProcessBuilder(trial).start().waitFor() == 0, "needs a mount namespace");
    return wrapper;
  }

  private static byte[] library() throws Exception {
    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    try (ZipFile jar = new ZipFile(Fork.tenureJar())) {
      ZipEntry entry =
          jar.stream().filter(e -> e.getName().endsWith(arch + "/" + LIBRARY)).findAny().get();
      return jar.getInputStream(entry).readAllBytes();
    }
  }

  /** Copies the jar, with a change to its names and to the bytes of its classes. */
  private Path rewrittenJar(UnaryOperator<String> change) throws Exception {
    Path copy = folder.resolve("rewritten.jar");
    try (ZipFile jar = new ZipFile(Fork.tenureJar());
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy))) {
      out.setLevel(0);
      for (ZipEntry entry : Collections.list(jar.entries())) {
        out.putNextEntry(new ZipEntry(change.apply(entry.getName())));
        if (entry.getName().endsWith(".class")) {
          String content = new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1);
          out.write(change.apply(content).getBytes(ISO_8859_1));
        } else {
          // In pieces: under -Xcheck:jni, each step of the deflater copies all that it was given.
          jar.getInputStream(entry).transferTo(out);
        }
      }
    }
    return copy;
  }
}
