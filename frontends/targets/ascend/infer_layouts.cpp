#include <algorithm>
#include <array>
#include <deque>

#include "frontends/ge/layouts.h"
#include "frontends/ge/ports.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/passes.h"

namespace graphlens::ascend {
namespace {

/// A port that has one of the others is laid out for the device, and its shape follows that layout.
constexpr auto framework_layouts = std::to_array<std::string_view>(
    {"NCHW", "NHWC", "HWCN", "CHWN", "NDHWC", "NCDHW", "DHWCN", "DHWNC", "CN", "NC", "NCL"});
/// GE takes no layout to their ports of fewer than four axes.
constexpr auto rank_changing_ops = std::to_array<std::string_view>({"Permute", "ExpandDims", "Squeeze"});

bool is_particular(Name layout) {
  return !layout.empty() && layout != ge::any_layout && layout != ge::reserved_layout;
}

struct PortLayout {
  /// Empty for none in particular.
  Name origin;
  /// Whether it may still be given one.
  bool is_open = false;
  bool is_changed = false;

  void offer(Name layout) {
    if (is_open && !layout.empty()) *this = {.origin = layout, .is_changed = true};
  }
};

PortLayout port_layout_of(const Declaration& port) {
  if (ge::is_unset(port)) return {};
  if (const Name origin = ge::description_of(port).origin.layout; is_particular(origin)) return {origin};
  const Name layout = port.type.layout;
  if (std::ranges::contains(framework_layouts, layout.text())) return {.origin = layout, .is_changed = true};
  return {.is_open = !is_particular(layout)};
}

class LayoutPropagation {
 public:
  explicit LayoutPropagation(const Index& index) : index_(&index), nodes_(index.nodes().size()) {
    for (const NodeId node : index.nodes()) {
      const NodeDetails& details = *index[node].details;
      for (const Declaration& port : details.input_ports) nodes_[node].inputs.push_back(port_layout_of(port));
      for (const Declaration& port : details.output_ports)
        nodes_[node].outputs.push_back(port_layout_of(port));
    }
  }

  void run() {
    std::vector<NodeId> anchors;
    for (const NodeId node : index_->nodes()) {
      if (spread_within(node)) anchors.push_back(node);
    }
    // Where two layouts compete for a port, the earlier anchor's wins.
    for (const NodeId anchor : anchors) {
      for (reached_ = {anchor}; !reached_.empty(); reached_.pop_front()) spread_along_edges(reached_.front());
    }
  }

  void write(Rewriter& rewriter) const {
    for (const NodeId node : index_->nodes()) {
      const auto& [inputs, outputs] = nodes_[node];
      if (std::ranges::none_of(inputs, &PortLayout::is_changed) &&
          std::ranges::none_of(outputs, &PortLayout::is_changed))
        continue;
      NodeDetails& details = rewriter.edit(node).details;
      details.input_ports = laid_out(rewriter.store(), details.input_ports, inputs);
      details.output_ports = laid_out(rewriter.store(), details.output_ports, outputs);
    }
  }

 private:
  struct NodeLayouts {
    std::vector<PortLayout> inputs;
    std::vector<PortLayout> outputs;
  };

  static std::span<const Declaration> laid_out(Store& store, std::span<const Declaration> stated,
                                               std::span<const PortLayout> layouts) {
    std::vector<Declaration> ports(stated.begin(), stated.end());
    for (std::size_t slot = 0; slot < ports.size(); ++slot) {
      const PortLayout& layout = layouts[slot];
      if (layout.is_changed) ports[slot] = ge::with_layouts(store, ports[slot], layout.origin, layout.origin);
    }
    return store.copy(ports);
  }

  static Name first_layout(std::span<const PortLayout> ports) {
    const auto found =
        std::ranges::find_if(ports, [](const PortLayout& port) { return !port.origin.empty(); });
    return found != ports.end() ? found->origin : Name();
  }

  [[nodiscard]] bool is_locked(NodeId node) const {
    return (*index_)[node].integer("_format_locked").value_or(0) != 0;
  }

  /// GE's rule for an op with none of its own. Returns whether any port has a layout.
  bool spread_within(NodeId node) {
    auto& [inputs, outputs] = nodes_[node];
    Name layout = first_layout(outputs);
    if (layout.empty()) layout = first_layout(inputs);
    // A graph's results have nothing to do with each other.
    if (!is_locked(node) && index_->role(node) != NodeRole::output) {
      for (PortLayout& port : inputs) port.offer(layout);
      for (PortLayout& port : outputs) port.offer(layout);
    }
    return !layout.empty();
  }

  void spread_along_edges(NodeId node) {
    const auto inputs = index_->inputs(node);
    for (std::size_t slot = 0; slot < std::min(inputs.size(), nodes_[node].inputs.size()); ++slot) {
      const NodeId producer = inputs[slot] ? (*index_)[inputs[slot]].producer : NodeId();
      if (!producer) continue;
      reach(producer, (*index_)[producer].details->output_ports, nodes_[producer].outputs,
            index_->outputs(producer).position_of(inputs[slot]), nodes_[node].inputs[slot].origin);
    }
    const auto outputs = index_->outputs(node);
    for (std::size_t slot = 0; slot < std::min(outputs.size(), nodes_[node].outputs.size()); ++slot) {
      for (const Use& use : index_->uses(outputs[slot])) {
        reach(use.node, (*index_)[use.node].details->input_ports, nodes_[use.node].inputs, use.slot,
              nodes_[node].outputs[slot].origin);
      }
    }
  }

  void reach(NodeId node, std::span<const Declaration> stated, std::span<PortLayout> ports, std::size_t slot,
             Name layout) {
    if (layout.empty() || slot >= ports.size() || !ports[slot].is_open || is_locked(node)) return;
    const std::size_t least_rank =
        std::ranges::contains(rank_changing_ops, (*index_)[node].op.text()) ? 4 : 1;
    if (stated[slot].type.dims.size() < least_rank) return;
    ports[slot].offer(layout);
    if (index_->role(node) == NodeRole::output) return;
    spread_within(node);
    reached_.push_back(node);
  }

  const Index* index_;
  IdVector<NodeId, NodeLayouts> nodes_;
  std::deque<NodeId> reached_;
};

}  // namespace

void infer_layouts(Rewriter& rewriter, const PassOptions& /*options*/) {
  // Only GE's ports have layouts; the next round finds them.
  if (!is_ge(rewriter.model())) {
    tf_to_ge(rewriter, {.values = {{"training", "false"}}});
    return;
  }
  LayoutPropagation propagation(rewriter.index());
  propagation.run();
  propagation.write(rewriter);
}

}  // namespace graphlens::ascend
