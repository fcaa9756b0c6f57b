package dev.tenure.interop.arrow;

import dev.tenure.NoLeaks;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test an allocator, and fails it if either library is left holding memory. */
@ExtendWith(NoLeaks.class)
abstract class ArrowTest {
  final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void closeAllocator() {
    allocator.close();
  }

  Float4Vector floats(Float... values) {
    Float4Vector vector = new Float4Vector("x", allocator);
    vector.allocateNew(values.length);
    for (int i = 0; i < values.length; i++) {
      if (values[i] != null) {
        vector.set(i, values[i]);
      }
    }
    vector.setValueCount(values.length);
    return vector;
  }
}
