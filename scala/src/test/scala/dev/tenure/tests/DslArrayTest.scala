package dev.tenure.tests

import dev.tenure.dsl._
import dev.tenure.memory.Memory
import dev.tenure.{ArgumentException, Complex, DType, ND, NDArray, Scalar, ShapeException}
import org.junit.jupiter.api.Assertions.{assertEquals, assertThrows, assertTrue}
import org.junit.jupiter.api.Test

import scala.collection.mutable

/** Operators, indexing, rows, and arrays from Scala's data. */
class DslArrayTest {
  private def check(expected: String, actual: NDArray): Unit = assertEquals(expected, actual.toList().toString.replace(",", ""))

  @Test def aComplexIsANumber(): Unit = scoped {
    val i = new Complex(0, 1)
    val z = i * array(Seq(1f, 2f)) + array(Seq(3f, 4f)) * 1
    assertEquals(DType.COMPLEX64, z.dtype())
    z(1) = i
    check("[3.0+1.0j 0.0+1.0j]", z)
    check("[[-1.0+0.0j]]", array(Seq(Seq(i))) * i)
    check("[6.0+2.0j 0.0+2.0j]", grad((w: NDArray) => (w * w.conj()).real().sum())(z))
  }

  @Test def arithmeticTakesANumberOfAnyTypeOnEitherSide(): Unit = scoped {
    val x = array(Seq(-7, 2))
    def scaled[N: Numeric](n: N) = n * x + n
    check("[-14 4]", x + x)
    check("[7 -2]", -x)
    check("[-7 2]", +x)
    check("[2 2]", x % 3)
    check("[-4 1]", 3 % x)
    check("[-3.5 1.0]", x / 2)
    check("[-14 4]", BigInt(2) * x)
    check("[-3.5 1.0]", x * BigDecimal("0.5"))
    check("[-6 3]", x + Integer.valueOf(1))
    check("[8 -1]", Scalar.of(1L) - x)
    check("[-12 6]", scaled(2))
    check("[-3.0 1.5]", scaled(0.5f))
    assertEquals(DType.INT32, (BigInt(2) * x * 2L).dtype())
    assertEquals(DType.FLOAT32, (0.5 * array(Seq(1f)) * 2).dtype())
    assertEquals((1L << 53) + 1, (array(Seq(0L)) + ((1L << 53) + 1)).toLong())
    val _ = assertThrows(classOf[ArgumentException], () => (x + BigInt(2).pow(63)).close())
  }

  @Test def comparisonsAndBitsGiveArrays(): Unit = scoped {
    val x = array(Seq(1, 2, 3))
    val results = Seq(x < 2, x <= 2, x > 2, x >= 2.0, x === 2, x =!= 2, 2 < x, 2 <= x, 2 > x, 2.0 >= x, 2 === x, 2 =!= x)
    assertEquals("100 110 001 011 010 101 001 011 100 110 010 101", results.map(_.toIntArray().mkString).mkString(" "))
    check("[false true false]", x > 1 & x < 3)
    check("[true false true]", !(x === 2) | false)
    check("[false true true]", true ^ (x < 2))
    val bits = Seq(x & 2, x | 4, x ^ 1, x << 1, x >> 1, 2 & x, 4 | x, 1 ^ x, 1 << x, 8 >> x, -(~x))
    assertEquals("022 567 032 246 011 022 567 032 248 421 234", bits.map(_.toIntArray().mkString).mkString(" "))
  }

  @Test def indexingTakesEachKindOfItem(): Unit = scoped {
    val x = ND.arange(6L).reshape(2L, 3L)
    check("[0 1 2]", x(0, ::))
    check("[2 5]", x(::, -1L))
    check("[[1 2]]", x(0 until 1, 1L until x.dim(1)))
    check("[[0 3] [1 4] [2 5]]", x.t)
    check("[4 5]", x(x > 3))
    check("[5 3]", x(1, Seq(2, 0)))
    check("[2 0]", x(0, Array(2L, 0L)))
    check("[[3 4 5]]", x(Seq(false, true)))
    check("[[1 4]]", x(NewAxis, Ellipsis, 1))
    check("[5 4 3]", x(1, "::-1"))
    assertEquals(5L, x(1)(2).toLong())
  }

  @Test def aRangeIsASlice(): Unit = scoped {
    val x = ND.arange(5L)
    for {
      start <- -5 to 4
      end <- -6 to 5
      step <- Seq(-2, -1, 1, 3)
      range <- Seq(start until end by step, start to end by step)
      if range.nonEmpty && range.forall(i => i >= -5 && i < 5)
      if (start < 0) == (end < 0) || !range.isInclusive && end == (if (step > 0) 0 else -1)
    } assertEquals(range.map(i => (i + 5) % 5).toList, x(range).toIntArray().toList, range.toString)
    check("[1 2 3]", x(1 until -1))
    check("[1 2 3 4]", x(1 to -1))
    check("[3 4]", x(3 until 99))
    check("[2 3 4]", x(-3 until 5))
    check("[4]", x(-1 to Int.MaxValue))
    check("[]", x(0 until 0))
    check("[]", x(-1 until -1 by -1))
  }

  @Test def updateChangesAPartAndLeavesNothing(): Unit = scoped {
    val x = ND.zeros(DType.INT32, 2L, 3L)
    val row = array(Seq(4, 5))
    Memory.assertNoLeaks[RuntimeException] { () =>
      x(0) = 1
      x(1, 1 until 3) = row
      x(::, Seq(0)) = 2.5
      x(0, 2) = false
    }
    x(x === 5) = Scalar.of(9L)
    x(0, 1) += 6
    check("[[2 7 0] [2 4 9]]", x)
    val deep = ND.zeros(1L, 1L, 1L, 1L, 1L)
    deep(0, 0, 0) = 1
    deep(0, 0, 0, 0) += 1
    deep(0, 0, 0, 0, 0) += 1
    assertEquals(3.0, deep.toDouble())
  }

  @Test def anySeqBecomesAnArray(): Unit = scoped {
    val made = Seq(
      array(List(1.5)) -> "FLOAT64 (1,)",
      array(Vector(List(1f, 2f))) -> "FLOAT32 (1, 2)",
      array(1 to 3) -> "INT32 (3,)",
      array(Seq(1 to 3, 4 to 6)) -> "INT32 (2, 3)",
      array(mutable.ArrayBuffer(Array(1L), Array(2L))) -> "INT64 (2, 1)",
      array(Array(Seq(Seq(true)))) -> "BOOL (1, 1, 1)",
      array(LazyList(1.toByte)) -> "INT8 (1,)",
      array(Seq.empty[Short]) -> "INT16 (0,)",
      array(Seq.empty[Seq[Double]]) -> "FLOAT64 (0,)",
      array(Seq(Seq(ND.ones(2L)))) -> "FLOAT32 (1, 1, 2)"
    )
    for ((x, description) <- made) assertEquals(description, s"${x.dtype()} ${x.shape()}")
    check("[[1 2] [3 4]]", array(Seq(Seq(1, 2), Seq(3, 4))))
    val ragged = assertThrows(classOf[ShapeException], () => array(Seq(Seq(1), Seq(2, 3))).close())
    assertTrue(ragged.getMessage.contains("data[1] has length 2"), ragged.getMessage)
  }

  @Test def listsOfArraysAreSeqs(): Unit = scoped {
    val halves = ND.arange(4L).split(2).map(_ * 2)
    check("[[0 2] [4 6]]", ND.stack(halves))
    check("[4 6 0 2]", ND.concat(halves.reverse, 0))
  }

  @Test def otherArithmeticIsAsItWas(): Unit = {
    val (count, share) = (Integer.valueOf(2), java.lang.Double.valueOf(0.5))
    assertEquals((3, true, "a1", BigInt(4)), (count + 1, share > 0.25, "a" + 1, 2 * BigInt(2)))
  }

  @Test def aLeakIsReportedWithTheCallersLine(): Unit = scoped {
    val x = ND.ones(2L)
    val f = compile((x: NDArray) => x + 1)
    Memory.assertNoLeaks[RuntimeException](() => f(x).close())
    for (leak <- Seq[() => Any](() => 2 * x, () => x.rows, () => array(Seq(1)), () => f(x), () => grad((x: NDArray) => x.sum())(x))) {
      val report = assertThrows(classOf[AssertionError], () => Memory.assertNoLeaks[RuntimeException] { () => val _ = leak() })
      assertTrue(report.getMessage.contains("DslArrayTest.scala"), report.getMessage)
    }
  }

  @Test def forGoesOverRows(): Unit = scoped {
    val x = array(Seq(Seq(1, 2), Seq(3, 4)))
    var total = 0L
    for (row <- x) total += row.sum().toLong()
    assertEquals(10L, total)
    assertEquals(Seq(3L, 7L), for (row <- x) yield row.sum().toLong())
    assertEquals(Seq(2L, 4L), for (row <- x; n <- row if n.toLong() % 2 == 0) yield n.toLong())
    check("[3 4]", scoped(array(Seq(Seq(1, 2), Seq(3, 4))).rows)(1))
    val _ = assertThrows(classOf[ShapeException], () => x.sum().foreach(identity))
  }
}
