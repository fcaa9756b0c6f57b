package dev.tenure.interop.spark;

import dev.tenure.ResourceScope;
import dev.tenure.graph.Symbol;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The value of a broadcast: a saved symbol, which each executor loads once for all its tasks.
 *
 * <p>Spark closes a value when it destroys its broadcast, but also when it evicts it, with tasks
 * still running. So closing waits for the last user, and a later one loads the symbol again.
 */
final class SharedSymbol implements Serializable, AutoCloseable {
  @Serial private static final long serialVersionUID = 1;

  private final byte[] saved;
  private transient @Nullable Symbol loaded;
  private transient int users;
  private transient boolean unwanted;

  SharedSymbol(Symbol symbol) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      symbol.save(bytes);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    saved = bytes.toByteArray();
  }

  /** Returns the symbol, which stays open until the running task ends. */
  Symbol forThisTask() throws IOException {
    Symbol symbol = acquire();
    Tasks.atEnd(this::release);
    return symbol;
  }

  private synchronized Symbol acquire() throws IOException {
    if (loaded == null) {
      loaded = ResourceScope.unscoped(() -> Symbol.load(new ByteArrayInputStream(saved)));
    }
    users++;
    return loaded;
  }

  private synchronized void release() {
    users--;
    freeIfUnused();
  }

  @Override
  public synchronized void close() {
    unwanted = true;
    freeIfUnused();
  }

  private void freeIfUnused() {
    if (unwanted && users == 0 && loaded != null) {
      loaded.close();
      loaded = null;
    }
  }
}
