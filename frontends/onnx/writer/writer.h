#pragma once

#include <cstdint>
#include <limits>

#include "core/io/writer.h"

namespace graphlens::onnx {

class ModelWriter final : public Writer {
 public:
  /// Past `largest_file`, weights move to a file of their own. The default is all that protobuf can read.
  explicit ModelWriter(std::uint64_t largest_file = std::numeric_limits<std::int32_t>::max())
      : largest_file_(largest_file) {}

  [[nodiscard]] WriteResult write(const Model& model, const WriteRequest& request) const override;

 private:
  std::uint64_t largest_file_;
};

/// The model in the form of text that it was read from, with its weights where they are. Empty if that form
/// cannot hold it.
std::string text_in_place_of(const Model& model, std::string_view original);

}  // namespace graphlens::onnx
