package dev.tenure.tests

import dev.tenure.dsl._
import dev.tenure.memory.Memory
import dev.tenure.train.Optimizer
import dev.tenure.{ArgumentException, ClosedResourceException, ND, NDArray, ShapeException, TraceException}
import org.junit.jupiter.api.Assertions.{assertEquals, assertSame, assertThrows, assertTrue}
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir

import java.nio.file.Path
import scala.collection.immutable.SortedMap
import scala.collection.mutable

object DslTreeTest {
  final case class Rate(value: Double) extends AnyVal
  final case class Layer(w: NDArray, bias: Option[NDArray])
  final case class Net(layers: List[Layer], counts: NDArray, rate: Rate, name: String)
  final case class Switched(var w: NDArray) { var isOn = true }
  final case class Repeated(arrays: NDArray*)
  final class Opaque(val x: NDArray) extends dev.tenure.ResourceHolder {
    def resources(): java.util.Collection[NDArray] = java.util.Collections.singleton(x)
  }

  object Careless { val table: NDArray = ND.ones(1L) }
  object Careful { val table: NDArray = unscoped(ND.ones(1L)) }
}

/** Trees, and the transforms, optimisers and loops that take them. */
class DslTreeTest {
  import DslTreeTest._

  private def of(values: Double*) = array(values)
  private def numbers(tree: Any) = Tree.leaves(tree).flatMap(_.toDoubleArray())
  private def live() = Memory.stats().liveResources()

  private def net() = Net(List(Layer(of(1, 2), Some(of(3))), Layer(of(4), None)), array(Seq(5)), Rate(2), "net")

  private def loss(net: Net, x: NDArray): NDArray =
    net.layers.foldLeft(x * net.counts * net.rate.value)((h, layer) => layer.bias.foldLeft(h * layer.w)(_ + _)).sum()

  @Test def everyKindOfBranchKeepsItsClass(): Unit = scoped {
    val x = of(1)
    case class Local(x: NDArray, n: Int) { def outer: NDArray = of(n.toDouble) }
    val trees = Seq[Any](
      x, (1, x), (x, 2.0, "s"), Some(x), Right(x), List(x), Vector(x), LazyList(x), Set(x), Array(x), Local(x, 2),
      Map("a" -> x), SortedMap(2 -> None, 1 -> Some(x)), mutable.ArrayBuffer(x), mutable.LinkedHashMap(1 -> x), Layer(x, None)
    )
    for (tree <- trees; mapped <- Seq(Tree.map(tree)(_ + 1), compile((t: Any) => Tree.map(t)(_ + 1))(tree))) {
      assertEquals(tree.getClass, mapped.getClass)
      assertEquals(Seq(2.0), numbers(mapped))
    }
    assertEquals(2.0, Tree.map(Local(x, 2))(-_).outer.toDouble())
    assertEquals(-1.0, Tree.map(java.util.Map.of("x", java.util.List.of(x)))(-_).get("x").get(0).toDouble())
    assertEquals(Seq(1.0), numbers(x))
  }

  @Test def treesAreNamedZippedSavedAndLoaded(@TempDir folder: Path): Unit = scoped {
    val model = net()
    assertEquals(Seq("layers.0.w", "layers.0.bias", "layers.1.w", "counts"), Tree.flatten(model).keys.toSeq)
    assertEquals(Seq("0", "1.k"), Tree.flatten((of(1), Map("k" -> of(2)))).keys.toSeq)
    assertEquals(Seq(3.0, 30), numbers(Tree.zip(Map("a" -> of(1), "b" -> of(10)), Map("b" -> of(20), "a" -> of(2)))(_ + _)))
    val file = folder.resolve("net.safetensors")
    Tree.save(file, Tree.map(model)(_ * 2))
    val loaded: Net = Tree.load(file, model)
    assertEquals((Seq(2.0, 4, 6, 8, 10), "net"), (numbers(loaded), loaded.name))
    assertThrows(classOf[ShapeException], () => { val _ = Tree.unflatten(Seq(of(1)), Map("0" -> of(1, 2))) })
    for (misuse <- Seq[() => Any](
        () => Tree.zip(Map("a" -> of(1)), Map("b" -> of(1)))(_ + _),
        () => Tree.zip(Seq(of(1)), Seq(of(1), of(2)))(_ + _),
        () => Tree.load(file, Map("other" -> of(1))),
        () => Tree.leaves(LazyList.from(0)),
        () => Tree.leaves(Repeated(of(1))),
        () => Tree.leaves(Set(of(1), of(2))),
        () => Tree.leaves(Seq(of(1)).view),
        () => Optimizer.sgd(1).over((of(1), new Opaque(of(1)))),
        () => Tree.flatten(Map[Any, NDArray](1 -> of(1), "1" -> of(1))),
        () => grad((n: NDArray) => n.sum())(array(Seq(1)))
      )) assertThrows(classOf[ArgumentException], () => { val _ = misuse() })
  }

  @Test def aGradientHasTheTypeOfItsArgument(): Unit = scoped {
    val (model, x) = (net(), of(1, 1))
    val expected = Seq(40.0, 40, 8, 36, 0)
    val one: Net => Net = grad((p: Net) => loss(p, x))
    val two: (Net, NDArray) => Net = grad(loss _)
    val three = grad((p: Net, x: NDArray, scale: Int) => loss(p, x) * scale)
    val (a, b, c) = (compile(grad((p: Net) => loss(p, x))), compile(grad(loss _)), compile(three))
    for (gradient <- Seq(one(model), two(model, x), three(model, x, 1), a(model), b(model, x), c(model, x, 1))) {
      assertEquals(expected, numbers(gradient))
      assertEquals((Rate(2), "net"), (gradient.rate, gradient.name))
    }
    assertEquals(144.0 +: expected, numbers(valueAndGrad((p: Net) => loss(p, x))(model)))
    assertEquals(144.0 +: expected, numbers(valueAndGrad(loss _)(model, x)))
    assertEquals(144.0 +: expected, numbers(valueAndGrad((p: Net, x: NDArray, _: Int) => loss(p, x))(model, x, 0)))
    val ((value, extras), slope) = valueAndGradWithExtras((x: NDArray) => ((x * x).sum(), Map("twice" -> x * 2)))(of(3))
    assertEquals(Seq(9.0, 6, 6), numbers((value, extras("twice"), slope)))
    assertEquals(12.0, grad((x: NDArray) => grad((y: NDArray) => y.pow(3L))(x))(of(2)).toDouble())
    val before = live()
    val _ = one(model)
    assertEquals(4L, live() - before)
  }

  @Test def whatIsNoArrayIsInTheSignature(): Unit = scoped {
    val f = compile((x: NDArray, by: Any) =>
      by match {
        case n: Double           => (x / n, by)
        case ns: Array[Double]   => (x / ns(0), by)
        case ns: Iterable[_]     => (x / ns.size, by)
        case Rate(n)             => (x / n, by)
        case _                   => (x, by)
      }
    )
    val (data, buffer) = (Array(2.0), mutable.ArrayBuffer(1))
    def run(by: Any) = (f(of(8), by)._1.toDouble(), f.traceCount)
    assertEquals(Seq((4.0, 1L), (4.0, 1L), (2.0, 2L), (1.0, 3L)), Seq(run(2.0), run(2.0), run(4.0), run(Rate(8))))
    assertEquals(Seq((4.0, 4L), (8.0, 5L)), Seq(run(data), run(buffer)))
    data(0) = 4
    buffer += 1
    assertEquals(Seq((2.0, 6L), (4.0, 7L)), Seq(run(data), run(buffer)))
    val equal = Array(4.0)
    assertSame(equal, f(of(8), equal)._2)
    assertEquals(Seq(Double.PositiveInfinity, Double.NegativeInfinity), Seq(0.0, -0.0).map(run(_)._1))
  }

  @Test def rangesVariablesAndCapturedValuesAreInTheSignature(): Unit = scoped {
    val part = compile((x: NDArray, range: Range) => x(range).sum())
    assertEquals(Seq(110.0, 100, 11), numbers(Seq(1 to -1, 2 to -1, 0 until -1).map(part(of(1, 10, 100), _))))

    val switched = Switched(of(3))
    val scale = compile((s: Switched) => if (s.isOn) s.w * 2 else s.w)
    assertEquals(6.0, scale(switched).toDouble())
    switched.isOn = false
    assertEquals((3.0, Seq("w")), (scale(switched).toDouble(), Tree.flatten(switched).keys.toSeq))

    def scaling(factor: Double): () => NDArray = {
      case class Scaling(w: NDArray) extends (() => NDArray) { def apply(): NDArray = w * factor }
      Scaling(of(1))
    }
    val run = compile((f: () => NDArray) => f())
    assertEquals(Seq(2.0, 3), numbers(Seq(run(scaling(2)), run(scaling(3)))))
  }

  @Test def eachCallGetsItsOwnMutableResults(): Unit = scoped {
    val f = compile((x: NDArray) => (mutable.ArrayBuffer("a"), mutable.HashMap.from((0 until 20).map(n => (n * 37, x * n)))))
    f(of(1))._1.clear()
    val (names, multiples) = f(of(37))
    assertEquals(Seq("a"), names.toSeq)
    assertTrue(multiples.size == 20 && multiples.forall { case (key, value) => value.toDouble() == key })
  }

  @Test def functionsOfEachArityCompile(): Unit = scoped {
    val x = of(2)
    val results = Seq(
      compile(() => x + 1)(),
      compile((a: NDArray) => a + 2)(x),
      compile(loss _)(net(), of(0)),
      compile((a: NDArray, b: NDArray, c: Int) => a * b + c)(x, x, 1),
      compile((a: NDArray, b: NDArray, c: Int, d: Double) => a * b + c + d)(x, x, 1, 1.0)
    )
    assertEquals(Seq(3.0, 4, 24, 5, 6), numbers(results))
    val total = Compiler(shapeless = true)((a: NDArray) => (a + 1).sum())
    assertEquals((Seq(2.0, 5), 1L), (numbers(Seq(total(of(1)), total(of(1, 2)))), total.traceCount))
    assertEquals(total.plan(x).kernels().size, total.profile(x).kernels().size)
    val _ = assertThrows(classOf[TraceException], () => { val _ = compile((a: NDArray) => new Opaque(a + 1))(x) })
  }

  @Test def aCompiledFunctionOrAnOptimiserKeepsWhatItNeeds(): Unit = {
    val before = live()
    val step = scoped {
      val step = scoped {
        val (w, _) = (of(1), of(0))
        val optimizer = Optimizer.sgd(0.5).over(Seq(w))
        compile((x: NDArray) => optimizer.step((w * x).sum()))
      }
      assertEquals(Seq(1.0, 1), numbers(Seq(step(of(1)), step(of(1, 1)))))
      Some(() => step)
    }.get()
    assertTrue(live() <= before && step.isClosed())
    val _ = assertThrows(classOf[ClosedResourceException], () => step(ND.ones(1L)).close())
  }

  @Test def anOptimiserTakesTrees(): Unit = scoped {
    val (model, x) = (net(), of(1, 1))
    val optimizer = Optimizer.sgd(0.25).over(model)
    optimizer.updateWith(grad(loss _)(model, x))
    assertEquals(Seq(-9.0, -8, 1, -5, 5), numbers(model))
    val (value, (name, w)) = optimizer.stepWithExtras((model.layers(1).w.sum() * 4, (model.name, model.layers(1).w)))
    assertEquals(("net", Seq(-20.0, -5, -6)), (name, numbers((value, w, model.layers(1).w))))
  }

  @Test def aLoopFreesEachTurn(): Unit = scoped {
    val before = live()
    val counts = mutable.Buffer.empty[Long]
    val (last, _) = scopedWhile((of(0), of(0) + 1))(_._1.toDouble() < 50) { case (a, b) =>
      counts += live() - before
      (b, a * 1 + b)
    }
    assertEquals((55.0, Seq.fill(10)(2L), 2L), (last.toDouble(), counts.toSeq, live() - before))
    val total = scopedFold(Iterator.tabulate(100)(n => of(n.toDouble)).grouped(2))(of(0)) { (sum, pair) =>
      assertTrue(live() - before < 12)
      pair.foldLeft(sum)(_ + _)
    }
    assertEquals((4950.0, 3L), (total.toDouble(), live() - before))
    assertThrows(classOf[ArithmeticException], () => scopedFold(2 to 0 by -1)(of(0))((x, n) => x + 1 / n).close())
    assertEquals(3L, live() - before)
  }

  @Test def anObjectFirstUsedInAScopeNeedsUnscoped(): Unit = {
    scopedAs("request")((Careless.table + Careful.table).close())
    val failure = assertThrows(classOf[ClosedResourceException], () => (Careless.table + 1).close())
    assertTrue(failure.getMessage.matches("(?s).*scope 'request' freed.*Scala object.*unscoped.*"), failure.getMessage)
    assertEquals(1.0, Careful.table.toDouble())
  }
}
