package dev.tenure;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Ownership on one thread. */
@ExtendWith(NoLeaks.class)
class ResourceScopeTest {
  private final List<String> log = new ArrayList<>();

  private AutoCloseable logged(String name) {
    return () -> log.add(name);
  }

  private static AutoCloseable failing(Exception failure) {
    return () -> {
      throw failure;
    };
  }

  @Test
  void closesMembersOfAnyKindNewestFirstAndOnce() {
    ResourceScope scope = ResourceScope.open();
    scope.add(logged("first"));
    List<NDArray> before = Stream.generate(ND::zeros).limit(5).toList();
    scope.<AutoCloseable>add(() -> log.add("live " + Memory.stats().liveResources()));
    NDArray after = ND.zeros();
    scope.close();
    scope.close();
    assertEquals(List.of("live 5", "first"), log);
    before.forEach(Checks::assertClosed);
    assertClosed(after);
  }

  @Test
  void aResultJoinsTheInnermostScopeAndNotItsOperands() {
    ResourceScope outer = ResourceScope.current().orElseThrow();
    NDArray x = ND.ones(2);
    NDArray y;
    try (ResourceScope inner = ResourceScope.open("step")) {
      y = x.add(1).named("hidden");
      assertSame(inner, ResourceScope.current().orElseThrow());
      assertTrue(inner.contains(y) && outer.contains(x) && !inner.contains(x));
    }
    assertSame(outer, ResourceScope.current().orElseThrow());
    assertFails(
        ClosedResourceException.class,
        y::shape,
        "array 'hidden' (2,) is closed: scope 'step' freed it",
        "detach()",
        "implement ResourceHolder",
        "ResourceScope.unscoped()",
        "-Dtenure.tracing=true");
    assertValues(x, 1, 1);
  }

  @Test
  void aResourceHasOneOwnerAtATime() {
    AutoCloseable guest = logged("guest");
    try (ResourceScope outer = ResourceScope.open()) {
      NDArray array;
      try (ResourceScope inner = ResourceScope.open()) {
        inner.add(inner.add(guest));
        outer.add(guest);
        array = outer.add(ND.ones(1));
        assertFalse(inner.contains(guest) || inner.contains(array) || inner.remove(guest));
      }
      assertEquals(List.of(), log);
      assertValues(array, 1);
    }
    assertEquals(List.of("guest"), log);
  }

  @Test
  void equalGuestsAreStillDifferentResources() {
    record Same(List<String> log) implements AutoCloseable {
      @Override
      public void close() {
        log.add("closed");
      }
    }
    try (ResourceScope scope = ResourceScope.open()) {
      scope.add(new Same(log));
      scope.add(new Same(log));
    }
    assertEquals(2, log.size());
  }

  @Test
  void removedDetachedAndUnscopedResourcesSurvive() {
    List<NDArray> kept = new ArrayList<>();
    try (ResourceScope scope = ResourceScope.open()) {
      assertTrue(scope.remove(scope.add(logged("removed"))));
      kept.add(ND.ones(1));
      assertTrue(scope.remove(kept.get(0)));
      kept.add(ND.ones(1).detach());
      kept.add(ResourceScope.unscoped(() -> ND.ones(1)));
      assertEquals(Optional.empty(), ResourceScope.unscoped(ResourceScope::current));
    }
    assertEquals(List.of(), log);
    for (NDArray array : kept) {
      assertValues(array, 1);
      array.close();
    }
  }

  @Test
  void anArrayClosedEarlyLeavesItsScope() {
    ResourceScope scope = ResourceScope.current().orElseThrow();
    NDArray array = ND.ones(1);
    array.close();
    assertFalse(scope.contains(array));
    assertFails(ClosedResourceException.class, () -> scope.add(array), "close() was called");
  }

  @Test
  void aClosedScopeRefusesWork() {
    ResourceScope scope = ResourceScope.open("done");
    assertFails(ArgumentException.class, () -> scope.add(scope), "itself");
    scope.close();
    assertFails(ClosedResourceException.class, () -> scope.add(logged("late")), "scope 'done'");
    assertThrows(ClosedResourceException.class, () -> scope.within(ND::zeros));
    assertThrows(ClosedResourceException.class, () -> scope.moveToOuter(1));
  }

  @Test
  void closingOutOfOrderClosesInnerScopesFirst() {
    Optional<ResourceScope> around = ResourceScope.current();
    ResourceScope outer = ResourceScope.open();
    ResourceScope inner = ResourceScope.open();
    inner.add(logged("inner"));
    outer.add(logged("outer"));
    outer.close();
    assertEquals(List.of("inner", "outer"), log);
    assertTrue(inner.isClosed());
    assertEquals(around, ResourceScope.current());
  }

  @Test
  void closesAnyNumberOfScopesThatWereLeftOpenInsideIt() {
    Optional<ResourceScope> around = ResourceScope.current();
    List<ResourceScope> scopes = Stream.generate(ResourceScope::open).limit(320_000).toList();
    NDArray array = ND.ones(1);
    scopes.get(0).close();
    assertTrue(scopes.stream().allMatch(ResourceScope::isClosed));
    assertClosed(array);
    assertEquals(around, ResourceScope.current());
  }

  @Test
  void closingAScopeThatHasLeftTheChainClosesNoOther() {
    ResourceScope closed = ResourceScope.open();
    closed.close();
    ResourceScope strayed = ResourceScope.unscoped(ResourceScope::open);
    ResourceScope outer = ResourceScope.open();
    ResourceScope inner = ResourceScope.open();
    closed.close();
    assertFalse(inner.isClosed());
    ResourceScope.unscoped(
        () -> {
          try (ResourceScope elsewhere = ResourceScope.open()) {
            strayed.close();
            outer.close();
            assertFalse(elsewhere.isClosed() || inner.isClosed());
          }
          return 0;
        });
    outer.close();
    assertTrue(inner.isClosed());
  }

  @Test
  void aMemberThatClosesTheOuterScopeEndsTheUnwinding() {
    ResourceScope outer = ResourceScope.open();
    List<ResourceScope> opened = new ArrayList<>();
    ResourceScope.open()
        .<AutoCloseable>add(
            () -> {
              outer.close();
              opened.add(ResourceScope.open());
            });
    outer.close();
    try (ResourceScope later = opened.get(0)) {
      assertFalse(later.isClosed());
    }
  }

  @Test
  void everyMemberClosesThoughSomeFail() {
    IOException checked = new IOException("checked");
    RuntimeException unchecked = new IllegalStateException("unchecked");
    ResourceScope scope = ResourceScope.open();
    NDArray array = ND.ones(1);
    scope.add(failing(unchecked));
    scope.add(failing(checked));
    TenureException thrown = assertThrows(TenureException.class, scope::close);
    assertSame(checked, thrown.getCause());
    assertArrayEquals(new Throwable[] {unchecked}, thrown.getSuppressed());
    assertClosed(array);
  }

  @Test
  void theBodysExceptionWinsAndEverythingIsFreed() {
    IOException fromBody = new IOException("body");
    RuntimeException fromClose = new IllegalStateException("close");
    Action<IOException> body =
        () -> {
          ND.ones(1);
          ResourceScope.current().orElseThrow().add(failing(fromClose));
          throw fromBody;
        };
    assertSame(fromBody, assertThrows(IOException.class, () -> ResourceScope.run(body)));
    assertArrayEquals(new Throwable[] {fromClose}, fromBody.getSuppressed());
    assertEquals(0, Memory.stats().liveResources());
  }

  @Test
  void aMemberMayUseAndCloseOthersWhileTheScopeCloses() {
    try (ResourceScope scope = ResourceScope.open()) {
      NDArray array = ND.ones(1);
      scope.<AutoCloseable>add(
          () -> {
            log.add(array.add(1).toString());
            array.close();
            scope.close();
          });
    }
    assertEquals(List.of("array([2.], dtype=float32)"), log);
  }

  @Test
  void aStackOverflowInsideScopesOrphansNothing() {
    class Recursion {
      NDArray descend(NDArray x) {
        return ResourceScope.using(
            () -> x.size() == 0 ? x : descend(x.matmul(x).sum(0).broadcastTo(2, 2)));
      }
    }
    NDArray x = ND.zeros(2, 2);
    // Each extra frame moves the place where the stack runs out.
    for (int frames = 0; frames < rounds(40, 400); frames++) {
      Supplier<NDArray> start = () -> new Recursion().descend(x);
      for (int i = 0; i < frames; i++) {
        Supplier<NDArray> inner = start;
        start = () -> inner.get().detach();
      }
      assertThrows(StackOverflowError.class, start::get);
      assertEquals(1, Memory.stats().liveResources());
    }
  }
}
