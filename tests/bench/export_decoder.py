"""Exports a language model with its cache: `python export_decoder.py NAME OUTPUT`. It needs PyTorch."""

import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache


class Decoder(torch.nn.Module):
    """One step, with the keys and values of each layer as plain inputs and outputs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any, mask: Any, past: list[Any]) -> list[Any]:
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = self.model(input_ids=tokens, attention_mask=mask, past_key_values=cache).logits
        return [logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))]


def export(name: str, output: str) -> None:
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    config = model.config
    parts = [f"{layer}.{part}" for layer in range(config.num_hidden_layers) for part in ("key", "value")]
    past = [torch.zeros(2, config.num_key_value_heads, 5, config.head_dim) for _ in parts]
    torch.onnx.export(
        Decoder(model).eval(),
        (torch.ones(2, 3, dtype=torch.int64), torch.ones(2, 8, dtype=torch.int64), past),
        output,
        input_names=["input_ids", "attention_mask", *(f"past.{part}" for part in parts)],
        output_names=["logits", *(f"present.{part}" for part in parts)],
        dynamic_shapes=(
            {0: "batch", 1: "sequence"},
            {0: "batch", 1: "total"},
            [{0: "batch", 2: "past"} for _ in parts],
        ),
        external_data=True,
    )


export(*sys.argv[1:])
