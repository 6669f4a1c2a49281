"""Exports a small text classifier, whose two limits only show at other input sizes."""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(16, 4)
        self.positions = nn.Embedding(32, 4)
        self.mix = nn.Linear(4, 16)
        self.score = nn.Linear(8, 2)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        length = tokens.shape[1]
        x = self.words(tokens) + self.positions(torch.arange(length))
        x = nn.functional.gelu(self.mix(x))
        heads = x.view(len(tokens), length, 2, 8)
        scores: torch.Tensor = self.score(heads.mean(dim=(1, 2)))
        return scores


torch.manual_seed(0)
torch.onnx.export(
    Classifier().eval(),
    (torch.zeros(1, 12, dtype=torch.int64),),
    "net.onnx",
    input_names=["tokens"],
    output_names=["scores"],
    dynamic_axes={"tokens": {0: "batch", 1: "sequence"}, "scores": {0: "batch"}},
    opset_version=20,
    dynamo=False,
)
