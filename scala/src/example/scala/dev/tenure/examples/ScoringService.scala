package dev.tenure.examples

import com.sun.net.httpserver.{HttpExchange, HttpServer}
import dev.tenure.memory.{Spill, Workspace, WorkspaceConfig, WorkspaceManager}
import dev.tenure.{ND, Shape}
import java.net.{InetAddress, InetSocketAddress, URI}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.concurrent.{ArrayBlockingQueue, Executors, TimeUnit}
import scala.util.control.NonFatal

/** Scores digits over HTTP, on loopback.
  *
  * `POST /score` takes a line of 64 comma-separated pixels for each digit, and answers with a line
  * of the likeliest digit and its probability for each. A bad request gets a 400 and the reason.
  *
  * Each request borrows a workspace for one cycle. Whether it returns or throws, the cycle frees
  * its arrays, and the pool bounds the native memory of the whole service.
  */
final class ScoringService(model: Classifier, port: Int) extends AutoCloseable {
  import ScoringService._

  // Without this, each small answer waits for the client's delayed acknowledgement.
  System.setProperty("sun.net.httpserver.nodelay", "true")

  private val server =
    HttpServer.create(new InetSocketAddress(InetAddress.getByName(Loopback), port), 0)
  private val threads = Executors.newFixedThreadPool(Threads)
  private val pool = new ArrayBlockingQueue[Workspace](Workspaces)

  for (_ <- 1 to Workspaces) pool.put(WorkspaceManager.create(Budget))
  server.createContext("/", exchange => handle(exchange))
  server.setExecutor(threads)
  server.start()

  val uri: URI = URI.create(s"http://$Loopback:${server.getAddress.getPort}/score")

  private def handle(exchange: HttpExchange): Unit =
    try {
      val (status, text) = answer(exchange)
      val body = (text + "\n").getBytes(UTF_8)
      exchange.getResponseHeaders.set("Content-Type", "text/plain; charset=utf-8")
      exchange.sendResponseHeaders(status, body.length.toLong)
      exchange.getResponseBody.write(body)
    } finally exchange.close()

  private def answer(exchange: HttpExchange): (Int, String) =
    if (exchange.getRequestURI.getPath != "/score") (404, "the only path is /score")
    else if (exchange.getRequestMethod != "POST") {
      exchange.getResponseHeaders.set("Allow", "POST")
      (405, "send the pixels with POST")
    } else
      try (200, score(parse(exchange.getRequestBody.readNBytes(MostBytes + 1))))
      catch {
        case BadRequest(reason) => (400, reason)
        case NonFatal(failure) =>
          failure.printStackTrace()
          (500, "the service failed")
      }

  private def score(rows: Array[Array[Float]]): String = inWorkspace {
    val pixels = ND.array(rows.flatten, Shape.of(rows.length.toLong, Pixels.toLong))
    val valid = pixels.greaterEqual(0L).logicalAnd(pixels.lessEqual(16L))
    check(valid.all().toBoolean, "every pixel must be from 0 to 16")

    val probabilities = model.scores(pixels).softmax()
    val digits = probabilities.argmax(1).toLongArray
    val confidences = probabilities.max(1).toFloatArray
    digits.lazyZip(confidences).map((digit, confidence) => s"$digit,$confidence").mkString("\n")
  }

  private def inWorkspace[T](body: => T): T = {
    val workspace = pool.take()
    try workspace.using[T, RuntimeException](() => body)
    finally pool.put(workspace)
  }

  /** Drops the connections, and frees the workspaces once their requests have ended. */
  override def close(): Unit = {
    server.stop(0)
    threads.shutdown()
    threads.awaitTermination(1, TimeUnit.MINUTES)
    pool.forEach(_.close())
  }
}

object ScoringService {
  private val Loopback = "127.0.0.1"
  private val Pixels = 64
  private val MostRows = 256
  private val MostBytes = 256 << 10
  private val Threads = 8
  private val Workspaces = 4

  /** Enough for the largest request. Any overflow would be an error, and never growth. */
  private val Budget = WorkspaceConfig.builder().initialSize(512L << 10).spill(Spill.FAIL).build()

  private final case class BadRequest(reason: String) extends Exception(reason)

  private def check(holds: Boolean, reason: => String): Unit = if (!holds) throw BadRequest(reason)

  private def parse(body: Array[Byte]): Array[Array[Float]] = {
    check(body.length <= MostBytes, s"the body must be at most $MostBytes bytes")
    val lines = new String(body, UTF_8).linesIterator.toArray
    check(lines.nonEmpty && lines.length <= MostRows, s"send from 1 to $MostRows lines")
    for ((line, index) <- lines.zipWithIndex) yield {
      val fields = line.split(",", -1).map(_.toFloatOption)
      check(fields.length == Pixels, s"line ${index + 1} has ${fields.length} pixels, not $Pixels")
      check(fields.forall(_.isDefined), s"line ${index + 1} has a pixel that is not a number")
      fields.map(_.get)
    }
  }

  /** Serves until the process is stopped, on the given port or else on a free one. */
  def main(args: Array[String]): Unit =
    args.headOption.getOrElse("0").toIntOption.filter(port => port >= 0 && port <= 65535) match {
      case Some(port) if args.length <= 1 =>
        val digits = Digits.load()
        val service = new ScoringService(Classifier.fit(digits), port)
        val sample = digits.pixels.get("3").toIntArray.mkString(",")
        println(s"Listening. This scores a 3:\ncurl --data $sample ${service.uri}")
      case _ =>
        Console.err.println("Usage: ./dev example service [PORT]")
        sys.exit(2)
    }
}
