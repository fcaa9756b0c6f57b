package dev.tenure;

/**
 * Code that gives no result.
 *
 * @param <E> the checked exception that it may throw, which the compiler infers
 */
@FunctionalInterface
public interface Action<E extends Exception> {
  /** Runs the code. */
  void run() throws E;
}
