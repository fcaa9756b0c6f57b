package dev.tenure.dsl
package support

import dev.tenure.graph.Transforms
import dev.tenure.{ArgumentException, ND, NDArray}

import scala.jdk.CollectionConverters._

/** What `grad` gives for a function of one argument. It has a class of its own so that Scala 3 can infer the type of
  * `compile(grad(f))`.
  */
final class Gradient1[P] private[dsl] (f: P => NDArray) extends (P => P) {
  def apply(point: P): P = scopedAs("grad")(Gradients.valueAndGrad(f, point)._2)
}

/** As [[Gradient1]], for two arguments. */
final class Gradient2[P, A] private[dsl] (f: (P, A) => NDArray) extends ((P, A) => P) {
  def apply(point: P, a: A): P = new Gradient1[P](f(_, a))(point)
}

/** As [[Gradient1]], for three arguments. */
final class Gradient3[P, A, B] private[dsl] (f: (P, A, B) => NDArray) extends ((P, A, B) => P) {
  def apply(point: P, a: A, b: B): P = new Gradient1[P](f(_, a, b))(point)
}

private[dsl] object Gradients {
  private def hasGradient(array: NDArray): Boolean = array.dtype().isFloat() || array.dtype().isComplex()

  def valueAndGrad[P, V](f: P => V, point: P): (V, P) = {
    val arrays = Tree.leaves(point)
    val floats = arrays.indices.filter(n => hasGradient(arrays(n)))
    if (floats.isEmpty) throw new ArgumentException("grad: there is no float array in the first argument")
    var value = Option.empty[V]
    val flat = Transforms.valueAndGrad(
      inputs => {
        value = Some(f(Tree.withLeaves(point, inputs.asScala)))
        Tree.leaves(value).asJava
      },
      floats: _*
    )
    val results = flat.apply(arrays.asJava).asScala
    val gradients = results.iterator.drop(1)
    (
      Tree.withLeaves(value.get, results.take(1) ++ results.drop(1 + floats.size)),
      Tree.map(point)(array => if (hasGradient(array)) gradients.next() else ND.zerosLike(array))
    )
  }
}
