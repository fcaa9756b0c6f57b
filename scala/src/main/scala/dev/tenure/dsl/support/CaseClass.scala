package dev.tenure.dsl
package support

import dev.tenure.ArgumentException

import java.lang.reflect.{Field, InvocationTargetException, Method, Modifier}

/** How to read an object of one case class, and copy it with other values.
  *
  * @param parameters the defaults of `copy`, which give the fields as it takes them. For a value class, that is unboxed
  * @param variables the getter and the setter of each `var` in its body, which `copy` would reset
  * @param captured the values that a local or an inner class has captured
  */
private[dsl] final class CaseClass private (
    copy: Method,
    val parameters: IndexedSeq[Method],
    val variables: IndexedSeq[(Method, Method)],
    captured: Seq[Field]
) {
  def children(product: Product): IndexedSeq[Any] = (parameters ++ variables.map(_._1)).map(invoke(_, product, Nil))

  /** Leaves out the variables that are parameters too. */
  private def without(product: Product): CaseClass =
    if (variables.isEmpty) this
    else new CaseClass(copy, parameters, variables.filterNot(v => product.productElementNames.contains(v._1.getName)), captured)

  def capturedBy(product: Product): Seq[Any] = captured.map(_.get(product))

  def rebuild(product: Product, children: IndexedSeq[Any]): Any = {
    val fresh = invoke(copy, product, children.take(parameters.size))
    for (((_, setter), value) <- variables.zip(children.drop(parameters.size))) invoke(setter, fresh, Seq(value))
    fresh
  }

  private def invoke(method: Method, receiver: Any, arguments: Seq[Any]): Any =
    try method.invoke(receiver, arguments.map(_.asInstanceOf[AnyRef]): _*)
    catch {
      case wrapper: InvocationTargetException => throw wrapper.getTargetException
      case _: IllegalArgumentException =>
        throw new ArgumentException(
          s"${receiver.getClass.getName} has arrays in a kind of collection that cannot be rebuilt. Use a Seq or a Map."
        )
    }
}

private[dsl] object CaseClass {

  /** Returns `None` unless it has a `copy` that takes just its fields. */
  def of(product: Product): Option[CaseClass] =
    known.get(product.getClass).filter(_.parameters.size == product.productArity).map(_.without(product))

  private val known = new ClassValue[Option[CaseClass]] {
    protected def computeValue(start: Class[_]): Option[CaseClass] = {
      val classes = Iterator.iterate[Class[_]](start)(_.getSuperclass).takeWhile(_ != null).toList
      val methods = classes.flatMap(_.getDeclaredMethods).filter(_.trySetAccessible())
      def getter(name: String) = methods.find(method => method.getName == name && method.getParameterCount == 0)

      val parameters = Iterator.from(1).map(n => getter("copy$default$" + n)).takeWhile(_.nonEmpty).flatten.toIndexedSeq
      val variables = for {
        setter <- methods.distinctBy(_.getName).toIndexedSeq
        if setter.getName.endsWith("_$eq") && setter.getParameterCount == 1
        getter <- getter(setter.getName.stripSuffix("_$eq"))
      } yield (getter, setter)
      val captured = classes.flatMap(_.getDeclaredFields).filter { field =>
        val isInstanceValue = Modifier.isFinal(field.getModifiers) && !Modifier.isStatic(field.getModifiers)
        isInstanceValue && field.getName.matches(".*\\$(outer|\\d+)") && field.trySetAccessible()
      }
      methods
        .find(method => method.getName == "copy" && method.getParameterTypes.toSeq.corresponds(parameters)(takes))
        .map(new CaseClass(_, parameters, variables, captured))
    }
  }

  private def takes(parameter: Class[_], default: Method) = parameter.isAssignableFrom(default.getReturnType)
}
