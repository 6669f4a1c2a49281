#include "core/index/index.h"

#include <atomic>
#include <numeric>

#include "core/index/index_builder.h"
#include "core/index/index_patcher.h"

namespace graphlens {
namespace {

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> count;
  return ++count;
}

}  // namespace

Index::Index(const Model& model, const Wiring& wiring, const Index* earlier)
    : model_(&model), wiring_(&wiring), rules_(wiring.wiring_rules()), serial_(next_serial()) {
  if (earlier != nullptr && IndexPatcher(*this, *earlier).patch()) {
    patched_from_ = earlier->serial_;
  } else {
    IndexBuilder(*this).build();
  }
}

std::span<const Use> Index::uses(ValueId id) const {
  const Lookups& tables = lookups();
  const std::uint32_t first = tables.first_use[id.index()];
  return std::span(tables.uses).subspan(first, tables.first_use[id.index() + 1] - first);
}

GraphId Index::body_of(const Function& function) const {
  return function_bodies_[static_cast<std::size_t>(&function - model_->functions.data())];
}

NodeId Index::find_node(std::string_view name) const {
  return lookups().node_by_name[model_->store.find(name).id()];
}

ValueId Index::find_value(std::string_view name) const {
  const auto find = [&](std::string_view text) {
    return lookups().value_by_name[model_->store.find(text).id()];
  };
  if (const ValueId value = find(name)) return value;
  const auto port = port_named(name);
  return port && port->port == 0 ? find(port->node) : ValueId();
}

ValueId Index::value_of(const Declaration& signature_entry) const {
  // The main graph's values come first.
  const ValueId value = lookups().value_by_name[signature_entry.name.id()];
  return value && values_[value].graph == main_graph ? value : ValueId();
}

NodeId Index::find(const Node& node) const {
  const NodeId id = node.serial < node_by_serial_.size() ? node_by_serial_[Serial(node.serial)] : NodeId();
  return id && nodes_[id].node == &node ? id : NodeId();
}

std::size_t Index::bytes() const {
  const std::size_t lookup_bytes = (edges_.size() * sizeof(Use)) + (values_.size() * sizeof(std::uint32_t)) +
                                   (model_->store.name_count() * (sizeof(NodeId) + sizeof(ValueId)));
  return graphs_.bytes() + nodes_.bytes() + values_.bytes() + (edges_.capacity() * sizeof(ValueId)) +
         node_by_serial_.bytes() + (main_scope_->size() * sizeof(ValueId)) + lookup_bytes;
}

const Index::Lookups& Index::lookups() const {
  std::call_once(lookups_built_, [this] {
    std::vector<std::uint32_t>& first_use = lookups_.first_use;
    // Counted two places up: summing then leaves each start one place up, and filling moves it to the end.
    first_use.assign(values_.size() + 2, 0);
    for (const ValueId value : edges_) {
      if (value) ++first_use[value.index() + 2];
    }
    std::partial_sum(first_use.begin(), first_use.end(), first_use.begin());
    lookups_.uses.resize(first_use.back());

    lookups_.node_by_name.resize(model_->store.name_count());
    for (const NodeId node : nodes()) {
      std::uint32_t slot = 0;
      for (const ValueId value : inputs(node)) {
        if (value) lookups_.uses[first_use[value.index() + 1]++] = {node, slot};
        ++slot;
      }
      const Name name = (*this)[node].name;
      if (!name.empty() && !lookups_.node_by_name[name.id()]) lookups_.node_by_name[name.id()] = node;
    }

    lookups_.value_by_name.resize(model_->store.name_count());
    for (const ValueId value : values()) {
      const Name name = values_[value].name;
      if (!name.empty() && !lookups_.value_by_name[name.id()]) lookups_.value_by_name[name.id()] = value;
    }
  });
  return lookups_;
}

}  // namespace graphlens
