package dev.tenure;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Returning an object of one's own class from {@code using}. */
@ExtendWith(NoLeaks.class)
class ResourceHolderTest {
  private static class Layer implements ResourceHolder {
    final NDArray weight = ND.ones(1);
    final NDArray undeclared = ND.ones(1);
    final List<Object> parts = new ArrayList<>();
    int asked;

    @Override
    public Collection<?> resources() {
      asked++;
      return List.of(weight, new ArrayList<>(parts));
    }
  }

  private static final class Closeable extends Layer implements AutoCloseable {
    int closings;

    @Override
    public void close() {
      closings++;
    }
  }

  private record Both(NDArray component, AtomicReference<NDArray> opaque)
      implements ResourceHolder {
    @Override
    public Collection<?> resources() {
      return List.of(opaque.get());
    }
  }

  @Test
  void whatItDeclaresPassesToTheEnclosingScopeAndTheRestIsFreed() {
    Layer layer;
    try (ResourceScope outer = ResourceScope.open()) {
      layer = ResourceScope.using(Layer::new);
      assertValues(layer.weight, 1);
      assertClosed(layer.undeclared);
    }
    assertClosed(layer.weight);
  }

  @Test
  void holdersNestToAnyDepthAndMayFormCycles() {
    List<Layer> layers = new ArrayList<>();
    ResourceScope.using(
        () -> {
          layers.add(new Layer());
          for (int i = 1; i < 5000; i++) {
            layers.add(new Layer());
            layers.get(i - 1).parts.add(Map.of("next", layers.get(i)));
            Collections.addAll(layers.get(i).parts, layers.get(i), layers.get(0), null, "a name");
          }
          return List.of(layers.get(0));
        });
    for (Layer layer : layers) {
      assertValues(layer.weight, 1);
      assertEquals(1, layer.asked);
    }
  }

  @Test
  void nullIsAsNothing() {
    ResourceHolder empty = () -> null;
    assertSame(empty, ResourceScope.using(() -> empty));
    assertValues((NDArray) ResourceScope.using(() -> List.of(empty, ND.ones(1))).get(1), 1);
  }

  @Test
  void ifItThrowsEverythingIsFreed() {
    RuntimeException failure = new IllegalStateException();
    ResourceHolder broken =
        () -> {
          throw failure;
        };
    List<Layer> made = new ArrayList<>();
    Body<List<?>, RuntimeException> body =
        () -> {
          made.add(new Layer());
          return List.of(made.get(0), broken);
        };
    assertSame(failure, assertThrows(RuntimeException.class, () -> ResourceScope.using(body)));
    assertClosed(made.get(0).weight);
  }

  @Test
  void aCloseableHolderIsClosedOnlyByAScopeThatItWasAddedTo() {
    Closeable added;
    Closeable loose;
    try (ResourceScope outer = ResourceScope.open()) {
      added = ResourceScope.using(() -> ResourceScope.current().orElseThrow().add(new Closeable()));
      loose = ResourceScope.using(Closeable::new);
      assertEquals(0, added.closings);
      assertValues(added.weight.add(loose.weight), 2);
    }
    assertEquals(List.of(1, 0), List.of(added.closings, loose.closings));
    assertClosed(added.weight);
    assertClosed(loose.weight);
  }

  @Test
  void aRecordThatIsAHolderIsSearchedBothWays() {
    Both both = ResourceScope.using(() -> new Both(ND.ones(1), new AtomicReference<>(ND.zeros(1))));
    assertValues(both.component, 1);
    assertValues(both.opaque.get(), 0);
  }

  @Test
  void itsArraysAreCopiedOutOfAWorkspace() {
    try (Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build())) {
      for (int cycle = 0; cycle < 3; cycle++) {
        Layer layer = workspace.using(Layer::new);
        workspace.using(() -> ND.full(Shape.of(64), 7.0).sum().toDouble());
        assertValues(layer.weight, 1);
      }
    }
  }
}
