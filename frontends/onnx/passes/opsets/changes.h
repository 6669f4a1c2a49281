#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "frontends/onnx/passes/opsets/conversion.h"

namespace graphlens::onnx::passes {

/// The opsets between which `op_changes` is complete. Older ones are converted from, but not to.
constexpr std::int64_t oldest_target_opset = 7;
constexpr std::int64_t newest_target_opset = 29;

using Adapter = void (*)(const Op&);

/// An opset in which an op came to be written otherwise, or to mean something else. Versions that only allow
/// more dtypes, or add an optional input or attribute, are not listed: the schemas tell of those.
struct OpChange {
  std::int64_t opset;
  std::string_view op;
  /// Into that opset, and out of it to the one before. Null where nothing is to be done.
  Adapter up;
  Adapter down;
};

/// By opset.
std::span<const OpChange> op_changes();

/// Sets the version of a domain in the model, and in each function that imports it.
void import_everywhere(Rewriter& rewriter, std::string_view domain, std::int64_t version);
/// Brings the model to that opset, and returns the nodes that cannot go there. If there are any, the
/// rewriter's result is of no use.
std::vector<Skip> convert_nodes(Rewriter& rewriter, std::int64_t target, bool assumes_nonempty);

}  // namespace graphlens::onnx::passes
