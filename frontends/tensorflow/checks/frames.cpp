#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/index/labels.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {
namespace {

using FrameId = Id<struct FrameTag>;

/// Each loop has a frame, which values join through Enter and leave through Exit. A node runs in one frame,
/// so all its inputs must lie there. Past a fault the frame is unknown, which has no id.
class FrameChecker {
 public:
  FrameChecker(const FlowGraph& graph, std::vector<Diagnostic>& found)
      : graph_(graph),
        index_(graph.index),
        nodes_(index_[graph.id].nodes),
        found_(found),
        frame_of_outputs_(nodes_.size()) {}

  void run() {
    for (const NodeId node : graph_.order)
      frame_of_outputs_[nodes_.position_of(node)] = leave(node, join_inputs(node, false));
    for (const NodeId node : graph_.order) {
      if (graph_.kinds[node].flow == Flow::merge && frame_after(node)) join_inputs(node, true);
    }
  }

 private:
  struct Frame {
    std::string_view name;
    FrameId parent;
  };

  [[nodiscard]] FrameId frame_after(NodeId node) const { return frame_of_outputs_[nodes_.position_of(node)]; }

  [[nodiscard]] std::string place(FrameId frame) const {
    return frame == outermost_ ? "outside every loop" : fmt::format("in frame '{}'", frames_[frame].name);
  }

  void report(NodeId node, std::string_view message, std::string_view help) {
    found_.push_back({.code = Code::control_flow,
                      .at = at_node(index_, node),
                      .message = fmt::format("{} {}", describe(index_[node]), message),
                      .help = std::string(help)});
  }

  FrameId join_inputs(NodeId node, bool with_back_edges) {
    if (index_.inputs(node).empty() && index_[node].details->control_inputs.empty()) return outermost_;
    NodeId first;
    FrameId frame;
    bool disagree = false;
    const auto meet = [&](NodeId source, FrameId other) {
      if (!other || other == frame || disagree) return;
      if (!frame) {
        first = source;
        frame = other;
        return;
      }
      disagree = true;
      report_mixed(node, {first, frame}, {source, other});
    };
    for (const ValueId value : index_.inputs(node)) {
      const NodeId producer = graph_.producer(value);
      if (value && index_[value].kind == ValueKind::input) meet({}, outermost_);
      if (producer && (with_back_edges || graph_.kinds[producer].flow != Flow::next_iteration))
        meet(producer, frame_after(producer));
    }
    for (const NodeId before : index_.control_inputs(node)) {
      if (before) meet(before, frame_after(before));
    }
    return disagree ? FrameId() : frame;
  }

  void report_mixed(NodeId node, std::pair<NodeId, FrameId> a, std::pair<NodeId, FrameId> b) {
    // One wrong Enter or Exit shows at each of its readers.
    if (!reported_.insert(std::minmax(a.second, b.second)).second) return;
    const auto source = [&](std::pair<NodeId, FrameId> input) {
      return fmt::format("{} lies {}", input.first ? describe(index_[input.first]) : "an argument",
                         place(input.second));
    };
    report(node, fmt::format("has inputs from different frames: {}, and {}", source(a), source(b)),
           "A value gets into a loop only through an Enter with the loop's frame_name, and out only "
           "through an Exit. A Const in a loop needs a control input from within it.");
    for (const auto& input : {a, b}) {
      if (input.first) found_.back().related.push_back({at_node(index_, input.first), source(input)});
    }
  }

  /// The frame of the outputs of a node whose inputs lie in `frame`.
  FrameId leave(NodeId node, FrameId frame) {
    const Flow flow = graph_.kinds[node].flow;
    if (flow == Flow::enter) return enter(node, frame);
    if (!frame || (flow != Flow::exit && flow != Flow::next_iteration)) return frame;
    // The missing input is reported elsewhere.
    if (index_.inputs(node).empty()) return {};
    if (frame != outermost_) return flow == Flow::exit ? frames_[frame].parent : frame;
    if (!std::exchange(lacks_enter_, true) && reported_.empty())
      report(node, "lies outside every loop: no Enter leads to it",
             "Each variable of a loop starts with an Enter.");
    return {};
  }

  FrameId enter(NodeId node, FrameId outer) {
    const Attribute* attribute = index_[node].attribute("frame_name");
    if (attribute == nullptr || attribute->strings().size() != 1) return {};
    const std::string_view name = attribute->strings().front();
    if (name.empty()) {
      report(node, "has an empty frame_name",
             "All the Enter nodes of a loop share a name that no other loop has.");
      return {};
    }
    FrameId& frame = by_name_[name];
    if (!frame) frame = frames_.add({name, outer});
    FrameId& parent = frames_[frame].parent;
    if (!parent) parent = outer;
    if (outer && outer != parent && reported_.insert(std::minmax(outer, parent)).second) {
      report(node,
             fmt::format("enters frame '{}' from {}, but an earlier Enter does from {}", name, place(outer),
                         place(parent)),
             "A loop lies in one other loop at most, and a value enters each of them in turn.");
    }
    return frame;
  }

  const FlowGraph& graph_;
  const Index& index_;
  IdRange<NodeId> nodes_;
  std::vector<Diagnostic>& found_;
  IdVector<FrameId, Frame> frames_;
  FrameId outermost_ = frames_.add({});
  std::map<std::string_view, FrameId> by_name_;
  std::vector<FrameId> frame_of_outputs_;
  std::set<std::pair<FrameId, FrameId>> reported_;
  bool lacks_enter_ = false;
};

}  // namespace

void check_frames(const FlowGraph& graph, std::vector<Diagnostic>& found) {
  // A Switch that was lowered to streams has no frame.
  const auto is_lowered = [&](NodeId node) {
    return graph.index[node].op.text().starts_with("Stream") && !graph.index[node].domain.empty();
  };
  if (std::ranges::none_of(graph.order, is_lowered)) FrameChecker(graph, found).run();
}

}  // namespace graphlens::tensorflow
