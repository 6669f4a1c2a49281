#include "frontends/onnx/passes/batch/lanes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <string>

#include "core/ops/kinds.h"
#include "frontends/onnx/passes/support/op_kinds.h"

namespace graphlens::onnx::passes {
namespace {

using Lanes = std::vector<Lane>;
using Slots = std::vector<std::size_t>;

/// An op, with its traced shapes.
class LaneFinder {
 public:
  LaneFinder(const Traced& traced, const Op& op) : traced_(&traced), op_(op) {}

  [[nodiscard]] Lanes elementwise() const { return broadcast(all_slots(), rank_out()); }
  [[nodiscard]] Lanes first_input() const { return broadcast({0}, rank_out()); }
  [[nodiscard]] Lanes matrices() const { return broadcast({0}, rank_out() - 2); }
  [[nodiscard]] Lanes features() const { return broadcast(all_slots(), rank_out() - 1); }
  [[nodiscard]] Lanes first_features() const { return broadcast({0}, rank_out() - 1); }

  [[nodiscard]] Lanes quantized_pair() const { return broadcast({0, 3}, rank_out()); }

  [[nodiscard]] Lanes quantize() const {
    if (op_.integer("block_size", 0) != 0) return all_but(axis(1), all_slots());
    return product(dims(1)).is(1) ? first_input() : all_but(axis(1), {0});
  }

  [[nodiscard]] Lanes softmax() const {
    return op_.opset() < 13 ? broadcast({0}, axis(1)) : all_but(axis(-1), {0});
  }
  [[nodiscard]] Lanes layer_norm() const { return broadcast(all_slots(), axis(-1)); }
  [[nodiscard]] Lanes along_last() const { return all_but(axis(-1), {0}); }
  [[nodiscard]] Lanes split() const { return all_but(axis(0), {0}); }
  [[nodiscard]] Lanes concat() const { return all_but(axis(1), all_slots()); }
  [[nodiscard]] Lanes cumulate() const { return all_but(axes("axis", 1, rank(0)).at(0), {0}); }

  [[nodiscard]] Lanes split_to_sequence() const {
    return without_axes({axis(0)}, op_.has_input(1) || op_.integer("keepdims", 1) != 0);
  }

  [[nodiscard]] Lanes reduce() const {
    Integers reduced = axes("axes", 1, rank(0));
    if (reduced.empty() && op_.integer("noop_with_empty_axes", 0) == 0) return {};
    return without_axes(reduced, op_.integer("keepdims", 1) != 0);
  }
  [[nodiscard]] Lanes arg_extreme() const { return without_axes({axis(0)}, op_.integer("keepdims", 1) != 0); }

  [[nodiscard]] Lanes squeeze() const {
    const Integers squeezed = axes("axes", 1, rank(0));
    return squeezed.empty() ? Lanes() : without_axes(squeezed, false);
  }
  [[nodiscard]] Lanes unsqueeze() const { return with_axes(axes("axes", 1, rank_out())); }
  [[nodiscard]] Lanes one_hot() const { return with_axes({counted(op_.integer("axis", -1), rank_out())}); }

  [[nodiscard]] Lanes transpose() const {
    const Integers perm = op_.integers("perm");
    Lanes lanes;
    for (std::int64_t at = 0; at < rank(0); ++at)
      lanes.push_back(lane({{0, perm.empty() ? rank(0) - 1 - at : counted(perm.at(at), rank(0))}}, at));
    return lanes;
  }

  [[nodiscard]] Lanes images() const {
    if (op_.is("MaxPool") && op_.has_other_results())
      throw NearMiss("gives indices that count through the batch");
    if (op_.is("BatchNormalization") && (op_.integer("training_mode", 0) != 0 || op_.has_other_results()))
      return {};
    return leading({0});
  }
  [[nodiscard]] Lanes sampling() const { return op_.is("GridSample") ? leading({0, 1}) : leading({0, 2, 4}); }
  [[nodiscard]] Lanes rotary() const { return op_.has_input(3) ? leading({0, 3}) : leading({0, 1, 2}); }

  [[nodiscard]] Lanes attention() const {
    Lanes lanes = leading({0, 1, 2, 4, 5, 6});
    if (op_.has_input(3) && rank(3) == 4) lanes.front().inputs[3] = 0;
    return lanes;
  }

  [[nodiscard]] Lanes recurrent() const {
    if (op_.integer("layout", 0) != 0) return leading({0, 4, 5, 6});
    return {{.inputs = {{0, 1}, {4, 0}, {5, 1}, {6, 1}}, .outputs = {2, 1}}};
  }

  [[nodiscard]] Lanes matmul() const {
    const std::size_t right = op_.is("QLinearMatMul") ? 3 : 1;
    const std::int64_t stacked = std::max<std::int64_t>({rank(0), rank(right), 2}) - 2;
    Lanes lanes;
    for (std::int64_t at = 0; at < stacked; ++at) {
      Lane& each = lanes.emplace_back(lane({}, at, true));
      for (const std::size_t slot : {0UZ, right}) {
        if (rank(slot) > 1) each.inputs[slot] = at - stacked + rank(slot) - 2;
      }
    }
    if (rank(0) > 1) lanes.push_back(lane({{0, rank(0) - 2}}, stacked));
    if (rank(right) > 1) lanes.push_back(lane({{right, rank(right) - 1}}, rank_out() - 1));
    return lanes;
  }

  [[nodiscard]] Lanes gemm() const {
    Lanes lanes{lane({{0, op_.integer("transA", 0) != 0 ? 1 : 0}}, 0, true),
                lane({{1, op_.integer("transB", 0) != 0 ? 0 : 1}}, 1, true)};
    for (std::int64_t at = 0; op_.has_input(2) && at < 2; ++at) lanes[at].inputs[2] = at - 2 + rank(2);
    return lanes;
  }

  [[nodiscard]] Lanes einsum() const {
    std::string equation(op_.text("equation", ""));
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    if (arrow == std::string::npos) throw NearMiss("has no '->' in its equation");
    std::vector<std::string> terms;
    for (const auto term : std::views::split(std::string_view(equation).substr(0, arrow), ','))
      terms.push_back(spelled_out(std::string(std::from_range, term), rank(terms.size())));
    Lanes lanes;
    for (const auto [at, letter] :
         std::views::enumerate(spelled_out(equation.substr(arrow + 2), rank_out()))) {
      const auto is_repeated = [&](const std::string& term) { return std::ranges::count(term, letter) > 1; };
      if (std::ranges::any_of(terms, is_repeated)) continue;
      Lane& each = lanes.emplace_back(lane({}, at));
      for (std::size_t slot = 0; slot < terms.size(); ++slot) {
        if (terms[slot].contains(letter))
          each.inputs[slot] = static_cast<std::int64_t>(terms[slot].find(letter));
      }
    }
    return lanes;
  }

  [[nodiscard]] Lanes pad() const {
    const Integers listed = axes("axes", 3, rank(0));
    const Dims pads =
        op_.has_input(1) ? traced_->elements(op_.input(1)) : Dims(std::from_range, op_.integers("pads"));
    Integers padded;
    for (std::size_t at = 0; at < pads.size() / 2; ++at) {
      if (!pads[at].is(0) || !pads[at + (pads.size() / 2)].is(0))
        padded.push_back(listed.empty() ? static_cast<std::int64_t>(at) : listed.at(at));
    }
    return without_axes(padded, true);
  }

  /// Runtimes resize only the inner axes.
  [[nodiscard]] Lanes resize() const {
    if (op_.text("coordinate_transformation_mode", "") == "tf_crop_and_resize" ||
        op_.text("keep_aspect_ratio_policy", "stretch") != "stretch")
      throw NearMiss("crops, or keeps an aspect ratio, which is not followed");
    const Integers listed = axes("axes", op_.inputs().size(), rank(0));
    const auto at = static_cast<std::size_t>(std::ranges::find(listed, 0) - listed.begin());
    if (!listed.empty() && at == listed.size()) return leading({0});
    if (op_.has_input(3)) return keeps_size(0) ? leading({0}) : Lanes();
    const Attribute* stated = op_.attribute("scales");
    if (stated != nullptr)
      return !stated->reals().empty() && stated->reals().front() == 1 ? leading({0}) : Lanes();
    const Fact& scales = traced_->fact(op_.input(op_.inputs().size() > 2 ? 2 : 1));
    if (!scales.reals && !scales.elements) throw NearMiss("has scales that are not known");
    return (scales.reals ? scales.reals->at(at) == 1 : scales.elements->at(at).is(1)) ? leading({0})
                                                                                      : Lanes();
  }

  [[nodiscard]] Lanes slice() const {
    Integers listed = axes("axes", 3, rank(0));
    const Integers steps = traced_->list(op_, "steps", 4);
    if (listed.empty()) {
      const Dim count = op_.has_input(1) ? product(dims(1)) : Dim(std::ssize(op_.integers("starts")));
      if (!count.is_number()) throw NearMiss("slices an unknown number of axes");
      listed.assign_range(std::views::iota(std::int64_t{0}, count.number()));
    }
    Integers cut;
    for (std::size_t at = 0; at < listed.size(); ++at) {
      if (!keeps_size(listed[at]) || (!steps.empty() && steps.at(at) != 1)) cut.push_back(listed[at]);
    }
    return without_axes(cut, true);
  }

  [[nodiscard]] Lanes tile() const {
    Lanes lanes = first_input();
    std::erase_if(lanes, [&](const Lane& each) { return !keeps_size(each.inputs.at(0)); });
    return lanes;
  }

  [[nodiscard]] Lanes gather() const {
    const std::int64_t picked = axis(0);
    Lanes lanes;
    for (std::int64_t at = 0; at < rank(0); ++at) {
      if (at != picked) lanes.push_back(lane({{0, at}}, at < picked ? at : at + rank(1) - 1));
    }
    for (std::int64_t at = 0; at < rank(1); ++at) lanes.push_back(lane({{1, at}}, picked + at));
    return lanes;
  }

  [[nodiscard]] Lanes by_elements() const {
    Lanes lanes = all_but(axis(0), all_slots());
    std::erase_if(lanes, [&](const Lane& each) {
      return !provably_equal(dims(0)[each.outputs.front()], dims(1).at(each.outputs.front()));
    });
    if (op_.is("GatherElements")) lanes.push_back(lane({{1, axis(0)}}, axis(0)));
    return lanes;
  }

  [[nodiscard]] Lanes gather_tuples() const {
    const std::int64_t shared = op_.integer("batch_dims", 0);
    Lanes lanes;
    for (std::int64_t at = 0; at < rank(1) - 1; ++at) {
      lanes.push_back(lane({{1, at}}, at));
      if (at < shared) lanes.back().inputs[0] = at;
    }
    for (std::int64_t at = rank(1) - 1; at < rank_out(); ++at)
      lanes.push_back(lane({{0, at - rank_out() + rank(0)}}, at));
    return lanes;
  }

  [[nodiscard]] Lanes scatter_tuples() const {
    Lanes lanes;
    for (std::int64_t at = rank(1) - 1; at < rank(2); ++at)
      lanes.push_back(lane({{0, at - rank(2) + rank(0)}, {2, at}}, at - rank(2) + rank(0)));
    return lanes;
  }

 private:
  static std::int64_t counted(std::int64_t axis, std::int64_t rank) {
    if (axis < -rank || axis >= rank) throw NearMiss("names axis {} of a tensor of rank {}", axis, rank);
    return axis < 0 ? axis + rank : axis;
  }

  static Lane lane(std::map<std::size_t, std::int64_t> inputs, std::int64_t output, bool broadcasts = false) {
    return {std::move(inputs), {static_cast<std::size_t>(output)}, broadcasts};
  }

  /// With a character, counted from the right, for each axis that "..." stands for.
  static std::string spelled_out(std::string term, std::int64_t rank) {
    const std::size_t dots = term.find("...");
    if (dots == std::string::npos) return term;
    std::string axes;
    for (std::int64_t left = rank + 3 - std::ssize(term); left > 0; --left) axes += static_cast<char>(left);
    return term.replace(dots, 3, axes);
  }

  [[nodiscard]] const Dims& dims(std::size_t slot) const { return traced_->dims(op_.input(slot)); }
  [[nodiscard]] std::int64_t rank(std::size_t slot) const { return std::ssize(dims(slot)); }
  [[nodiscard]] std::int64_t rank_out() const { return std::ssize(traced_->dims(op_.output())); }
  [[nodiscard]] std::int64_t axis(std::int64_t otherwise) const {
    return counted(op_.integer("axis", otherwise), rank(0));
  }
  [[nodiscard]] bool keeps_size(std::int64_t at) const {
    return provably_equal(dims(0).at(at), traced_->dims(op_.output()).at(at));
  }

  [[nodiscard]] Integers axes(std::string_view attribute, std::size_t slot, std::int64_t among) const {
    Integers listed = traced_->list(op_, attribute, slot);
    for (std::int64_t& each : listed) each = counted(each, among);
    return listed;
  }

  [[nodiscard]] Slots all_slots() const {
    Slots slots;
    for (std::size_t slot = 0; slot < op_.inputs().size(); ++slot) {
      if (op_.has_input(slot)) slots.push_back(slot);
    }
    return slots;
  }

  /// The first `count` axes of the result, with the inputs lined up from the right.
  [[nodiscard]] Lanes broadcast(const Slots& slots, std::int64_t count) const {
    Lanes lanes;
    for (std::int64_t at = 0; at < count; ++at) {
      Lane& each = lanes.emplace_back(lane({}, at, true));
      for (const std::size_t slot : slots) each.inputs[slot] = at - rank_out() + rank(slot);
    }
    return lanes;
  }

  [[nodiscard]] Lanes all_but(std::int64_t worked, const Slots& slots) const {
    Lanes lanes;
    for (std::int64_t at = 0; at < rank(0); ++at) {
      if (at == worked) continue;
      Lane& each = lanes.emplace_back(lane({}, at));
      for (const std::size_t slot : slots) each.inputs[slot] = at;
    }
    return lanes;
  }

  static Lanes leading(const Slots& slots) {
    Lane first = lane({}, 0);
    for (const std::size_t slot : slots) first.inputs[slot] = 0;
    return {first};
  }

  [[nodiscard]] Lanes without_axes(const Integers& worked, bool are_kept) const {
    Lanes lanes;
    for (std::int64_t at = 0; at < rank(0); ++at) {
      if (!std::ranges::contains(worked, at))
        lanes.push_back(lane({{0, at}}, are_kept ? at : std::ssize(lanes)));
    }
    return lanes;
  }

  [[nodiscard]] Lanes with_axes(const Integers& added) const {
    Lanes lanes;
    for (std::int64_t at = 0; at < rank_out(); ++at) {
      if (!std::ranges::contains(added, at)) lanes.push_back(lane({{0, std::ssize(lanes)}}, at));
    }
    return lanes;
  }

  const Traced* traced_;
  Op op_;
};

struct LaneRule {
  std::string_view ops;
  Lanes (LaneFinder::*find)() const;
  std::string_view domain;
};

constexpr auto lane_rules = std::to_array<LaneRule>({
    {"Bernoulli CastLike Dropout Expand RandomNormalLike RandomUniformLike SequenceAt",
     &LaneFinder::first_input},
    {"Trilu", &LaneFinder::matrices},
    {"QuantizeLinear DequantizeLinear", &LaneFinder::quantize},
    {"Softmax LogSoftmax Hardmax", &LaneFinder::softmax},
    {"LayerNormalization RMSNormalization SimplifiedLayerNormalization", &LaneFinder::layer_norm},
    {"LpNormalization TopK", &LaneFinder::along_last},
    {"Split", &LaneFinder::split},
    {"SplitToSequence", &LaneFinder::split_to_sequence},
    {"Concat", &LaneFinder::concat},
    {"CumSum CumProd", &LaneFinder::cumulate},
    {"ArgMax ArgMin", &LaneFinder::arg_extreme},
    {"Squeeze", &LaneFinder::squeeze},
    {"Unsqueeze", &LaneFinder::unsqueeze},
    {"OneHot", &LaneFinder::one_hot},
    {"Transpose", &LaneFinder::transpose},
    {"AffineGrid AveragePool BatchNormalization Col2Im Conv ConvInteger ConvTranspose DepthToSpace "
     "GlobalAveragePool GlobalLpPool GlobalMaxPool GroupNormalization InstanceNormalization LpPool LRN "
     "MaxPool QLinearConv SpaceToDepth STFT",
     &LaneFinder::images},
    {"GridSample", &LaneFinder::sampling},
    {"DeformConv", &LaneFinder::sampling},
    {"RotaryEmbedding", &LaneFinder::rotary},
    {"Attention", &LaneFinder::attention},
    {"GRU LSTM RNN", &LaneFinder::recurrent},
    {"MatMul MatMulInteger QLinearMatMul", &LaneFinder::matmul},
    {"Gemm", &LaneFinder::gemm},
    {"Einsum", &LaneFinder::einsum},
    {"Pad", &LaneFinder::pad},
    {"Resize Upsample", &LaneFinder::resize},
    {"Slice", &LaneFinder::slice},
    {"Tile", &LaneFinder::tile},
    {"Gather", &LaneFinder::gather},
    {"GatherElements Scatter ScatterElements", &LaneFinder::by_elements},
    {"GatherND", &LaneFinder::gather_tuples},
    {"ScatterND", &LaneFinder::scatter_tuples},
    {"Gelu QuickGelu QLinearLeakyRelu QLinearSigmoid", &LaneFinder::first_input, "com.microsoft"},
    {"BiasGelu FastGelu MatMulNBits", &LaneFinder::first_features, "com.microsoft"},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", &LaneFinder::features, "com.microsoft"},
    {"QLinearAdd QLinearMul", &LaneFinder::quantized_pair, "com.microsoft"},
    {"QuantizeLinear DequantizeLinear", &LaneFinder::quantize, "com.microsoft"},
    {"QLinearAveragePool QLinearGlobalAveragePool", &LaneFinder::images, "com.microsoft"},
});

}  // namespace

std::vector<Lane> lanes_of(const Traced& traced, const Op& op) {
  const LaneFinder finder(traced, op);
  const Name domain = op.node().domain;
  if (domain.empty() && is_elementwise(op)) return finder.elementwise();
  if (domain.empty() && is_reduction(op.op_name())) return finder.reduce();
  for (const LaneRule& rule : lane_rules) {
    if (domain == rule.domain && ops::is_among(op.op_name(), rule.ops)) return (finder.*rule.find)();
  }
  throw NearMiss("is not known to keep the rows of a batch apart");
}

bool only_reshapes(const Op& op) {
  return op.node().domain.empty() && op.is({"Reshape", "Flatten", "Squeeze"});
}

}  // namespace graphlens::onnx::passes
