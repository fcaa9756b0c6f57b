package dev.tenure.tests

import dev.tenure.dsl._
import dev.tenure.operators._
import dev.tenure.train.{Optimizer, Schedule}
import dev.tenure.transforms._
import dev.tenure.{ND, NDArray}
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

/** Batches, derivatives, operators and groups, over trees. */
class TransformsTest {
  import TransformsTest._

  private def values(tree: Any) = Tree.leaves(tree).map(_.toDoubleArray().toList).toList

  private def line = Line(array(Seq(1.0, 2.0)), ND.scalar(1.0), "kept")

  private def loss(model: Line, x: NDArray) = (model.w.matmul(x) + model.b).square()

  @Test def vmapStacksEachArrayOfATree(): Unit = scoped {
    val model = line
    val gradient = (x: NDArray) => grad(recompute(loss(_: Line, _: NDArray)))(model, x)
    val rows = array(Seq(Seq(1.0, 0.0), Seq(1.0, 1.0)))
    val expected = List(List(4.0, 0.0, 8.0, 8.0), List(4.0, 8.0))
    assertEquals(expected, values(compile(vmap(gradient))(rows)))
    assertEquals(expected, values(vmapAlong(1)(gradient)(rows.transpose())))
    assertEquals("kept", vmap(gradient)(rows).name)
    assertEquals(List(List(1.0, 2.0)), values(vmap((a: NDArray, b: NDArray) => a.matmul(b))(rows, rows)))
  }

  @Test def derivativesHaveTheStructureOfTheirTrees(): Unit = scoped {
    val x = array(Seq(3.0, 4.0))
    val along = Line(ND.zerosLike(x), ND.scalar(1.0), "kept")
    assertEquals(List(List(144.0), List(24.0)), values(jvp(line, along)(loss(_, x))))
    assertEquals(List(List(1.0, 0.0, 0.0, 1.0), List(1.0, 2.0)), values(jacobian((m: Line) => m.w * m.b)(line)))
    assertEquals(List(List(6.0, 8.0)), values(hessianBlocks(loss(_: Line, x))(line)("b" -> "w")))
    assertEquals(List(List(2.0, 4.0, 4.0, 8.0)), values(hessian(loss(line, _))(x)))
  }

  @Test def anOperatorTrainsUnderGroupsAndASchedule(): Unit = scoped {
    val rule: Rule = (_, _, slopes) => Seq(slopes(0) * 2)
    val twice = operator("twice", identity, scratch = identity, gradient = Some(rule)) { (in, out, room) =>
      for (i <- 0L until in(0).size()) {
        room(0)(i) = in(0)(i)
        out(0)(i) = room(0)(i) + in(0)(i)
      }
    }
    val model = line
    val optimizer = Optimizer.sgd(1).group(_ == "b", Optimizer.sgd(4)).schedule(Schedule.linear(1, 0.5, 1)).over(model)
    assertEquals(List(List(7.0)), values(optimizer.step(twice.of(model.w)(0).sum() + model.b)))
    assertEquals(List(List(0.0, 1.0), List(-1.0)), values(model))
  }
}

object TransformsTest {
  final case class Line(w: NDArray, b: NDArray, name: String)
}
