package dev.tenure

import dev.tenure.graph.{ArrayFunction, Control}

import scala.jdk.CollectionConverters._

/** The branches and loops of `dev.tenure.graph.Control`, as blocks. They depend on arrays, and can be
  * compiled, saved and differentiated. In a recording each block is evaluated just once, on arrays that
  * have no values.
  *
  * {{{
  * import dev.tenure.controlflow._
  * import dev.tenure.syntax._
  *
  * val halved = whileLoop(Seq(x))(state => state(0).norm().greater(1L))(state => Seq(state(0) / 2))
  * }}}
  */
package object controlflow {

  /** Gives `ifTrue` if the one element of `test` is nonzero, and else `ifFalse`. The other does not run.
    * Where they are recorded, both must give as many arrays, with the same dtypes and ranks.
    */
  def cond(test: NDArray)(ifTrue: => Seq[NDArray])(ifFalse: => Seq[NDArray]): Seq[NDArray] =
    toSeq(Control.cond(test, toJava(_ => ifTrue), toJava(_ => ifFalse), java.util.List.of[NDArray]()))

  /** Replaces `state` by what `body` gives for it, as long as the one element that `test` gives for it
    * is nonzero. Returns the last state. A turn must keep the state's dtypes and shapes.
    */
  def whileLoop(state: Seq[NDArray])(test: Seq[NDArray] => NDArray)(
      body: Seq[NDArray] => Seq[NDArray]
  ): Seq[NDArray] =
    toSeq(Control.whileLoop(toJava(now => Seq(test(now))), toJava(body), state.asJava))

  /** Calls `step` once for each position along axis 0 of the `sequences`. It takes the state and one
    * slice of each sequence, and gives the new state and its outputs. Returns the last state, and each
    * output stacked on axis 0.
    */
  def scan(state: Seq[NDArray], sequences: Seq[NDArray])(
      step: (Seq[NDArray], Seq[NDArray]) => (Seq[NDArray], Seq[NDArray])
  ): (Seq[NDArray], Seq[NDArray]) = {
    val count = state.size
    val turn = toJava { inputs =>
      val (next, outputs) = step(inputs.take(count), inputs.drop(count))
      // Java sees one list, and would take an output for a missing part of the state.
      if (next.size != count)
        throw new ArgumentException(
          s"scan: the step must give the state's $count arrays, but it gave ${next.size}"
        )
      next ++ outputs
    }
    val scanned = Control.scan(turn, state.asJava, sequences.asJava)
    (toSeq(scanned.state()), toSeq(scanned.outputs()))
  }

  private def toJava(f: Seq[NDArray] => Seq[NDArray]): ArrayFunction = inputs => f(toSeq(inputs)).asJava

  private def toSeq(arrays: java.util.List[NDArray]): Seq[NDArray] = arrays.asScala.toList
}
