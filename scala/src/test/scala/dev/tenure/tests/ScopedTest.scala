package dev.tenure.tests

import dev.tenure.syntax._
import dev.tenure.{ND, NDArray, ResourceHolder, ResourceScope}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertSame, assertTrue}
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.{DynamicTest, Test, TestFactory}

import java.io.IOException
import scala.collection.immutable.{ArraySeq, Queue, TreeMap}
import scala.collection.mutable
import scala.util.{Failure, Success, Try, Using}

final case class Layer(weights: NDArray, name: String)
final case class Model(layers: List[Layer], bias: Option[NDArray])

final class Holder(held: Any) extends ResourceHolder {
  def resources(): java.util.Collection[Any] = java.util.Collections.singleton(held)
}

final case class Cached(weights: Option[NDArray], cache: () => Any) extends ResourceHolder {
  def resources(): java.util.Collection[Any] = java.util.Collections.singleton(cache())
}

/** What a scope frees and what it hands on, when Scala code opens it or Scala data leaves it. */
class ScopedTest {

  /** Tests that an array returned inside `wrap` moves to the enclosing scope, and no other does. */
  private def survivesIn(name: String)(wrap: NDArray => Any): DynamicTest =
    dynamicTest(
      name,
      () => {
        val kept, temporary = mutable.Buffer.empty[NDArray]
        Using.resource(ResourceScope.open()) { _ =>
          val _ = scoped {
            temporary += ND.scalar(1.0)
            kept += temporary.head + 2
            wrap(kept.head)
          }
          assertTrue(temporary.head.isClosed(), s"a temporary outlived a scope returning $name")
          assertFalse(kept.head.isClosed(), s"the array in $name was freed")
          assertEquals(3.0, kept.head.toDouble())
        }
        assertTrue(kept.head.isClosed(), s"the enclosing scope did not free the array in $name")
      }
    )

  @TestFactory def arraysSurviveInProducts(): Array[DynamicTest] = Array(
    survivesIn("a bare result")(identity),
    survivesIn("a pair")(x => (1, x)),
    survivesIn("a triple")(x => ("a", x, 2.0)),
    survivesIn("Some")(Some(_)),
    survivesIn("Left")(Left(_)),
    survivesIn("Right")(Right(_)),
    survivesIn("Success")(Success(_)),
    survivesIn("a case class")(Layer(_, "dense"))
  )

  @TestFactory def arraysSurviveInHolders(): Array[DynamicTest] = Array(
    survivesIn("a holder")(new Holder(_)),
    survivesIn("holders among Scala data")(x => List(new Holder(Some(new Holder(Vector(x)))))),
    survivesIn("a field of a case class that is a holder")(x => Cached(Some(x), () => None)),
    survivesIn("what such a case class declares")(x => Cached(None, () => x))
  )

  @TestFactory def arraysSurviveInImmutableCollections(): Array[DynamicTest] = Array(
    survivesIn("List")(List(_)),
    survivesIn("a List too long to walk by recursion")(x => List.fill[Any](200000)("a") :+ x),
    survivesIn("Vector")(x => Vector.fill[Any](100)("a") :+ x),
    survivesIn("ArraySeq")(ArraySeq(_)),
    survivesIn("Queue")(Queue(_)),
    survivesIn("a small Set")(Set(_)),
    survivesIn("a hashed Set")(x => Set[Any](1, 2, 3, 4, 5, x)),
    survivesIn("a Map's values")(x => Map("a" -> x)),
    survivesIn("a Map's keys")(x => Map(x -> "a")),
    survivesIn("a hashed Map")(x => (1 to 9).map(_ -> "a").toMap[Int, Any].updated(0, x)),
    survivesIn("TreeMap")(x => TreeMap("a" -> x))
  )

  @TestFactory def arraysSurviveInMutableCollections(): Array[DynamicTest] = Array(
    survivesIn("Array")(Array(_)),
    survivesIn("ArrayBuffer")(mutable.ArrayBuffer(_)),
    survivesIn("ListBuffer")(mutable.ListBuffer(_)),
    survivesIn("ArrayDeque")(mutable.ArrayDeque(_)),
    survivesIn("mutable.Set")(mutable.Set(_)),
    survivesIn("mutable.Map")(x => mutable.Map("a" -> x)),
    survivesIn("LinkedHashMap")(x => mutable.LinkedHashMap("a" -> x))
  )

  @TestFactory def arraysSurviveInNests(): Array[DynamicTest] = Array(
    survivesIn("nested case classes")(x => Model(List(Layer(x, "dense")), None)),
    survivesIn("nested collections")(x => Map("a" -> Vector(Right(Array((1, Some(x))))))),
    survivesIn("Scala data in Java data")(x => java.util.List.of(Some(x))),
    survivesIn("Java data in Scala data")(x => List(java.util.Optional.of(x))),
    survivesIn("a cycle") { x =>
      val cycle = mutable.ArrayBuffer.empty[Any]
      cycle += Some(cycle) += x
    }
  )

  @Test def aLazyListIsForcedWhileItsInputsAreAlive(): Unit = {
    val multiples = scoped {
      val unit = ND.scalar(1.5)
      LazyList.tabulate(3)(unit * _)
    }
    assertEquals(List(0, 1.5, 3), multiples.map(_.toDouble()).toList)
  }

  @Test def iteratorsAndViewsAreLeftUnread(): Unit = {
    var computed = 0
    def next(): Int = { computed += 1; computed }
    val (iterator, view) = scoped((Iterator.fill(2)(next()), (1 to 2).view.map(_ => next())))
    assertEquals(0, computed)
    assertEquals(List(1, 2, 3, 4), iterator.toList ++ view)
  }

  @Test def aCheckedExceptionPassesThroughAndFreesEverything(): Unit = {
    val made = mutable.Buffer.empty[NDArray]
    val failure = new IOException("no data")
    val outcome = Try(scoped[Unit] { made += ND.scalar(1.0); throw failure })
    assertEquals(Failure(failure), outcome)
    assertTrue(made.head.isClosed())
  }

  @Test def theResultKeepsItsTypeAndIdentity(): Unit = {
    val layer = Layer(ND.scalar(1.0), "dense")
    val returned: Layer = scoped(layer)
    assertSame(layer, returned)
  }

  @Test def usingClosesAScopeWithItsArrays(): Unit = {
    val array = Using.resource(ResourceScope.open())(_ => ND.scalar(1.0))
    assertTrue(array.isClosed())
  }

  @Test def usingClosesASingleArray(): Unit = {
    val array = ND.scalar(4.0)
    assertEquals(Success(4.0), Using(array)(_.toDouble()))
    assertTrue(array.isClosed())
  }
}
