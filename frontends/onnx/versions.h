#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace graphlens::onnx {

std::int64_t newest_ir_version();
/// Nothing for a domain that ONNX does not define.
std::optional<std::int64_t> newest_opset(std::string_view domain);
/// The newest opset that was released with this IR version.
std::int64_t usual_opset(std::string_view domain, std::int64_t ir_version);
/// The oldest IR version that was released with this opset of the default domain.
std::int64_t ir_version_for(std::int64_t opset);

// A model that states no IR version is read as a recent one.
constexpr bool has_opset_imports(std::int64_t ir_version) { return ir_version <= 0 || ir_version >= 3; }
constexpr bool initializers_must_be_inputs(std::int64_t ir_version) {
  return ir_version > 0 && ir_version < 4;
}

}  // namespace graphlens::onnx
