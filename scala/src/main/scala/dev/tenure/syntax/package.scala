package dev.tenure

import scala.language.implicitConversions

/** Scala syntax for Tenure: arithmetic operators, and scopes as blocks.
  *
  * {{{
  * import dev.tenure.syntax._
  *
  * val (y, loss) = scoped {
  *   val y = a + b * 2
  *   (y, (0.5 * y).sum())
  * }
  * }}}
  *
  * Numbers are weakly typed, as in NumPy 2: an integer array times `2` keeps its dtype, and so does
  * a floating-point array times `0.5`. `/` is true division.
  *
  * `dev.tenure.dsl` has all this and more.
  */
package object syntax {

  /** Runs `body` in a new scope. The resources in its result pass to the enclosing scope, and all
    * others are freed.
    *
    * The result may be an array, or any nest of tuples, options, case classes, collections and
    * `ResourceHolder`s. A `LazyList` is forced before the scope closes. A view or an `Iterator` is
    * not looked into, so call `toList` on it inside the block, while the arrays that it computes
    * from are alive.
    */
  def scoped[T](body: => T): T = ResourceScope.using[T, RuntimeException](() => body)

  /** Operators with an array on the left. */
  implicit final class NDArrayOps(private val left: NDArray) extends AnyVal {
    def unary_- : NDArray = left.negative()

    def +(right: NDArray): NDArray = left.add(right)
    def -(right: NDArray): NDArray = left.sub(right)
    def *(right: NDArray): NDArray = left.mul(right)
    def /(right: NDArray): NDArray = left.div(right)

    def +(right: Long): NDArray = left.add(right)
    def -(right: Long): NDArray = left.sub(right)
    def *(right: Long): NDArray = left.mul(right)
    def /(right: Long): NDArray = left.div(right)

    def +(right: Double): NDArray = left.add(right)
    def -(right: Double): NDArray = left.sub(right)
    def *(right: Double): NDArray = left.mul(right)
    def /(right: Double): NDArray = left.div(right)

    def +(right: Scalar): NDArray = left.add(right)
    def -(right: Scalar): NDArray = left.sub(right)
    def *(right: Scalar): NDArray = left.mul(right)
    def /(right: Scalar): NDArray = left.div(right)
  }

  /** Operators with an integer on the left. */
  implicit final class LongOps(private val left: Long) extends AnyVal {
    def +(right: NDArray): NDArray = ND.add(left, right)
    def -(right: NDArray): NDArray = ND.sub(left, right)
    def *(right: NDArray): NDArray = ND.mul(left, right)
    def /(right: NDArray): NDArray = ND.div(left, right)
  }

  /** Operators with a native scalar on the left. */
  implicit final class ScalarOps(private val left: Scalar) extends AnyVal {
    def +(right: NDArray): NDArray = ND.add(left, right)
    def -(right: NDArray): NDArray = ND.sub(left, right)
    def *(right: NDArray): NDArray = ND.mul(left, right)
    def /(right: NDArray): NDArray = ND.div(left, right)
  }

  /** Operators with a floating-point number on the left. */
  implicit final class DoubleOps(private val left: Double) extends AnyVal {
    def +(right: NDArray): NDArray = ND.add(left, right)
    def -(right: NDArray): NDArray = ND.sub(left, right)
    def *(right: NDArray): NDArray = ND.mul(left, right)
    def /(right: NDArray): NDArray = ND.div(left, right)
  }

  // Scala 3 does not widen a number before it converts it. These are overloads, and so no new names.
  implicit def LongOps(left: Int): LongOps = new LongOps(left.toLong)
  implicit def LongOps(left: Short): LongOps = new LongOps(left.toLong)
  implicit def LongOps(left: Byte): LongOps = new LongOps(left.toLong)
  implicit def DoubleOps(left: Float): DoubleOps = new DoubleOps(left.toDouble)
}
