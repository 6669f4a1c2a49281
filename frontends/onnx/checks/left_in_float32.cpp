// A converter to float16 may overlook the nodes that name a dtype themselves. Each reader of those then mixes
// two dtypes, and every such error has the one cause.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/index/labels.h"
#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx {
namespace {

constexpr std::size_t most_noted_leftovers = 3;

/// Whether the node makes float32 whatever it reads. Its inferred type does not say so where it is declared
/// otherwise.
bool names_float32(const Node& node) {
  if (!node.domain.empty()) return false;
  if (node.op == "Cast") return node.integer("to") == code_of(DType::float32);
  if (node.op != "Constant" && node.op != "ConstantOfShape") return false;
  if (node.attributes.empty()) return true;
  const Attribute& value = node.attributes.front();
  return value.tensors().empty() ? !value.reals().empty() : value.tensors().front()->dtype == DType::float32;
}

bool is_mostly_float16(const Analysis& analysis) {
  const Index& index = analysis.index();
  std::int64_t lead = 0;
  for (const ValueId value : index.values()) {
    const NodeId producer = index[value].producer;
    if (producer && !index[producer].inputs.empty()) continue;
    const DType dtype = analysis.type(value).dtype;
    lead += dtype == DType::float16 ? 1 : dtype == DType::float32 ? -1 : 0;
  }
  return lead > 0;
}

/// Finds the Casts and constants that a model's float32 values come from.
class Float32Origins {
 public:
  explicit Float32Origins(const Analysis& analysis) : analysis_(analysis), index_(analysis.index()) {}

  /// Whether the error is that float32 from such places meets float16. If so, they are added to `found`.
  bool explains(const Diagnostic& error) {
    const NodeId node = error.at.node;
    if (error.code != Code::type_mismatch || error.severity != Severity::error || !node) return false;
    std::vector<ValueId> pending;
    if (error.at.part == Part::output) {
      const ValueId output = index_.outputs(node)[error.at.slot];
      const Declaration* declared = index_[output].declaration;
      if (declared == nullptr || declared->type.dtype != DType::float16) return false;
      pending.push_back(output);
    } else if (std::ranges::any_of(index_.inputs(node),
                                   [&](ValueId input) { return has(input, DType::float16); })) {
      add_float32_inputs(node, pending);
    }
    return !pending.empty() && trace(std::move(pending));
  }

  std::set<ValueId> found;

 private:
  [[nodiscard]] bool has(ValueId value, DType dtype) const { return analysis_.type(value).dtype == dtype; }

  void add_float32_inputs(NodeId node, std::vector<ValueId>& values) const {
    for (const ValueId input : index_.inputs(node)) {
      if (has(input, DType::float32)) values.push_back(input);
    }
  }

  bool trace(std::vector<ValueId> pending) {
    std::set<ValueId> seen;
    std::vector<ValueId> origins;
    while (!pending.empty()) {
      const ValueId value = pending.back();
      pending.pop_back();
      if (explained_.contains(value) || !seen.insert(value).second) continue;
      const NodeId producer = index_[value].producer;
      if (producer ? names_float32(index_[producer]) : index_[value].initializer != nullptr) {
        origins.push_back(value);
        continue;
      }
      const std::size_t before = pending.size();
      if (producer) add_float32_inputs(producer, pending);
      if (pending.size() == before) return false;
    }
    explained_.merge(seen);
    found.insert_range(origins);
    return true;
  }

  const Analysis& analysis_;
  const Index& index_;
  std::set<ValueId> explained_;
};

}  // namespace

void merge_float32_leftovers(const Analysis& analysis, std::vector<Diagnostic>& found) {
  if (!std::ranges::contains(found, Code::type_mismatch, &Diagnostic::code) || !is_mostly_float16(analysis))
    return;
  const Index& index = analysis.index();
  Float32Origins origins(analysis);
  const auto effects =
      std::ranges::stable_partition(found, [&](const Diagnostic& each) { return !origins.explains(each); });
  // One error at a reader says as much already.
  if (effects.empty() || (effects.size() == 1 && !names_float32(index[effects.front().at.node]))) return;

  const ValueId first = *origins.found.begin();
  const std::size_t others = origins.found.size() - 1;
  Diagnostic merged{
      .code = Code::type_mismatch,
      .at = at_value(index, first),
      .message =
          fmt::format("{} was left in float32 in a model that is otherwise float16{}", describe(index, first),
                      others == 0 ? "" : fmt::format(", like {} more of its Casts and constants", others)),
      .help = "Make each float16 too, or convert the original model with the pass to-float16."};
  for (const ValueId other : origins.found) {
    if (other != first && merged.related.size() < most_noted_leftovers)
      merged.related.push_back({at_value(index, other), fmt::format("so was {}", describe(index, other))});
  }
  merged.related.push_back({effects.front().at, effects.front().message});
  found.erase(effects.begin(), effects.end());
  found.push_back(std::move(merged));
}

}  // namespace graphlens::onnx
