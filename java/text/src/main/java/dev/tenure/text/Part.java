package dev.tenure.text;

/** The layers that have weights, with their names in Hugging Face's files and in GGUF. */
enum Part {
  EMBEDDING("model.embed_tokens", "token_embd"),
  ATTENTION_NORM("model.layers.%d.input_layernorm", "blk.%d.attn_norm"),
  QUERY("model.layers.%d.self_attn.q_proj", "blk.%d.attn_q"),
  KEY("model.layers.%d.self_attn.k_proj", "blk.%d.attn_k"),
  VALUE("model.layers.%d.self_attn.v_proj", "blk.%d.attn_v"),
  QUERY_NORM("model.layers.%d.self_attn.q_norm", "blk.%d.attn_q_norm"),
  KEY_NORM("model.layers.%d.self_attn.k_norm", "blk.%d.attn_k_norm"),
  ATTENTION_OUTPUT("model.layers.%d.self_attn.o_proj", "blk.%d.attn_output"),
  HIDDEN_NORM("model.layers.%d.post_attention_layernorm", "blk.%d.ffn_norm"),
  GATE("model.layers.%d.mlp.gate_proj", "blk.%d.ffn_gate"),
  UP("model.layers.%d.mlp.up_proj", "blk.%d.ffn_up"),
  DOWN("model.layers.%d.mlp.down_proj", "blk.%d.ffn_down"),
  OUTPUT_NORM("model.norm", "output_norm"),
  OUTPUT("lm_head", "output");

  private final String inFolder;
  private final String inGguf;

  Part(String inFolder, String inGguf) {
    this.inFolder = inFolder;
    this.inGguf = inGguf;
  }

  String name(int layer, boolean isGguf) {
    return (isGguf ? inGguf : inFolder).replace("%d", Integer.toString(layer));
  }
}
