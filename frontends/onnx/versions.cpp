#include "frontends/onnx/versions.h"

#include <algorithm>
#include <array>

namespace graphlens::onnx {
namespace {

struct ReleasedOpset {
  std::string_view domain;
  std::int64_t version;
};

#include "frontends/onnx/ops/standard_versions.inc"

}  // namespace

std::int64_t newest_ir_version() { return released_ir_version; }

std::optional<std::int64_t> newest_opset(std::string_view domain) {
  const auto* found = std::ranges::find(released_opsets, domain, &ReleasedOpset::domain);
  return found != released_opsets.end() ? std::optional(found->version) : std::nullopt;
}

std::int64_t usual_opset(std::string_view domain, std::int64_t ir_version) {
  // From IR version 3 on.
  constexpr std::array default_opsets{8, 9, 10, 11, 14, 18, 20, 22, 23, 24, 27, 29};
  constexpr std::array ml_opsets{1, 1, 1, 2, 2, 3, 3, 3, 3, 3};
  const auto position = static_cast<std::size_t>(ir_version) - 3;
  if (domain == "ai.onnx.ml") return position < ml_opsets.size() ? ml_opsets[position] : ml_opsets.back();
  if (!domain.empty()) return 1;
  return position < default_opsets.size() ? default_opsets[position] : default_opsets.back();
}

std::int64_t ir_version_for(std::int64_t opset) {
  std::int64_t version = 3;
  while (version < newest_ir_version() && usual_opset({}, version) < opset) ++version;
  return version;
}

}  // namespace graphlens::onnx
