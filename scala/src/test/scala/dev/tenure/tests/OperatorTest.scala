package dev.tenure.tests

import dev.tenure.syntax._
import dev.tenure.{DType, ND, NDArray, Scalar}
import org.junit.jupiter.api.Assertions.{assertArrayEquals, assertEquals}
import org.junit.jupiter.api.Test

/** Each operator reaches the Java overload that gives NumPy's values and dtype. */
class OperatorTest {
  private val floats = ND.array(Array(2f, 8f))
  private val ints = ND.array(Array(2, 8))

  private def check(actual: NDArray, dtype: DType, values: Double*): Unit = {
    assertEquals(dtype, actual.dtype())
    assertArrayEquals(values.toArray, actual.toDoubleArray())
  }

  @Test def combinesArrays(): Unit = {
    val other = ND.array(Array(4f, 2f))
    check(floats + other, DType.FLOAT32, 6, 10)
    check(floats - other, DType.FLOAT32, -2, 6)
    check(floats * other, DType.FLOAT32, 8, 16)
    check(floats / other, DType.FLOAT32, 0.5, 4)
    check(-floats, DType.FLOAT32, -2, -8)
    check(floats + other * 2, DType.FLOAT32, 10, 12)
  }

  @Test def anIntOnEitherSideKeepsAnIntegerDType(): Unit = {
    check(ints + 3, DType.INT32, 5, 11)
    check(ints - 3, DType.INT32, -1, 5)
    check(ints * 3, DType.INT32, 6, 24)
    check(3 + ints, DType.INT32, 5, 11)
    check(3 - ints, DType.INT32, 1, -5)
    check(3 * ints, DType.INT32, 6, 24)
  }

  @Test def aLongIsNotRoundedThroughDouble(): Unit = {
    val odd = (1L << 53) + 1
    val zero = ND.array(Array(0L))
    assertEquals(odd, (zero + odd).toLong())
    assertEquals(odd, (odd - zero).toLong())
  }

  @Test def integersDivideTruly(): Unit = {
    check(ints / 4, DType.FLOAT64, 0.5, 2)
    check(4 / ints, DType.FLOAT64, 2, 0.5)
  }

  @Test def aDoubleOnEitherSideKeepsAFloatDType(): Unit = {
    check(floats + 0.5, DType.FLOAT32, 2.5, 8.5)
    check(floats - 0.5, DType.FLOAT32, 1.5, 7.5)
    check(floats * 0.5, DType.FLOAT32, 1, 4)
    check(floats / 0.5, DType.FLOAT32, 4, 16)
    check(0.5 + floats, DType.FLOAT32, 2.5, 8.5)
    check(0.5 - floats, DType.FLOAT32, -1.5, -7.5)
    check(0.5 * floats, DType.FLOAT32, 1, 4)
    check(0.5 / floats, DType.FLOAT32, 0.25, 0.0625)
  }

  @Test def aScalarOnEitherSideActsAsItsNumber(): Unit = {
    val half = Scalar.of(0.5)
    check(floats + half, DType.FLOAT32, 2.5, 8.5)
    check(floats - half, DType.FLOAT32, 1.5, 7.5)
    check(floats * half, DType.FLOAT32, 1, 4)
    check(floats / half, DType.FLOAT32, 4, 16)
    check(half + floats, DType.FLOAT32, 2.5, 8.5)
    check(half - floats, DType.FLOAT32, -1.5, -7.5)
    check(half * floats, DType.FLOAT32, 1, 4)
    check(half / floats, DType.FLOAT32, 0.25, 0.0625)
  }

  @Test def aFractionPromotesAnIntegerArray(): Unit = {
    check(ints * 0.25, DType.FLOAT64, 0.5, 2)
    check(ints * 0.25f, DType.FLOAT64, 0.5, 2)
    check(0.25f * ints, DType.FLOAT64, 0.5, 2)
  }
}
