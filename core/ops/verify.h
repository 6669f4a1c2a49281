#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/ops/context.h"

namespace graphlens {

class Dialect;

/// Where formats differ in how a node must fit its schema.
struct Conventions {
  enum class Rigor : std::uint8_t {
    full,
    /// A compiler has chosen the node's kernel, which may differ from its op: only the inputs' dtypes are
    /// checked, a misfit is a warning, and the op's rule does not run.
    lenient,
    none,
  };
  struct Explanation {
    std::string cause;
    std::string help;
  };

  Rigor rigor = Rigor::full;
  /// Whether a node states the names and dtypes of its ports. Its attributes are then the format's to check.
  bool describes_ports = false;
  Severity unknown_attribute = Severity::error;
  Explanation (*explain_unknown_attribute)(const OpContext& op, std::string_view name) = nullptr;
  /// For an integer attribute that gives a type parameter.
  DType (*dtype_numbered)(std::int64_t number) = nullptr;
};

/// Reports every way in which the node breaks its schema, and gives the outputs their dtypes. If its ports
/// and attributes fit, runs the schema's rule.
void verify_and_infer(OpContext& op, const Dialect& dialect);

}  // namespace graphlens
