import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.ResourceScope;
import dev.tenure.TenureException;
import dev.tenure.graph.Symbol;
import dev.tenure.memory.Memory;
import dev.tenure.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Tenure's side of check.py. It takes a file that lists folders, and in each it runs model.onnx on
 * every inputs-N.safetensors. It writes outputs-N.safetensors, or refused.txt. With a second
 * argument it also saves each model again, as exported.onnx.
 */
public final class RunModels {
  private RunModels() {}

  public static void main(String[] args) throws IOException {
    List<String> folders = Files.readAllLines(Path.of(args[0]));
    for (String name : folders) {
      Path folder = Path.of(name);
      try (ResourceScope scope = ResourceScope.open()) {
        run(folder, args.length > 1);
      } catch (TenureException | FormatException refusal) {
        Files.writeString(folder.resolve("refused.txt"), refusal.toString());
      }
      if (Memory.stats().liveBytes() != 0) {
        throw new IllegalStateException(name + " leaked: " + Memory.stats());
      }
    }
  }

  private static void run(Path folder, boolean exports) throws IOException {
    Symbol model = Onnx.load(folder.resolve("model.onnx"));
    for (int n = 0; Files.exists(folder.resolve("inputs-" + n + ".safetensors")); n++) {
      try (ResourceScope scope = ResourceScope.open()) {
        var outputs = model.run(ND.loadAll(folder.resolve("inputs-" + n + ".safetensors")));
        ND.saveAll(folder.resolve("outputs-" + n + ".safetensors"), outputs, Map.of());
      }
    }
    if (exports) {
      Onnx.save(folder.resolve("exported.onnx"), model);
    }
  }
}
