package dev.tenure.memory;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArchiveFormat;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ResourceScope;
import dev.tenure.Scalar;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each way in which a program can make native memory grow, in a JVM that the system would kill if
 * that growth were not counted.
 */
@EnabledOnOs(OS.LINUX)
class GrowthTest {
  private static final long LIMIT = 16 << 20;

  /** The JVM takes about half of this for itself. */
  private static final int CAP_KIB = 600_000;

  private static final Path FILE = Path.of("file.safetensors");

  enum Growth {
    VIEWS {
      @Override
      void run() {
        NDArray x = ND.zeros(4);
        assertMentions(keep(() -> x.reshape(2, 2)), "scope 'growth'", "bytes of bookkeeping");
      }
    },
    SMALL_RESOURCES {
      @Override
      void run() {
        keep(() -> List.of(Scalar.of(1), Generator.of(1), ND.zeros(0)));
      }
    },
    LISTS_OF_ARRAYS {
      @Override
      void run() {
        NDArray x = ND.zeros(DType.INT8, 4_000_000);
        refused(x::unstack);
        refused(() -> ND.stack(Collections.nCopies(2_000_000, x.get("0"))));
      }
    },
    MEMBERS_OF_A_FILE {
      @Override
      void run() throws IOException {
        StringJoiner members = new StringJoiner(",", "{", "}");
        String empty = "\":{\"dtype\":\"U8\",\"shape\":[0],\"data_offsets\":[0,0]}";
        IntStream.range(0, 200_000).forEach(n -> members.add("\"" + n + empty));
        byte[] header = members.toString().getBytes(StandardCharsets.UTF_8);
        ByteBuffer file = ByteBuffer.allocate(8 + header.length).order(ByteOrder.LITTLE_ENDIAN);
        Files.write(FILE, file.putLong(header.length).put(header).array());
        refused(() -> ND.loadAll(FILE));
      }
    },
    FORGOTTEN_BESIDE_STREAMS {
      @Override
      void run() throws Exception {
        NDArray x = ND.ones(4);
        NDArray empty = ND.zeros(0);
        ByteArrayOutputStream one = new ByteArrayOutputStream();
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        ByteArrayOutputStream graph = new ByteArrayOutputStream();
        ND.save(one, empty);
        ND.saveAll(all, Map.of("a", empty), ArchiveFormat.SAFETENSORS);
        symbol(x, y -> chain(y, 20)).save(graph);
        NDArray[] pending = new NDArray[1];
        // A transfer cannot be started again, so each of its steps must ask for a collection.
        List<Callable<?>> transfers =
            List.of(
                () -> ND.fromBytes(ByteBuffer.allocate(0), DType.INT8, 0),
                () -> ND.load(new ByteArrayInputStream(one.toByteArray())),
                () -> ND.loadAll(new ByteArrayInputStream(all.toByteArray())),
                () -> Symbol.load(new ByteArrayInputStream(graph.toByteArray())),
                () -> {
                  ND.save(OutputStream.nullOutputStream(), pending[0]);
                  return x;
                },
                () -> {
                  ND.saveAll(OutputStream.nullOutputStream(), Map.of("x", x), ArchiveFormat.NPZ);
                  return x;
                });
        for (Callable<?> transfer : transfers) {
          Memory.setLimit(Device.cpu(), LIMIT);
          try (ResourceScope scope = ResourceScope.open()) {
            try (Deferred deferred = Deferred.open()) {
              pending[0] = x.sin();
            }
            List<NDArray> views = ND.zeros(DType.INT8, 20_000).unstack();
            Memory.setLimit(Device.cpu(), 1 << 20);
            assertTrue(Memory.stats().bookkeepingBytes() > 5 << 20);
            assertFalse(views.get(0).isClosed());
            views = null;
            transfer.call();
          }
        }
      }
    },
    DEFERRED_STEPS {
      @Override
      void run() {
        NDArray x = ND.zeros(4).named("sum");
        try (Deferred deferred = Deferred.open()) {
          String message = forever(() -> ResourceScope.run(() -> x.assign(x.add(1))));
          assertMentions(message, "array 'sum'", "Deferred");
          // Planning takes more than the steps do.
          refused(x::toFloatArray);
        }
      }
    },
    DEFERRED_INPUTS {
      @Override
      void run() {
        NDArray total = ND.zeros(1 << 16).named("total");
        try (Deferred deferred = Deferred.open()) {
          String message =
              forever(
                  () ->
                      ResourceScope.run(
                          () -> total.assign(total.add(ND.array(new float[1 << 16])))));
          assertTrue(
              message.matches("(?s).*array 'total' \\S+: \\d{8} bytes.*Deferred.*"), message);
        }
      }
    },
    AN_ENDLESS_TRACE {
      @Override
      void run() {
        refused(
            () -> Transforms.compile(in -> List.of(chain(in.get(0), 1 << 30))).call(ND.ones(4)));
      }
    },
    GRADIENTS_OF_GRADIENTS {
      @Override
      void run() {
        ArrayFunction f = in -> List.of(in.get(0).sin().mul(in.get(0).exp()).tanh());
        for (int order = 0; order < 64; order++) {
          f = Transforms.grad(f);
        }
        ArrayFunction derivative = f;
        refused(() -> derivative.call(ND.scalar(0.5)));
      }
    },
    SYMBOLS {
      @Override
      void run() throws IOException {
        NDArray x = ND.ones(4);
        symbol(x, y -> chain(y, 200)).save(FILE);
        // Forgotten ones are collected, and those that are kept are refused.
        for (int i = 0; i < 150; i++) {
          Symbol.load(FILE).run(Map.of("x", x));
        }
        assertMentions(keep(() -> Symbol.load(FILE)), "symbol: 0 bytes, and about");
      }
    },
    COMPILED_FUNCTIONS {
      @Override
      void run() {
        NDArray x = ND.ones(4);
        Callable<CompiledFunction> compile =
            () -> {
              CompiledFunction f = Transforms.compile(in -> List.of(chain(in.get(0), 200)));
              f.call(x);
              return f;
            };
        assertMentions(keep(compile), "function: 0 bytes, and about");
      }
    },
    RULES_THAT_DOUBLE_WITH_EACH_LEVEL {
      @Override
      void run() {
        NDArray x = ND.ones(1);
        Symbol symbol = symbol(x, y -> y.mul(2));
        for (int level = 0; level < 60; level++) {
          Symbol inner = symbol;
          ArrayFunction f =
              Transforms.customGradient(
                  in -> List.of(in.get(0).mul(2)),
                  (in, out, cotangents) -> List.of(call(inner, call(inner, cotangents.get(0)))));
          symbol = symbol(x, y -> f.call(y).get(0));
        }
        Symbol outermost = symbol;
        assertValues(call(outermost, x), 2);
        refused(() -> outermost.save(OutputStream.nullOutputStream()));
      }
    },
    MAPPINGS {
      @Override
      void run() throws IOException {
        Path file = Path.of("small.npy");
        ND.save(file, ND.ones(1000));
        keep(() -> ND.map(file));

        Memory.setLimit(Device.cpu(), 1L << 40);
        long most =
            Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
        for (int i = 0; i < 20_000; i++) {
          ND.map(file);
          assertTrue(Memory.stats().liveResources() < 12_000);
        }
        if (most < 100_000) {
          assertMentions(keep(() -> ND.map(file)), most / 2 + " mappings are open");
        }
        assertTrue(Memory.stats().liveBytes() <= 4000, "mapped bytes are not live bytes");
      }
    };

    abstract void run() throws Exception;
  }

  @ParameterizedTest
  @EnumSource
  void isRefusedOrCollectedAndTheJvmGoesOn(Growth growth, @TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(
            "bash",
            "-c",
            "ulimit -c 0 -d " + CAP_KIB + " && exec \"$0\" \"$@\"",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-Xmx160m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:ActiveProcessorCount=2",
            "-cp",
            System.getProperty("java.class.path"),
            Child.class.getName(),
            growth.name());
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    Process process = builder.start();
    try {
      assertTrue(process.waitFor(3, MINUTES), "it did not end");
      assertEquals(0, process.exitValue(), Files.readString(log));
      assertMentions(Files.readString(log), "went on");
    } finally {
      process.destroyForcibly();
    }
  }

  static final class Child {
    public static void main(String[] args) throws Exception {
      Memory.setLimit(Device.cpu(), LIMIT);
      try (ResourceScope scope = ResourceScope.open("growth")) {
        Growth.valueOf(args[0]).run();
      }
      Memory.trim();
      assertTrue(Memory.stats().bookkeepingBytes() < 1 << 20, Memory::report);
      Memory.setLimit(Device.cpu(), LIMIT);
      assertEquals(LIMIT, ND.zeros(DType.INT8, LIMIT).size());
      Thread thread = new Thread(() -> System.out.println("went on"));
      thread.start();
      thread.join();
    }
  }

  private static String refused(Executable code) {
    String message = assertThrows(OutOfNativeMemoryException.class, code).getMessage();
    MemoryStats stats = Memory.stats();
    assertTrue(
        stats.reservedBytes() + stats.bookkeepingBytes() - (6 << 20) < stats.limit(),
        stats::toString);
    return message;
  }

  private static String forever(Executable step) {
    return refused(
        () -> {
          while (true) {
            step.execute();
          }
        });
  }

  /** Keeps what {@code make} gives until that is refused, and then closes it. */
  private static String keep(Callable<?> make) {
    List<Object> kept = new ArrayList<>();
    try (ResourceScope scope = ResourceScope.open("growth")) {
      String message = forever(() -> kept.add(make.call()));
      assertTrue(kept.size() > 10, message);
      return message;
    }
  }

  private static NDArray chain(NDArray x, int length) {
    NDArray y = x.add(0);
    for (int i = 0; i < length; i++) {
      ResourceScope.run(() -> y.assign(y.sin()));
    }
    return y;
  }

  private static Symbol symbol(NDArray x, UnaryOperator<NDArray> f) {
    try (Deferred deferred = Deferred.open()) {
      return deferred.symbol(Map.of("x", x), Map.of("y", f.apply(x)));
    }
  }

  private static NDArray call(Symbol symbol, NDArray x) {
    return symbol.run(Map.of("x", x)).get("y");
  }
}
