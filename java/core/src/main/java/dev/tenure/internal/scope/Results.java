package dev.tenure.internal.scope;

import dev.tenure.Body;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves the resources in a value out of a scope. */
public final class Results {
  private Results() {}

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
    if (result != null) {
      scope.letSparedGo();
      move(scope, result, Scope.nearestOpen(scope.outer));
    }
  }

  /**
   * Has the current scope give up, before it frees or passes on anything, whatever the value that
   * {@code roots} then gives needs.
   */
  public static void spare(Supplier<?> roots) {
    Scope scope = Scope.current();
    // What a trace makes has no values to keep.
    if (scope != null && !scope.isTracing()) {
      scope.spare(() -> move(scope, new Closure(roots.get()), null));
    }
  }

  /** Takes a resource, and those that it holds, out of their scopes. */
  public static void detach(AutoCloseable resource) {
    try {
      for (AutoCloseable found : Search.of(resource).resources()) {
        Member member = Member.find(found);
        if (member != null && member.owner != null && !member.owner.isClosed()) {
          member.moveTo(null);
        }
      }
    } finally {
      Reference.reachabilityFence(resource);
    }
  }

  /** Returns whether the current scope owns a resource in {@code value}. */
  public static boolean holdsCurrent(@Nullable Object value) {
    Scope scope = Scope.current();
    return scope != null && value != null && !ownedIn(scope, value).isEmpty();
  }

  private static void move(Scope scope, Object value, @Nullable Scope target) {
    List<Member> members = ownedIn(scope, value);
    try { // Copying out of a workspace can fail, and then the scope must still own everything.
      if (members.size() > 1) {
        members.forEach(member -> member.prepareFor(target));
      }
      for (Member member : members) {
        member.moveTo(target);
      }
    } finally {
      Reference.reachabilityFence(value);
    }
  }

  private static List<Member> ownedIn(Scope scope, Object value) {
    if (Contents.of(value.getClass()) == null) {
      Member member = Member.find(value);
      return member != null && scope.owns(member) ? List.of(member) : List.of();
    }
    return ownedIn(scope, Search.of(value));
  }

  static List<Member> ownedIn(Scope scope, Search search) {
    List<Member> found = new ArrayList<>();
    for (AutoCloseable resource : search.resources()) {
      Member member = Member.find(resource);
      if (member != null && scope.owns(member)) {
        found.add(member);
      }
    }
    // They keep their order, so that their next scope closes them newest first too.
    found.sort(Comparator.comparingLong(member -> member.order));
    return found;
  }
}
