"""Writes what transformers, tokenizers and sentencepiece give for tiny models, for the tests of tenure-text.

A model's weights follow from their names, so only its settings and its logits are kept.
"""

import io
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import tokenizers
import torch
import transformers
from tokenizers import (
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

HERE = Path(__file__).parent
TOKENS = [(7 * n * n + 3) % 50 for n in range(14)]
SIZES = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 600}
LLAMA_3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 150}
MODELS: dict[str, dict[str, Any]] = {
    "llama2": {"model_type": "llama", "num_key_value_heads": 4, "rms_norm_eps": 1e-3},
    "llama3": {
        "model_type": "llama",
        "rope_theta": 500.0,
        "rope_scaling": LLAMA_3 | {"original_max_position_embeddings": 64},
    },
    "smollm2": {"model_type": "llama", "tie_word_embeddings": True, "rope_theta": 100000},
    "biased": {
        "model_type": "llama",
        "attention_bias": True,
        "mlp_bias": True,
        "rope_scaling": {"type": "linear", "factor": 2.0},
    },
    "mistral": {"model_type": "mistral", "sliding_window": 5, "head_dim": 16},
    "qwen2": {"model_type": "qwen2", "rope_scaling": YARN},
    "qwen2-sliding": {
        "model_type": "qwen2",
        "use_sliding_window": True,
        "sliding_window": 3,
        "max_window_layers": 1,
    },
    "qwen3": {
        "model_type": "qwen3",
        "head_dim": 24,
        "rope_parameters": {"rope_type": "default", "rope_theta": 50.0},
    },
}

CORPUS = [
    "The quick brown fox doesn't jump over 12345 lazy dogs, and they're glad of it.",
    "Arrays have shapes, and the shapes of arrays have axes.\n\n  Indented   lines end here.",
    "Café naïve 2024 100 3.14 THE CamelCase theWord",
] * 3
TEXTS = [
    "",
    "the shapes",
    " They'RE  over\r\n\n 1234567 dogs!\t",
    "cafe\u0301 日本語 👩‍👩‍👧 x",
    "CamelCASEword/\n100",
]
SPECIAL = ["<|begin|>", "<|im_start|>", "<|im_end|>"]
WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"

# It uses what real templates do: Python's methods, slices, namespaces, JSON and blocks on lines of their own.
TEMPLATE = """{{- bos_token }}
{%- set state = namespace(turns=0) %}
{% if tools %}
  {% for tool in tools %}
{{ tool | tojson }}
  {% endfor %}
{% endif %}
{% for message in messages[::-1] if message.role == 'user' %}{% set state.turns = state.turns + 1 %}{% endfor %}
{% for message in messages %}
  {% if not message.role.startswith(('user', 'system', 'assistant')) %}{{ raise_exception('No such role') }}{% endif %}
<|im_start|>{{ message.role }} {{ state.turns }}
{{ message['content'].split('</think>')[-1].strip() }}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}<|im_start|>assistant{% if enable_thinking is false %} quick{% endif %}{% endif %}"""
MESSAGES = [
    ("system", " Be brief. "),
    ("user", "Is a < b?\n"),
    ("assistant", "hm</think> It's 日本"),
    ("user", "<"),
]
VARIABLES: list[dict[str, Any]] = [
    {},
    {"add_generation_prompt": False},
    {
        "enable_thinking": False,
        "tools": [{"name": "f<é>'s\\u003c", "arguments": {"z": 1, "a": [True, None]}}],
    },
]


def weights(name: str, shape: tuple[int, ...]) -> torch.Tensor:
    """As `TinyModel.weights` in Java."""
    n = np.arange(np.prod(shape), dtype=np.int64) + zlib.crc32(name.encode()) % 1000
    values = (n * n % 10007 * n % 10007 % 129 - 64) / 256 + ("norm" in name)
    return torch.tensor(values.reshape(shape), dtype=torch.float32)


def model(settings: dict[str, Any]) -> dict[str, Any]:
    config = SIZES | settings
    network = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(**json.loads(json.dumps(config))),
        attn_implementation="eager",
    ).eval()
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.copy_(weights(name, tuple(parameter.shape)))
        logits = network(torch.tensor([TOKENS])).logits[0]
    shapes = {name: list(parameter.shape) for name, parameter in network.named_parameters()}
    frequencies = network.model.rotary_emb.inv_freq.tolist()
    return {
        "config": config,
        "shapes": shapes,
        "frequencies": frequencies,
        "logits": logits[:, :8].double().round(decimals=6).flatten().tolist(),
    }


def byte_level(family: str) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(ignore_merges=family == "llama-bpe"))
    first = {
        "smollm": pre_tokenizers.Digits(individual_digits=True),
        "llama-bpe": pre_tokenizers.Split(Regex(WORDS % r"\p{N}{1,3}"), "isolated"),
        "qwen2": pre_tokenizers.Split(Regex(WORDS % r"\p{N}"), "isolated"),
    }[family]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [first, pre_tokenizers.ByteLevel(False, use_regex=family == "smollm")]
    )
    tokenizer.decoder = decoders.ByteLevel()
    if family == "qwen2":
        tokenizer.normalizer = normalizers.NFC()
    if family == "llama-bpe":
        tokenizer.post_processor = processors.TemplateProcessing(
            "<|begin|> $A", special_tokens=[("<|begin|>", 0)]
        )
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        CORPUS,
        trainers.BpeTrainer(
            vocab_size=350, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
        ),
    )
    return tokenizer


def word_piece() -> Tokenizer:
    """Its file asks for padding and truncation, which are not applied."""
    words = [
        "[UNK]",
        "[PAD]",
        "[CLS]",
        "[SEP]",
        "the",
        "they",
        "shape",
        "dog",
        "##s",
        "cafe",
        "over",
        "日",
        "'",
        "!",
    ]
    tokenizer = Tokenizer(
        models.WordPiece({word: n for n, word in enumerate(words)}, unk_token="[UNK]")
    )
    tokenizer.add_special_tokens(words[:4])
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.BertNormalizer(),
        pre_tokenizers.BertPreTokenizer(),
    )
    tokenizer.post_processor, tokenizer.decoder = (
        processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2)),
        decoders.WordPiece(),
    )
    tokenizer.enable_padding(length=30, pad_id=1)
    tokenizer.enable_truncation(3)
    return tokenizer


def described(tokenizer: Tokenizer) -> dict[str, Any]:
    def encoded(text: str) -> dict[str, Any]:
        found = tokenizer.encode(text)
        starts, ends = (
            [len(text[: span[side]].encode("utf-16-le")) // 2 for span in found.offsets]
            for side in (0, 1)
        )
        return {
            "ids": found.ids,
            "starts": starts,
            "ends": ends,
            "decoded": tokenizer.decode(found.ids),
        }

    file = json.loads(tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(9)
    pair = tokenizer.encode(TEXTS[2], TEXTS[1])
    tokenizer.no_truncation()
    return {
        "file": file,
        "texts": [encoded(text) for text in TEXTS],
        "pair": {"ids": pair.ids, "types": pair.type_ids},
    }


def sentence_piece() -> dict[str, Any]:
    """Trained as Llama 2's was, and described as GGUF describes that."""
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=trained,
        model_type="bpe",
        vocab_size=380,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        split_digits=True,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    every = range(pieces.vocab_size())
    return {
        "tokens": [pieces.id_to_piece(n) for n in every],
        "scores": [pieces.get_score(n) for n in every],
        "types": [
            2
            if pieces.is_unknown(n)
            else 3
            if pieces.is_control(n)
            else 6
            if pieces.is_byte(n)
            else 1
            for n in every
        ],
        "ids": [pieces.encode(text, add_bos=True) for text in TEXTS],
    }


def chats(tokenizer: Tokenizer) -> dict[str, Any]:
    fast = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token=SPECIAL[0], chat_template=TEMPLATE
    )
    messages = [{"role": role, "content": content} for role, content in MESSAGES]
    prompts = [
        fast.apply_chat_template(
            messages, return_dict=False, **({"add_generation_prompt": True} | more)
        )
        for more in VARIABLES
    ]
    return {"template": TEMPLATE, "messages": messages, "variables": VARIABLES, "prompts": prompts}


def main() -> None:
    families = {family: byte_level(family) for family in ("smollm", "llama-bpe", "qwen2")} | {
        "bert": word_piece()
    }
    entries = {
        "source": f"transformers {transformers.__version__}, tokenizers {tokenizers.__version__}",
        "tokens": TOKENS,
        "texts": TEXTS,
        "chat": chats(families["llama-bpe"]),
        "sentencepiece": sentence_piece(),
        **{f"tokenizer {name}": described(tokenizer) for name, tokenizer in families.items()},
        **{f"model {name}": model(settings) for name, settings in MODELS.items()},
    }
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in entries.items()
    )
    (HERE / "reference.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
