#pragma once

#include <string_view>

#include "core/ir/node.h"

namespace graphlens {

/// How a format connects its nodes. The defaults are ONNX's.
struct WiringRules {
  /// Whether values are named after their nodes (core/ir/port_name.h). Only `Index` reads this.
  bool values_are_ports = false;
  /// Whether a graph lists its inputs and its outputs. Otherwise nodes may have those roles, and a graph need
  /// not state any output.
  bool lists_inputs_and_outputs = true;
  /// Whether a node may leave out the last outputs of its op, if nothing reads them.
  bool omits_unread_outputs = false;
  bool nodes_must_be_sorted = true;
  bool subgraphs_see_outer_values = true;
  /// Whether ops and functions belong to domains, which a model and each function import at a version.
  bool has_opsets = true;
  /// Whether an output has the type that its port declares, whatever a rule infers.
  bool stated_types_hold = false;
  /// Whether a function runs when it is called, and is not expanded in place. It may then call itself, and a
  /// call must pass each input, with the declared dtype.
  bool functions_are_called = false;
  /// An attribute whose name starts so belongs to a runtime or a tool, and not to the op.
  std::string_view private_prefix = "__";

  /// Of a format in which edges name nodes.
  static constexpr WiringRules of_named_nodes() {
    return {.values_are_ports = true,
            .lists_inputs_and_outputs = false,
            .omits_unread_outputs = true,
            .nodes_must_be_sorted = false,
            .subgraphs_see_outer_values = false,
            .has_opsets = false,
            .functions_are_called = true,
            .private_prefix = "_"};
  }
};

/// The part of a `Dialect` that the index needs.
class Wiring {
 public:
  virtual ~Wiring() = default;

  [[nodiscard]] virtual WiringRules wiring_rules() const = 0;
  /// Whether the op does nothing but yield a tensor that is stored in it.
  [[nodiscard]] virtual bool is_literal(const Node& node) const = 0;
  [[nodiscard]] virtual NodeRole role_of(std::string_view /*op*/) const { return NodeRole::plain; }
};

}  // namespace graphlens
