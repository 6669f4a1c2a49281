#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string_view>

#include "frontends/ge/reader/model_reader.h"

/// The two forms of text in which GE dumps a graph.
namespace graphlens::ge {

enum class DumpForm : std::uint8_t { ge_proto, ge_onnx };

/// Nothing unless the text has a mark of one.
std::optional<DumpForm> dump_form_of(std::string_view head);

/// An op whose text is as in the revision before is not parsed again.
std::expected<BinaryModel, ReadError> read_dump(const ReadRequest& request, DumpForm form);

}  // namespace graphlens::ge
