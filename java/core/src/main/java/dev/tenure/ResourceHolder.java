package dev.tenure;

import java.util.Collection;

/**
 * An object that says which resources it holds, so that {@link ResourceScope#using} can return it.
 *
 * <pre>{@code
 * final class Linear implements ResourceHolder {
 *   final NDArray weight = ND.zeros(784, 10);
 *   final NDArray bias = ND.zeros(10);
 *
 *   public Collection<?> resources() {
 *     return List.of(weight, bias);
 *   }
 * }
 *
 * Linear layer = ResourceScope.using(Linear::new); // both arrays survive
 * }</pre>
 *
 * <p>Records, collections and maps are searched without this. One that implements it is searched
 * both ways. A holder owns nothing: its resources belong to a scope, as any others do.
 */
public interface ResourceHolder {
  /**
   * Returns its resources, or anything that {@link ResourceScope#moveToOuter} finds them in, such
   * as other holders. Cycles and nulls are allowed, and returning null is as returning nothing.
   *
   * <p>It is called once for each search, while the scope is still open. If it throws, nothing is
   * moved, and {@code using} frees everything and throws the same exception.
   */
  Collection<?> resources();
}
