package dev.tenure;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.graph.Control;
import dev.tenure.graph.Transforms;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Complex numbers on their way to and from Java. The conformance suite checks the operations. */
@ExtendWith(NoLeaks.class)
class ComplexTest {
  private static final Complex[][] ROWS = {
    {new Complex(1, 2), new Complex(3, -0.0)}, {new Complex(5, 6), new Complex(-7, 8)}
  };

  @Test
  void elementsCrossInEveryForm() {
    for (DType dtype : List.of(DType.COMPLEX64, DType.COMPLEX128)) {
      NDArray z = ND.array(ROWS).astype(dtype);
      assertArrayEquals(ROWS, z.toNestedArray(Complex[][].class));
      assertEquals(List.of(ROWS[0][1], ROWS[1][1]), z.transpose().get("1").toList());
      assertEquals(ROWS[1][0], z.getComplex(-1, 0));
      assertEquals(ROWS[1][1], z.get("1, 1").toComplex());

      ByteBuffer bigEndian = ByteBuffer.allocate(4 * dtype.itemSize());
      z.copyTo(bigEndian);
      assertValues(ND.fromBytes(bigEndian, z.real().dtype()), 1, 2, 3, -0.0, 5, 6, -7, 8);
      assertEquals(z.toList(), ND.fromBytes(bigEndian, dtype, 2, 2).toList());
      z.copyFrom(3, bigEndian.limit(dtype.itemSize())).setDouble(0, 1, 4);
      assertValues(z.viewAsReal(), 1, 2, 4, 0, 5, 6, 1, 2);
    }
    assertEquals(new Complex(2, 0), ND.scalar(2).toComplex());
    assertEquals("3.0-0.0j", ND.scalar(ROWS[0][1]).toComplex().toString());
    assertEquals(DType.COMPLEX128, ND.array(new Complex[0]).dtype());
  }

  @Test
  void nothingDropsAnImaginaryPart() {
    NDArray z = ND.array(ROWS);
    assertFails(DTypeException.class, z::toDoubleArray, "real");
    assertFails(DTypeException.class, () -> z.getDouble(0, 0));
    assertFails(DTypeException.class, () -> z.get("0, 0").toLong());
    assertFails(DTypeException.class, () -> ND.zeros(2, 2).assign(z));
    assertFails(DTypeException.class, z::max);
    assertFails(DTypeException.class, () -> ND.array(List.of(ROWS[0][0], 1.0)), "data[1]");
    assertFails(ShapeException.class, z::toComplex);
  }

  @Test
  void aComplexIsWeaklyTypedInACallByName() {
    NDArray product = Operations.call("mul", ND.array(new float[] {2}), new Complex(0, 1));
    assertEquals(DType.COMPLEX64, product.dtype());
    assertEquals(new Complex(0, 2), product.toComplex());
  }

  @Test
  void limitsAreThoseOfThePartsAndUnsignedReachesTheTop() {
    assertEquals(DType.FLOAT32.max(), DType.COMPLEX64.max());
    assertEquals(Double.MIN_NORMAL, DType.COMPLEX128.smallestNormal());
    BigInteger top = (BigInteger) DType.UINT64.max();
    assertEquals(List.of(top), ND.ones(DType.UINT64, 1).mul(ND.unsigned(top)).toList());
    assertFails(ArgumentException.class, () -> ND.unsigned(top.add(BigInteger.ONE)), "range");
  }

  @Test
  void filesHoldThemWhereTheFormatCan(@TempDir Path folder) throws IOException {
    NDArray z = ND.array(ROWS);
    ND.saveAll(folder.resolve("a.npz"), Map.of("z", z.transpose()));
    assertEquals(z.transpose().toList(), ND.loadAll(folder.resolve("a.npz")).get("z").toList());
    Path model = folder.resolve("a.safetensors");
    ND.saveAll(model, Map.of("z", z.astype(DType.COMPLEX64)));
    assertFails(DTypeException.class, () -> ND.saveAll(model, Map.of("z", z)), "'z'", ".npz");
    assertEquals(z.toList(), ND.loadAll(model).get("z").toList());
  }

  @Test
  void aCompiledLoopTellsAComplexStateFromPairs() {
    var loop =
        Transforms.compile(
            x ->
                Control.scan(turn -> List.of(turn.get(1)), List.of(ND.zeros(DType.FLOAT64, 2)), x)
                    .state());
    assertFails(
        DTypeException.class, () -> loop.call(ND.array(ROWS[0])), "a turn makes it complex128");
  }

  @Test
  void aDefectiveMatrixHasFiniteEigenvectors() {
    NDArray ones = ND.ones(DType.FLOAT64, 40, 40).triu();
    NDArray close = ones.add(ND.arange(40).mul(1e-13).diag());
    for (NDArray a : List.of(ones, close, ones.mul(ND.scalar(ROWS[0][0])))) {
      Eigen found = a.eig();
      NDArray vectors = found.vectors();
      assertEquals(
          0, a.matmul(vectors).sub(vectors.mul(found.values())).abs().max().toDouble(), 1e-10);
      assertEquals(1, vectors.norm(0).min().toDouble(), 1e-10);
    }
  }

  @Test
  void aCompiledGradientGoesThroughATransform() {
    // By Parseval's theorem the loss is the sum of the squared magnitudes.
    var gradient =
        Transforms.compile(
            Transforms.grad(x -> List.of(FFT.fft(x.get(0), -1, "ortho").abs().square().sum())));
    NDArray z = ND.array(ROWS);
    assertEquals(0, gradient.apply(List.of(z)).get(0).sub(z.mul(2)).abs().max().toDouble(), 1e-13);
    assertFails(
        DTypeException.class,
        () -> Transforms.grad(x -> List.of(x.get(0).sum())).apply(List.of(z)));
  }
}
