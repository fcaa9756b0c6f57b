package dev.tenure.tests

import dev.tenure.cancelling._
import dev.tenure.syntax._
import dev.tenure.{ArgumentException, Cancellation, CancelledException, ND}
import org.junit.jupiter.api.Assertions.{assertEquals, assertThrows, assertTrue}
import org.junit.jupiter.api.Test

import scala.concurrent.duration._

/** Deadlines and cancellations, as blocks. */
class CancellingTest {
  private def sumOfOnes(rows: Long): Double =
    scoped(ND.ones(1000L).broadcastTo(rows, 1000L).sum().toDouble())

  private def assertStopped(reason: String)(body: => Any): Unit = {
    val message = assertThrows(classOf[CancelledException], () => { val _ = body }).getMessage
    assertTrue(message.contains(reason), message)
  }

  @Test def aDeadlineStopsALongCall(): Unit =
    assertStopped("deadline of 20 ms")(cancelAfter(20.millis)(sumOfOnes(300000000L)))

  @Test def anyDefinedDurationIsALimit(): Unit = {
    for (limit <- Seq[Duration](1.hour, Duration.Inf))
      assertEquals(2000.0, cancelAfter(limit)(sumOfOnes(2)))
    for (limit <- Seq[Duration](Duration.Zero, (-1).second, Duration.MinusInf))
      assertStopped("deadline")(cancelAfter(limit)(sumOfOnes(2)))
    val _ = assertThrows(classOf[ArgumentException], () => cancelAfter(Duration.Undefined)(()))
  }

  @Test def aCancellationStopsTheCallsThatFollow(): Unit = {
    val cancellation = Cancellation.create()
    withCancellation(cancellation) {
      assertEquals(2000.0, sumOfOnes(2))
      cancellation.cancel()
      assertStopped("cancel()")(sumOfOnes(2))
    }
    assertEquals(2000.0, sumOfOnes(2))
  }
}
