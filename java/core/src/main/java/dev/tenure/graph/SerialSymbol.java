package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.io.SerialContent;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What stands for a {@link Symbol} in Java's serialisation. Streams name this class for good. Its
 * content is the symbol's file.
 */
final class SerialSymbol implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private transient @Nullable Symbol symbol;

  SerialSymbol(Symbol symbol) {
    this.symbol = symbol;
  }

  @Serial
  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    requireNonNull(symbol).save(out);
  }

  @Serial
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    symbol = SerialContent.read(in, () -> Symbol.load(in));
  }

  @Serial
  private Object readResolve() {
    return requireNonNull(symbol);
  }
}
