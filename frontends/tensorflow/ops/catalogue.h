#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/attribute.h"

/// The ops that TensorFlow registers.
namespace graphlens::tensorflow {

struct AttrDef {
  std::string_view name;
  AttributeType type;
  bool is_required = false;
  /// Of an integer, or of a list's length.
  std::optional<std::int64_t> minimum;
  /// Each is empty where any value will do.
  DTypeSet allowed_dtypes;
  std::vector<std::string_view> allowed_strings;
  /// The default, without a name. One of a tensor or a function holds no value.
  std::optional<Attribute> fallback;
};

/// A port: one tensor, or a list of them.
struct ArgDef {
  std::string_view name;
  /// Unknown where `type_attribute` gives it.
  DType dtype = DType::unknown;
  /// A dtype, or a list of them that makes the port a list.
  const AttrDef* type_attribute = nullptr;
  /// Makes the port a list of that many tensors.
  const AttrDef* number_attribute = nullptr;
  /// Whether it is a variable itself, and not its value.
  bool is_reference = false;

  [[nodiscard]] bool is_list() const {
    return number_attribute != nullptr || (type_attribute != nullptr && type_attribute->type.is_list);
  }
};

struct OpDef {
  std::string_view name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attributes;
  bool is_stateful = false;
  /// The first version of GraphDef that may not use it, or 0; and the op to use then, if there is one.
  std::int64_t removed_in = 0;
  std::string_view replacement;

  [[nodiscard]] const AttrDef* attribute(std::string_view wanted) const;
};

/// Null if there is no such op. An op is parsed when first asked for, and lives as long as the program.
/// It is a binary search, so a caller with many nodes keeps the answer for each op.
const OpDef* find_op_def(std::string_view name);
std::vector<std::string_view> op_names();
/// The version of TensorFlow that the catalogue was taken from.
std::string_view catalogue_release();

/// What a node with these attributes has for it: its own, or else the default, or else null.
const Attribute* value_of(const AttrDef& def, std::span<const Attribute> attributes);

/// A longer list of ports is a fault, and makes no values.
constexpr std::size_t most_ports = 1U << 16U;

/// How many tensors the port has on a node with these attributes. Nothing if the attribute that tells is
/// missing, unbound, of the wrong kind, negative or above `most_ports`.
std::optional<std::size_t> port_size(const ArgDef& port, std::span<const Attribute> attributes);
/// Of all these ports: `tensor_count(def.outputs, attributes)` is a node's number of outputs.
std::optional<std::size_t> tensor_count(std::span<const ArgDef> ports, std::span<const Attribute> attributes);

/// One tensor of one port; `port` is null if there is none.
struct PortPlace {
  const ArgDef* port = nullptr;
  std::size_t position = 0;
};

/// A slot's "port:position", as a function's body spells it.
PortPlace place_of(std::span<const ArgDef> ports, std::span<const Attribute> attributes, std::size_t slot);
/// The other way round.
std::optional<std::size_t> slot_of(std::span<const ArgDef> ports, std::span<const Attribute> attributes,
                                   std::string_view port, std::size_t position);

}  // namespace graphlens::tensorflow
