package dev.tenure.internal;

import static java.util.Objects.requireNonNull;

import dev.tenure.graph.Symbol;
import java.lang.invoke.MethodHandles;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Lets other packages than {@code dev.tenure.graph} make symbols. */
public final class SymbolAccess {
  private static @Nullable LongFunction<Symbol> adopter;

  private SymbolAccess() {}

  /** Called once, as {@link Symbol} is initialised. */
  public static void grant(LongFunction<Symbol> adopt) {
    adopter = adopt;
  }

  /** Returns what wraps a new native symbol and gives it to the current scope. */
  public static LongFunction<Symbol> adopter() {
    try {
      MethodHandles.lookup().ensureInitialized(Symbol.class);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("Symbol is public", impossible);
    }
    return requireNonNull(adopter);
  }
}
