"""Writes reference.json: what PyTorch and transformers make of the examples' two models.

./dev test-models compares Tenure with it. Run this again only to change the texts.
"""

import json
from pathlib import Path

import torch
import transformers
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
DISTIL_GPT2 = "distilbert/distilgpt2"

# The first is also the query of the search. The last has more tokens than tokenizer.json keeps.
SENTENCES = [
    "How do I stop my program from running out of memory?",
    "The cat sleeps on the warm windowsill.",
    "Free each buffer as soon as you have finished with it.",
    "Yes",
    "Crème brûlée costs 7 € in 東京 🙂",
    "Interest rates rose again in the spring, and fewer houses were sold.",
    " ".join(f"Step {step} of the recipe adds another spoonful of flour." for step in range(20)),
]

# Each with the number of tokens to generate.
SMOL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [("What is the capital of France?", 30), ("Write a story about a café in 東京 🙂", 250)]
PROMPTS = [
    ("The history of computing begins with", 140),
    ("A", 20),
    ("日本語の文章を書きます。日本語の", 24),
    ("Thank you for reading. All rights reserved.", 40),
]

Case = dict[str, object]


def embeddings() -> list[Case]:
    """Pools as the model's card says: the mean over the real tokens, scaled to unit length."""
    tokenizer = AutoTokenizer.from_pretrained(MINI_LM)
    batch = tokenizer(SENTENCES, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(MINI_LM)(**batch).last_hidden_state
    mask = batch["attention_mask"].unsqueeze(-1)
    vectors = torch.nn.functional.normalize((states * mask).sum(1) / mask.sum(1))
    return [
        {
            "text": text,
            "tokens": tokenizer(text)["input_ids"],
            "embedding": [round(value, 7) for value in vector],
        }
        for text, vector in zip(SENTENCES, vectors.tolist(), strict=True)
    ]


def continuations() -> list[Case]:
    """Decodes greedily. The token that ends a text is left out."""
    tokenizer = AutoTokenizer.from_pretrained(DISTIL_GPT2)
    model = AutoModelForCausalLM.from_pretrained(DISTIL_GPT2)
    end = tokenizer.eos_token_id
    cases: list[Case] = []
    for prompt, count in PROMPTS:
        inputs = tokenizer(prompt, return_tensors="pt")
        output = model.generate(**inputs, max_new_tokens=count, do_sample=False, pad_token_id=end)
        length = inputs["input_ids"].shape[1]
        tokens = [token for token in output[0, length:].tolist() if token != end]
        text = tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        cases.append({"prompt": prompt, "count": count, "tokens": tokens, "text": text})
    return cases


def chats() -> list[Case]:
    """Answers greedily, in float32. The token that ends a turn is kept."""
    tokenizer = AutoTokenizer.from_pretrained(SMOL_LM)
    model = AutoModelForCausalLM.from_pretrained(SMOL_LM, dtype=torch.float32)
    cases: list[Case] = []
    for prompt, count in QUESTIONS:
        messages = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )
        output = model.generate(**inputs, max_new_tokens=count, do_sample=False)
        tokens = output[0, inputs["input_ids"].shape[1] :].tolist()
        text = tokenizer.decode(tokens, skip_special_tokens=True)
        cases.append({"prompt": prompt, "count": count, "tokens": tokens, "text": text})
    return cases


def main() -> None:
    with torch.inference_mode():
        sections = {"embeddings": embeddings(), "continuations": continuations(), "chats": chats()}
    source = f"PyTorch {torch.__version__}, transformers {transformers.__version__}"
    # A line for each case keeps the file short and its diffs readable.
    parts = [f'"source": "{source}"']
    for name, cases in sections.items():
        lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
        parts.append(f'"{name}": [\n{lines}\n]')
    text = "{\n" + ",\n".join(parts) + "\n}\n"
    Path(__file__).with_name("reference.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
