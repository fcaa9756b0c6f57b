package dev.tenure

import dev.tenure.graph.Symbol
import dev.tenure.onnx.Onnx
import scala.collection.immutable.{SeqMap, VectorMap}
import scala.jdk.CollectionConverters._

/** Symbols and ONNX models as functions, with Scala's collections.
  *
  * {{{
  * import dev.tenure.symbols._
  *
  * val model = Onnx.load(path)
  * val logits = model("pixels" -> pixels)("logits")
  * }}}
  */
package object symbols {
  implicit final class SymbolOps(private val symbol: Symbol) extends AnyVal {

    /** Returns its outputs, in their order. They join the current scope. */
    def apply(inputs: (String, NDArray)*): SeqMap[String, NDArray] = apply(inputs.toMap)

    def apply(inputs: collection.Map[String, NDArray]): SeqMap[String, NDArray] =
      apply(inputs, Generator.getDefault())

    /** As the others, where a model's random operators draw from `generator`. */
    def apply(inputs: collection.Map[String, NDArray], generator: Generator): SeqMap[String, NDArray] =
      VectorMap.from(symbol.run(inputs.asJava, generator).asScala)

    /** Returns its constants, as arrays in the current scope. Nothing is copied. */
    def weights: SeqMap[String, NDArray] = VectorMap.from(symbol.constants().asScala)

    /** Returns a symbol that takes these constants as further inputs. */
    def withWeightsAsInputs(names: Iterable[String]): Symbol = symbol.withInputs(names.asJavaCollection)

    /** Returns a symbol in which these inputs or constants are constants with these values. */
    def withWeights(values: collection.Map[String, NDArray]): Symbol = symbol.withConstants(values.asJava)

    /** Returns the names of a classifier's classes, in the order of its probabilities. */
    def labels: IndexedSeq[String] = Onnx.labels(symbol).asScala.toVector

    /** Returns what an imported model was saved with. */
    def metadata: Map[String, String] = Onnx.metadata(symbol).asScala.toMap
  }
}
