#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/code.h"
#include "core/ir/attribute.h"
#include "core/ir/declaration.h"
#include "core/types/type.h"

namespace graphlens {

class OpContext;

/// A set of types, shapes aside. The default one is empty.
struct TypeSet {
  /// Every type is a member.
  bool any = false;
  DTypeSet tensors;
  /// Sequences, maps and optionals.
  std::vector<Type> containers;

  /// What is unknown about `type` counts in its favour.
  [[nodiscard]] bool allows(const Type& type) const;
};

/// Ports that share a parameter must have the same type.
struct TypeParameter {
  std::string name;
  TypeSet allowed;
  /// Whether the attribute of this name gives it.
  bool is_attribute = false;
  /// Whether it stands for the types of a variadic port's values, one each.
  bool is_list = false;
  /// The parameters whose promoted type it is, by position.
  std::vector<std::uint32_t> promotes;
};

struct Port {
  std::string name;
  PortKind kind = PortKind::required;
  /// Position in `OpSchema::type_parameters`; nothing if any type will do.
  std::optional<std::uint32_t> type_parameter;
  /// For a variadic port: whether all of its values have one type, and the fewest that it takes.
  bool is_homogeneous = true;
  std::uint32_t least = 1;
  /// What a wrong type here is reported as.
  Code wrong_type = Code::type_mismatch;
  /// For a variadic port: the attribute, an integer or a list, that says how many values it has.
  std::string count_attribute;
  /// How many it has on a node without that attribute.
  std::optional<std::size_t> default_count;
  /// Whether it is a variable itself, and not its value.
  bool is_reference = false;
};

struct AttributeSchema {
  std::string name;
  /// Of kind `undefined` if any type will do.
  AttributeType type;
  bool is_required = false;
  /// The default as a text to show; may be empty.
  std::string default_value;
  /// The default, without a name. One of a tensor or a function holds no value.
  std::optional<Attribute> fallback;
  /// Of an integer, or of a list's length.
  std::optional<std::int64_t> minimum;
  // Each is empty where any value will do.
  DTypeSet allowed_dtypes;
  std::vector<std::string_view> allowed_strings;
  /// Whether one that names a dtype or a function may name none.
  bool may_be_empty = false;
};

/// One version of one op, whatever the format.
struct OpSchema {
  std::string domain;
  std::string name;
  /// 0 in a format whose ops have no versions.
  std::int64_t since_version = 1;
  std::string doc;
  /// Fetches the text on demand, where `doc` would cost too much to fill.
  std::string (*find_doc)(const OpSchema&) = nullptr;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<AttributeSchema> attributes;
  std::vector<TypeParameter> type_parameters;
  /// For ops that gain inputs, attributes and dtypes with no new version: what is not listed is no fault.
  bool is_open = false;
  /// Whether equal inputs give equal outputs, with no other effect.
  bool is_pure = true;
  /// Whether it is meant to stand on constants, as the dequantization of a weight is.
  bool stays_on_constants = false;
  /// Whether attributes that are not listed are no fault, though the op is not open.
  bool takes_any_attribute = false;
  /// Sets the outputs' facts, and reports what the lists above cannot say. It runs only on a node that fits
  /// those lists. Outputs that share a type parameter with an input already have its dtype. May be empty.
  std::function<void(OpContext&)> infer;
  /// Whether an output may be wider than its type parameter, as a sum of products is.
  bool accumulates = false;
  /// If the op is no more than a call: the attribute that names the function.
  std::string callee_attribute;
  /// The roles of its subgraphs, in a format that lists them by position.
  std::vector<std::string> subgraphs;
  /// Of an op that a user declared for one format: that dialect's name.
  std::string format;

  [[nodiscard]] std::string documentation() const { return find_doc != nullptr ? find_doc(*this) : doc; }
  /// Null past the last port. For a schema in which only the last may be variadic; see `port_at`.
  [[nodiscard]] const Port* input_port(std::size_t slot) const;
  [[nodiscard]] const Port* output_port(std::size_t slot) const;
  [[nodiscard]] const AttributeSchema* attribute(std::string_view wanted) const;
};

/// "Conv-11"; the name alone if ops have no versions.
std::string label_of(const OpSchema& schema);

/// A longer list of ports is a fault, and makes no values.
constexpr std::size_t most_ports = 1U << 16U;

/// How many values the port has on a node with these attributes. Nothing if no attribute tells, or if that is
/// unbound, of the wrong kind, negative or above `most_ports`.
std::optional<std::size_t> port_size(const Port& port, std::span<const Attribute> attributes);

struct PortSlot {
  /// Null past the last port, and where the attributes do not say.
  const Port* port = nullptr;
  /// Among the values of a variadic port.
  std::size_t position = 0;
};

/// The port of one of a node's `count` inputs or outputs. One variadic port may do without an attribute to
/// count it: it takes what the others leave. If `count` is not given, it takes all the rest.
PortSlot port_at(std::span<const Port> ports, std::span<const Attribute> attributes, std::size_t slot,
                 std::optional<std::size_t> count = std::nullopt);

/// Fills in the port of each of a node's slots: by the names of the `stated` ports if all are known ("x2" is
/// a value of the variadic port "x"), and else by position.
void bind_ports(std::span<const Port> ports, std::span<const Declaration> stated,
                std::span<const Attribute> attributes, std::span<PortSlot> bound);

}  // namespace graphlens
