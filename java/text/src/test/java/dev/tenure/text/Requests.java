package dev.tenure.text;

import dev.tenure.DType;
import dev.tenure.FFT;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Quantization;
import dev.tenure.QuantizedMatrix;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.onnx.Onnx;
import dev.tenure.train.Optimizer;
import dev.tenure.train.Schedule;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What the soak asks for. Each request gives a plain value that follows from its size alone. */
final class Requests {
  private static final GenerationOptions OPTIONS =
      GenerationOptions.defaults().maxTokens(8).temperature(1).seed(1);

  interface Request {
    Object answer(int size) throws IOException;
  }

  private Requests() {}

  /** What the requests share joins the current scope. */
  static List<Request> all(Path folder) throws IOException {
    Path talking = TinyModel.talking(folder.resolve("talking"));
    LanguageModel model = LanguageModel.load(talking);
    LoadOptions quantised = LoadOptions.defaults().quantize(Quantization.Q8_0);
    Path file = saveClassifier(folder.resolve("classifier.onnx"));
    Symbol classifier = Onnx.load(file);
    CompiledFunction gradients = perExampleGradients();
    QuantizedMatrix frozen = QuantizedMatrix.of(draw(64, 256), Quantization.Q4_K);
    return List.of(
        size -> model.chat(List.of(Message.user("the dog ".repeat(size))), OPTIONS),
        size -> model.generateAll(Collections.nCopies(size % 5 + 1, new long[size]), OPTIONS),
        size -> LanguageModel.load(talking, quantised).generate("a ".repeat(size), OPTIONS),
        size -> classify(classifier, size),
        size -> classify(Onnx.load(file), size),
        size -> gradients.call(draw(size, 6)).get(0).toList(),
        size -> fineTune(frozen, size),
        size -> FFT.fft2(draw(size * 4L, 101)).abs().svdvals().toList(),
        Requests::throughText);
  }

  private static NDArray draw(long... shape) {
    return Generator.of(shape[0]).normal(shape);
  }

  private static Path saveClassifier(Path file) throws IOException {
    NDArray x = draw(1, 3, 12, 12);
    NDArray filters = draw(32, 3, 3, 3);
    NDArray weight = draw(10, 32);
    try (Deferred deferred = Deferred.open()) {
      NDArray y = x.conv2d(filters).relu().mean(2, 3).linear(weight).softmax();
      Onnx.save(file, deferred.symbol(Map.of("x", x), Map.of("y", y)));
    }
    return file;
  }

  private static Object classify(Symbol model, int size) {
    return model.run(Map.of("x", draw(size, 3, 12, 12))).get("y").toList();
  }

  private static CompiledFunction perExampleGradients() {
    Operator twice =
        Operator.named("twice")
            .outputs(in -> in)
            .scratch(in -> in)
            .kernel(
                (in, out, scratch) -> {
                  for (long i = 0; i < in.get(0).size(); i++) {
                    out.get(0).setFloat(i, 2 * in.get(0).getFloat(i));
                  }
                })
            .gradient((x, y, dy) -> List.of(dy.get(0).mul(2)))
            .build();
    ArrayFunction shrink =
        in ->
            Control.whileLoop(
                state -> List.of(state.get(0).abs().max().greater(0.5)),
                state -> List.of(state.get(0).mul(0.75).tanh()),
                twice.apply(in));
    ArrayFunction loss = in -> List.of(shrink.apply(in).get(0).square().sum());
    return Transforms.compile(Transforms.vmap(Transforms.grad(loss)));
  }

  private static Object fineTune(QuantizedMatrix frozen, int size) {
    NDArray x = draw(size, 256);
    NDArray head = ND.zeros(DType.BFLOAT16, 2, 64);
    Optimizer optimizer =
        Optimizer.adamW(0.01)
            .schedule(Schedule.cosine(3, 0.1))
            .clipNorm(1)
            .build(Map.of("head", head));
    ArrayFunction layer =
        Transforms.recompute(in -> List.of(in.get(0).linear(frozen).tanh().linear(head)));
    for (int step = 0; step < 3; step++) {
      optimizer.minimize(() -> layer.call(x).get(0).sub(1).square().mean());
    }
    return head.toList();
  }

  private static Object throughText(int size) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    ND.saveText(text, draw(size * 20L, 4));
    return ND.loadText(new ByteArrayInputStream(text.toByteArray())).sum(0).toList();
  }
}
