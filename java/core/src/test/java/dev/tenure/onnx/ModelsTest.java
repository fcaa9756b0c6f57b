package dev.tenure.onnx;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.onnx.Proto.FLOAT;
import static dev.tenure.onnx.Proto.field;
import static dev.tenure.onnx.Proto.floats;
import static dev.tenure.onnx.Proto.input;
import static dev.tenure.onnx.Proto.ints;
import static dev.tenure.onnx.Proto.joined;
import static dev.tenure.onnx.Proto.load;
import static dev.tenure.onnx.Proto.model;
import static dev.tenure.onnx.Proto.node;
import static dev.tenure.onnx.Proto.output;
import static dev.tenure.onnx.Proto.saved;
import static dev.tenure.onnx.Proto.texts;
import static dev.tenure.onnx.Proto.weight;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NoLeaks;
import dev.tenure.ShapeException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An imported model is a symbol like any other. {@code tests/onnx} checks the operators. */
@ExtendWith(NoLeaks.class)
public class ModelsTest {
  protected Device device() {
    return Device.cpu();
  }

  private static NDArray noise(long... shape) {
    return Generator.of(shape[0]).normal(shape);
  }

  private static void assertClose(NDArray expected, NDArray actual) {
    assertEquals(expected.shape(), actual.shape());
    assertTrue(
        actual.sub(expected).abs().max().toDouble() < 1e-4 * expected.abs().max().toDouble());
  }

  /** Gives {@code y} for images {@code x} of three channels. */
  static byte[] convnet() {
    return model(
        node("Conv", "x filters", "maps", ints("pads", 1, 1, 1, 1)),
        node("Relu", "maps", "active"),
        node("GlobalAveragePool", "active", "means"),
        node("Flatten", "means", "features"),
        node("MatMul", "features head", "y"),
        weight("filters", noise(16, 3, 3, 3)),
        weight("head", noise(16, 20)),
        input("x", FLOAT, -1, 3, -1, -1),
        output("y", FLOAT));
  }

  private NDArray byHand(NDArray x, NDArray head) {
    return x.conv2d(noise(16, 3, 3, 3).to(device()), null, 1, 1).relu().mean(2, 3).matmul(head);
  }

  private static NDArray y(Symbol model, NDArray x) {
    return model.run(Map.of("x", x)).get("y");
  }

  @Test
  void anOperatorRunsTheNodesThatTenureLacks() throws IOException {
    byte[] model =
        model(
            input("x", FLOAT, -1),
            node("Relu", "x", "a"),
            node("Twice", "a", "b"),
            node("Twice", "b", "y"),
            output("y", FLOAT));
    Operator twice =
        Operator.named("Twice")
            .outputs(in -> in)
            .kernel(
                (in, out, scratch) -> {
                  for (long i = 0; i < in.get(0).size(); i++) {
                    out.get(0).setFloat(i, 2 * in.get(0).getFloat(i));
                  }
                })
            .build();
    assertFails(FormatException.class, () -> load(model), "Twice");
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    Symbol imported = Onnx.load(new ByteArrayInputStream(model), List.of(twice));
    imported.save(file);
    Symbol saved = Symbol.load(new ByteArrayInputStream(file.toByteArray()), List.of(twice));
    for (Symbol symbol : List.of(imported, saved)) {
      assertValues(symbol.run(Map.of("x", ND.array(new float[] {-1, 2}))).get("y"), 0, 8);
    }
  }

  @Test
  void itRunsAtAnySizeCompiledAndOnceSaved() throws IOException {
    Symbol model = load(convnet());
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    model.save(file);
    List<Symbol> forms =
        List.of(
            model, Symbol.load(new ByteArrayInputStream(file.toByteArray())), load(saved(model)));
    for (Symbol form : forms) {
      assertEquals("[x: float32 (?, 3, ?, ?)]", form.inputs().toString());
      ArrayFunction doubled = Transforms.compileShapeless(in -> List.of(y(form, in.get(0).mul(2))));
      for (NDArray images : List.of(noise(1, 3, 5, 7), noise(2, 3, 4, 4))) {
        NDArray expected = byHand(images.to(device()), noise(16, 20).to(device()));
        assertClose(expected, y(form.to(device()), images));
        assertClose(expected.mul(2), doubled.call(images.to(device())).get(0));
      }
    }
  }

  @Test
  void aWeightBecomesAnInputHasAGradientAndIsPutBack() throws IOException {
    Symbol model = load(convnet()).to(device());
    NDArray x = noise(2, 3, 4, 4).to(device());
    NDArray head = model.constants().get("head");
    Symbol open = model.withInputs(List.of("head"));
    assertEquals(List.of("x", "head"), open.inputNames());
    ArrayFunction imported =
        Transforms.grad(
            in -> List.of(open.run(Map.of("x", x, "head", in.get(0))).get("y").square().sum()));
    ArrayFunction written = Transforms.grad(in -> List.of(byHand(x, in.get(0)).square().sum()));
    assertClose(written.call(head).get(0), imported.call(head).get(0));

    NDArray before = y(model, x);
    head.assign(head.mul(3));
    head.set("0", head.get("0"));
    Symbol tuned = open.withConstants(Map.of("head", head));
    head.set("...", 0);
    assertClose(before.mul(3), y(load(saved(tuned)), x));
    model.constants().get("head").set("0", 7);
    assertClose(before, y(model, x));

    assertFails(ArgumentException.class, () -> model.withInputs(List.of("tail")), "'tail'");
    assertFails(ShapeException.class, () -> model.withConstants(Map.of("head", x)), "'head'");
  }

  @Test
  void aWrongInputIsNamed() throws IOException {
    Symbol model = load(convnet());
    NDArray x = noise(1, 3, 4, 4).to(device());
    assertFails(DTypeException.class, () -> y(model, x.astype(DType.FLOAT64)), "'x'", "float32");
    assertFails(ShapeException.class, () -> y(model, x.get(":, :2")), "'x'", "(?, 3, ?, ?)");
    assertFails(ShapeException.class, () -> y(model, x.get("0")), "'x'", "(3, 4, 4)");
    assertFails(ArgumentException.class, () -> model.run(Map.of("pixels", x)), "[x]");
  }

  @Test
  void randomOperatorsDrawFromAGenerator() throws IOException {
    Symbol model =
        load(
            model(
                node("RandomNormalLike", "x", "a"),
                node("RandomNormalLike", "x", "b"),
                node("Sub", "a b", "y"),
                input("x", FLOAT, -1),
                output("y", FLOAT)));
    Map<String, NDArray> inputs = Map.of("x", ND.zeros(device(), 4000));
    Generator generator = Generator.of(5);
    NDArray first = model.run(inputs, generator).get("y");
    assertEquals(2, first.variance().toDouble(), 0.2);
    assertFalse(first.arrayEqual(model.run(inputs, generator).get("y")).toBoolean());
    ArrayFunction compiled =
        Transforms.compile(none -> List.of(model.run(inputs, generator).get("y")));
    generator.setSeed(5);
    assertClose(first, compiled.call().get(0));
    assertFalse(first.arrayEqual(compiled.call().get(0)).toBoolean());
  }

  @Test
  void stringLabelsComeAsIndicesAndAMapAsAMatrix() throws IOException {
    byte[] classifier =
        node(
            "ai.onnx.ml:LinearClassifier",
            "x",
            "label scores",
            texts("classlabels_strings", "cat dög eel"),
            floats("coefficients", 1, 0, -1),
            floats("intercepts", 0, 0.5f, 0));
    byte[] map =
        node("ai.onnx.ml:ZipMap", "scores", "y", texts("classlabels_strings", "cat dög eel"));
    byte[] graph =
        model(
            classifier,
            map,
            input("x", FLOAT, -1, 1),
            output("label", 8),
            field(12, field(1, "y")));
    Symbol model = load(joined(graph, field(14, field(1, "author"), field(2, "nobody"))));
    for (Symbol form : List.of(model, load(saved(model)))) {
      Map<String, NDArray> outputs =
          form.run(Map.of("x", ND.array(new float[] {2, 0, -2}, 3, 1).to(device())));
      assertValues(outputs.get("label"), 0, 1, 2);
      assertValues(outputs.get("y").get("0"), 2, 0.5, -2);
      assertEquals(List.of("cat", "dög", "eel"), Onnx.labels(form));
      assertEquals(Map.of("author", "nobody"), Onnx.metadata(form));
    }
  }
}
