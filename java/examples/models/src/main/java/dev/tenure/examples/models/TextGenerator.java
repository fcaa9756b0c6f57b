package dev.tenure.examples.models;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.io.IOException;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * Continues a text with GPT-2, always by the likeliest token.
 *
 * <p>Only attention depends on the length of the text, so it alone runs eagerly: compiled, it would
 * need a new plan for every token. What lies between is traced once for prompts of any length, and
 * the cache is never copied or padded.
 */
public final class TextGenerator {
  /** The model that this was written for. Other GPT-2s work too. */
  public static final String DISTIL_GPT2 = "distilbert/distilgpt2";

  private record CompiledBlock(CompiledFunction beforeAttention, CompiledFunction afterAttention) {}

  private final Gpt2 model;
  private final List<CompiledBlock> blocks;
  private final CompiledFunction likeliest;

  private TextGenerator(Gpt2 model) {
    this.model = model;
    this.blocks = model.blocks().stream().map(TextGenerator::compileBlock).toList();
    this.likeliest = Transforms.compile(in -> List.of(model.logits(in.get(0)).argmax()));
  }

  /** Loads a model, whose memory belongs to the current scope. */
  public static TextGenerator load(ModelFiles files) throws IOException {
    return new TextGenerator(Gpt2.load(files));
  }

  private static CompiledBlock compileBlock(Gpt2.Block block) {
    return new CompiledBlock(
        Transforms.compileShapeless(in -> block.beforeAttention(in.get(0))),
        Transforms.compileShapeless(in -> List.of(block.afterAttention(in.get(0), in.get(1)))));
  }

  /** Returns how often its compiled parts have been traced. */
  long traces() {
    return likeliest.traceCount()
        + blocks.stream()
            .mapToLong(
                block -> block.beforeAttention.traceCount() + block.afterAttention.traceCount())
            .sum();
  }

  /**
   * Returns the {@code count} tokens that follow a prompt, or fewer if the model ends the text. The
   * listener gets each one as soon as it is known.
   */
  public long[] generate(long[] prompt, int count, LongConsumer listener) {
    check(prompt, count);
    LongStream.Builder generated = LongStream.builder();
    try (ResourceScope scope = ResourceScope.open("text");
        Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build(), "token")) {
      List<KeyValueCache> caches = newCaches(prompt.length + count);
      long[] unread = prompt;
      for (int i = 0, position = 0; i < count; i++) {
        long token;
        try (ResourceScope cycle = workspace.enter()) {
          token = next(unread, position, caches);
        }
        if (token == model.endOfText()) {
          break;
        }
        generated.add(token);
        listener.accept(token);
        position += unread.length;
        unread = new long[] {token};
      }
    }
    return generated.build().toArray();
  }

  /** Reads tokens that the caches do not hold yet, and returns the one that follows them. */
  private long next(long[] tokens, int position, List<KeyValueCache> caches) {
    NDArray x = model.embed(ND.array(tokens), position);
    for (int i = 0; i < blocks.size(); i++) {
      List<NDArray> qkv = blocks.get(i).beforeAttention().call(x);
      NDArray attended = caches.get(i).attend(qkv.get(0), qkv.get(1), qkv.get(2));
      x = blocks.get(i).afterAttention().call(x, attended).get(0);
    }
    return likeliest.call(x.get("-1:")).get(0).toLong();
  }

  private List<KeyValueCache> newCaches(int capacity) {
    long width = model.words().dim(1);
    return model.blocks().stream()
        .map(block -> new KeyValueCache(block.heads(), capacity, width / block.heads()))
        .toList();
  }

  private void check(long[] prompt, int count) {
    if (prompt.length == 0) {
      throw new IllegalArgumentException("the prompt is empty");
    }
    if (count < 0) {
      throw new IllegalArgumentException("cannot generate " + count + " tokens");
    }
    long context = model.positions().dim(0);
    if (count > context - prompt.length) {
      throw new IllegalArgumentException(
          "the prompt's %d tokens and %d more exceed the model's %d. Shorten it, or ask for fewer."
              .formatted(prompt.length, count, context));
    }
    Vocabulary.check(prompt, model.words().dim(0));
  }
}
