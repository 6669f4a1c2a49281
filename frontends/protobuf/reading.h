#pragma once

#include <cstdint>
#include <string_view>

#include "core/io/frontend.h"
#include "frontends/protobuf/file_walker.h"

/// What the readers of all formats do alike.
namespace graphlens::proto {

/// A fork keeps the records that saves have replaced. Once they outweigh the rest, the model is better read
/// afresh, and this gives null.
const Model* worth_reusing(const Model* previous);

ReadError cut_off_error(const CutOff& cut, std::uint64_t file_size);

/// `kind` is what the file should have been: "ONNX model". `position` is where the record starts.
ReadError damage_error(const Malformed& malformed, std::string_view kind, std::uint64_t position);

}  // namespace graphlens::proto
