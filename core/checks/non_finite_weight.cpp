#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/analysis/analysis.h"
#include "core/diagnostics/check.h"
#include "core/index/labels.h"
#include "core/io/weights.h"
#include "core/ops/dialect.h"
#include "core/query/extremes.h"
#include "core/query/scales.h"

namespace graphlens {
namespace {

/// Where a tensor stands: it is an initializer, or an attribute of a node.
struct WeightPlace {
  /// What other nodes read it as, if they do.
  ValueId value;
  NodeId node;
  std::uint32_t attribute = 0;
};

struct Verdict {
  Severity severity;
  std::string_view help;
};

std::string position_of(std::uint64_t offset, std::span<const std::int64_t> dims) {
  std::vector<std::uint64_t> indices(dims.size());
  for (std::size_t axis = dims.size(); axis-- > 0;) {
    const auto size = static_cast<std::uint64_t>(dims[axis]);
    indices[axis] = offset % size;
    offset /= size;
  }
  return fmt::format("[{}]", fmt::join(indices, ", "));
}

std::string contents_of(const Extremes& found, std::span<const std::int64_t> dims) {
  if (found.elements == 1) {
    if (found.nans.count > 0) return "is NaN";
    if (found.infinities.count > 0) return fmt::format("is {}", found.infinities.value);
    return fmt::format("is {:.6g}, which overflows float16", found.overflows.value);
  }
  std::vector<std::string> parts;
  const auto add = [&](const Tally& tally, std::string_view one, std::string_view many) {
    if (tally.count == 0) return;
    const std::string value = std::isnan(tally.value) ? "" : fmt::format("{:.6g} ", tally.value);
    parts.push_back(fmt::format("{} {} ({}{}at {})", tally.count, tally.count == 1 ? one : many,
                                tally.count == 1 ? "" : "first ", value, position_of(tally.first, dims)));
  };
  add(found.nans, "NaN", "NaNs");
  add(found.infinities, "infinity", "infinities");
  add(found.overflows, "value that overflows float16", "values that overflow float16");
  return fmt::format("has {} among its {} elements", fmt::join(parts, " and "), found.elements);
}

/// Whether it is what attention masks and open bounds are made of.
bool looks_deliberate(const Extremes& found) {
  constexpr double near_greatest_float32 = 1e38;
  if (found.has_ordinary) return false;
  return !found.has_positive || (found.elements == 1 && (found.infinities.count > 0 ||
                                                         found.overflows.value > near_greatest_float32));
}

class WeightCheck {
 public:
  WeightCheck(const Analysis& analysis, std::vector<Diagnostic>& diagnostics, const Task& task)
      : analysis_(&analysis),
        index_(&analysis.index()),
        diagnostics_(&diagnostics),
        task_(&task),
        has_storage_faults_(std::ranges::any_of(diagnostics, [](const Diagnostic& known) {
          return known.code == Code::external_data || known.code == Code::tensor_size ||
                 known.code == Code::invalid_shape;
        })) {}

  void run() {
    diagnostics_->append_range(find_broken_scales(*analysis_, ScalePlace::file, *task_));
    for (const Diagnostic& known : *diagnostics_) {
      if (known.code == Code::quantization && known.severity == Severity::warning)
        broken_scales_.insert(known.at.value.id());
    }
    for (const ValueId value : index_->values()) {
      if (const Tensor* tensor = (*index_)[value].initializer) scan(*tensor, {.value = value});
    }
    for (const NodeId node : index_->nodes()) scan_attributes(node);
  }

 private:
  void scan_attributes(NodeId id) {
    const Node& node = (*index_)[id];
    if (node.attributes.empty()) return;
    const bool is_literal = analysis_->model().dialect->is_literal(node) && !node.outputs.empty();
    WeightPlace site{.value = is_literal ? index_->outputs(id)[0] : ValueId(), .node = id};
    for (const Attribute& attribute : node.attributes) {
      for (const Tensor* tensor : attribute.tensors()) scan(*tensor, site);
      if (is_literal && &attribute == analysis_->model().dialect->plain_value_of(node))
        scan(attribute.reals(), site);
      ++site.attribute;
    }
  }

  void scan(std::span<const float> reals, const WeightPlace& site) {
    Extremes found;
    found.scan({reinterpret_cast<const char*>(reals.data()), reals.size_bytes()}, DType::float32);
    const auto size = static_cast<std::int64_t>(reals.size());
    if (found.any()) report(site, contents_of(found, {&size, 1}), judge(found, site));
  }

  void scan(const Tensor& tensor, const WeightPlace& site) {
    const Tensor* stored = tensor.sparse != nullptr ? tensor.sparse->values : &tensor;
    if (stored == nullptr || stored->place == DataPlace::absent || !can_be_extreme(stored->dtype)) return;
    Extremes found;
    try {
      stream_stored_weights(analysis_->model(), *stored, [&](std::string_view piece) {
        task_->throw_if_cancelled();
        found.scan(piece, stored->dtype);
      });
    } catch (const FileChanged&) {
      throw;
    } catch (const IoError& error) {
      if (!has_storage_faults_)
        report(site, fmt::format("was not scanned: {}", error.what()), {Severity::warning});
      return;
    }
    if (found.any()) report(site, contents_of(found, stored->dims), judge(found, site));
  }

  /// Whether the value is a factor of a matrix product or a convolution.
  [[nodiscard]] bool is_multiplied(ValueId value) const {
    return value && std::ranges::any_of(index_->uses(value), [&](const Use& use) {
             return use.slot < 2 && analysis_->schema(use.node) != nullptr &&
                    !analysis_->model().dialect->multiply_adds(*analysis_, use.node).is(0);
           });
  }

  [[nodiscard]] Verdict judge(const Extremes& found, const WeightPlace& site) const {
    constexpr std::string_view diverged = "Training or an earlier conversion went wrong; export it again.";
    if (found.nans.count > 0) {
      if (found.elements > 1) return {Severity::error, diverged};
      return {Severity::warning, "A lone NaN is harmless only as a marker of missing values."};
    }
    if (found.infinities.count > 0 && found.elements > 1 && is_multiplied(site.value)) {
      return {Severity::error, diverged};
    }
    if (looks_deliberate(found)) {
      return {Severity::info,
              "This is usual for a mask or a bound; in float16, a row that is all masked gives NaN."};
    }
    if (found.infinities.count > 0)
      return {Severity::warning, "Unless these are limits, as of a Clip, results will be infinite."};
    return {Severity::warning,
            "Keep the nodes that read it in float32 when you convert the model to float16."};
  }

  void report(const WeightPlace& site, std::string_view predicate, const Verdict& verdict) {
    if (site.value && verdict.severity != Severity::error &&
        broken_scales_.contains((*index_)[site.value].name.id()))
      return;
    Anchor at = site.node ? at_node(*index_, site.node, Part::attribute, site.attribute)
                          : at_value(*index_, site.value);
    if (site.value) at.value = (*index_)[site.value].name;
    const std::string subject = site.node ? fmt::format("the value of {}", describe((*index_)[site.node]))
                                          : fmt::format("weight '{}'", at.value);
    diagnostics_->push_back({.code = Code::non_finite_weight,
                             .severity = verdict.severity,
                             .at = at,
                             .message = fmt::format("{} {}", subject, predicate),
                             .help = std::string(verdict.help)});
  }

  const Analysis* analysis_;
  const Index* index_;
  std::vector<Diagnostic>* diagnostics_;
  const Task* task_;
  /// Then data that cannot be read has been reported already.
  bool has_storage_faults_;
  /// By the ids of their names. Each has a diagnostic that says more.
  std::unordered_set<std::uint32_t> broken_scales_;
};

void check_weights(const CheckContext& context) {
  WeightCheck(context.analysis, context.found, context.task).run();
}

}  // namespace

constexpr Check checks::non_finite_weight{
    .summary = "A weight holds NaN, infinity, or a value too large for float16.",
    .meaning =
        "A NaN spreads to every result that depends on it. An infinity may be meant, as in an "
        "attention mask. A value past 65,504 becomes infinite when the model runs in float16. "
        "Weights are read only with `--weights`.",
    .example = R"(
main (float[2] x) => (float[2] y)
<float[2] w = {1, nan}>
{
  y = Mul(x, w)
}
)",
    .fault = "nan",
    .mend = "2",
    .flags = "--weights",
    .cure =
        "Look at the weight with `graphlens tensor`. NaN usually means that training diverged, so "
        "export an earlier checkpoint. Clamp large values before converting to float16.",
    .run = check_weights,
    .stage = CheckStage::weights};

}  // namespace graphlens
