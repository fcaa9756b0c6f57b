package dev.tenure.internal.io;

import dev.tenure.Body;
import dev.tenure.internal.scope.ScopeStack;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.OutputStream;

/** Reads the file that a resource has written as its data in Java's serialisation. */
public final class SerialContent {
  private SerialContent() {}

  /** Runs {@code load} in no scope. To it, {@code in} ends where this object's data does. */
  public static <T> T read(ObjectInputStream in, Body<T, IOException> load) throws IOException {
    try {
      return ScopeStack.within(null, load);
    } catch (IOException | RuntimeException failure) {
      // With data left unread, the stream would replace this failure with a complaint about that.
      try {
        in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException alsoBroken) {
        failure.addSuppressed(alsoBroken);
      }
      throw failure;
    }
  }
}
