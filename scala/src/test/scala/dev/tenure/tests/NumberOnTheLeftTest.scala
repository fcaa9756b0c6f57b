package dev.tenure.tests

import dev.tenure.{DType, ND, NDArray}
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

/** Scala 3 widens a literal before it converts it, but not a value. */
class NumberOnTheLeftTest {
  private val x = ND.array(Array(2))
  private val (byte, short, int, long, float, double) = (3.toByte, 3.toShort, 3, 3L, 0.5f, 0.5)

  private def check(integers: Seq[NDArray], fractions: Seq[NDArray]): Unit = {
    assertEquals(Seq(6, 5, 6, 1, 6, 6, -1).map(n => (DType.INT32, n.toLong)), integers.map(y => (y.dtype(), y.toLong())))
    assertEquals(Seq(1, 2.5, 0.25, 1, 4).map((DType.FLOAT64, _)), fractions.map(y => (y.dtype(), y.toDouble())))
  }

  @Test def withSyntax(): Unit = {
    import dev.tenure.syntax._
    check(
      Seq(byte * x, short + x, int * x, int - x, long * x, x * int, 1 - x),
      Seq(float * x, float + x, double / x, x * float, 2f * x)
    )
  }

  @Test def withTheDsl(): Unit = {
    import dev.tenure.dsl._
    check(
      Seq(byte * x, short + x, int * x, int - x, long * x, x * int, 1 - x),
      Seq(float * x, float + x, double / x, x * float, 2f * x)
    )
  }
}
