#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/code.h"
#include "core/ir/attribute.h"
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
};

enum class PortKind : std::uint8_t { required, optional, variadic };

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
};

struct AttributeSchema {
  std::string name;
  /// Of kind `undefined` if any type will do.
  AttributeType type;
  bool is_required = false;
};

/// One version of one op, whatever the format.
struct OpSchema {
  std::string domain;
  std::string name;
  std::int64_t since_version = 1;
  std::string doc;
  /// Only the last port may be variadic.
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

  /// Null past the last port.
  [[nodiscard]] const Port* input_port(std::size_t slot) const;
  [[nodiscard]] const Port* output_port(std::size_t slot) const;
  [[nodiscard]] const AttributeSchema* attribute(std::string_view wanted) const;
};

}  // namespace graphlens
