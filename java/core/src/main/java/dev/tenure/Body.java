package dev.tenure;

import org.jspecify.annotations.Nullable;

/**
 * Code that gives a result.
 *
 * @param <T> the result
 * @param <E> the checked exception that it may throw, which the compiler infers
 */
@FunctionalInterface
public interface Body<T extends @Nullable Object, E extends Exception> {
  /** Runs the code. */
  T run() throws E;
}
