package dev.tenure.dsl
package support

import dev.tenure.NDArray
import dev.tenure.train.Optimizer

import scala.jdk.CollectionConverters._

/** Builds an optimiser of a [[Tree tree]], as in `Optimizer.adamW(1e-3).over(parameters)`. */
final class TreeBuilder private[dsl] (private val builder: Optimizer.Builder) extends AnyVal {

  /** Returns an optimiser of the float arrays in `parameters`, which it names as `Tree.flatten` does. */
  def over(parameters: Any): Optimizer = builder.build(Parameters.floatsOf(parameters))
}

/** An optimiser's steps, as blocks and with trees. */
final class TreeOptimizer private[dsl] (private val optimizer: Optimizer) extends AnyVal {

  /** Computes `loss` from the parameters, takes a step down its gradient, and returns it as it was before. */
  def step(loss: => NDArray): NDArray = optimizer.minimize(() => loss)

  /** As [[step]], for a block that gives the loss and then any tree, such as its predictions. */
  def stepWithExtras[E](lossAndExtras: => (NDArray, E)): (NDArray, E) = {
    var value = Option.empty[(NDArray, E)]
    val taken = optimizer.minimizeWithExtras { () =>
      value = Some(lossAndExtras)
      Tree.leaves(value).asJava
    }
    Tree.withLeaves(value.get, taken.loss() +: taken.extras().asScala)
  }

  /** Takes a step with a tree like that of the parameters, such as `grad` gives. */
  def updateWith(gradient: Any): Unit = optimizer.update(Parameters.floatsOf(gradient))
}

private object Parameters {
  def floatsOf(tree: Any): java.util.Map[String, NDArray] =
    Tree.flatten(tree).filter(_._2.dtype().isFloat()).asJava
}
