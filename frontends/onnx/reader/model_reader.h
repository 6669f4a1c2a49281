#pragma once

#include <expected>
#include <string_view>

#include "core/io/frontend.h"

namespace graphlens::onnx {

/// Whether a file that starts so is a binary ModelProto.
Recognition recognise_binary(std::string_view head);

struct BinaryModel {
  Model model;
  std::size_t parsed_nodes = 0;
};

/// Reads a binary ModelProto. The model has no dialect yet.
std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request);

}  // namespace graphlens::onnx
