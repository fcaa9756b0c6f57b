package dev.tenure

import scala.concurrent.duration.{Duration, FiniteDuration}

/** Deadlines and cancellations as blocks. They are not part of `dev.tenure.syntax`, where a new name
  * could clash with one in a program that imports all of it.
  *
  * {{{
  * import dev.tenure.cancelling._
  *
  * val scores = cancelAfter(200.millis) { x.matmul(w).softmax() }
  * }}}
  */
package object cancelling {

  /** Runs `body`, whose calls into Tenure throw a `CancelledException` once `cancellation` is
    * cancelled or this thread is interrupted. It opens no scope.
    */
  def withCancellation[T](cancellation: Cancellation)(body: => T): T =
    cancellation.within[T, RuntimeException](() => body)

  /** As `withCancellation`, with a deadline that is `limit` from now. With `Duration.Inf`, only an
    * interrupt stops the calls.
    */
  def cancelAfter[T](limit: Duration)(body: => T): T = {
    val cancellation = limit match {
      case finite: FiniteDuration => Cancellation.after(java.time.Duration.ofNanos(finite.toNanos))
      case Duration.Inf           => Cancellation.create()
      case Duration.MinusInf      => Cancellation.after(java.time.Duration.ZERO)
      case _ => throw new ArgumentException("cancelAfter: the limit is undefined. Duration.Inf is none.")
    }
    withCancellation(cancellation)(body)
  }
}
