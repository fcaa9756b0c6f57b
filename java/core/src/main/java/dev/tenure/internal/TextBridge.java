package dev.tenure.internal;

import dev.tenure.Body;
import dev.tenure.ClosedResourceException;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.loader.Loader;
import dev.tenure.internal.scope.Member;
import dev.tenure.internal.scope.Scope;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** What {@code tenure-text} needs for its own native library. */
public final class TextBridge {
  private TextBridge() {}

  /** Unpacks the library that lies beside {@code owner}, for that class to {@code link}. */
  public static void load(Class<?> owner, String name, Consumer<Path> link) {
    Native.link();
    Loader.linkBundled(owner, "native/", name, link);
  }

  /** Throws if the calling thread has been cancelled. */
  public static void checkCancelled() {
    Watch.check();
  }

  /** Gives a resource to the current scope, or else takes it from whichever scope has it. */
  public static void move(NativeResource resource, boolean toCurrent) {
    Scope target = toCurrent ? Scope.current() : null;
    Member member = target == null ? Member.find(resource) : Member.enrol(resource);
    try {
      if (member != null) {
        member.moveTo(target);
      }
    } catch (ClosedResourceException closing) {
      // Another thread is closing its scope, which will close it too.
    }
  }

  /** What a body gave, and the scope that owns its resources. That is on no thread. */
  public record Kept<T>(T value, ResourceScope scope) {}

  /**
   * Runs {@code body} in a new scope, whose first so many {@code bytes} of arrays lie in one block.
   * The system can then give them all huge pages, which makes reading small ones about a tenth
   * faster.
   */
  public static <T> Kept<T> inOneBlock(String name, long bytes, Body<T, IOException> body)
      throws IOException {
    // It has a fixed size and no cycles, and what does not fit goes to the pool.
    long[] settings = {bytes, bytes, bytes, 0, 0, 1, 0};
    long arena = bytes == 0 ? 0 : Collector.retrying(() -> Native.newArena(-1, settings, 0, null));
    ResourceScope scope = Scope.generation(name, arena).facade();
    try {
      return new Kept<>(scope.within(body), scope);
    } catch (Throwable failure) {
      scope.close();
      throw failure;
    } finally {
      Native.free(arena); // Its arrays keep the block.
    }
  }

  /**
   * Counts memory that another library has taken under the limit, until the result is closed or
   * collected. That belongs to no scope, and its pages are never touched.
   */
  public static NativeResource reserve(long bytes) {
    Watch.check();
    return Access.get().adopt(Collector.retrying(() -> Native.reserve(bytes)), null);
  }
}
