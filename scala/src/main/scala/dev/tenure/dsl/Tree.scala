package dev.tenure.dsl

import dev.tenure.dsl.support.Branches
import dev.tenure.internal.scope.Search
import dev.tenure.{ArgumentException, ND, NDArray, NativeResource, ResourceHolder, ShapeException}

import java.nio.file.Path
import scala.collection.immutable.VectorMap
import scala.collection.mutable
import scala.jdk.CollectionConverters._

/** Works on all the arrays of a ''tree'': an array, or tuples, case classes, `Option`s, `Seq`s and `Map`s of
  * trees. Any other value in one, such as a number or a function, passes through unchanged.
  *
  * {{{
  * val next = Tree.zip(parameters, gradient)((p, g) => p - 0.1 * g)
  * }}}
  */
object Tree {

  /** Returns the arrays, in order. */
  def leaves(tree: Any): IndexedSeq[NDArray] = entries(tree).map(_._2)

  /** Returns `tree` with `f` of each array in its place. */
  def map[T](tree: T)(f: NDArray => NDArray): T = mapWithPath(tree)((_, array) => f(array))

  /** As [[map]], where `f` also gets the array that `other` has under the same fields and keys. */
  def zip[T](tree: T, other: T)(f: (NDArray, NDArray) => NDArray): T = {
    val others = entries(other).toMap
    if (others.size != entries(tree).size)
      throw new ArgumentException(s"zip: one tree has ${entries(tree).size} arrays, and the other ${others.size}")
    mapWithPath(tree) { (path, array) =>
      f(array, others.getOrElse(path, throw new ArgumentException(s"zip: only the first tree has an array '${nameOf(path)}'")))
    }
  }

  /** Returns the arrays by their names, which are their paths as in `layers.0.weight`. */
  def flatten(tree: Any): Map[String, NDArray] =
    entries(tree).foldLeft(VectorMap.empty[String, NDArray]) { case (named, (path, array)) =>
      val name = nameOf(path)
      if (named.contains(name)) throw new ArgumentException(s"two arrays of the tree have the name '$name'")
      named.updated(name, array)
    }

  /** Returns `tree` with each array replaced by the one of its name, which must have its shape. Other names are ignored. */
  def unflatten[T](tree: T, named: collection.Map[String, NDArray]): T =
    mapWithPath(tree) { (path, old) =>
      val name = nameOf(path)
      val array = named.getOrElse(name, throw new ArgumentException(s"unflatten: no array has the name '$name'"))
      if (!old.isClosed() && old.shape() != array.shape())
        throw new ShapeException(s"unflatten: '$name' has shape ${array.shape()}, but the tree's has ${old.shape()}")
      array
    }

  /** Writes the arrays as safetensors, under the names of [[flatten]]. */
  def save(file: Path, tree: Any): Unit = ND.saveAll(file, flatten(tree).asJava, java.util.Map.of[String, String]())

  /** Returns a tree like `model`, with the arrays of the same names from any file that `ND.loadAll` reads. */
  def load[T](file: Path, model: T): T =
    scoped(unflatten(model, ND.loadAll(file, flatten(model).keys.asJavaCollection).asScala))

  /** Returns `tree` with `arrays`, in order, in the places of its own. */
  private[tenure] def withLeaves[T](tree: T, arrays: IterableOnce[NDArray]): T = {
    val remaining = arrays.iterator
    map(tree)(_ => remaining.next())
  }

  private def mapWithPath[T](tree: T)(f: (List[Any], NDArray) => NDArray): T =
    Branches
      .mapLeaves(tree, Nil, copiesMutable = false) {
        case (path, array: NDArray) => f(path, array)
        case (path, other) if hidesArrays(other) =>
          throw new ArgumentException(
            s"a tree cannot reach the arrays of the ${other.getClass.getName} at '${nameOf(path)}'." +
              " Make it a case class, or turn a view into a collection."
          )
        case (_, other) => other
      }
      .asInstanceOf[T]

  private def hidesArrays(leaf: Any) = leaf match {
    case _: NativeResource      => false
    case holder: ResourceHolder => Search.findsArray(holder)
    case _                      => leaf.isInstanceOf[collection.View[_]]
  }

  private def entries(tree: Any): IndexedSeq[(List[Any], NDArray)] = {
    val found = mutable.ArrayBuffer.empty[(List[Any], NDArray)]
    val _ = mapWithPath(tree) { (path, array) =>
      found += path -> array
      array
    }
    found.toIndexedSeq
  }

  private def nameOf(reversedPath: List[Any]): String =
    reversedPath.filter(_ != Branches.Nameless) match {
      case Nil  => "array"
      case keys => keys.reverse.mkString(".")
    }
}
