#include "core/policy/support.h"

#include <algorithm>

namespace graphlens {
namespace {

/// Holds one node against the forms in which the target has its op.
class Fitting {
 public:
  Fitting(const Analysis& analysis, NodeId node, const Target& target)
      : analysis_(&analysis), target_(&target), node_(node), opset_(analysis.opset_version(node)) {}

  [[nodiscard]] std::optional<Obstacle> against(std::span<const Kernel> kernels) const {
    const Kernel* misfit = nullptr;
    for (const Kernel& kernel : kernels) {
      if (!kernel.opsets.contains(opset_)) continue;
      if (fits(kernel)) return against_dtypes();
      misfit = &kernel;
    }
    if (misfit == nullptr) return Obstacle{.cause = Obstacle::Cause::opset};
    return explain(kernels, *misfit);
  }

 private:
  [[nodiscard]] bool allows(DTypeSet allowed, ValueId value) const {
    if (!value) return true;
    const Type& type = analysis_->type(value);
    return !type.is_tensor() || type.dtype == DType::unknown || allowed.contains(type.dtype) ||
           allowed.contains(target_->converted(type.dtype));
  }

  /// The first of the node's values that `subject` stands for.
  [[nodiscard]] ValueId value_of(std::string_view subject) const {
    const Index& index = analysis_->index();
    const auto inputs = index.inputs(node_);
    if (subject.empty()) return inputs.empty() ? ValueId() : inputs.front();
    const OpSchema* schema = analysis_->schema(node_);
    if (schema == nullptr) return {};

    const auto is_meant = [&](const Port* port, ValueId value) {
      if (port == nullptr || !value || index[value].name.empty()) return false;
      return port->name == subject ||
             (port->type_parameter && schema->type_parameters[*port->type_parameter].name == subject);
    };
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (is_meant(schema->input_port(slot), inputs[slot])) return inputs[slot];
    }
    const auto outputs = index.outputs(node_);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      if (is_meant(schema->output_port(slot), outputs[slot])) return outputs[slot];
    }
    return {};
  }

  [[nodiscard]] bool meets(const DTypeLimit& limit) const {
    return allows(limit.allowed, value_of(limit.subject));
  }

  [[nodiscard]] bool fits(const Kernel& kernel) const {
    return std::ranges::all_of(kernel.limits, [&](const DTypeLimit& limit) { return meets(limit); });
  }

  [[nodiscard]] std::optional<Obstacle> against_dtypes() const {
    if (!target_->dtypes) return std::nullopt;
    const auto refuse = [&](ValueId value) {
      return Obstacle{Obstacle::Cause::dtype, value, *target_->dtypes};
    };
    for (const ValueId value : analysis_->index().inputs(node_)) {
      if (!allows(*target_->dtypes, value)) return refuse(value);
    }
    for (const ValueId value : analysis_->index().outputs(node_)) {
      if (!allows(*target_->dtypes, value)) return refuse(value);
    }
    return std::nullopt;
  }

  /// What some form at this opset takes for `subject`.
  [[nodiscard]] DTypeSet taken_for(std::span<const Kernel> kernels, std::string_view subject) const {
    DTypeSet taken;
    for (const Kernel& kernel : kernels) {
      if (!kernel.opsets.contains(opset_)) continue;
      const auto limit = std::ranges::find(kernel.limits, subject, &DTypeLimit::subject);
      for (unsigned i = 1; i < common_dtype_count; ++i) {
        const auto dtype = static_cast<DType>(i);
        if (limit == kernel.limits.end() || limit->allowed.contains(dtype)) taken.insert(dtype);
      }
    }
    return taken;
  }

  [[nodiscard]] Obstacle explain(std::span<const Kernel> kernels, const Kernel& misfit) const {
    Obstacle obstacle{.cause = Obstacle::Cause::combination};
    for (const DTypeLimit& limit : misfit.limits) {
      if (meets(limit)) continue;
      obstacle.value = value_of(limit.subject);
      const DTypeSet taken = taken_for(kernels, limit.subject);
      if (!allows(taken, obstacle.value)) return {Obstacle::Cause::dtype, obstacle.value, taken};
    }
    return obstacle;
  }

  const Analysis* analysis_;
  const Target* target_;
  NodeId node_;
  std::int64_t opset_;
};

}  // namespace

std::optional<Obstacle> obstacle_of(const Analysis& analysis, NodeId node, const Target& target,
                                    std::span<const Kernel> kernels) {
  if (kernels.empty()) return Obstacle{};
  return Fitting(analysis, node, target).against(kernels);
}

}  // namespace graphlens
