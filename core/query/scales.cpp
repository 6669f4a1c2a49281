#include "core/query/scales.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/index/labels.h"
#include "core/io/weights.h"
#include "core/query/weight.h"
#include "core/text/literals.h"

namespace graphlens {
namespace {

/// No trained tensor has steps so wide. A mask of -1e9 gives 3.9e6, and one of the lowest float32
/// gives 1.3e36.
constexpr double widest_step = 1e6;

/// The slots of an op's scales. An op is quantized if it can take a zero point.
std::vector<std::size_t> scale_slots(const OpSchema& schema) {
  const auto is_zero_point = [](const Port& port) { return port.name.contains("zero_point"); };
  std::vector<std::size_t> slots;
  if (std::ranges::none_of(schema.inputs, is_zero_point)) return slots;
  for (std::size_t slot = 0; slot < schema.inputs.size(); ++slot) {
    if (schema.inputs[slot].name.contains("scale")) slots.push_back(slot);
  }
  return slots;
}

/// The scale of a result is divided by. Any other may be 0, for a channel of zeros, or negative.
bool is_divisor(const Port& port) {
  return port.name == "y_scale" || port.name == "Y_scale" || port.name == "C_scale";
}

class ScaleScan {
 public:
  explicit ScaleScan(bool may_be_zero) : may_be_zero_(may_be_zero) {}

  void take(double scale) {
    ++count_;
    if (!broken_ && (!(std::abs(scale) < widest_step) || (scale == 0 && !may_be_zero_))) broken_ = scale;
  }

  void take(std::string_view raw, DType dtype) {
    for (std::size_t i = 0; i < raw.size() * 8 / bits_of(dtype); ++i)
      take(std::get<double>(element_at(raw, dtype, i)));
  }

  [[nodiscard]] std::optional<Diagnostic> verdict(const Index& index, Use use) const {
    if (!broken_) return std::nullopt;
    const bool is_wide = std::isfinite(*broken_) && *broken_ != 0;
    return Diagnostic{
        .code = Code::quantization,
        .severity = Severity::warning,
        .at = at_node(index, use.node, Part::input, use.slot),
        .message = fmt::format("{} {} the scale '{}', which {} {:.3g}{}", describe(index[use.node]),
                               may_be_zero_ ? "multiplies by" : "divides by",
                               index[use.node].inputs[use.slot], count_ == 1 ? "is" : "holds", *broken_,
                               is_wide ? ": every ordinary value is quantized to 0" : ""),
        .help = is_wide
                    ? "Calibration took in a huge value, such as an attention mask's. Leave the nodes that "
                      "handle it out of quantization, and quantize again."
                    : "Calibration saw no usable range for this tensor. Quantize again, with real inputs."};
  }

 private:
  bool may_be_zero_;
  std::uint64_t count_ = 0;
  std::optional<double> broken_;
};

void scan_scale(const Analysis& analysis, ValueId value, ScalePlace place, const Task& task,
                ScaleScan& scan) {
  const std::optional<Weight> weight = Weight::of(analysis.index(), value);
  if (!weight) {
    if (const auto& reals = analysis.fact(value).reals; reals && place == ScalePlace::memory) {
      for (const double scale : *reals) scan.take(scale);
    }
    return;
  }
  const Tensor tensor = weight->tensor();
  if (!is_float(tensor.dtype) || has_raw_data_in_memory(tensor) != (place == ScalePlace::memory)) return;
  if (place == ScalePlace::memory) {
    scan.take(tensor.bytes, tensor.dtype);
    return;
  }
  try {
    stream_stored_weights(analysis.model(), tensor, [&](std::string_view piece) {
      task.throw_if_cancelled();
      scan.take(piece, tensor.dtype);
    });
  } catch (const FileChanged&) {
    throw;
  } catch (const IoError&) {
    return;  // Another check reports data that is missing.
  }
}

}  // namespace

std::vector<Diagnostic> find_broken_scales(const Analysis& analysis, ScalePlace place, const Task& task) {
  const Index& index = analysis.index();
  std::vector<Diagnostic> found;
  std::unordered_map<const OpSchema*, std::vector<std::size_t>> slots_of;
  for (const NodeId node : analysis.first_uses_of_ops()) {
    const OpSchema* schema = analysis.schema(node);
    if (schema == nullptr) continue;
    if (auto slots = scale_slots(*schema); !slots.empty()) slots_of.emplace(schema, std::move(slots));
  }
  if (slots_of.empty()) return found;
  std::unordered_set<std::uint32_t> reported;
  for (const NodeId node : index.nodes()) {
    const auto inputs = index.inputs(node);
    const OpSchema* schema = analysis.schema(node);
    const auto entry = slots_of.find(schema);
    if (entry == slots_of.end()) continue;
    for (const std::size_t slot : entry->second) {
      if (slot >= inputs.size() || !inputs[slot] || reported.contains(inputs[slot].index())) continue;
      ScaleScan scan(!is_divisor(schema->inputs[slot]));
      scan_scale(analysis, inputs[slot], place, task, scan);
      if (auto fault = scan.verdict(index, {node, static_cast<std::uint32_t>(slot)})) {
        reported.insert(inputs[slot].index());
        found.push_back(*std::move(fault));
      }
    }
  }
  return found;
}

}  // namespace graphlens
