package dev.tenure.tests

import dev.tenure.dsl._
import dev.tenure.graph.Deferred
import dev.tenure.onnx.Onnx
import dev.tenure.symbols._
import dev.tenure.{Generator, ND, NDArray}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}
import java.util.Collections.singletonMap
import scala.util.Using

/** Symbols and ONNX models as functions. */
class SymbolsTest {
  @Test def aModelIsAFunctionWhoseWeightsCanChange(): Unit = scoped {
    val (x, w, file) = (ND.ones(1L, 2L), ND.ones(2L, 1L), new ByteArrayOutputStream)
    Using.resource(Deferred.open()) { recording =>
      Onnx.save(file, recording.symbol(singletonMap("x", x), singletonMap("y", x.matmul(w))))
    }
    val model = Onnx.load(new ByteArrayInputStream(file.toByteArray))
    val tripled = model.weights.map { case (name, weight) => name -> weight.mul(3.0) }
    assertEquals(2.0, model("x" -> x)("y").toDouble())
    assertEquals(6.0, model.withWeightsAsInputs(tripled.keys)(tripled.updated("x", x))("y").toDouble())
    assertEquals(6.0, model.withWeights(tripled)(Map("x" -> x), Generator.of(1))("y").toDouble())
    assertTrue(model.labels.isEmpty && model.metadata.isEmpty)
  }

  @Test def relaxedRoundingFusesWhatIsWrittenOut(): Unit = scoped {
    val gelu = (x: NDArray) => x.mul(x.div(math.sqrt(2)).erf().add(1.0)).mul(0.5)
    assertFalse(Compiler()(gelu).plan(ND.ones(9L)).toString.contains("gelu"))
    assertTrue(Compiler().relaxRounding(gelu).plan(ND.ones(9L)).toString.contains("gelu"))
  }
}
