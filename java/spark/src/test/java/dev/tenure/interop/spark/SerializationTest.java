package dev.tenure.interop.spark;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertValues;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.graph.Symbol;
import dev.tenure.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SerializationTest extends ClusterTest {
  private static Kryo kryo() {
    Kryo kryo = new Kryo();
    new TenureRegistrator().registerClasses(kryo);
    return kryo;
  }

  private static byte[] write(Object value) {
    Output out = new Output(64, -1);
    kryo().writeClassAndObject(out, value);
    return out.toBytes();
  }

  private static Object read(byte[] bytes) {
    return kryo().readClassAndObject(new Input(bytes));
  }

  @Test
  void aSymbolAndAnArrayReachAnExecutorInAClosureAndComeBackThroughKryo() throws Exception {
    List<NDArray> parameters = Network.parameters();
    Symbol symbol = Network.symbol(parameters);
    NDArray x = Network.features(3);
    List<Object> results =
        Cluster.context()
            .parallelize(List.of(0), 1)
            .flatMap(
                task ->
                    List.<Object>of(symbol, symbol.run(Map.of("features", x)).get("scores"))
                        .iterator())
            .collect();
    NDArray expected = Network.logits(parameters, x).softmax();
    try (Symbol back = (Symbol) results.get(0);
        NDArray scores = (NDArray) results.get(1)) {
      assertClose(expected, scores);
      assertClose(expected, back.run(Map.of("features", x)).get("scores"));
    }
    // What a user's own task leaves open is the collector's to free.
    Cluster.await(
        () ->
            Cluster.onEachExecutor(
                    () -> {
                      System.gc();
                      return Memory.stats().liveResources();
                    })
                .values()
                .stream()
                .allMatch(live -> live == 0));
  }

  @Test
  void kryoCarriesArraysAmongOtherValues() {
    NDArray matrix = ND.arange(4).reshape(2, 2).transpose().astype(DType.BFLOAT16);
    NDArray large = ND.arange(100_000);
    List<?> copies = (List<?>) read(write(new ArrayList<>(List.of(matrix, "between", large, 7))));
    ResourceScope scope = ResourceScope.current().orElseThrow();
    assertArray(scope.add((NDArray) copies.get(0)), DType.BFLOAT16, Shape.of(2, 2), 0, 2, 1, 3);
    assertValues(scope.add((NDArray) copies.get(2)), large.toDoubleArray());
    assertEquals(List.of("between", 7), List.of(copies.get(1), copies.get(3)));
  }

  @Test
  void kryoReportsDamageAsAFileWould() {
    for (Object value : List.of(ND.ones(3), Network.symbol(Network.parameters()))) {
      byte[] damaged =
          new String(write(value), ISO_8859_1).replace("F32", "X32").getBytes(ISO_8859_1);
      KryoException failure = assertThrows(KryoException.class, () -> read(damaged));
      assertInstanceOf(FormatException.class, failure.getCause());
    }
  }
}
