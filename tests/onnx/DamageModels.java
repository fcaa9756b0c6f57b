import dev.tenure.Cancellation;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.TenureException;
import dev.tenure.memory.Memory;
import dev.tenure.onnx.Onnx;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;

/**
 * Takes a file that lists folders, and the damaged copies to make of each one's model. It loads and
 * runs those under limits on memory and time, and fails on a panic, a hang or a leak.
 */
public final class DamageModels {
  private static final Duration DEADLINE = Duration.ofSeconds(1);
  private static final Duration HANG = Duration.ofSeconds(5);

  private DamageModels() {}

  public static void main(String[] args) throws IOException {
    Memory.setLimit(Device.cpu(), 512L << 20);
    int tried = 0;
    int failed = 0;
    for (String folder : Files.readAllLines(Path.of(args[0]))) {
      byte[] whole = Files.readAllBytes(Path.of(folder, "model.onnx"));
      Random random = new Random(Path.of(folder).getFileName().toString().hashCode());
      try (ResourceScope scope = ResourceScope.open()) {
        Map<String, NDArray> inputs = ND.loadAll(Path.of(folder, "inputs-0.safetensors"));
        for (int round = 0; round < Integer.parseInt(args[1]); round++, tried++) {
          byte[] damaged = damage(whole, random);
          String fault = faultOf(damaged, inputs);
          if (!fault.isEmpty()) {
            Path kept = Files.write(Path.of(folder, "damaged-" + round + ".onnx"), damaged);
            System.out.println(kept + ": " + fault);
            failed++;
          }
        }
      }
    }
    System.out.println("damaged: " + (tried - failed) + " pass, and " + failed + " fail.");
    System.exit(failed == 0 && tried > 0 ? 0 : 1);
  }

  /** Small numbers are mostly settings, tags and lengths, so it changes those and not text. */
  private static byte[] damage(byte[] whole, Random random) {
    byte[] bytes = whole.clone();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      int at = random.nextInt(Math.min(bytes.length, 1 << random.nextInt(10, 28)));
      for (int tries = random.nextInt(20); tries > 0 && bytes[at] > 31; tries--) {
        at = random.nextInt(bytes.length);
      }
      bytes[at] = (byte) random.nextInt(random.nextBoolean() ? 6 : 256);
    }
    return bytes;
  }

  private static String faultOf(byte[] model, Map<String, NDArray> inputs) throws IOException {
    long before = Memory.stats().liveBytes();
    long start = System.nanoTime();
    try (ResourceScope scope = ResourceScope.open()) {
      Cancellation.after(DEADLINE)
          .within(() -> Onnx.load(new ByteArrayInputStream(model)).run(inputs));
    } catch (TenureException | FormatException refusal) {
      if (refusal.getClass() == TenureException.class) {
        return refusal.getMessage();
      }
    }
    if (System.nanoTime() - start > HANG.toNanos()) {
      return "it hung";
    }
    return Memory.stats().liveBytes() > before ? "it leaked" : "";
  }
}
