#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/ir/attribute.h"
#include "core/ir/declaration.h"
#include "core/ir/name.h"

namespace graphlens {

struct Placement;

/// What a node is to its graph, in formats that say so by nodes and not by the graph's lists.
enum class NodeRole : std::uint8_t {
  plain,
  /// Its first output is fed from outside.
  input,
  /// What it reads are the graph's results.
  output,
  /// Its first output is state that outlives a run, or a handle to it.
  variable,
  /// Its output belongs to a loop's next iteration, so a cycle through it is no fault.
  back_edge,
};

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
  /// Port names and types, in formats that state them on each node and not in an op catalogue. There may be
  /// more or fewer than the node has inputs and outputs. An output's type, if known, is that value's stated
  /// type.
  std::span<const Declaration> input_ports;
  std::span<const Declaration> output_ports;
  std::string_view device;
  /// See core/ir/description.h.
  const Placement* placement = nullptr;
  /// As the file lists them; the graphs themselves are attributes.
  std::span<const Name> subgraph_names;
  /// The first input that the file lists after a control input, where the format forbids that.
  std::optional<std::uint32_t> input_after_control;

  /// Whether `no_details` would do.
  [[nodiscard]] bool empty() const {
    return control_inputs.empty() && overload.empty() && doc.empty() && metadata.empty() &&
           input_ports.empty() && output_ports.empty() && device.empty() && placement == nullptr &&
           subgraph_names.empty() && !input_after_control;
  }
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
  /// Whether an attribute names a function. Set by `Store::add`.
  bool names_functions = false;
  /// Whether an attribute stands for one of a function's. Set by `Store::add`.
  bool has_references = false;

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
