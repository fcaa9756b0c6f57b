package dev.tenure.dsl
package support

import dev.tenure.{Complex, DType, ND, NDArray}

import scala.annotation.implicitNotFound
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

/** The evidence that a `Seq[A]` can become an array. */
@implicitNotFound("a Seq of ${A} cannot become an array. Use primitive numbers, Complex numbers or Booleans of one type, NDArrays, or Seqs or Arrays of them.")
sealed abstract class Element[A] {
  private[dsl] def arrayOf(items: collection.Seq[A]): NDArray
}

object Element {

  /** Elements, or rows of them, that cross to Java in one copy. */
  private abstract class Plain[A](val dtype: DType) extends Element[A] {
    def toJava(items: collection.Seq[A]): AnyRef

    private[dsl] def arrayOf(items: collection.Seq[A]): NDArray = scoped {
      val made = toJava(items) match {
        case rows: java.util.List[_] => ND.array(rows)
        case primitives              => ND.array(java.util.Collections.singletonList(primitives)).squeeze(0)
      }
      // With no innermost row, Java has nothing to tell the dtype from.
      if (made.dtype() == dtype) made else made.astype(dtype)
    }
  }

  private def primitive[A: ClassTag](dtype: DType): Element[A] = new Plain[A](dtype) {
    def toJava(items: collection.Seq[A]): AnyRef = items.toArray
  }

  implicit val boolean: Element[Boolean] = primitive(DType.BOOL)
  implicit val byte: Element[Byte] = primitive(DType.INT8)
  implicit val short: Element[Short] = primitive(DType.INT16)
  implicit val char: Element[Char] = primitive(DType.UINT16)
  implicit val int: Element[Int] = primitive(DType.INT32)
  implicit val long: Element[Long] = primitive(DType.INT64)
  implicit val float: Element[Float] = primitive(DType.FLOAT32)
  implicit val double: Element[Double] = primitive(DType.FLOAT64)
  implicit val complex: Element[Complex] = primitive(DType.COMPLEX128)

  implicit val array: Element[NDArray] = new Element[NDArray] {
    private[dsl] def arrayOf(items: collection.Seq[NDArray]): NDArray = ND.stack(items.asJava)
  }

  implicit def seq[S[X] <: collection.Seq[X], A](implicit element: Element[A]): Element[S[A]] =
    rowsOf[S[A], A](element, row => row)

  implicit def javaArray[A](implicit element: Element[A]): Element[Array[A]] =
    rowsOf[Array[A], A](element, row => collection.mutable.ArraySeq.make(row))

  implicit def range[R <: Range]: Element[R] = rowsOf[R, Int](int, row => row)

  private def rowsOf[R, A](element: Element[A], asSeq: R => collection.Seq[A]): Element[R] = element match {
    case plain: Plain[A @unchecked] =>
      new Plain[R](plain.dtype) {
        def toJava(rows: collection.Seq[R]): AnyRef = rows.map(row => plain.toJava(asSeq(row))).asJava
      }
    case _ =>
      new Element[R] {
        private[dsl] def arrayOf(rows: collection.Seq[R]): NDArray =
          scoped(ND.stack(rows.map(row => element.arrayOf(asSeq(row))).asJava))
      }
  }
}
