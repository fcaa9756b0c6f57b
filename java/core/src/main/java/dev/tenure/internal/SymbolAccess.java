package dev.tenure.internal;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Symbol;
import java.lang.invoke.MethodHandles;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets other packages than {@code dev.tenure.graph} make symbols. */
public final class SymbolAccess {
  /** Wraps a new native symbol, which calls these operators, and gives it to the current scope. */
  @FunctionalInterface
  public interface Adopter {
    Symbol adopt(long id, List<Operator> operators);
  }

  private static @Nullable Adopter adopter;

  private SymbolAccess() {}

  /** Called once, as {@link Symbol} is initialised. */
  public static void grant(Adopter adopt) {
    adopter = adopt;
  }

  public static Adopter adopter() {
    try {
      MethodHandles.lookup().ensureInitialized(Symbol.class);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("Symbol is public", impossible);
    }
    return requireNonNull(adopter);
  }

  /** Returns a copy of the operators that a file is to be bound to. */
  public static Operator[] checked(Collection<Operator> operators) {
    Map<String, Operator> byName = new HashMap<>();
    for (Operator operator : requireNonNull(operators, "the operators are null")) {
      String name = requireNonNull(operator, "one of the operators is null").name();
      if (byName.computeIfAbsent(name, absent -> operator) != operator) {
        throw new ArgumentException("load: two of the operators are named '" + name + "'");
      }
    }
    return byName.values().toArray(new Operator[0]);
  }
}
