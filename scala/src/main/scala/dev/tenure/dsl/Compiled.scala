package dev.tenure.dsl

import dev.tenure.dsl.support.{Branches, Gradient1, Gradient2, Gradient3}
import dev.tenure.graph.Plan
import dev.tenure.internal.lang.TreeCompiler
import dev.tenure.internal.scope.Closure
import dev.tenure.{ArgumentException, NativeResource, ResourceHolder, ResourceScope}

/** What every function from `compile` is: a resource, which joins the current scope. When it is returned from a
  * scope, the arrays that its code has captured survive with it.
  *
  * @tparam Arguments its one argument, or a tuple of them
  */
sealed abstract class Compiled[-Arguments] private[dsl] (source: Arguments => Any, settings: Compiler)
    extends NativeResource
    with ResourceHolder {
  private[this] val compiler = new TreeCompiler(
    Branches,
    arguments => source(arguments.asInstanceOf[Arguments]).asInstanceOf[AnyRef],
    settings.shapeless,
    settings.keepSignatures,
    "If its arrays' sizes vary, use Compiler(shapeless = true). Pass a number that changes as an array, or as" +
      " one Scalar that you set. Make an array of other data with array(), and pass no fresh function. If more than" +
      s" ${settings.keepSignatures} signatures recur, raise keepSignatures."
  )
  if (settings.isRelaxed) compiler.relaxRounding()
  ResourceScope.current().ifPresent { scope =>
    val _ = scope.add(this)
  }

  /** Returns how many traces it has made. */
  def traceCount: Long = compiler.traceCount()

  /** Returns its kernels and its memory, for arguments like these. It assigns nothing. */
  def plan(arguments: Arguments): Plan = compiler.plan(arguments, null, false)

  /** As [[plan]], with the least time that each kernel took in ten runs. */
  def profile(arguments: Arguments): Plan = compiler.plan(arguments, null, true)

  def resources(): java.util.Collection[_] = java.util.Collections.singletonList(new Closure(source))
  def isClosed(): Boolean = compiler.isClosed()
  def close(): Unit = compiler.close()

  protected final def run[R](arguments: Any): R = compiler.call(arguments, null, null).asInstanceOf[R]
}

/** Compiles functions of [[Tree trees]]. `compile` is this with the default settings.
  *
  * A function is called only to trace it, once for each ''signature'': the structure of its arguments, the dtypes and
  * shapes of their arrays, and their other values. Assignments and random draws happen on every call, and other
  * effects do not.
  *
  * @param shapeless whether one trace serves all sizes but those that the function reads
  * @param keepSignatures how many traces it keeps
  */
sealed class Compiler private[dsl] (val shapeless: Boolean, val keepSignatures: Int) {
  if (keepSignatures < 1) throw new ArgumentException(s"compile: keepSignatures must be at least 1, not $keepSignatures")

  private[dsl] def isRelaxed: Boolean = false

  /** Returns one whose functions may round differently from their code, and so fuse more. */
  def relaxRounding: Compiler = new Compiler(shapeless, keepSignatures) {
    override private[dsl] def isRelaxed = true
  }

  def apply[R](f: () => R): (() => R) with Compiled[Unit] =
    new Compiled[Unit](_ => f(), this) with (() => R) {
      def apply(): R = run(())
    }

  def apply[A, R](f: A => R): (A => R) with Compiled[A] =
    new Compiled[A](f, this) with (A => R) {
      def apply(a: A): R = run(a)
    }

  def apply[A, B, R](f: (A, B) => R): ((A, B) => R) with Compiled[(A, B)] =
    new Compiled[(A, B)](f.tupled, this) with ((A, B) => R) {
      def apply(a: A, b: B): R = run((a, b))
    }

  def apply[A, B, C, R](f: (A, B, C) => R): ((A, B, C) => R) with Compiled[(A, B, C)] =
    new Compiled[(A, B, C)](f.tupled, this) with ((A, B, C) => R) {
      def apply(a: A, b: B, c: C): R = run((a, b, c))
    }

  def apply[A, B, C, D, R](f: (A, B, C, D) => R): ((A, B, C, D) => R) with Compiled[(A, B, C, D)] =
    new Compiled[(A, B, C, D)](f.tupled, this) with ((A, B, C, D) => R) {
      def apply(a: A, b: B, c: C, d: D): R = run((a, b, c, d))
    }

  def apply[P](f: Gradient1[P]): (P => P) with Compiled[P] = apply[P, P](f: P => P)
  def apply[P, A](f: Gradient2[P, A]): ((P, A) => P) with Compiled[(P, A)] = apply[P, A, P](f: (P, A) => P)
  def apply[P, A, B](f: Gradient3[P, A, B]): ((P, A, B) => P) with Compiled[(P, A, B)] =
    apply[P, A, B, P](f: (P, A, B) => P)
}

object Compiler {

  /** Returns what compiles with these settings, as in `Compiler(shapeless = true)(f)`. */
  def apply(shapeless: Boolean = false, keepSignatures: Int = 32): Compiler = new Compiler(shapeless, keepSignatures)
}
