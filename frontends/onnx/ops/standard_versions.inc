// Written by tools/generate_onnx_ops.py from onnx 1.24.0. Do not edit.
constexpr std::int64_t released_ir_version = 14;
constexpr std::array<ReleasedOpset, 5> released_opsets{{
{"", 29},
{"ai.onnx.ml", 5},
{"ai.onnx.preview", 1},
{"ai.onnx.preview.training", 1},
{"ai.onnx.training", 1},
}};
