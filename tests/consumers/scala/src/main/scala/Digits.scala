import dev.tenure.memory.Memory
import dev.tenure.syntax._
import dev.tenure.{DType, Generator, ND, Shape}
import java.nio.file.Path

/** Trains a two-layer classifier on the first 1,500 digits of a file, and tests it on the rest. */
object Digits {
  def main(args: Array[String]): Unit = {
    val accuracy = scoped {
      val digits = ND.loadAll(Path.of(args(0)))
      val images = digits.get("images").reshape(-1, 64).astype(DType.FLOAT32) / 16
      val labels = digits.get("labels")
      val x = images.get(":1500")
      val targets = ND.eye(10).take(labels.get(":1500"), 0)
      val random = Generator.of(7)
      val first = 0.1 * random.normal(Shape.of(64, 128))
      val second = 0.1 * random.normal(Shape.of(128, 10))

      for (_ <- 1 to 300) scoped {
        val hidden = x.matmul(first).relu()
        val error = (hidden.matmul(second).softmax() - targets) / 3000
        val hiddenError = error.matmul(second.transpose()) * hidden.greater(0)
        second.assign(second - hidden.transpose().matmul(error))
        first.assign(first - x.transpose().matmul(hiddenError))
      }
      val guesses = images.get("1500:").matmul(first).relu().matmul(second).argmax(1)
      guesses.equal(labels.get("1500:")).mean().toDouble()
    }
    println(s"accuracy $accuracy, live bytes ${Memory.stats().liveBytes()}")
  }
}
