#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ir/node.h"
#include "frontends/tensorflow/ops/catalogue.h"

namespace graphlens::tensorflow {

/// The output ports of the ops that one model may use: TensorFlow's, and the functions of its library.
/// A file does not list a node's outputs, and a function's body refers to them by their ports' names.
class OutputTable {
 public:
  /// Takes an OpDef, whose bytes must outlive the table. Add all before asking for any.
  void add_function(std::string_view signature);

  /// Null if the op is neither.
  const std::vector<Port>* ports_of(const Node& node);
  /// Nothing unless the op is known and the node's attributes tell.
  std::optional<std::size_t> count(const Node& node, std::span<const Attribute> attributes);
  /// The same, but nothing for a function. It may be asked before they are added.
  std::optional<std::size_t> count_of_registered(const Node& node, std::span<const Attribute> attributes);

 private:
  const OpDef* registered(Name op);

  std::unordered_map<std::uint32_t, const OpDef*> registered_;
  std::unordered_map<std::string_view, std::vector<Port>> functions_;
};

}  // namespace graphlens::tensorflow
