package dev.tenure.dsl
package support

import dev.tenure.{Complex, Index, ND, NDArray, Operations, Scalar, ShapeException}

/** Operators, indexing and rows of an array.
  *
  * `*` is elementwise, `/` is true division, and `%` has the sign of its divisor, as in NumPy. A
  * comparison gives an array of `BOOL`. There is no `**`, whose precedence would be that of `*`: use `pow`.
  */
final class ArrayOperators private[dsl] (private val left: NDArray) extends AnyVal {
  def unary_- : NDArray = left.negative()
  def unary_+ : NDArray = left.positive()
  def unary_~ : NDArray = left.bitwiseInvert()
  def unary_! : NDArray = left.logicalNot()

  def +[B: Operand](right: B): NDArray = call("add", right)
  def -[B: Operand](right: B): NDArray = call("sub", right)
  def *[B: Operand](right: B): NDArray = call("mul", right)
  def /[B: Operand](right: B): NDArray = call("div", right)
  def %[B: Operand](right: B): NDArray = call("remainder", right)

  def <[B: Operand](right: B): NDArray = call("less", right)
  def <=[B: Operand](right: B): NDArray = call("lessEqual", right)
  def >[B: Operand](right: B): NDArray = call("greater", right)
  def >=[B: Operand](right: B): NDArray = call("greaterEqual", right)

  /** Compares elements, where `==` is identity. */
  def ===[B: Operand](right: B): NDArray = call("equal", right)
  def =!=[B: Operand](right: B): NDArray = call("notEqual", right)

  def &[B: Operand](right: B): NDArray = call("bitwiseAnd", right)
  def |[B: Operand](right: B): NDArray = call("bitwiseOr", right)
  def ^[B: Operand](right: B): NDArray = call("bitwiseXor", right)
  def <<[B: Operand](right: B): NDArray = call("bitwiseLeftShift", right)
  def >>[B: Operand](right: B): NDArray = call("bitwiseRightShift", right)

  /** Reverses the axes: NumPy's `x.T`. */
  def t: NDArray = left.transpose()

  /** Selects by one [[IndexItem]] for each axis, as in `x(0, ::)` or `x(x > 0)`. */
  def apply(index: IndexItem*): NDArray = select(index)

  // Scala 3 expands `x(i) += 1` only where the parameters are not repeated.
  def apply(i: IndexItem): NDArray = select(Seq(i))
  def apply(i: IndexItem, j: IndexItem): NDArray = select(Seq(i, j))
  def apply(i: IndexItem, j: IndexItem, k: IndexItem): NDArray = select(Seq(i, j, k))
  def apply(i: IndexItem, j: IndexItem, k: IndexItem, l: IndexItem): NDArray = select(Seq(i, j, k, l))
  def apply(i: IndexItem, j: IndexItem, k: IndexItem, l: IndexItem, m: IndexItem): NDArray = select(Seq(i, j, k, l, m))

  private def select(index: Seq[IndexItem]): NDArray = IndexItem.resolve(index, left)(items => left.get(items: _*))

  /** Changes the part that `apply` selects, as in `x(0) = 1`. The value is broadcast and cast. */
  def update[V: Operand](i: IndexItem, value: V): Unit = update(Seq(i), value)
  def update[V: Operand](i: IndexItem, j: IndexItem, value: V): Unit = update(Seq(i, j), value)
  def update[V: Operand](i: IndexItem, j: IndexItem, k: IndexItem, value: V): Unit = update(Seq(i, j, k), value)
  def update[V: Operand](i: IndexItem, j: IndexItem, k: IndexItem, l: IndexItem, value: V): Unit =
    update(Seq(i, j, k, l), value)
  def update[V: Operand](i: IndexItem, j: IndexItem, k: IndexItem, l: IndexItem, m: IndexItem, value: V): Unit =
    update(Seq(i, j, k, l, m), value)

  private def update[V](index: Seq[IndexItem], value: V)(implicit kind: Operand[V]): Unit = {
    val _ = IndexItem.resolve(index, left) { items =>
      kind.unwrap(value) match {
        case z: Complex => scoped(left.set(items, ND.scalar(z).to(left.device())))
        case flag: java.lang.Boolean => left.set(items, if (flag.booleanValue) 1L else 0L)
        case array: NDArray => left.set(items, array)
        case scalar: Scalar => left.set(items, scalar)
        case n: java.lang.Long => left.set(items, n.longValue)
        case n                 => left.set(items, n.asInstanceOf[Number].doubleValue)
      }
    }
  }

  /** Returns each part along the first axis, with no copy. Those of a vector have rank 0. Changing one does not change
    * this array.
    */
  def rows: IndexedSeq[NDArray] = rowIterator.toVector

  /** As [[rows]], but makes each when it is asked for. */
  def rowIterator: Iterator[NDArray] = {
    if (left.rank() == 0) throw new ShapeException("rows: an array of rank 0 has no rows. Read it with toDouble.")
    val array = left
    val count = array.dim(0)
    Iterator.iterate(0L)(_ + 1).takeWhile(_ < count).map(row => array.get(Index.at(row)))
  }

  /** With [[map]], [[flatMap]] and [[withFilter]], this lets `for` go over the rows. */
  def foreach[U](f: NDArray => U): Unit = rowIterator.foreach(f)
  def map[B](f: NDArray => B): IndexedSeq[B] = rowIterator.map(f).toVector
  def flatMap[B](f: NDArray => IterableOnce[B]): IndexedSeq[B] = rowIterator.flatMap(f).toVector
  def withFilter(keep: NDArray => Boolean): collection.WithFilter[NDArray, IndexedSeq] = rows.withFilter(keep)

  private def call[B](operation: String, right: B)(implicit kind: Operand[B]): NDArray =
    Operations.call(operation, left, kind.unwrap(right))
}

/** The operators of [[ArrayOperators]], with a number, a `Boolean` or a `Scalar` on the left. */
final class NumberOperators private[dsl] (private val left: AnyRef) extends AnyVal {
  def +(right: NDArray): NDArray = call("add", right)
  def -(right: NDArray): NDArray = call("sub", right)
  def *(right: NDArray): NDArray = call("mul", right)
  def /(right: NDArray): NDArray = call("div", right)
  def %(right: NDArray): NDArray = call("remainder", right)

  def <(right: NDArray): NDArray = call("less", right)
  def <=(right: NDArray): NDArray = call("lessEqual", right)
  def >(right: NDArray): NDArray = call("greater", right)
  def >=(right: NDArray): NDArray = call("greaterEqual", right)
  def ===(right: NDArray): NDArray = call("equal", right)
  def =!=(right: NDArray): NDArray = call("notEqual", right)

  def &(right: NDArray): NDArray = call("bitwiseAnd", right)
  def |(right: NDArray): NDArray = call("bitwiseOr", right)
  def ^(right: NDArray): NDArray = call("bitwiseXor", right)
  def <<(right: NDArray): NDArray = call("bitwiseLeftShift", right)
  def >>(right: NDArray): NDArray = call("bitwiseRightShift", right)

  private def call(operation: String, right: NDArray): NDArray =
    Operations.call(operation, left, right)
}
