package dev.tenure;

import dev.tenure.internal.io.Pipe;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Equal runs of Java elements, as one end of one transfer. A row is a buffer, an array of
 * primitives or, for a source, an array of boxes.
 *
 * <p>Only Java's own bulk operations touch a buffer. Native code never gets its address, which may
 * be that of a closed arena or of a mapped file.
 */
final class Rows {
  private final Primitive primitive;
  private final List<?> rows;
  private final int offset;
  private final int length;

  /** The row that the transfer has reached, and how many of its elements are done. */
  private int row;

  private int done;

  /** Takes {@code length} elements of each row, from {@code offset} on. */
  Rows(Primitive primitive, List<?> rows, int offset, int length) {
    this.primitive = primitive;
    this.rows = rows;
    this.offset = offset;
    this.length = length;
  }

  /** Takes the elements between a buffer's position and its limit, and moves neither. */
  static Rows of(Buffer buffer) {
    Buffer remaining = buffer.slice();
    return new Rows(Primitive.of(buffer), List.of(remaining), 0, remaining.capacity());
  }

  long size() {
    return (long) rows.size() * length;
  }

  Pipe asSource() {
    return (piece, bytes) -> move(piece, bytes, true);
  }

  Pipe asTarget() {
    return (piece, bytes) -> move(piece, bytes, false);
  }

  private int move(byte[] piece, int bytes, boolean isSource) {
    Buffer elements =
        primitive.view(ByteBuffer.wrap(piece, 0, bytes).order(ByteOrder.nativeOrder()));
    while (elements.position() < elements.capacity()) {
      int count = Math.min(elements.capacity() - elements.position(), length - done);
      elements.limit(elements.position() + count);
      if (isSource) {
        read(rows.get(row), offset + done, elements);
      } else {
        write(rows.get(row), offset + done, elements);
      }
      done += count;
      if (done == length) {
        row++;
        done = 0;
      }
    }
    return bytes;
  }

  private void read(Object source, int start, Buffer elements) {
    if (source instanceof Object[] boxes) {
      for (int i = start; elements.hasRemaining(); i++) {
        primitive.put(boxes[i], elements);
      }
    } else if (source instanceof boolean[] flags) {
      for (int i = start; elements.hasRemaining(); i++) {
        primitive.put(flags[i], elements);
      }
    } else {
      primitive.copy(part(source, start, elements.remaining()), elements);
    }
  }

  private void write(Object target, int start, Buffer elements) {
    if (target instanceof boolean[] flags) {
      for (int i = start; elements.hasRemaining(); i++) {
        flags[i] = ((ByteBuffer) elements).get() != 0;
      }
    } else {
      primitive.copy(elements, part(target, start, elements.remaining()));
    }
  }

  private Buffer part(Object whole, int start, int count) {
    return whole instanceof Buffer buffer
        ? buffer.slice(start, count)
        : primitive.wrap(whole, start, count);
  }
}
