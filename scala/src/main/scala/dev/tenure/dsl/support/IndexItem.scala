package dev.tenure.dsl
package support

import dev.tenure.{Index, NDArray}

import scala.collection.immutable.NumericRange
import scala.language.implicitConversions

/** One item of an index. Each of these converts to it:
  *
  *   - an `Int` or a `Long` is one position, which drops its axis. Negative ones count from the end.
  *   - `::` is a whole axis.
  *   - a range is a slice, so `1 until -1` leaves out both ends, and `1 to -1` only the first.
  *   - a `Seq`, an `Array` or an `NDArray` of integers lists positions, and one of booleans is a mask.
  *   - `NewAxis`, `Ellipsis`, any other `Index`, or a string in NumPy's notation such as `"::-1"`.
  */
final class IndexItem private (private val items: NDArray => Seq[Index], private val makesArray: Boolean)

object IndexItem {
  implicit def fromInt(position: Int): IndexItem = fromLong(position.toLong)
  implicit def fromLong(position: Long): IndexItem = fromIndex(Index.at(position))
  implicit def fromWholeAxis(all: scala.collection.immutable.::.type): IndexItem = fromIndex(Index.all())
  implicit def fromArray(selection: NDArray): IndexItem = fromIndex(Index.of(selection))
  implicit def fromIndex(item: Index): IndexItem = new IndexItem(_ => item :: Nil, false)
  implicit def fromString(text: String): IndexItem = new IndexItem(_ => Index.parse(text).toSeq, false)

  implicit def fromRange(range: Range): IndexItem =
    slice(range.start.toLong, range.end.toLong, range.step.toLong, range.isInclusive)

  implicit def fromLongRange(range: NumericRange[Long]): IndexItem =
    slice(range.start, range.end, range.step, range.isInclusive)

  implicit def fromSeq[A](items: collection.Seq[A])(implicit element: Element[A]): IndexItem =
    new IndexItem(target => Index.of(element.arrayOf(items).to(target.device())) :: Nil, true)

  implicit def fromJavaArray[A: Element](items: Array[A]): IndexItem = fromSeq(collection.mutable.ArraySeq.make(items))

  private def slice(start: Long, end: Long, step: Long, isInclusive: Boolean): IndexItem = {
    val stop = if (isInclusive && end != Long.MaxValue) end + step.sign else end
    // As the bound of a slice, the position just past -1 or just before 0 would mean the other end.
    val passesEnd = if (step > 0) stop == 0 && (start < 0 || isInclusive) else stop == -1 && (start >= 0 || isInclusive)
    if (passesEnd) fromIndex(Index.from(start).step(step))
    else fromIndex(Index.slice(start, stop).step(step))
  }

  /** Calls `use` with Java's items, and frees any arrays that they needed. */
  private[dsl] def resolve(index: Seq[IndexItem], target: NDArray)(use: Array[Index] => NDArray): NDArray = {
    def result = use(index.flatMap(_.items(target)).toArray)
    if (index.exists(_.makesArray)) scoped(result) else result
  }
}
