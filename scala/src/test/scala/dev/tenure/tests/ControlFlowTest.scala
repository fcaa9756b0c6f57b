package dev.tenure.tests

import dev.tenure.controlflow._
import dev.tenure.graph.{ArrayFunction, Transforms}
import dev.tenure.syntax._
import dev.tenure.{ArgumentException, DType, ND, NDArray}
import org.junit.jupiter.api.Assertions.{assertEquals, assertThrows, assertTrue}
import org.junit.jupiter.api.Test

import scala.jdk.CollectionConverters._

/** Branches and loops, as blocks. */
class ControlFlowTest {
  private def function(f: NDArray => Seq[NDArray]): ArrayFunction = in => f(in.get(0)).asJava

  /** Checks all the elements that `f` gives, eagerly and compiled. */
  private def assertGives(f: ArrayFunction, x: Double*)(expected: Double*): Unit = scoped {
    for (way <- Seq[ArrayFunction](f, Transforms.compile(f))) {
      val results = way.call(ND.array(x.toArray)).asScala.toList
      assertEquals(expected.toList, results.flatMap(_.toDoubleArray().toList))
    }
  }

  @Test def onlyTheChosenBlockRuns(): Unit = {
    val lookUp = function { x =>
      cond(x.less(3L))(Seq(ND.arange(3L).get(x.astype(DType.INT64)) * 10))(Seq(ND.arange(1L)))
    }
    assertGives(lookUp, 2)(20)
    assertGives(lookUp, 99)(0)
  }

  @Test def aLoopRunsUntilItsTestFailsAndHasAGradient(): Unit = {
    val power = function(x => whileLoop(Seq(x))(_.head.less(100L))(_.map(_ * x)))
    assertGives(power, 3)(243)
    assertGives(Transforms.grad(power), 3)(405)
  }

  @Test def aScanGivesItsLastStateAndItsStackedOutputs(): Unit = {
    val totals = function { x =>
      val (state, outputs) = scan(Seq(x.sum()), Seq(x, x * 2)) { (left, slices) =>
        (Seq(left.head - slices(0)), Seq(left.head, slices(1)))
      }
      assertEquals(1, state.size)
      state ++ outputs
    }
    assertGives(totals, 1, 2, 3)(0, 6, 5, 3, 2, 4, 6)
  }

  @Test def anOutputIsNotTakenForMissingState(): Unit = scoped {
    val x = ND.ones(2L)
    val thrown = assertThrows(
      classOf[ArgumentException],
      () => { val _ = scan(Seq(x.sum()), Seq(x))((_, slices) => (Nil, slices)) }
    )
    assertTrue(thrown.getMessage.contains("it gave 0"), thrown.getMessage)
  }
}
