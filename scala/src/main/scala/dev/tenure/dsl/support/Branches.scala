package dev.tenure.dsl
package support

import dev.tenure.internal.lang.{Parts, TreeCompiler}
import dev.tenure.internal.scope.Search
import dev.tenure.{ArgumentException, NDArray}

import scala.collection.immutable.NumericRange
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

/** Takes trees apart and puts them together. It uses reflection and no macro, so that one jar serves Scala 2 and 3. */
private[dsl] object Branches extends TreeCompiler.Trees {

  /** One level of a tree. `rebuild` takes a new value for each of the `children`. */
  final class Branch(
      val keys: Int => Any,
      val children: IndexedSeq[Any],
      val rebuild: IndexedSeq[Any] => Any,
      val captured: Seq[Any] = Nil
  )

  /** The key of what an `Option` holds, which has the name of the `Option` itself. */
  case object Nameless

  /** Returns `None` for a leaf. */
  def branchOf(tree: Any): Option[Branch] = tree match {
    case _: NDArray | _: Range | _: NumericRange[_] | _: collection.View[_] => None
    case map: Map[Any @unchecked, Any @unchecked] =>
      keyed(map)(entries => entries.foldLeft(map)(_ + _))
    case map: collection.Map[Any @unchecked, Any @unchecked] => keyed(map)(map.empty.concat(_))
    case items: LazyList[_] if items.sizeIs > Search.MAX_LAZY =>
      throw new ArgumentException("a LazyList in a tree is endless, or longer than the limit of 1,000,000 elements")
    case items: collection.Seq[_] => indexed(items)(items.iterableFactory.from(_))
    case set: collection.Set[_] if set.sizeIs > 1 && Search.findsArray(set) =>
      throw new ArgumentException("a Set gives its arrays no order and no names. In a tree, use a Seq or a Map.")
    case items: Iterable[_] if items.isInstanceOf[mutable.Iterable[_]] || Search.findsArray(items) =>
      indexed(items)(items.iterableFactory.from(_))
    case items: Array[AnyRef] if Search.findsArray(items) =>
      indexed(items)(_.toArray(ClassTag[Any](items.getClass.getComponentType)))
    case items: java.util.List[_] if Search.findsArray(items) =>
      indexed(items.asScala)(fresh => new java.util.ArrayList[Any](fresh.asJava))
    case map: java.util.Map[Any @unchecked, Any @unchecked] if Search.findsArray(map) =>
      keyed(map.asScala)(entries => new java.util.LinkedHashMap[Any, Any](mutable.LinkedHashMap.from(entries).asJava))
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
    CaseClass.of(product) match {
      case Some(kind) =>
        val keys = (i: Int) => if (i < product.productArity) name(i) else kind.variables(i - product.productArity)._1.getName
        Some(new Branch(keys, kind.children(product), kind.rebuild(product, _), kind.capturedBy(product)))
      case _ if Search.findsArray(product) =>
        throw new ArgumentException(
          s"${product.getClass.getName} holds arrays, but has no copy method that takes just its fields." +
            " Use a case class with one list of parameters, none of them repeated."
        )
      case _ => None
    }
  }

  /** Replaces each leaf by what `f` gives for its reversed path and itself. A branch in which nothing changes is kept,
    * unless it is mutable and `copiesMutable`.
    */
  def mapLeaves(tree: Any, path: List[Any], copiesMutable: Boolean)(f: (List[Any], Any) => Any): Any =
    branchOf(tree) match {
      case None => f(path, tree)
      case Some(branch) =>
        val fresh = branch.children.indices.map(i => mapLeaves(branch.children(i), branch.keys(i) :: path, copiesMutable)(f))
        if (fresh.corresponds(branch.children)(isSame) && !(copiesMutable && isMutable(tree))) tree else branch.rebuild(fresh)
    }

  private def isMutable(tree: Any) = tree match {
    case _: mutable.Seq[_] | _: mutable.Map[_, _] | _: mutable.HashSet[_] | _: mutable.LinkedHashSet[_] => true
    case _                                                                                              => false
  }

  /** A primitive field is boxed anew each time that it is read. */
  private def isSame(a: Any, b: Any) = a match {
    case _: Number | _: Boolean | _: Char => java.util.Objects.equals(a, b)
    case _                                => a.asInstanceOf[AnyRef] eq b.asInstanceOf[AnyRef]
  }

  def takeApart(tree: Any, parts: Parts): Unit = branchOf(tree) match {
    case None =>
      parts.add(tree)
      // All empty ranges are equal, but as indices they differ.
      tree match {
        case range: Range           => parts.describe((range.start, range.end, range.step, range.isInclusive))
        case range: NumericRange[_] => parts.describe((range.start, range.end, range.step, range.isInclusive))
        case _                      =>
      }
    case Some(branch) =>
      parts.describe(tree.getClass)
      parts.describe(branch.children.size)
      branch.captured.foreach(parts.describe)
      for (i <- branch.children.indices) {
        parts.describe(branch.keys(i))
        takeApart(branch.children(i), parts)
      }
  }

  def rebuild(model: Any, leaves: java.util.Iterator[_]): AnyRef =
    mapLeaves(model, Nil, copiesMutable = true)((_, _) => leaves.next()).asInstanceOf[AnyRef]
}
