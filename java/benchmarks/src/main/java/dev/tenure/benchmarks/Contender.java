package dev.tenure.benchmarks;

import dev.tenure.DType;
import java.util.List;
import java.util.function.Consumer;

/**
 * How one JVM library performs the operations. An instance serves one thread, and what it makes
 * outside a step lasts until the forked JVM exits.
 *
 * @param <A> the library's array type
 */
interface Contender<A> {
  /** What is timed: computes a result, shows it to an observer, and frees all that it allocated. */
  @FunctionalInterface
  interface Step<A> {
    void run(Consumer<? super A> observer);
  }

  String version();

  A array(double[] values, DType dtype, long[] shape);

  /** The elements in row-major order. */
  double[] values(A array);

  Step<A> prepare(Operation operation, List<A> operands);
}
