package dev.tenure.graph;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;

import dev.tenure.ArgumentException;
import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ResourceScope;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Custom gradients whose rules use functions with custom gradients. */
@ExtendWith(NoLeaks.class)
class NestingTest {
  private static final int DEPTH = 128;

  private static Symbol symbol(UnaryOperator<NDArray> f) {
    NDArray x = ND.ones(1);
    try (Deferred deferred = Deferred.open()) {
      return deferred.symbol(Map.of("x", x), Map.of("y", f.apply(x)));
    }
  }

  private static NDArray call(Symbol symbol, NDArray x) {
    return symbol.run(Map.of("x", x)).get("y");
  }

  private static NDArray slope(Symbol symbol, NDArray x) {
    return Transforms.grad(in -> List.of(call(symbol, in.get(0)).sum())).call(x).get(0);
  }

  /** Returns the identity, with one more than the slope of {@code inner} as its slope. */
  private static Symbol around(Symbol inner) {
    ArrayFunction f =
        Transforms.customGradient(
            in -> List.of(in.get(0).add(0)),
            (in, out, cotangents) ->
                List.of(cotangents.get(0).mul(slope(inner, in.get(0)).add(1))));
    return symbol(x -> f.call(x).get(0));
  }

  @Test
  void theStatedDepthWorksOnASmallStackAndOneMoreIsRefused(@TempDir Path folder) throws Exception {
    ResourceScope scope = ResourceScope.current().orElseThrow();
    FutureTask<Void> task =
        new FutureTask<>(
            () ->
                scope.within(
                    () -> {
                      nestSaveAndLoad(folder.resolve("deep.safetensors"));
                      return null;
                    }));
    new Thread(null, task, "small", 256 << 10).start();
    task.get();
  }

  private static void nestSaveAndLoad(Path file) throws Exception {
    Symbol symbol = symbol(x -> x.add(0));
    for (int level = 0; level < DEPTH; level++) {
      try (Symbol inner = symbol) {
        symbol = ResourceScope.using(() -> around(inner));
      }
    }
    symbol.save(file);
    symbol.close();
    try (Symbol loaded = Symbol.load(file)) {
      assertValues(slope(loaded, ND.ones(1)), DEPTH + 1);
      assertFails(ArgumentException.class, () -> around(loaded), "more than 128 deep");
    }
  }

  @Test
  void aFileThatNestsDeeperIsRefused(@TempDir Path folder) throws Exception {
    String opening =
        """
        {"leaves":[],"outputs":[],"guards":[],"steps":[{"op":"customGradient","results":[],\
        "arguments":{"outputs":{"arrays":[]},"inputs":{"arrays":[]},"captured":{"arrays":[]},\
        "backward":{"graph":\
        """;
    String graph =
        opening.repeat(2000)
            + "{\"leaves\":[],\"steps\":[],\"outputs\":[],\"guards\":[]}"
            + "}}}]}".repeat(2000);
    String document =
        "{\"version\":1,\"inputs\":[],\"constants\":[],\"outputs\":[],\"graph\":" + graph + "}";
    Path file = folder.resolve("deep.safetensors");
    ND.saveAll(file, Map.of(), Map.of("tenure.graph", document));
    assertFails(FormatException.class, () -> Symbol.load(file), "more than 128 deep");
  }
}
