package dev.tenure.examples

import dev.tenure.graph.Transforms
import dev.tenure.syntax._
import dev.tenure.train.Optimizer
import dev.tenure.{DType, ND, NDArray}
import java.util.{List => JList, Map => JMap}
import scala.util.Using

/** Digits of 8 by 8 pixels from 0 to 16, one in each row. */
final case class Digits(pixels: NDArray, labels: NDArray)

object Digits {
  def load(): Digits = scoped {
    val arrays = Using.resource(getClass.getResourceAsStream("digits.npz"))(in => ND.loadAll(in))
    Digits(arrays.get("images").reshape(-1L, 64L).astype(DType.FLOAT32), arrays.get("labels"))
  }
}

/** A linear model of the digits. As a case class, it can be returned from `scoped`. */
final case class Classifier(weights: NDArray, bias: NDArray) {
  def scores(pixels: NDArray): NDArray = (pixels / 16).matmul(weights) + bias
}

object Classifier {
  def fit(data: Digits): Classifier = scoped {
    val model = Classifier(ND.zeros(64L, 10L), ND.zeros(10L))
    val optimizer = Optimizer.adamW(0.1).build(JMap.of("weights", model.weights, "bias", model.bias))
    val step = Transforms.compile { _ =>
      JList.of(optimizer.minimize(() => model.scores(data.pixels).crossEntropy(data.labels)))
    }
    for (_ <- 1 to 100) step.call().get(0).close()
    model
  }
}
