#include <algorithm>
#include <array>
#include <bit>

#include "core/io/weights.h"
#include "core/ir/attribute_key.h"
#include "core/ops/dialect.h"
#include "core/passes/generic/list.h"
#include "core/passes/rewriter.h"
#include "core/support/bytes.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// The first of each kind of thing. It has room for `most`, and never grows.
template <class IdType>
class FirstSeen {
 public:
  explicit FirstSeen(std::size_t most) : slots_(std::bit_ceil((2 * most) + 1)) {}

  /// An earlier one that `is_equal` accepts; else `id` is kept, and there is no result.
  template <class IsEqual>
  IdType find_or_add(IdType id, std::uint64_t hash, IsEqual is_equal) {
    const auto tag = static_cast<std::uint32_t>(hash >> 32U);
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.id && slot.tag == tag && is_equal(slot.id)) return slot.id;
      if (slot.id) continue;
      slot = {id, tag};
      return {};
    }
  }

 private:
  struct Slot {
    IdType id;
    std::uint32_t tag = 0;
  };

  std::vector<Slot> slots_;
};

/// Spells values so that equal ones, bit for bit, are spelled alike. Each `add` fails for what is too large
/// or too odd to compare.
class KeyWriter {
 public:
  KeyWriter(const Model& model, std::uint64_t most_bytes) : model_(&model), most_bytes_(most_bytes) {}

  bool add(std::string& key, const Tensor& tensor) const {
    if (tensor.sparse != nullptr || !tensor.flaw.empty()) return false;
    key += static_cast<char>(tensor.dtype);
    add_part(key, bytes_of(tensor.dims));
    if (tensor.dtype == DType::string) {
      for (const std::string_view text : tensor.strings) add_part(key, text);
      return tensor.place == DataPlace::memory && key.size() <= most_bytes_;
    }
    const auto size = raw_size(tensor);
    if (!size || *size > most_bytes_) return false;
    try {
      stream_weights(*model_, tensor, [&](std::string_view piece) { key += piece; });
    } catch (const FileChanged&) {
      throw;
    } catch (const IoError&) {
      return false;  // The checks report it.
    }
    return true;
  }

  bool add(std::string& key, std::span<const Attribute> attributes) const {
    if (attributes.size() <= 1) return attributes.empty() || add(key, attributes.front());
    std::vector<const Attribute*> sorted;
    for (const Attribute& attribute : attributes) sorted.push_back(&attribute);
    std::ranges::sort(sorted, {}, [](const Attribute* attribute) { return attribute->name.id(); });
    return std::ranges::all_of(sorted, [&](const Attribute* attribute) { return add(key, *attribute); });
  }

  static void add_number(std::string& key, std::size_t number) { key += bytes_of<std::size_t>({&number, 1}); }

 private:
  static void add_part(std::string& key, std::string_view part) {
    add_number(key, part.size());
    key += part;
  }

  bool add(std::string& key, const Attribute& attribute) const {
    if (!attribute.flaw.empty()) return false;
    add_number(key, attribute.name.id());
    if (!append_key(key, attribute) && attribute.tensors().empty()) return false;
    return std::ranges::all_of(attribute.tensors(), [&](const Tensor* tensor) { return add(key, *tensor); });
  }

  const Model* model_;
  std::uint64_t most_bytes_;
};

class Merger {
 public:
  Merger(Rewriter& rewriter, std::uint64_t most_bytes)
      : rewriter_(&rewriter), index_(&rewriter.index()), keys_(rewriter.model(), most_bytes) {}

  void merge_initializers(GraphId graph) {
    FirstSeen<ValueId> seen((*index_)[graph].graph->initializers.size());
    for (const ValueId value : (*index_)[graph].values) {
      const ValueEntry& entry = (*index_)[value];
      if (entry.kind == ValueKind::output) break;
      if (!is_weight(*index_, value) || entry.reads == 0 || rewriter_->constant(value) == nullptr) continue;
      const ValueId first = find_equal(seen, value);
      if (!first) continue;
      if (const auto done = rewriter_->forward(value, first); !done) rewriter_->skip({}, done.error());
    }
  }

  void merge_nodes() {
    FirstSeen<NodeId> seen(index_->nodes().size());
    for (const NodeId node : rewriter_->nodes()) {
      if (const NodeId first = find_equal(seen, node)) merge(node, first);
    }
  }

 private:
  template <class IdType>
  IdType find_equal(FirstSeen<IdType>& seen, IdType id) {
    if (!spell(key_, id)) return {};
    return seen.find_or_add(id, hash_bytes(key_),
                            [&](IdType other) { return spell(other_key_, other) && other_key_ == key_; });
  }

  bool spell(std::string& key, ValueId value) const {
    key.clear();
    return keys_.add(key, *(*index_)[value].initializer);
  }

  bool spell(std::string& key, NodeId id) {
    const Node& node = (*index_)[id];
    key.clear();
    const std::array header{index_->graph_of(id).index(),
                            node.op.id(),
                            node.domain.id(),
                            node.details->overload.id(),
                            static_cast<std::uint32_t>(node.inputs.size()),
                            static_cast<std::uint32_t>(node.outputs.size())};
    key += bytes_of<std::uint32_t>(header);
    for (const ValueId input : index_->inputs(id))
      KeyWriter::add_number(key, rewriter_->resolve(input).index());
    for (const Name output : node.outputs) key += output.empty() ? '-' : '+';
    return !node.outputs.empty() && spell_details(key, id) && keys_.add(key, node.attributes);
  }

  /// Fails for a node that is more than its record shows.
  bool spell_details(std::string& key, NodeId id) const {
    const Node& node = (*index_)[id];
    const bool holds_tensor =
        std::ranges::any_of(node.attributes, [](const Attribute& held) { return !held.tensors().empty(); });
    const bool hides_data = !holds_tensor && index_->model().dialect->is_literal(node) &&
                            rewriter_->constant(rewriter_->output(id)) == nullptr;
    if (index_->role(id) != NodeRole::plain || hides_data) return false;
    KeyWriter::add_number(key, node.details->device.size());
    key += node.details->device;
    if (!index_->model().dialect->wiring_rules().stated_types_hold) return true;
    for (const Declaration& port : node.details->input_ports) append_key(key, port);
    for (const Declaration& port : node.details->output_ports) append_key(key, port);
    return true;
  }

  std::expected<void, std::string> can_merge(NodeId node, NodeId first) {
    if (!rewriter_->is_pure(node)) {
      return std::unexpected("it repeats an earlier node, but is not known to give equal results");
    }
    if (rewriter_->index().has_control_edges(node) || rewriter_->index().has_control_edges(first)) {
      return std::unexpected("it repeats an earlier node, but one of them has a control edge");
    }
    for (std::size_t slot = 0; slot < index_->outputs(node).size(); ++slot) {
      if ((*index_)[node].outputs[slot].empty()) continue;
      auto allowed = rewriter_->can_forward(rewriter_->output(node, slot), rewriter_->output(first, slot));
      if (!allowed) return allowed;
    }
    return {};
  }

  void merge(NodeId node, NodeId first) {
    if (const auto allowed = can_merge(node, first); !allowed) {
      rewriter_->skip(node, allowed.error());
      return;
    }
    for (std::size_t slot = 0; slot < index_->outputs(node).size(); ++slot) {
      if ((*index_)[node].outputs[slot].empty()) continue;
      rewriter_->forward(rewriter_->output(node, slot), rewriter_->output(first, slot)).value();
    }
    rewriter_->remove(node);
  }

  Rewriter* rewriter_;
  const Index* index_;
  KeyWriter keys_;
  std::string key_;
  std::string other_key_;
};

void eliminate_common(Rewriter& rewriter, const PassOptions& options) {
  Merger merger(rewriter, static_cast<std::uint64_t>(options.integer("max-bytes")));
  for (const GraphId graph : rewriter.index().graphs()) merger.merge_initializers(graph);
  merger.merge_nodes();
}

}  // namespace

Pass eliminate_common_pass() {
  return {.name = "eliminate-common",
          .summary = "Merge nodes that compute the same, and equal small initializers",
          .run = eliminate_common,
          .options = {{.name = "max-bytes",
                       .summary = "The size of the largest tensor that is compared",
                       .default_value = "1024"}}};
}

}  // namespace graphlens
