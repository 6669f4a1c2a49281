#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ir/attribute.h"
#include "core/ir/declaration.h"
#include "core/ir/name.h"

namespace graphlens {

struct Property {
  std::string_view key;
  std::string_view value;
};

/// What few nodes have.
struct NodeDetails {
  /// Names of the nodes of the same graph that must run first.
  std::span<const Name> control_inputs;
  /// Picks among functions of one name.
  Name overload;
  std::string_view doc;
  std::span<const Property> metadata;
  /// Port names and types, in formats that state them on each node and not in an op catalogue.
  std::span<const Declaration> input_ports;
  std::span<const Declaration> output_ports;
};

inline constexpr NodeDetails no_details;

/// An immutable record that knows neither its place nor its neighbours: it refers to values by name,
/// and `Index` resolves them. So revisions and previews share a node, and an equal pointer means "unchanged".
struct Node {
  Name name;
  Name op;
  /// Empty for the format's default domain.
  Name domain;
  /// An absent optional input or output keeps its slot, with the empty name.
  std::span<const Name> inputs;
  std::span<const Name> outputs;
  std::span<const Attribute> attributes;
  const NodeDetails* details = &no_details;
  /// The record as the frontend read it, less large payloads. Opaque to core: it lets a reader see that a
  /// record is unchanged, and a writer keep the fields that the IR does not model. Empty in a record that was
  /// not read.
  std::string_view encoded;
  /// Dense among all nodes of a store; set by `Store::add`.
  std::uint32_t serial = 0;
  /// Set by `Store::add`.
  bool has_subgraphs = false;

  [[nodiscard]] const Attribute* attribute(std::string_view wanted) const {
    return find_attribute(attributes, wanted);
  }

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view wanted) const {
    const Attribute* found = attribute(wanted);
    if (found == nullptr || found->integers().size() != 1) return std::nullopt;
    return found->integers().front();
  }
};

}  // namespace graphlens
