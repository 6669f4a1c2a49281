#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ops/schema.h"

/// The ops that TensorFlow registers.
namespace graphlens::tensorflow {

/// A schema without a rule, and what else TensorFlow says of the op.
struct OpDef : OpSchema {
  bool is_stateful = false;
  /// The first version of GraphDef that may not use it, or 0; and the op to use then, if there is one.
  std::int64_t removed_in = 0;
  std::string_view replacement;
};

/// Null if there is no such op. An op is parsed when first asked for, and lives as long as the program.
/// It is a binary search, so a caller with many nodes keeps the answer for each op.
const OpDef* find_op_def(std::string_view name);
std::vector<std::string_view> op_names();
/// The version of TensorFlow that the catalogue was taken from.
std::string_view catalogue_release();

/// What a node with these attributes has for it: its own, or else the default, or else null.
const Attribute* value_of(const AttributeSchema& def, std::span<const Attribute> attributes);

/// The `port_size` of all these ports: `tensor_count(def.outputs, attributes)` is a node's number of outputs.
std::optional<std::size_t> tensor_count(std::span<const Port> ports, std::span<const Attribute> attributes);

/// The slot of "port:position", as a function's body spells it.
std::optional<std::size_t> slot_of(std::span<const Port> ports, std::span<const Attribute> attributes,
                                   std::string_view port, std::size_t position);

}  // namespace graphlens::tensorflow
