package dev.tenure.text;

import dev.tenure.ClosedResourceException;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sequence's keys and values: for each layer, an array of {@code (2 * groups, capacity,
 * features)}.
 */
final class Cache {
  /** A capacity is a multiple of this. */
  private static final int UNIT = 128;

  /** From this size, an outgrown cache goes back to the system, and not to the pool. */
  private static final long LARGE_BYTES = 4 << 20;

  private final Decoder decoder;
  private final List<NDArray> layers = new ArrayList<>();
  private volatile boolean isClosed;

  Cache(Decoder decoder) {
    this.decoder = decoder;
  }

  /**
   * Returns its arrays, with room for {@code needed} tokens. It keeps the first {@code length}.
   *
   * <p>It grows a layer at a time, so that it is never in memory twice. If that fails, some layers
   * simply have more room than the others.
   */
  synchronized List<NDArray> withRoomFor(int needed, int length) {
    checkOpen();
    Architecture model = decoder.model;
    if (layers.size() < model.layers() || layers.get(model.layers() - 1).dim(1) < needed) {
      long capacity =
          Math.min(Math.max(needed, length + length / 2L) + UNIT - 1, model.context() + UNIT - 1L)
              / UNIT
              * UNIT;
      for (int n = 0; n < model.layers(); n++) {
        NDArray old = n < layers.size() ? layers.get(n) : null;
        NDArray grown = Ownership.apart(() -> copyOf(old, length, capacity));
        if (old == null) {
          layers.add(grown);
        } else {
          layers.set(n, grown).close();
        }
      }
      if (2L
              * model.layers()
              * model.groups()
              * model.headWidth()
              * length
              * decoder.cacheType.itemSize()
          >= LARGE_BYTES) {
        Memory.trim();
      }
    }
    return List.copyOf(layers);
  }

  private NDArray copyOf(@Nullable NDArray old, int length, long capacity) {
    NDArray grown =
        ND.zeros(
            decoder.device,
            decoder.cacheType,
            2L * decoder.model.groups(),
            capacity,
            decoder.model.headWidth());
    Index[] used = {Index.all(), Index.until(length)};
    return (old == null ? grown : grown.set(used, old.get(used))).named("key-value cache");
  }

  void checkOpen() {
    if (isClosed) {
      throw new ClosedResourceException("the sequence is closed");
    }
  }

  boolean isClosed() {
    return isClosed;
  }

  synchronized void close() {
    isClosed = true;
    layers.forEach(NDArray::close);
    layers.clear();
  }
}
