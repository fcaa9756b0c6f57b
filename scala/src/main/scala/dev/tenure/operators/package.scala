package dev.tenure

import dev.tenure.graph.{Elements, Operator}

import scala.jdk.CollectionConverters._

/** Operations whose kernels are Scala code, with Scala's collections. `dev.tenure.graph.Operator` has the rules.
  *
  * {{{
  * import dev.tenure.operators._
  *
  * val cube = operator("cube", outputs = identity) { (in, out, _) =>
  *   for (i <- 0L until in(0).size()) out(0)(i) = math.pow(in(0)(i), 3)
  * }
  * val Seq(cubes) = cube.of(x)
  * }}}
  */
package object operators {

  /** The gradient of each input, given the inputs, the outputs and their cotangents. */
  type Rule = (IndexedSeq[NDArray], IndexedSeq[NDArray], IndexedSeq[NDArray]) => Seq[NDArray]

  /** Returns an operator. `outputs` and `scratch` declare its arrays, given those of its inputs. `kernel` gets the
    * elements of the inputs, the outputs and the scratch.
    */
  def operator(
      name: String,
      outputs: IndexedSeq[ArraySpec] => Seq[ArraySpec],
      scratch: IndexedSeq[ArraySpec] => Seq[ArraySpec] = _ => Nil,
      gradient: Option[Rule] = None
  )(kernel: (IndexedSeq[Elements], IndexedSeq[Elements], IndexedSeq[Elements]) => Unit): Operator = {
    val builder = Operator
      .named(name)
      .outputs(inputs => outputs(toSeq(inputs)).asJava)
      .scratch(inputs => scratch(toSeq(inputs)).asJava)
      .kernel((in, out, room) => kernel(toSeq(in), toSeq(out), toSeq(room)))
    gradient.fold(builder)(rule => builder.gradient((x, y, dy) => rule(toSeq(x), toSeq(y), toSeq(dy)).asJava)).build()
  }

  implicit final class OperatorOps(private val self: Operator) extends AnyVal {

    /** Returns its outputs, which join the current scope. */
    def of(inputs: NDArray*): IndexedSeq[NDArray] = toSeq(self.apply(inputs.asJava))
  }

  /** Reads and writes elements as doubles, as in `out(i) = 2 * in(i)`. */
  implicit final class ElementsOps(private val self: Elements) extends AnyVal {
    def apply(index: Long): Double = self.getDouble(index)

    def update(index: Long, value: Double): Unit = self.setDouble(index, value)
  }

  private def toSeq[A](items: java.util.List[A]): IndexedSeq[A] = items.asScala.toIndexedSeq
}
