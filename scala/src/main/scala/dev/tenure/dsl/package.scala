package dev.tenure

import dev.tenure.dsl.support._
import dev.tenure.internal.scope.Turns
import dev.tenure.train.Optimizer

import scala.annotation.tailrec
import scala.jdk.CollectionConverters._
import scala.language.implicitConversions

/** Tenure in Scala's idiom: operators, indexing, scopes as blocks, and transforms and optimisers over
  * [[Tree trees]]. Import it in the place of `dev.tenure.syntax`, all of whose forms it has.
  *
  * {{{
  * import dev.tenure.dsl._
  *
  * final case class Line(slope: NDArray, offset: NDArray)
  *
  * val x = array(Seq(1.0, 2.0, 3.0))
  * val gradient = grad((line: Line) => (line.slope * x(1 until 3) + line.offset).square().sum())
  * }}}
  *
  * Numbers are weakly typed, as in NumPy 2: an integer array times `2` keeps its dtype, and so does
  * a floating-point array times `0.5`.
  */
package object dsl {

  /** As `dev.tenure.syntax.scoped`: frees all that `body` made, but the resources in its result. */
  def scoped[T](body: => T): T = ResourceScope.using[T, RuntimeException](() => body)

  /** As [[scoped]], with a name for error messages and memory reports. */
  def scopedAs[T](name: String)(body: => T): T = ResourceScope.using[T, RuntimeException](name, () => body)

  /** Runs `body` with no scope, so that what it makes lasts until it is closed or collected. Make the
    * arrays of an `object`, a `lazy val` or a cache this way, since their first use may be in a scope.
    */
  def unscoped[T](body: => T): T = ResourceScope.unscoped[T, RuntimeException](() => body)

  /** Replaces the state by what `turn` gives for it, as long as `test` holds. After each turn it frees
    * all that the loop has made and the state does not need. The last state survives as in [[scoped]].
    */
  def scopedWhile[S](first: => S)(test: S => Boolean)(turn: S => S): S = {
    @tailrec def from(turns: Turns, state: S): S = {
      turns.next(state)
      if (test(state)) from(turns, turn(state)) else state
    }
    Turns.run[S]("scopedWhile", turns => from(turns, first))
  }

  /** As `items.foldLeft(first)(turn)`, and frees each turn as [[scopedWhile]] does. That includes the
    * arrays that an iterator or a view makes for its items.
    */
  def scopedFold[A, S](items: IterableOnce[A])(first: => S)(turn: (S, A) => S): S = {
    @tailrec def from(turns: Turns, rest: Iterator[A], state: S): S = {
      // An iterator may have made its next items already.
      turns.next((state, rest))
      if (rest.hasNext) from(turns, rest, turn(state, rest.next())) else state
    }
    Turns.run[S]("scopedFold", turns => from(turns, items.iterator, first))
  }

  /** Copies a `Seq` of numbers or booleans, nested to any depth. The type of the elements gives the
    * dtype, so `Double` gives `FLOAT64` and `Int` gives `INT32`. A `Seq` of arrays is stacked.
    */
  def array[A](data: collection.Seq[A])(implicit element: Element[A]): NDArray = element.arrayOf(data)

  /** As for a `Seq`. */
  def array[A](data: Array[A])(implicit element: Element[A]): NDArray = element.arrayOf(data)

  /** The item of an index that adds an axis of size 1: NumPy's `None`. */
  val NewAxis: Index = Index.newAxis()

  /** The item of an index that stands for all the axes that the others leave: NumPy's `...`. */
  val Ellipsis: Index = Index.ellipsis()

  /** Gives a function that does what its argument does, by running an optimised plan: `compile(f)`. */
  val compile: Compiler = Compiler()

  /** Returns a function that gives the gradient of `f`, which gives a float array of one element.
    *
    * The gradient is for the first argument, and has its type and its structure. An array that is not a float has
    * zeros there, and any other leaf is as it was.
    */
  def grad[P](f: P => NDArray): Gradient1[P] = new Gradient1(f)
  def grad[P, A](f: (P, A) => NDArray): Gradient2[P, A] = new Gradient2(f)
  def grad[P, A, B](f: (P, A, B) => NDArray): Gradient3[P, A, B] = new Gradient3(f)

  /** As `grad`, but the function gives the value of `f` and then the gradient. */
  def valueAndGrad[P](f: P => NDArray): P => (NDArray, P) = Gradients.valueAndGrad(f, _)
  def valueAndGrad[P, A](f: (P, A) => NDArray): (P, A) => (NDArray, P) =
    (point, a) => Gradients.valueAndGrad((p: P) => f(p, a), point)
  def valueAndGrad[P, A, B](f: (P, A, B) => NDArray): (P, A, B) => (NDArray, P) =
    (point, a, b) => Gradients.valueAndGrad((p: P) => f(p, a, b), point)

  /** As `valueAndGrad`, for a function that gives the loss and then any tree, such as its predictions. */
  def valueAndGradWithExtras[P, E](f: P => (NDArray, E)): P => ((NDArray, E), P) = Gradients.valueAndGrad(f, _)

  /** Lets `ND.stack` and its like take a `Seq`. */
  implicit def arraysToJava(arrays: collection.Seq[NDArray]): java.util.List[NDArray] = arrays.asJava

  /** Makes a `Seq` of what `split` and its like give. A pattern needs `toSeq`, as in `val Seq(q, r) = x.qr().toSeq`. */
  implicit def arraysFromJava(arrays: java.util.List[NDArray]): IndexedSeq[NDArray] = arrays.asScala.toIndexedSeq

  implicit def arrayOperators(array: NDArray): ArrayOperators = new ArrayOperators(array)

  implicit def numberOperators[N](number: N)(implicit kind: WeakNumber[N]): NumberOperators =
    new NumberOperators(kind.unwrap(number))

  implicit def treeBuilder(builder: Optimizer.Builder): TreeBuilder = new TreeBuilder(builder)

  implicit def treeOptimizer(optimizer: Optimizer): TreeOptimizer = new TreeOptimizer(optimizer)
}
