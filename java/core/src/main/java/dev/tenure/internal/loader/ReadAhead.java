package dev.tenure.internal.loader;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream on a thread of its own. Inflating the library is the longest step of loading it,
 * and so goes on while its file is being made and written.
 */
final class ReadAhead implements Runnable, AutoCloseable {
  private static final int PIECE = 128 << 10;

  private final InputStream source;

  // These are guarded by this object's lock.
  private final Queue<ByteBuffer> pieces = new ArrayDeque<>();
  private @Nullable Throwable failure;
  private boolean ended;
  private boolean unwanted;

  private boolean interrupted;

  private ReadAhead(InputStream source) {
    this.source = source;
  }

  /** Begins to read {@code source}, which the caller must keep open for as long as the result. */
  static ReadAhead of(InputStream source) throws IOException {
    ReadAhead reader = new ReadAhead(source);
    // This resolves what the thread will use. The caller may hold its class loader's lock.
    boolean unused = reader.readPiece();
    try {
      new Thread(reader, "tenure-unpack").start();
    } catch (OutOfMemoryError | SecurityException noThread) {
      reader.run();
    }
    return reader;
  }

  @Override
  public void run() {
    Throwable stopped = null;
    try {
      while (readPiece()) {}
    } catch (Throwable cause) {
      stopped = cause;
    }
    synchronized (this) {
      failure = stopped;
      ended = true;
      notifyAll();
    }
  }

  /** Returns whether to go on. */
  private boolean readPiece() throws IOException {
    byte[] piece = new byte[PIECE];
    int count = source.readNBytes(piece, 0, PIECE);
    synchronized (this) {
      pieces.add(ByteBuffer.wrap(piece, 0, count));
      notifyAll();
      return count == PIECE && !unwanted;
    }
  }

  /** Returns the next bytes, or null after the last. */
  synchronized @Nullable ByteBuffer next() throws IOException {
    await(false);
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw failure instanceof IOException cause ? cause : new IOException(failure);
    }
    return pieces.poll();
  }

  /** Stops the thread, and waits until it has done with the stream. */
  @Override
  public synchronized void close() {
    unwanted = true;
    await(true);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** A class gets one chance to be initialised, so an interrupt is put off until the end. */
  private synchronized void await(boolean theEnd) {
    while (!ended && (theEnd || pieces.isEmpty())) {
      try {
        wait();
      } catch (InterruptedException deferred) {
        interrupted = true;
      }
    }
  }
}
