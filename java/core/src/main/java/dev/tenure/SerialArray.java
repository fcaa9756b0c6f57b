package dev.tenure;

import static java.util.Objects.requireNonNull;

import dev.tenure.internal.io.SerialContent;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What stands for an {@link NDArray} in Java's serialisation. Streams name this class for good.
 *
 * <p>Its content is a safetensors file of one array, so it holds any dtype, is never copied to the
 * heap, and is read by the code that checks files.
 */
final class SerialArray implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private static final String KEY = "array";
  private static final String NAME = "serialised array";

  private transient @Nullable NDArray array;

  SerialArray(NDArray array) {
    this.array = array;
  }

  @Serial
  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    Map<String, NDArray> content = Map.of(KEY, requireNonNull(array));
    ArrayStreams.saveAll(NAME, out, Archive.anyDType(content, Map.of()));
  }

  @Serial
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    Map<String, NDArray> content =
        SerialContent.read(in, () -> ArrayStreams.loadAll(NAME, in, null));
    if (content.size() != 1 || !content.containsKey(KEY)) {
      content.values().forEach(NDArray::close);
      throw new FormatException(NAME + ": expected one array, but found " + content.keySet());
    }
    array = content.get(KEY);
  }

  @Serial
  private Object readResolve() {
    return requireNonNull(array);
  }
}
