package dev.tenure.cuda;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.tenure.Device;
import dev.tenure.DeviceException;
import dev.tenure.Fork;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Snippets;
import dev.tenure.Tenure;
import dev.tenure.memory.Memory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a new process makes of each installation, as tests/cuda/run and the emulator stage them. */
@Tag("cuda")
class SetupTest {
  private static final String LIBRARIES = Snippets.ROOT.resolve("build/cuda/lib") + "/";
  private static final String WORKS = "product: 16.0";

  static final class Probe {
    public static void main(String[] args) {
      System.out.println("available: " + Device.available());
      System.out.println(Tenure.info());
      Supplier<NDArray> ones = () -> ND.ones(Device.cuda(Integer.getInteger("index", 0)), 2, 2);
      attempt("product", () -> ones.get().matmul(ones.get()).mul(2).sum().toDouble());
      attempt("again", () -> ones.get().toList());
      Memory.trim();
      attempt("cpu", () -> ND.ones(2).sum().toDouble());
    }

    private static void attempt(String name, Supplier<Object> call) {
      try {
        System.out.println(name + ": " + call.get());
      } catch (DeviceException refusal) {
        System.out.println(name + " threw: " + refusal.getMessage());
      }
    }
  }

  private static String probe(Map<String, String> settings, String... flags) throws Exception {
    Map<String, String> environment = new HashMap<>(settings);
    environment.put("TENURE_EMULATOR_SOURCES", "");
    String output = Fork.run(environment, Probe.class, flags);
    assertMentions(output, "cpu: 2.0");
    return output;
  }

  private static void assertRefused(Map<String, String> settings, String... parts)
      throws Exception {
    String output = probe(settings);
    assertMentions(output, "available: [cpu]\n");
    String refusal = output.substring(output.indexOf("product threw: cuda:0 is not available: "));
    assertMentions(refusal, parts);
    assertMentions(output.substring(0, output.indexOf("product")), parts);
  }

  @Test
  void whatIsMissingIsNamedWithWhatToInstall(@TempDir Path empty) throws Exception {
    assertRefused(Map.of("TENURE_EMULATOR_DEVICES", ""), "CUDA_ERROR_NO_DEVICE", "nvidia-smi");
    assertRefused(Map.of("TENURE_EMULATOR_DRIVER", "11080"), "CUDA 11.8", "12 or 13");
    assertRefused(Map.of("TENURE_EMULATOR_DEVICES", "6.1"), "capability 6.1", "7.5 or later");
    assertRefused(Map.of("TENURE_EMULATOR_DEVICES", "20.0"), "NVRTC 13.5", "newer NVRTC");
    assertRefused(
        Map.of("TENURE_CUDA_PATH", empty.toString()),
        "NVRTC was not found",
        "pip install nvidia-cuda-nvrtc~=13.0'",
        "TENURE_CUDA_PATH");
    assertRefused(
        Map.of("TENURE_EMULATOR_DRIVER", "12040"),
        "CUDA 12.4",
        "libnvrtc.so.13 is too new",
        "nvidia-cuda-nvrtc-cu12");
  }

  @Test
  void aBadIndexSaysHowManyThereAre() throws Exception {
    assertMentions(probe(Map.of(), "-Dindex=2"), "cuda:2 is not available", "shows 2 devices");
    assertMentions(probe(Map.of(), "-Dindex=-1"), "cuda:-1 is not available");
  }

  @Test
  void anUnsupportedCardLeavesTheOthersUsable() throws Exception {
    String output = probe(Map.of("TENURE_EMULATOR_DEVICES", "5.0,8.6"), "-Dindex=1");
    assertMentions(output, "available: [cpu, cuda:1]", WORKS);
  }

  @Test
  void theLibrariesThatSuitTheDriverAreChosen() throws Exception {
    String all = LIBRARIES + "nvrtc13:" + LIBRARIES + "nvrtc12:" + LIBRARIES + "cublas";
    assertMentions(probe(Map.of("TENURE_CUDA_PATH", all)), "NVRTC 13.5", "libcublas.so.13", WORKS);
    assertMentions(
        probe(Map.of("TENURE_CUDA_PATH", all, "TENURE_EMULATOR_DRIVER", "12040")),
        "NVRTC 12.9",
        "libcublas.so.12",
        WORKS);
    assertMentions(
        probe(Map.of("TENURE_CUDA_PATH", LIBRARIES + "nvrtc12")), "NVRTC 12.9", "no cuBLAS", WORKS);
  }

  @Test
  void anNvrtcThatDoesNotKnowTheCardIsPassedOver() throws Exception {
    // NVRTC 13 calls this card 11.0, and has dropped its old number.
    Map<String, String> settings =
        Map.of(
            "TENURE_CUDA_PATH",
            LIBRARIES + "nvrtc13:" + LIBRARIES + "nvrtc12",
            "TENURE_EMULATOR_DEVICES",
            "10.1");
    assertMentions(probe(settings), "NVRTC 12.9", WORKS);
  }

  @Test
  void pipsFolderServesForBothOfItsPackages(@TempDir Path nvidia) throws Exception {
    for (var link : Map.of("cuda_nvrtc", "nvrtc12", "cublas", "cublas").entrySet()) {
      Path lib = Files.createDirectory(nvidia.resolve(link.getKey())).resolve("lib");
      Files.createSymbolicLink(lib, Path.of(LIBRARIES + link.getValue()));
    }
    assertMentions(
        probe(Map.of("TENURE_CUDA_PATH", nvidia.toString())),
        "NVRTC 12.9",
        "cublas/lib/libcublas",
        WORKS);
  }

  @Test
  void withACublasThatCannotStartProductsStillWork() throws Exception {
    assertMentions(probe(Map.of("TENURE_EMULATOR_FAIL_CUBLAS", "1")), "could not start", WORKS);
  }

  @Test
  void anAsynchronousFailureSurfacesAtTheNextReadAndLasts() throws Exception {
    String output = probe(Map.of("TENURE_EMULATOR_FAIL_KERNEL", "reduce_rows"));
    assertMentions(
        output,
        "product threw: cuda:0: work that was queued earlier failed with CUDA_ERROR_LAUNCH_FAILED",
        "again threw: ");
  }

  private static Map<Path, Object> identities(Path folder) throws Exception {
    Map<Path, Object> found = new HashMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        found.put(file, List.of(Files.getLastModifiedTime(file), Files.size(file)));
      }
    }
    return found;
  }

  @Test
  void kernelsAreKeptOnDiskForEachArchitectureAndMendedIfDamaged(@TempDir Path cache)
      throws Exception {
    Map<String, String> settings = Map.of("TENURE_KERNEL_CACHE", cache.toString());
    probe(settings);
    Map<Path, Object> first = identities(cache);
    assertFalse(first.isEmpty());
    assertMentions(probe(settings), WORKS);
    assertEquals(first, identities(cache));

    for (Path file : first.keySet()) {
      Files.write(file, new byte[100]);
    }
    assertMentions(probe(settings), WORKS);
    assertNotEquals(100, Files.size(first.keySet().iterator().next()));
    assertMentions(probe(settings, "-Dindex=1"), WORKS);
    assertEquals(2 * first.size(), identities(cache).size());

    Path blocked = Files.createFile(cache.resolve("file")).resolve("inside");
    assertMentions(probe(Map.of("TENURE_KERNEL_CACHE", blocked.toString())), WORKS);
  }

  @Test
  void theGuidesSnippetsRunOnAGpu(@TempDir Path folder) throws Exception {
    Snippets.check(Snippets.ROOT.resolve("docs/cuda.md"), folder, Fork.tenureJar());
  }
}
