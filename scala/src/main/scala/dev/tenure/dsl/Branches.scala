package dev.tenure.dsl

import dev.tenure.internal.lang.{Parts, TreeCompiler}
import dev.tenure.internal.scope.Search
import dev.tenure.{ArgumentException, NDArray}

import java.lang.reflect.{InvocationTargetException, Method}
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

/** Takes trees apart and puts them together. It uses reflection and no macro, so that one jar serves Scala 2 and 3. */
private[dsl] object Branches extends TreeCompiler.Trees {

  /** One level of a tree. `rebuild` takes a new value for each of the `children`. */
  final class Branch(val keys: Int => Any, val children: IndexedSeq[Any], val rebuild: IndexedSeq[Any] => Any)

  /** The key of what an `Option` holds, which has the name of the `Option` itself. */
  case object Nameless

  /** Returns `None` for a leaf. */
  def branchOf(tree: Any): Option[Branch] = tree match {
    case _: NDArray | _: Range | _: collection.View[_] => None
    case map: Map[Any @unchecked, Any @unchecked] =>
      keyed(map)(entries => entries.foldLeft(map)(_ + _))
    case map: collection.Map[Any @unchecked, Any @unchecked] => keyed(map)(map.empty.concat(_))
    case items: LazyList[_] if items.sizeIs > Search.MAX_LAZY =>
      throw new ArgumentException("a LazyList in a tree is endless, or longer than the limit of 1,000,000 elements")
    case items: collection.Seq[_] => indexed(items)(items.iterableFactory.from(_))
    case items: Iterable[_] if items.isInstanceOf[mutable.Iterable[_]] || Search.findsArray(items) =>
      indexed(items)(items.iterableFactory.from(_))
    case items: Array[AnyRef] if Search.findsArray(items) =>
      indexed(items)(_.toArray(ClassTag[Any](items.getClass.getComponentType)))
    case items: java.util.List[_] if Search.findsArray(items) => indexed(items.asScala)(_.asJava)
    case map: java.util.Map[Any @unchecked, Any @unchecked] if Search.findsArray(map) =>
      keyed(map.asScala)(mutable.LinkedHashMap.from(_).asJava)
    case product: Product if product.productArity > 0 => ofProduct(product)
    case _                                            => None
  }

  private def indexed(items: Iterable[Any])(rebuild: IndexedSeq[Any] => Any): Option[Branch] =
    Some(new Branch(identity, items.toIndexedSeq, rebuild))

  private def keyed(map: collection.Map[Any, Any])(rebuild: IndexedSeq[(Any, Any)] => Any): Option[Branch] = {
    val (keys, values) = map.iterator.toIndexedSeq.unzip
    Some(new Branch(keys, values, fresh => rebuild(keys.zip(fresh))))
  }

  private def ofProduct(product: Product): Option[Branch] = {
    val name: Int => Any = product match {
      case _: Some[_]                                            => _ => Nameless
      case _ if product.getClass.getName.startsWith("scala.Tuple") => identity
      case _                                                     => product.productElementName
    }
    copiers.get(product.getClass) match {
      // The defaults of `copy` are the fields as it takes them, which for a value class is unboxed.
      case Some((copy, fields)) if fields.size == product.productArity =>
        Some(new Branch(name, fields.map(invoke(_, product, Nil)), invoke(copy, product, _)))
      case _ if Search.findsArray(product) =>
        throw new ArgumentException(
          s"${product.getClass.getName} holds arrays, but has no copy method that takes just its fields." +
            " Use a case class with one list of parameters, none of them repeated."
        )
      case _ => None
    }
  }

  /** The `copy` method of a class, and those that give its default arguments. */
  private val copiers = new ClassValue[Option[(Method, IndexedSeq[Method])]] {
    protected def computeValue(start: Class[_]): Option[(Method, IndexedSeq[Method])] = {
      val methods = Iterator.iterate[Class[_]](start)(_.getSuperclass).takeWhile(_ != null).flatMap(_.getDeclaredMethods).toList
      def usable(name: String, arity: Int) =
        methods.find(method => method.getName == name && method.getParameterCount == arity && method.trySetAccessible())
      val fields = Iterator.from(1).map(n => usable("copy$default$" + n, 0)).takeWhile(_.nonEmpty).flatten.toIndexedSeq
      usable("copy", fields.size).map((_, fields))
    }
  }

  private def invoke(method: Method, receiver: Any, arguments: Seq[Any]): Any =
    try method.invoke(receiver, arguments.map(_.asInstanceOf[AnyRef]): _*)
    catch { case wrapper: InvocationTargetException => throw wrapper.getTargetException }

  /** Replaces each leaf by what `f` gives for its reversed path and itself. A branch in which nothing changes is kept. */
  def mapLeaves(tree: Any, path: List[Any])(f: (List[Any], Any) => Any): Any = branchOf(tree) match {
    case None => f(path, tree)
    case Some(branch) =>
      val fresh = branch.children.indices.map(i => mapLeaves(branch.children(i), branch.keys(i) :: path)(f))
      if (fresh.corresponds(branch.children)(isSame)) tree else branch.rebuild(fresh)
  }

  /** A primitive field is boxed anew each time that it is read. */
  private def isSame(a: Any, b: Any) = a match {
    case _: Number | _: Boolean | _: Char => java.util.Objects.equals(a, b)
    case _                                => a.asInstanceOf[AnyRef] eq b.asInstanceOf[AnyRef]
  }

  def takeApart(tree: Any, parts: Parts): Unit = branchOf(tree) match {
    case None => parts.add(tree)
    case Some(branch) =>
      parts.describe(tree.getClass)
      parts.describe(branch.children.size)
      for (i <- branch.children.indices) {
        parts.describe(branch.keys(i))
        takeApart(branch.children(i), parts)
      }
  }

  def rebuild(model: Any, leaves: java.util.Iterator[_]): AnyRef =
    mapLeaves(model, Nil)((_, _) => leaves.next()).asInstanceOf[AnyRef]
}
