package dev.tenure.transforms

import dev.tenure.NDArray
import dev.tenure.dsl.Tree
import dev.tenure.graph.ArrayFunction

import scala.jdk.CollectionConverters._

/** One call of `f`, as a function of the arrays of its `argument`. */
private[transforms] final class Flat[A, R](f: A => R, argument: A) extends ArrayFunction {
  private var value = Option.empty[R]

  override def apply(inputs: java.util.List[NDArray]): java.util.List[NDArray] = {
    value = Some(f(Tree.withLeaves(argument, inputs.asScala)))
    Tree.leaves(value).asJava
  }

  /** Returns what `f` gave, with the first of `arrays` in the places of its own. */
  def result(arrays: IterableOnce[NDArray]): R = Tree.withLeaves(value.get, arrays)
}
