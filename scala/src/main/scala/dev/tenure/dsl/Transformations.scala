package dev.tenure.dsl

import dev.tenure.graph.Transforms
import dev.tenure.{ArgumentException, ND, NDArray}

import scala.jdk.CollectionConverters._

/** Compiling and differentiating functions of [[Tree trees]]. They nest in any order. */
trait Transformations {

  /** Gives a function that does what its argument does, by running an optimised plan: `compile(f)`. */
  val compile: Compiler = Compiler()

  /** Returns a function that gives the gradient of `f`, which gives a float array of one element.
    *
    * The gradient is for the first argument, and has its type and its structure. An array that is not a float has
    * zeros there, and any other leaf is as it was.
    */
  def grad[P](f: P => NDArray): P => P = point => scopedAs("grad")(valueAndGrad(f)(point)._2)
  def grad[P, A](f: (P, A) => NDArray): (P, A) => P = (point, a) => grad((p: P) => f(p, a))(point)
  def grad[P, A, B](f: (P, A, B) => NDArray): (P, A, B) => P = (point, a, b) => grad((p: P) => f(p, a, b))(point)

  /** As `grad`, but the function gives the value of `f` and then the gradient. */
  def valueAndGrad[P](f: P => NDArray): P => (NDArray, P) = differentiate(f, _)
  def valueAndGrad[P, A](f: (P, A) => NDArray): (P, A) => (NDArray, P) =
    (point, a) => differentiate((p: P) => f(p, a), point)
  def valueAndGrad[P, A, B](f: (P, A, B) => NDArray): (P, A, B) => (NDArray, P) =
    (point, a, b) => differentiate((p: P) => f(p, a, b), point)

  /** As `valueAndGrad`, for a function that gives the loss and then any tree, such as its predictions. */
  def valueAndGradWithExtras[P, E](f: P => (NDArray, E)): P => ((NDArray, E), P) = differentiate(f, _)

  private def differentiate[P, V](f: P => V, point: P): (V, P) = {
    val arrays = Tree.leaves(point)
    val floats = arrays.indices.filter(arrays(_).dtype().isFloat())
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
      Tree.map(point)(array => if (array.dtype().isFloat()) gradients.next() else ND.zerosLike(array))
    )
  }
}
