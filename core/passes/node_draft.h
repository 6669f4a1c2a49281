#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/store.h"

namespace graphlens {

/// A node that can still be changed. It names values as the model did before the rewrite; the rewriter
/// follows forwarded and renamed ones afterwards. The setters chain, and replace an attribute of that name.
class NodeDraft {
 public:
  explicit NodeDraft(Store& store) : store_(&store) {}
  /// A copy of `node`, with the fields that only its frontend knows.
  NodeDraft(Store& store, const Node& node);

  Name name;
  Name op;
  Name domain;
  std::vector<Name> inputs;
  std::vector<Name> outputs;
  std::vector<Attribute> attributes;
  std::vector<Name> control_inputs;
  /// Its `control_inputs` are not used.
  NodeDetails details;
  /// The nodes that this one stands for.
  std::vector<const Node*> origins;

  [[nodiscard]] Name output() const { return outputs.front(); }
  [[nodiscard]] Store& store() const { return *store_; }
  [[nodiscard]] const Attribute* attribute(std::string_view wanted) const {
    return find_attribute(attributes, wanted);
  }

  NodeDraft& set_op(std::string_view new_op, std::string_view new_domain = {});
  NodeDraft& set_integer(std::string_view attribute, std::int64_t value);
  NodeDraft& set_integers(std::string_view attribute, std::span<const std::int64_t> values);
  NodeDraft& set_real(std::string_view attribute, float value);
  NodeDraft& set_reals(std::string_view attribute, std::span<const float> values);
  NodeDraft& set_string(std::string_view attribute, std::string_view value);
  NodeDraft& set_tensor(std::string_view attribute, const Tensor& value);
  /// A new graph, from `Store::add`, or a subgraph of the node that this draft replaces or stands beside.
  NodeDraft& set_graph(std::string_view attribute, const Graph& value);
  NodeDraft& set_flag(std::string_view attribute, bool value);
  NodeDraft& set_strings(std::string_view attribute, std::span<const std::string_view> values);
  NodeDraft& set_dtype(std::string_view attribute, DType value);
  NodeDraft& set_dtypes(std::string_view attribute, std::span<const DType> values);
  // What these values point to must lie in the store.
  NodeDraft& set_shape(std::string_view attribute, const DeclaredType& value);
  NodeDraft& set_description(std::string_view attribute, const Declaration& value);
  NodeDraft& set(const Attribute& attribute);
  NodeDraft& erase(std::string_view attribute);
  /// Where values are ports: names that many outputs after the node.
  NodeDraft& set_output_count(std::size_t count);
  /// Drops the fields that only its frontend knows.
  NodeDraft& forget_encoding();
  /// Adds to `origins`: a fusion names the nodes that it absorbs.
  NodeDraft& from(const Node& origin);

  /// The record. A pass calls this only for the nodes of a new subgraph or function.
  [[nodiscard]] const Node* build() const;

 private:
  template <class T>
  NodeDraft& set_values(std::string_view attribute, AttributeType type, std::span<const T> values);

  Store* store_;
  std::string_view encoded_;
};

}  // namespace graphlens
