package dev.tenure.memory;

import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Random programs of opens, closes, moves and assignments, checked against a model of ownership.
 */
@ExtendWith(NoLeaks.class)
class ModelTest {
  private static final int RING = 2;

  /** A scope, or one cycle's place in the ring. */
  private static final class Owner {
    ResourceScope scope;
    Workspace workspace;
  }

  /** An array whose elements all equal {@code value}. A null owner is the collector. */
  private static final class Expected {
    NDArray array;
    long value;
    Owner owner;
    boolean closed;
  }

  private final List<Owner> stack = new ArrayList<>();
  private final List<Owner> ring = new ArrayList<>();
  private final List<Expected> arrays = new ArrayList<>();
  private List<Workspace> workspaces;

  @Test
  void lifetimesAndValuesFollowTheModelInEveryDebugMode() {
    try {
      for (int seed = 0; seed < rounds(150, 20_000); seed++) {
        WorkspaceManager.setDebugMode(List.of(DebugMode.values()).get(seed % 3));
        Random random = new Random(seed);
        assertDoesNotThrow(() -> ResourceScope.unscoped(() -> runProgram(random)), "seed " + seed);
      }
    } finally {
      WorkspaceManager.setDebugMode(DebugMode.DISABLED);
    }
  }

  private boolean runProgram(Random random) {
    workspaces =
        Stream.of(
                WorkspaceConfig.builder().ring(RING),
                WorkspaceConfig.builder().shrinkAfter(1),
                WorkspaceConfig.builder().initialSize(256).spill(Spill.OUTSIDE))
            .map(config -> WorkspaceManager.create(config.build()))
            .toList();
    for (int step = 0; step < 120; step++) {
      act(random, step);
      verify();
    }
    closeFrom(0);
    workspaces.forEach(Workspace::close);
    arrays.stream()
        .filter(expected -> expected.owner == null)
        .forEach(expected -> expected.array.close());
    List.of(stack, ring, arrays).forEach(List::clear);
    assertEquals(0, Memory.stats().liveResources());
    return true;
  }

  private void act(Random random, long step) {
    List<Expected> open = arrays.stream().filter(expected -> !expected.closed).toList();
    Expected x = open.isEmpty() ? null : open.get(random.nextInt(open.size()));
    int depth = stack.isEmpty() ? -1 : random.nextInt(stack.size());
    Owner some = depth < 0 ? null : stack.get(depth);
    Owner top = stack.isEmpty() ? null : stack.get(stack.size() - 1);
    switch (random.nextInt(x == null ? 5 : 13)) {
      case 0 -> push(null);
      case 1 -> push(workspaces.get(random.nextInt(workspaces.size())));
      case 2 -> closeFrom(Math.max(depth, 0));
      case 3, 4 -> expect(ND.full(Shape.of(1 + random.nextInt(40)), step), step, top);
      case 5 -> expect(x.array.add(1), x.value + 1, top);
      case 6 ->
          expect(
              some == null ? x.array.get("::-1") : some.scope.within(() -> x.array.get("::-1")),
              x.value,
              some);
      case 7 -> {
        x.array.close();
        x.closed = true;
      }
      case 8 -> {
        x.array.detach();
        x.owner = null;
      }
      case 9 -> {
        if (some != null) {
          some.scope.add(x.array);
          x.owner = some;
        }
      }
      case 10 -> {
        if (some != null && some.scope.moveToOuter(x).owner == some) {
          some.scope.moveToOuter(List.of(x.array));
          x.owner = depth == 0 ? null : stack.get(depth - 1);
        }
      }
      case 11 -> {
        x.array.set(":", step);
        x.value = step;
      }
      default -> {
        Expected source = open.get(random.nextInt(open.size()));
        ResourceScope.run(
            () ->
                x.array.assign(
                    source.array.size() == x.array.size() ? source.array : source.array.get("0")));
        x.value = source.value;
      }
    }
  }

  private void expect(NDArray array, long value, Owner owner) {
    Expected expected = new Expected();
    expected.array = array;
    expected.value = value;
    expected.owner = owner;
    arrays.add(expected);
  }

  private boolean isRing(Workspace workspace) {
    return workspace == workspaces.get(0);
  }

  private void push(Workspace workspace) {
    if (isRing(workspace) && stack.stream().noneMatch(owner -> isRing(owner.workspace))) {
      ring.add(new Owner());
      if (ring.size() > RING) {
        ownedBy(ring.remove(0)).forEach(expected -> expected.closed = true);
      }
    }
    Owner owner = new Owner();
    owner.workspace = workspace;
    owner.scope = workspace == null ? ResourceScope.open() : workspace.enter();
    stack.add(owner);
  }

  /** Closes the scope at {@code depth}, out of order if others are open inside it. */
  private void closeFrom(int depth) {
    List<Owner> closing = stack.subList(depth, stack.size());
    closing.stream().findFirst().ifPresent(owner -> owner.scope.close());
    for (Owner owner : closing) {
      for (Expected expected : ownedBy(owner)) {
        if (isRing(owner.workspace)) {
          expected.owner = ring.get(ring.size() - 1);
        } else {
          expected.closed = true;
        }
      }
    }
    closing.clear();
  }

  private List<Expected> ownedBy(Owner owner) {
    return arrays.stream().filter(expected -> expected.owner == owner).toList();
  }

  private void verify() {
    for (Expected expected : arrays) {
      assertEquals(expected.closed, expected.array.isClosed());
      if (!expected.closed) {
        assertTrue(
            LongStream.of(expected.array.toLongArray()).allMatch(value -> value == expected.value));
        stack.forEach(
            owner -> assertEquals(owner == expected.owner, owner.scope.contains(expected.array)));
      }
    }
    assertEquals(
        workspaces.size() + arrays.stream().filter(expected -> !expected.closed).count(),
        Memory.stats().liveResources());
  }
}
