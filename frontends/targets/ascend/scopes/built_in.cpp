#include "frontends/targets/ascend/scopes/built_in.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/index/labels.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/mapping/mappers.h"
#include "frontends/targets/ascend/scopes/parameters.h"

namespace graphlens::ascend {
namespace {

constexpr float default_epsilon = 1e-7F;

/// Follows a fusion's values backwards. Each step throws `Misfit` where the graph is not as it says.
class Tracer {
 public:
  Tracer(const Index& index, const Fusion& fusion) : index_(&index), fusion_(&fusion) {}

  [[nodiscard]] bool is(ValueId value, std::string_view op) const {
    const NodeId node = (*index_)[value].producer;
    if (!std::ranges::binary_search(fusion_->absorbed, node)) return false;
    const std::string_view found = tensorflow_name(op_of((*index_)[node]));
    return found == op || (op == "Add" && found == "AddV2");
  }

  /// The inputs of the op that gives the value.
  template <std::size_t count = 2>
  [[nodiscard]] std::array<ValueId, count> operands(ValueId value, std::string_view op) const {
    require(is(value, op), value);
    const auto inputs = index_->inputs((*index_)[value].producer);
    require(inputs.size() == count && !std::ranges::contains(inputs, ValueId()), value);
    std::array<ValueId, count> found;
    std::ranges::copy_n(inputs.begin(), count, found.begin());
    return found;
  }

  /// Of an op whose operands may come in either order: first the one that `first_op` gives.
  [[nodiscard]] std::array<ValueId, 2> operands(ValueId value, std::string_view op,
                                                std::string_view first_op) const {
    const auto [a, b] = operands(value, op);
    return is(a, first_op) ? std::array{a, b} : std::array{b, a};
  }

  [[nodiscard]] ValueId other_operand(ValueId value, std::string_view op, ValueId known) const {
    const auto [a, b] = operands(value, op);
    require(a == known || b == known, value);
    return a == known ? b : a;
  }

  /// Steps back through the op, if that is what gives the value.
  [[nodiscard]] ValueId past(ValueId value, std::string_view op) const {
    return is(value, op) ? operands<1>(value, op)[0] : value;
  }

  void require(bool holds, ValueId at) const {
    if (!holds)
      throw Misfit(fmt::format("it differs from {} at '{}'", fusion_->pattern->op, (*index_)[at].name));
  }

 private:
  const Index* index_;
  const Fusion* fusion_;
};

struct LayerNormParts {
  /// Of the mean, and of the variance.
  std::array<ValueId, 2> axes;
  ValueId epsilon;
};

/// y = x * scale + (beta - mean * scale), where scale = gamma * rsqrt(variance + epsilon).
LayerNormParts trace_layer_norm(const Index& index, const Fusion& fusion) {
  const Tracer tracer(index, fusion);
  const ValueId x = fusion.inputs[0];
  const ValueId mean = fusion.outputs[1];
  const ValueId rsqrt = fusion.outputs[2];
  const auto [shift, scaled] = tracer.operands(fusion.outputs[0], "Add", "Sub");
  const ValueId scale = tracer.other_operand(scaled, "Mul", x);
  tracer.require(tracer.other_operand(scale, "Mul", fusion.inputs[1]) == rsqrt, scale);
  const auto [beta, scaled_mean] = tracer.operands(shift, "Sub");
  tracer.require(beta == fusion.inputs[2] && tracer.other_operand(scaled_mean, "Mul", scale) == mean, shift);

  const auto [variance, epsilon] = tracer.operands(tracer.operands<1>(rsqrt, "Rsqrt")[0], "Add", "Mean");
  const auto [squares, variance_axes] = tracer.operands(variance, "Mean");
  tracer.require(tracer.past(tracer.other_operand(squares, "SquaredDifference", x), "StopGradient") == mean,
                 squares);
  const auto [averaged, mean_axes] = tracer.operands(mean, "Mean");
  tracer.require(averaged == x, mean);
  for (const ValueId moment : {mean, variance}) {
    if (index[index[moment].producer].integer("keep_dims").value_or(0) == 0)
      throw Misfit(fmt::format("its Mean '{}' does not keep the axes that it reduces", index[moment].name));
  }
  return {{mean_axes, variance_axes}, epsilon};
}

/// Counted from the back if the rank is known, and in order.
std::vector<double> in_one_form(std::vector<double> axes, const Shape& shape) {
  for (double& axis : axes) {
    if (shape && axis >= 0) axis -= static_cast<double>(shape->size());
  }
  std::ranges::sort(axes);
  return axes;
}

std::int64_t read_norm_axis(Rewriter& rewriter, Fusion& fusion, const LayerNormParts& parts) {
  const Shape& shape = rewriter.checked().type(fusion.inputs[0]).shape;
  const std::vector<double> stated = read_numbers(rewriter, parts.axes[1]);
  const std::vector<double> axes = in_one_form(stated, shape);
  if (axes != in_one_form(read_numbers(rewriter, parts.axes[0]), shape))
    throw Misfit("its mean and its variance are taken over different axes");
  const bool is_run = !axes.empty() && std::ranges::adjacent_find(
                                           axes, [](double a, double b) { return b != a + 1; }) == axes.end();
  const bool may_be_last = !shape && is_run && axes.front() >= 0;
  const double most_axes = shape ? static_cast<double>(shape->size()) : 256;
  if (!is_run || (axes.back() != -1 && !may_be_last) || !(std::abs(axes.front()) <= most_axes))
    throw Misfit(fmt::format("it normalises over the axes [{}], which are not the last ones",
                             fmt::join(stated, ", ")));
  if (may_be_last) {
    fusion.hazards.push_back(
        {&hazard::layer_norm_rank,
         fmt::format("LayerNorm '{}' takes the axes [{}] for the last ones, as GE would, though the rank of "
                     "'{}' is not known",
                     fusion.name, fmt::join(stated, ", "), rewriter.name_of(fusion.inputs[0]))});
  }
  const double first = *std::ranges::find_if(
      stated, [&](double axis) { return in_one_form({axis}, shape).front() == axes.front(); });
  compare_reading(rewriter, fusion, parts.axes[1], {.name = "begin_norm_axis"}, first);
  return static_cast<std::int64_t>(first);
}

std::int64_t read_params_axis(Rewriter& rewriter, Fusion& fusion) {
  std::int64_t spanned = 1;
  for (const ValueId parameter : std::span(fusion.inputs).subspan(1)) {
    const Dims dims = rewriter.checked().type(parameter).shape.value_or(Dims());
    const auto first = std::ranges::find_if(dims, [](const Dim& dim) { return dim != Dim(1); });
    spanned = std::max<std::int64_t>(spanned, dims.end() - first);
  }
  if (spanned > 1) {
    fusion.hazards.push_back({&hazard::layer_norm_parameters,
                              fmt::format("the scale or offset of LayerNorm '{}' spans {} axes, and GE "
                                          "always sets begin_params_axis to -1",
                                          fusion.name, spanned)});
  }
  return -spanned;
}

void verify_layer_norm(Rewriter& rewriter, Fusion& fusion) {
  const Index& index = rewriter.index();
  const LayerNormParts parts = trace_layer_norm(index, fusion);
  NodeDraft holder(rewriter.store());
  holder.set_integer("begin_norm_axis", read_norm_axis(rewriter, fusion, parts));
  holder.set_integer("begin_params_axis", read_params_axis(rewriter, fusion));
  const std::vector<double> numbers = read_numbers(rewriter, parts.epsilon);
  if (numbers.size() != 1)
    throw Misfit(fmt::format("its epsilon '{}' is not one number", index[parts.epsilon].name));
  const auto epsilon = static_cast<float>(numbers.front());
  fusion.parameters = holder.set_real("epsilon", epsilon).attributes;

  if (epsilon != default_epsilon) {
    fusion.hazards.push_back(
        {&hazard::layer_norm_epsilon,
         fmt::format(
             "LayerNorm '{}' has the epsilon {}, which GE's fusion does not read: it leaves the default, {}",
             fusion.name, epsilon, default_epsilon)});
  }
  for (const Use& use : index.uses(fusion.outputs[2])) {
    if (std::ranges::binary_search(fusion.absorbed, use.node)) continue;
    fusion.hazards.push_back(
        {&hazard::layer_norm_variance,
         fmt::format(
             "{} reads '{}'; fused, here as by GE, it reads the output of LayerNorm that is called variance",
             describe(index[use.node]), index[fusion.outputs[2]].name)});
    break;
  }
}

/// min(max(boxes, 0), the image's size, reversed and given twice)
void verify_clip_boxes(Rewriter& rewriter, const Fusion& fusion) {
  const Tracer tracer(rewriter.index(), fusion);
  const auto [raised, bounds] = tracer.operands(fusion.outputs[0], "Minimum", "Maximum");
  const ValueId floor = tracer.other_operand(raised, "Maximum", fusion.inputs[0]);
  tracer.require(
      std::ranges::all_of(read_numbers(rewriter, floor), [](double number) { return number == 0; }), floor);
  const ValueId reversed = tracer.past(tracer.operands(tracer.past(bounds, "Cast"), "Tile")[0], "Cast");
  tracer.require(tracer.operands(reversed, "ReverseV2")[0] == fusion.inputs[1], reversed);
}

template <class Test>
std::size_t count_readers(const Index& index, NodeId node, Test test) {
  std::size_t count = 0;
  for (const ValueId output : index.outputs(node)) {
    count += std::ranges::count_if(index.uses(output),
                                   [&](const Use& use) { return test(index[use.node].name.text()); });
  }
  return count;
}

/// The end of a sentence about the node; empty if GE has nothing against it.
std::string_view veto_of(const Index& index, NodeId node) {
  const std::string_view name = index[node].name.text();
  const std::string_view scope = name.substr(0, name.rfind('/') + 1);
  if (index[node].op == "Rsqrt" && name.contains("LayerNorm/batchnorm/Rsqrt") &&
      count_readers(index, node, [](std::string_view reader) { return reader.contains("mul_grad/Mul_1"); }) ==
          0)
    return "has no reader named 'mul_grad/Mul_1', as it has in training";
  if (scope.contains("batchnorm/mul") && name.contains("mul/ReadVariableOp"))
    return "reads a resource variable";
  const bool is_excluded =
      scope.contains("sequence_encoder_loop/while") ||
      (name.contains("moments/variance") &&
       (name.contains("generator/ResBlock") || name.contains("generator/BN/moments/variance"))) ||
      (name.contains("discriminator_2/d_ln3/LayerNorm/batchnorm/mul") &&
       count_readers(index, node, [](std::string_view) { return true; }) >= 6);
  return is_excluded ? "has a name from a network that GE excludes" : "";
}

}  // namespace

void note_skips(const ScopeTree& tree, Fusion& fusion) {
  if (fusion.pattern->op != "LayerNorm") return;
  if (tree.count(fusion.scopes[1], "StopGradient") > 0)
    fusion.ge_skips.emplace_back("its moments hold a StopGradient");
  if (fusion.name.contains("while")) fusion.ge_skips.emplace_back("its name has 'while' in it");
}

void verify_built_in(Rewriter& rewriter, Fusion& fusion) {
  if (fusion.pattern->op == "LayerNorm") {
    verify_layer_norm(rewriter, fusion);
  } else {
    verify_clip_boxes(rewriter, fusion);
  }
}

std::vector<Veto> layer_norm_vetoes(const Index& index, GraphId graph, const ScopeTree& tree,
                                    const ScopePattern& pattern) {
  std::vector<Veto> vetoes;
  std::vector<std::string_view> kinds;
  for (const NodeId node : index[graph].nodes) {
    const std::string_view kind = veto_of(index, node);
    if (kind.empty() || std::ranges::contains(kinds, kind)) continue;
    kinds.push_back(kind);
    vetoes.push_back({node, fmt::format("{} {}", describe(index[node]), kind)});
  }

  const std::vector<ScopeId> norms = tree.matches(pattern.scopes[0]);
  std::vector<ScopeId> moments = tree.matches(pattern.scopes[1]);
  const bool are_paired = norms.size() == moments.size();
  std::erase_if(moments, [&](ScopeId scope) { return tree.count(scope, "StopGradient") > 0; });
  // If the graph has no such `moments` scope at all, each scope is reported by itself.
  if (!moments.empty() && norms.size() != moments.size()) {
    vetoes.push_back(
        {tree.nodes(moments.front()).front(),
         fmt::format("it has {} scopes that GE takes for batchnorm and {} for moments{}", norms.size(),
                     moments.size(), are_paired ? " (the others hold a StopGradient)" : "")});
  }
  moments.append_range(norms);
  const auto excluded =
      std::ranges::find_if(moments, [&](ScopeId scope) { return tree[scope].path.contains("resblock"); });
  if (excluded != moments.end()) {
    vetoes.push_back({tree.nodes(*excluded).front(),
                      fmt::format("the scope '{}' has 'resblock' in its name", tree[*excluded].name())});
  }
  return vetoes;
}

}  // namespace graphlens::ascend
