package dev.tenure.internal.lang;

import dev.tenure.graph.Symbol;
import java.io.Serial;

/** The same resource as another symbol, in a class that Clojure extends to make it a function. */
@SuppressWarnings("serial") // It is written as the original is.
public abstract non-sealed class SymbolView extends Symbol {
  /** The collector frees the resource once this is unreachable. */
  private final Symbol original;

  protected SymbolView(Symbol original) {
    super(original);
    this.original = original;
  }

  @Serial
  protected final Object writeReplace() {
    return original;
  }
}
