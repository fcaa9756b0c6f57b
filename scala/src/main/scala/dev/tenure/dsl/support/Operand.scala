package dev.tenure.dsl
package support

import dev.tenure.{ArgumentException, Complex, NDArray, Scalar}

import scala.annotation.implicitNotFound

/** The evidence that a `T` can stand beside an array in an operator: an array, or a [[WeakNumber]]. */
@implicitNotFound("${T} is no operand. Use an NDArray, a number, a Boolean or a Scalar.")
sealed abstract class Operand[-T] {

  /** Returns an `NDArray`, a `Scalar`, a `Complex`, or a boxed `Long`, `Double` or `Boolean`. */
  private[dsl] def unwrap(value: T): AnyRef
}

/** The evidence that a `T` is a number, a `Boolean` or a `Scalar`, which keeps an array's dtype if it can. */
final class WeakNumber[-T] private[dsl] (convert: T => AnyRef) extends Operand[T] {
  private[dsl] def unwrap(value: T): AnyRef = convert(value)
}

object Operand {
  implicit val array: Operand[NDArray] = new Operand[NDArray] {
    private[dsl] def unwrap(value: NDArray): AnyRef = value
  }

  implicit val scalar: WeakNumber[Scalar] = new WeakNumber(value => value)

  implicit val boolean: WeakNumber[Boolean] = new WeakNumber(value => Boolean.box(value))

  implicit val complex: WeakNumber[Complex] = new WeakNumber(value => value)

  /** For Java's boxes. On the left of an operator, they would hide Scala 3's own conversion to a primitive. */
  implicit def boxed[N <: Number]: Operand[N] = new Operand[N] {
    private[dsl] def unwrap(value: N): AnyRef = ofNumber(value)
  }

  implicit val bigInt: WeakNumber[BigInt] = new WeakNumber(ofNumber)
  implicit val bigDecimal: WeakNumber[BigDecimal] = new WeakNumber(ofNumber)

  private def ofNumber(number: Number): AnyRef = number match {
    case n @ (_: java.lang.Long | _: Integer | _: java.lang.Short | _: java.lang.Byte) => Long.box(n.longValue)
    case n: BigInt                                                                     => exactly(n)
    case n: java.math.BigInteger                                                       => exactly(BigInt(n))
    case n                                                                             => Double.box(n.doubleValue)
  }

  implicit def numeric[N](implicit numbers: Numeric[N]): WeakNumber[N] = new WeakNumber[N]({
    case n: Number                              => ofNumber(n)
    case n if numbers.isInstanceOf[Integral[_]] => Long.box(numbers.toLong(n))
    case n                                      => Double.box(numbers.toDouble(n))
  })

  private def exactly(n: BigInt): AnyRef =
    if (n.isValidLong) Long.box(n.toLong) else throw new ArgumentException(s"$n is out of range for a Long")
}
