package dev.tenure.internal.scope;

import dev.tenure.ArgumentException;
import dev.tenure.Body;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the resources in a result, and moves them out of a scope. */
public final class Results {
  /** The most elements of lazy sequences that one result may have. */
  private static final int MAX_LAZY = 1_000_000;

  private final Scope scope;
  private final List<Member> found = new ArrayList<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Containers still to look into. There is no recursion, so depth does not matter. */
  private final Deque<Object> unread = new ArrayDeque<>();

  private int lazyElements;

  private Results(Scope scope) {
    this.scope = scope;
  }

  /** Runs {@code body}, moves its result out of {@code scope}, and closes the scope. */
  public static <T extends @Nullable Object, E extends Exception> T keeping(
      Scope scope, Body<T, E> body) throws E {
    T result;
    try {
      result = body.run();
      moveToOuter(scope, result);
    } catch (Throwable failure) {
      var unused = scope.close(failure);
      throw failure;
    }
    scope.close();
    return result;
  }

  public static void moveToOuter(Scope scope, @Nullable Object result) {
    if (result == null) {
      return;
    }
    List<Member> members = ownedIn(scope, result);
    Scope target = Scope.nearestOpen(scope.outer);
    try { // Copying out of a workspace can fail, and then the scope must still own everything.
      if (members.size() > 1) {
        members.forEach(member -> member.prepareFor(target));
      }
      for (Member member : members) {
        member.moveTo(target);
      }
    } finally {
      Reference.reachabilityFence(result);
    }
  }

  private static List<Member> ownedIn(Scope scope, Object result) {
    if (Contents.of(result.getClass()) == null) {
      Member member = Member.find(result);
      return member != null && scope.owns(member) ? List.of(member) : List.of();
    }
    Results search = new Results(scope);
    search.visit(result);
    for (Object container; (container = search.unread.poll()) != null; ) {
      search.read(container);
    }
    // They keep their order, so that the outer scope closes them newest first too.
    search.found.sort(Comparator.comparingLong(member -> member.order));
    return search.found;
  }

  private void visit(@Nullable Object object) {
    if (object == null) {
      return;
    }
    boolean isContainer = Contents.of(object.getClass()) != null;
    if (!(isContainer || object instanceof AutoCloseable) || !seen.add(object)) {
      return;
    }
    if (isContainer) {
      unread.add(object);
    }
    Member member = Member.find(object);
    if (member != null && scope.owns(member)) {
      found.add(member);
    }
  }

  private void read(Object container) {
    Contents contents = Contents.of(container.getClass());
    if (contents == null) {
      return;
    }
    for (Iterator<?> items = contents.reader().apply(container); items.hasNext(); ) {
      if (contents.isLazy() && ++lazyElements > MAX_LAZY) {
        throw new ArgumentException(
            "the result has a lazy sequence that is endless, or longer than the limit of 1,000,000"
                + " elements. It must be realised before its scope closes: take fewer elements, or"
                + " return a vector.");
      }
      visit(items.next());
    }
  }
}
