package dev.tenure.examples.models;

import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;

/** One layer's keys and values for the text so far, so that no token is computed twice. */
final class KeyValueCache {
  private final NDArray keys;
  private final NDArray values;
  private long length;

  /** Takes all its memory at once, in the current scope. */
  KeyValueCache(long heads, long capacity, long features) {
    keys = ND.zeros(heads, capacity, features);
    values = ND.zeros(heads, capacity, features);
  }

  /**
   * Adds tokens to the text, and lets each attend to itself and to those before it. All arrays are
   * shaped (heads, count, features). The first call gives the prompt, and each later one a token.
   */
  NDArray attend(NDArray query, NDArray key, NDArray value) {
    boolean causal = length == 0; // A later token is the last, and may see everything.
    Index[] added = {Index.all(), Index.slice(length, length + key.dim(1))};
    length += key.dim(1);
    // These write in place, because the views below were freed with the previous token's scope.
    keys.set(added, key);
    values.set(added, value);
    Index[] text = {Index.all(), Index.until(length)};
    return ND.scaledDotProductAttention(query, keys.get(text), values.get(text), null, causal);
  }
}
