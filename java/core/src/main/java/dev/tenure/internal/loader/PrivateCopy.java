package dev.tenure.internal.loader;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * A copy of the library that exists only while one class loader links it.
 *
 * <p>It is always a new file that only its user can write, so nothing that was found on disk is
 * ever run. A process that is killed leaves its copy behind, and the next one deletes it. It can
 * tell because a live copy has a locked file beside it. The copy cannot carry the lock itself: the
 * JVM opens and closes a library before it links it, which would release the lock.
 */
final class PrivateCopy implements AutoCloseable {
  private static final String PREFIX = "tenure-unpacked-";
  private static final String LOCK_SUFFIX = ".lock";
  private static final int NAMES_TO_TRY = 8;

  /** A lock file is alone for a moment before its copy is made, and no moment is this long. */
  private static final long ORPHANED_MILLIS = 600_000;

  private final Path path;
  private final FileChannel lock;
  private boolean created;

  private PrivateCopy(Path path) throws IOException {
    this.path = path;
    this.lock = create(lockOf(path));
  }

  /** Writes {@code content} to a new file in {@code folder}, whose name ends with {@code name}. */
  static PrivateCopy of(ReadAhead content, Path folder, String name) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    deleteAbandoned(folder);
    // An interrupt would close the channels, and a class gets one chance to be initialised.
    boolean interrupted = Thread.interrupted();
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          return write(
              content, folder.resolve(PREFIX + Long.toHexString(System.nanoTime()) + "-" + name));
        } catch (FileAlreadyExistsException taken) {
          if (attempt == NAMES_TO_TRY) {
            throw taken;
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static PrivateCopy write(ReadAhead content, Path path) throws IOException {
    PrivateCopy copy = new PrivateCopy(path);
    tryLock(copy.lock);
    try (FileChannel out = create(path)) {
      copy.created = true;
      for (ByteBuffer piece; (piece = content.next()) != null; ) {
        while (piece.hasRemaining()) {
          out.write(piece);
        }
      }
    } catch (Throwable failure) {
      copy.close();
      throw failure;
    }
    return copy;
  }

  Path path() {
    return path;
  }

  /** Deletes the copy. Windows refuses while it is loaded, and there a later process does it. */
  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException ignored) {
      // Nothing was written to it, and the lock ends with the process at the latest.
    }
    lockOf(path).toFile().delete();
    if (created) {
      path.toFile().delete();
    }
  }

  private static void deleteAbandoned(Path folder) {
    String[] names = folder.toFile().list();
    for (String name : names == null ? new String[0] : names) {
      if (!name.startsWith(PREFIX)) {
        continue;
      }
      File file = new File(folder.toFile(), name);
      if (name.endsWith(LOCK_SUFFIX)) {
        if (System.currentTimeMillis() - file.lastModified() > ORPHANED_MILLIS) {
          file.delete();
        }
      } else if (isAbandoned(file.toPath())) {
        lockOf(file.toPath()).toFile().delete();
        file.delete();
      }
    }
  }

  private static boolean isAbandoned(Path copy) {
    // Opening anything else, such as a named pipe, could block.
    if (!Files.isRegularFile(lockOf(copy), NOFOLLOW_LINKS)) {
      return true;
    }
    try (FileChannel lock = FileChannel.open(lockOf(copy), WRITE, NOFOLLOW_LINKS)) {
      return tryLock(lock);
    } catch (IOException goneOrAnotherUsers) {
      return false;
    }
  }

  /** Where a file system has no locks, a copy counts as live until its lock file is old. */
  private static boolean tryLock(FileChannel channel) {
    try {
      return channel.tryLock() != null;
    } catch (IOException unsupported) {
      return false;
    }
  }

  private static Path lockOf(Path copy) {
    return copy.resolveSibling(copy.getFileName() + LOCK_SUFFIX);
  }

  private static FileChannel create(Path file) throws IOException {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? FileChannel.open(
            file,
            Set.of(CREATE_NEW, WRITE),
            PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)))
        : FileChannel.open(file, CREATE_NEW, WRITE);
  }
}
