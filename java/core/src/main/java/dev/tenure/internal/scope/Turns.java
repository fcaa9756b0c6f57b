package dev.tenure.internal.scope;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The scope of a loop, which frees all of each turn but the state that it passes on.
 *
 * <p>Searching a state that grows with every turn would make the loop quadratic. So a large state
 * is searched only once the turns since the last search have done about as much work as that took.
 */
public final class Turns {
  /** A state of so many objects is searched after every turn. */
  private static final long FREE_STEPS = 2048;

  /** The bytes of new arrays that pay for one step of a search. */
  private static final long BYTES_PER_STEP = 256;

  /** The steps that any new resource pays for. */
  private static final long STEPS_PER_RESOURCE = 16;

  private final String name;
  private Scope scope;
  private long lastSteps;

  /** The work that the scope was credited with for the state that it began with. */
  private long carried;

  private Turns(String name) {
    this.name = name;
    this.scope = Scope.open(name);
  }

  /** Runs a loop that calls {@link #next} before each turn. Its result survives as in a scope. */
  public static <T extends @Nullable Object> T run(String name, Function<Turns, T> loop) {
    Turns turns = new Turns(name);
    T result;
    try {
      result = loop.apply(turns);
    } catch (Throwable failure) {
      var unused = turns.scope.close(failure);
      throw failure;
    }
    return Results.keeping(turns.scope, () -> result);
  }

  /** Frees what the loop has made and {@code state} does not need. */
  public void next(@Nullable Object state) {
    if (lastSteps > FREE_STEPS + work() - carried) {
      return;
    }
    scope.letSparedGo();
    Search search = Search.of(new Closure(state));
    List<Member> kept = new ArrayList<>();
    try {
      for (Member member : Results.ownedIn(scope, search)) {
        if (scope.unlink(member)) {
          kept.add(member);
        }
      }
      scope.close();
    } finally {
      scope = Scope.open(name);
      kept.forEach(member -> member.join(scope, 0));
      Reference.reachabilityFence(search);
    }
    lastSteps = search.steps();
    carried = work();
  }

  private long work() {
    return STEPS_PER_RESOURCE * scope.joined() + scope.unclaimedBytes() / BYTES_PER_STEP;
  }
}
