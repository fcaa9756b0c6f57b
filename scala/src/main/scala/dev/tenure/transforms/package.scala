package dev.tenure

import dev.tenure.dsl.{scopedAs, Tree}
import dev.tenure.graph.{ArrayFunction, Transforms}

import scala.jdk.CollectionConverters._

/** Batching, forward derivatives and recomputation, over [[dsl.Tree trees]]. They nest with `grad` and `compile` of
  * `dev.tenure.dsl` in any order.
  *
  * {{{
  * import dev.tenure.dsl._
  * import dev.tenure.transforms._
  *
  * val gradientOfEach = vmap((x: NDArray) => grad(loss _)(model, x))(batch)
  * }}}
  */
package object transforms {

  /** Returns a function that applies `f` to each slice of its arrays along axis 0, and stacks each array of the
    * results. It calls `f` once, on arrays that have no values. All examples share what `f` captures, and each gets
    * its own random draws.
    */
  def vmap[A, R](f: A => R): A => R = overTrees(Transforms.vmap(_), f, _)
  def vmap[A, B, R](f: (A, B) => R): (A, B) => R = Function.untupled(vmap(f.tupled))
  def vmap[A, B, C, R](f: (A, B, C) => R): (A, B, C) => R = Function.untupled(vmap(f.tupled))

  /** As `vmap`, along another axis of every array. */
  def vmapAlong[A, R](axis: Int)(f: A => R): A => R =
    tree => overTrees(Transforms.vmap(_, Tree.leaves(tree).map(_ => axis): _*), f, tree)

  /** Returns a function that gives what `f` does, and keeps none of its intermediate arrays for a gradient. */
  def recompute[A, R](f: A => R): A => R = overTrees(Transforms.recompute(_), f, _)
  def recompute[A, B, R](f: (A, B) => R): (A, B) => R = Function.untupled(recompute(f.tupled))

  /** Returns the value of `f` at `point`, and how fast each array of it changes as `point` moves along `tangent`. */
  def jvp[P, R](point: P, tangent: P)(f: P => R): (R, R) = {
    val flat = new Flat(f, point)
    val seeds = Tree.leaves(Tree.zip(point, tangent)((_, seed) => seed))
    val results = Transforms.jvp(flat).apply((Tree.leaves(point) ++ seeds).asJava).asScala
    (flat.result(results), flat.result(results.drop(results.size / 2)))
  }

  /** As `grad`, for an array of any shape. Each array of the result has the axes of that one, and then its own. An
    * array that is not a float has zeros in its own shape.
    */
  def jacobian[P](f: P => NDArray): P => P = point =>
    scopedAs("jacobian") {
      val blocks = derivatives(Transforms.jacobian(_, _: _*), f, point).iterator
      Tree.map(point)(array => if (array.dtype().isFloat()) blocks.next() else ND.zerosLike(array))
    }

  /** Returns a function that gives the second derivatives of `f`: its own axes, and then twice those of its argument. */
  def hessian(f: NDArray => NDArray): NDArray => NDArray = hessianBlocks(f).andThen(_.head._2)

  /** As [[hessian]], for a tree. It has a block for each pair of float arrays, by the names that `Tree.flatten` gives. */
  def hessianBlocks[P](f: P => NDArray): P => Map[(String, String), NDArray] = { point =>
    val names = Tree.flatten(point).toSeq.collect { case (name, array) if array.dtype().isFloat() => name }
    names.flatMap(row => names.map(row -> _)).zip(derivatives(Transforms.hessian(_, _: _*), f, point)).toMap
  }

  private def derivatives[P](transform: (ArrayFunction, Seq[Int]) => ArrayFunction, f: P => NDArray, point: P) = {
    val arrays = Tree.leaves(point)
    val floats = arrays.indices.filter(arrays(_).dtype().isFloat())
    if (floats.isEmpty) throw new ArgumentException("there is no float array to differentiate by")
    transform(new Flat(f, point), floats).apply(arrays.asJava).asScala
  }

  private def overTrees[A, R](transform: ArrayFunction => ArrayFunction, f: A => R, argument: A): R = {
    val flat = new Flat(f, argument)
    flat.result(transform(flat).apply(Tree.leaves(argument).asJava).asScala)
  }
}
