#include "core/diff/fingerprints.h"

#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

constexpr std::uint32_t unlisted = ~std::uint32_t{0};
constexpr std::uint64_t graph_output_tag = 0x51;

std::uint32_t mix(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint32_t>(hash_mix(hash_mix(1, a), b));
}

/// `Fingerprint::label` and `content`. They are sums, so the order of attributes does not matter.
struct NodeHashes {
  std::uint32_t label = 0;
  std::uint32_t content = 0;

  void add(std::uint64_t key, NodeHashes part) {
    label += mix(key, part.label);
    content += mix(key, part.content);
  }
};

NodeHashes summarise(const Side& side, const Tensor& tensor) {
  const std::uint32_t content = mix(type_hash(tensor), side.digest(tensor).value_or(0));
  return {is_float(tensor.dtype) ? mix(type_hash(tensor), 0) : content, content};
}

NodeHashes summarise(const Side& side, std::span<const Attribute> attributes) {
  NodeHashes summary;
  for (const Attribute& attribute : attributes) {
    const std::uint32_t attribute_hash =
        mix(hash_bytes(attribute.name.text()), Side::attribute_hash(attribute));
    summary.add(0, {attribute_hash, attribute_hash});
    for (const Tensor* tensor : attribute.tensors()) summary.add(attribute_hash, summarise(side, *tensor));
  }
  return summary;
}

}  // namespace

class FingerprintBuilder {
 public:
  FingerprintBuilder(const Sides& sides, const Side& side, const Matching& matching, Fingerprints& result)
      : side_(side),
        index_(side.index()),
        is_old_(&side == &sides.before),
        matching_(matching),
        result_(result) {}

  void build() {
    list_nodes();
    if (result_.nodes_.empty()) return;
    for (const NodeId node : index_.nodes()) {
      if (is_listed(node)) describe(node);
      link(node);
    }
    for (const GraphId graph : index_.graphs()) {
      for (const ValueId output : index_[graph].outputs) {
        const NodeId producer = output ? index_[output].producer : NodeId();
        if (is_listed(producer)) add_to_all(print(producer).below, graph_output_tag);
      }
    }
    for (std::size_t depth = 0; depth < fingerprint_depth; ++depth) spread(depth);
  }

 private:
  /// Between two unpaired nodes, by their positions.
  struct Edge {
    std::uint32_t producer;
    std::uint32_t reader;
    std::uint32_t slots;
  };

  /// A pair's id in the old model, which hashes the same on both sides. No id if unpaired.
  template <class IdType>
  [[nodiscard]] IdType old_id(const Pairing<IdType>& pairing, IdType id) const {
    if (!is_old_) return pairing.before(id);
    return pairing.after(id) ? id : IdType();
  }

  [[nodiscard]] bool is_listed(NodeId node) const { return node && result_.positions_[node] != unlisted; }
  Fingerprint& print(NodeId node) { return result_.prints_[result_.positions_[node]]; }

  static void add_to_all(std::array<std::uint32_t, fingerprint_depth>& levels, std::uint32_t hash) {
    for (std::uint32_t& level : levels) level += hash;
  }

  void list_nodes() {
    result_.positions_ = IdVector<NodeId, std::uint32_t>(index_.nodes().size(), unlisted);
    for (const NodeId node : index_.nodes()) {
      if (old_id(matching_.nodes, node)) continue;
      result_.positions_[node] = static_cast<std::uint32_t>(result_.nodes_.size());
      result_.nodes_.push_back(node);
    }
    result_.prints_.resize(result_.nodes_.size());
  }

  void describe(NodeId id) {
    const Node& node = index_[id];
    NodeHashes summary = summarise(side_, node.attributes);
    const auto inputs = index_.inputs(id);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (!inputs[slot]) continue;
      const ValueEntry& value = index_[inputs[slot]];
      if (value.initializer != nullptr) {
        summary.add(slot + 1, summarise(side_, *value.initializer));
      } else if (value.producer && index_.inputs(value.producer).empty()) {
        summary.add(slot + 1, summarise(side_, index_[value.producer].attributes));
      }
    }
    Fingerprint& own = print(id);
    own.op = mix(hash_bytes(node.op.text()), hash_bytes(node.domain.text()));
    own.label = mix(own.op, summary.label);
    own.content = mix(own.op, summary.content);
  }

  void link(NodeId reader) {
    const auto inputs = index_.inputs(reader);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      const ValueId value = inputs[slot];
      if (!value) continue;
      const NodeId producer = index_[value].producer;
      if (is_listed(producer)) {
        const std::uint32_t slots = mix(index_.outputs(producer).position_of(value), slot);
        if (is_listed(reader)) {
          edges_.push_back({result_.positions_[producer], result_.positions_[reader], slots});
        } else {
          add_to_all(print(producer).below, mix(slots, old_id(matching_.nodes, reader).index()));
        }
      } else if (is_listed(reader)) {
        add_to_all(print(reader).above, mix(slot, old_id(matching_.values, value).index()));
      }
    }
  }

  void spread(std::size_t depth) {
    for (const Edge& edge : edges_) {
      Fingerprint& producer = result_.prints_[edge.producer];
      Fingerprint& reader = result_.prints_[edge.reader];
      // The nearest level goes by ops alone, so that it survives a neighbour's new attribute.
      reader.above[depth] +=
          mix(edge.slots, depth == 0 ? producer.op : mix(producer.label, producer.above[depth - 1]));
      producer.below[depth] +=
          mix(edge.slots, depth == 0 ? reader.op : mix(reader.label, reader.below[depth - 1]));
    }
  }

  const Side& side_;
  const Index& index_;
  bool is_old_;
  const Matching& matching_;
  Fingerprints& result_;
  std::vector<Edge> edges_;
};

std::uint64_t Fingerprint::whole() const {
  return hash_mix(hash_mix(mix(content, 0), above.back()), below.back());
}

Fingerprints::Fingerprints(const Sides& sides, const Side& side, const Matching& matching) {
  FingerprintBuilder(sides, side, matching, *this).build();
}

}  // namespace graphlens::diff
