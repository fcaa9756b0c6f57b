package dev.tenure;

import static dev.tenure.Checks.assertClosed;
import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code using} finds in a result. Clojure's and Scala's data are tested in their projects.
 */
@ExtendWith(NoLeaks.class)
class UsingTest {
  private record Pair(Object first, int count, Object second) {
    @Override
    @SuppressWarnings("UnusedMethod")
    public Object first() {
      throw new UnsupportedOperationException("accessors are not called");
    }
  }

  private static final class Opaque {
    final NDArray array = ND.ones(1);
  }

  @Test
  void findsResourcesInEveryKindOfContainer() {
    List<Function<NDArray, Object>> wrappers =
        List.of(
            x -> x,
            x -> Arrays.asList(null, x),
            x -> Set.of(x),
            x -> Map.of("value", x),
            x -> Map.of(x, "key"),
            x -> Map.entry(1, x),
            x -> new NDArray[][] {null, {x}},
            Optional::of,
            x -> new Pair(x, 1, null),
            x ->
                new ArrayDeque<>(
                    List.of(Optional.of(new Pair(new int[3], 2, Map.of(1, List.of(x, x)))))));
    ResourceScope outer = ResourceScope.current().orElseThrow();
    for (Function<NDArray, Object> wrap : wrappers) {
      List<NDArray> made = new ArrayList<>();
      ResourceScope.using(
          () -> {
            made.addAll(List.of(ND.ones(1), ND.ones(1)));
            return wrap.apply(made.get(0));
          });
      assertTrue(outer.contains(made.get(0)), () -> wrap.apply(made.get(0)).toString());
      assertClosed(made.get(1));
    }
  }

  @Test
  void copesWithCyclesAndDepth() {
    List<Object> cycle =
        ResourceScope.using(
            () -> {
              List<Object> list = new ArrayList<>();
              Object deep = ND.ones(1);
              for (int i = 0; i < 100_000; i++) {
                deep = new Pair(deep, i, list);
              }
              list.addAll(List.of(list, deep));
              return list;
            });
    assertEquals(2, cycle.size());
    assertEquals(1, Memory.stats().liveResources());
  }

  @Test
  void guestsMoveTooAndKeepTheirOrder() {
    List<String> log = new ArrayList<>();
    AutoCloseable older = () -> log.add("older");
    AutoCloseable newer = () -> log.add("newer");
    ResourceScope.run(
        () -> {
          ResourceScope.using(
              () -> {
                List.of(older, newer).forEach(ResourceScope.current().orElseThrow()::add);
                return List.of(newer, older);
              });
          log.add("moved");
        });
    assertEquals(List.of("moved", "newer", "older"), log);
  }

  @Test
  void aResourceOfAnotherOwnerKeepsIt() {
    ResourceScope owner = ResourceScope.current().orElseThrow();
    NDArray owned = ND.ones(1);
    try (NDArray free = ND.ones(1).detach()) {
      ResourceScope.run(() -> ResourceScope.using(() -> List.of(owned, free)));
      assertTrue(owner.contains(owned));
      assertValues(free, 1);
    }
  }

  @Test
  void otherObjectsAreOpaqueAndNeedMoveToOuter() {
    assertClosed(ResourceScope.using(Opaque::new).array);
    try (ResourceScope scope = ResourceScope.open()) {
      scope.moveToOuter(new Opaque().array);
    }
    assertEquals(1, Memory.stats().liveResources());
  }

  @Test
  void readsARecordThatItsModuleDoesNotExport(@TempDir Path folder) throws Exception {
    Path module =
        Files.writeString(
            folder.resolve("module-info.java"), "module app { requires dev.tenure; }");
    Path main =
        Files.writeString(
            folder.resolve("Main.java"),
            """
            package app;
            import dev.tenure.*;
            public class Main {
              private record Hidden(NDArray array) {}
              public static void main(String[] args) {
                System.out.println(ResourceScope.using(() -> new Hidden(ND.arange(2))));
              }
            }
            """);
    String classes = folder.resolve("classes").toString();
    String[] options = {"-p", Fork.tenureJar(), "-d", classes, module.toString(), main.toString()};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, options));
    String output =
        Fork.java(
            Map.of(),
            List.of("-p", Fork.tenureJar() + File.pathSeparator + classes, "-m", "app/app.Main"));
    assertMentions(output, "Hidden[array=array([0, 1])]");
  }
}
