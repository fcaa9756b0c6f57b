package dev.tenure.internal.scope;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Marks a value whose <em>needs</em> are to be found. Below it, a search also looks into functions,
 * atoms and delays. It realises no lazy sequence there, but finds what realising it would use.
 */
public record Closure(@Nullable Object value) {
  /** Returns the objects that a function has captured. */
  public static List<?> capturedBy(Object function) {
    return RecordFields.of(function);
  }
}
