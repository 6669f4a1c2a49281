#include "core/analysis/size_explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/index/labels.h"
#include "core/ops/contents.h"

namespace graphlens {
namespace {

struct Wording {
  /// Of the first and the second input that are blamed.
  std::string_view with_two;
  std::string_view with_one;
  std::string_view cure;
};

Wording wording_of(const Requirement& requirement, bool has_constant) {
  constexpr std::string_view traced_number =
      "If that number was traced, compute it from the tensor's own shape: `x.shape[0]`, not a literal, "
      "`int()`, `len()` or `.item()`. If it is meant, declare the axis with that size.";
  constexpr std::string_view stored_tensor =
      "A stored tensor sets this size. Build it in `forward` from the input's shape, interpolate it, or "
      "store a larger one and export again; or keep the input within the limit.";
  constexpr std::string_view pad_input =
      "Pad the input to such a size, or make the model fit any: pad before cutting it into blocks, and "
      "resize to the other tensor's shape (`size=skip.shape[2:]`) instead of by a factor.";
  constexpr std::string_view same_axis =
      "If these axes are meant to be one size, give them one name in the export (`dynamic_axes` or "
      "`dynamic_shapes`).";
  const bool has_rounding = to_python(requirement.condition).contains("//");
  const std::string_view unequal =
      symbols_of(requirement.condition).size() > 1 ? same_axis : "Declare the axis with that size.";
  switch (requirement.cause) {
    case Cause::mixed_rows:
    case Cause::reshape:
      return {"reshapes {1} to {0}", "reshapes {0}", has_constant ? traced_number : pad_input};
    case Cause::broadcast:
      return {"broadcasts {1} with {0}", "broadcasts {0}",
              has_constant   ? stored_tensor
              : has_rounding ? pad_input
                             : unequal};
    case Cause::equal_sizes:
      return {"needs {1} to match {0}", "needs {0} to match its other inputs",
              has_constant   ? stored_tensor
              : has_rounding ? pad_input
                             : unequal};
    case Cause::blocks: return {"cuts {0} into equal parts", "cuts {0} into equal parts", pad_input};
    case Cause::window:
      return {"slides a window over {0}", "slides a window over {0}",
              "Pad a smaller input, before the model or in it."};
    case Cause::index:
      return {"looks up {0} in {1}", "looks up positions in {0}",
              has_constant
                  ? stored_tensor
                  : "Feed sizes at which every position lies within the tensor, or clamp the positions."};
    case Cause::too_short:
      if (!requirement.blames.empty() && requirement.blames.front().aspect == Blame::Aspect::contents)
        return {"limits the values that {0} may hold", "limits the values that {0} may hold",
                "Keep the input within the limit, or bound that value."};
      return {"needs {0} to fit {1}", "needs {0} to be long enough",
              "Pad a smaller input, or bound the amount by the tensor's size, as `torch.minimum` does."};
    default: return {"needs {0} to fit {1}", "needs a fixed size on an axis of {0}", traced_number};
  }
}

/// The numbers of a condition that a constant of the model may hold.
std::set<std::int64_t> constants_in(const Requirement& requirement) {
  std::set<std::int64_t> numbers;
  for (const Relation& relation : requirement.condition) {
    for (const Dim& side : {relation.left, relation.right}) {
      // Where a size is cut off at a bound, it stays there however large its symbols grow.
      const auto at = [&](std::int64_t size) {
        return side.substitute([&](std::string_view) { return size; });
      };
      const Dim large = at(std::int64_t{1} << 24U);
      if (large.is_number() && large.number() > 1 && large == at(std::int64_t{1} << 25U))
        numbers.insert(large.number());
    }
  }
  return numbers;
}

class OriginFinder {
 public:
  OriginFinder(const Analysis& analysis, const NodeRequirement& source)
      : index_(analysis.index()), sizes_(analysis.sizes()), numbers_(constants_in(source.requirement)) {
    const auto inputs = index_.inputs(source.node);
    const Requirement& requirement = source.requirement;
    for (const Blame& blame : requirement.inner == nullptr ? requirement.blames : std::vector<Blame>()) {
      if (blame.input < inputs.size()) visit(inputs[blame.input]);
    }
    if (requirement.inner != nullptr || waiting_.empty()) return;
    if (requirement.cause == Cause::reshape || requirement.cause == Cause::mixed_rows)
      use_target(sizes_.fact(waiting_.front()), sizes_.fact(inputs.front()));
    if (requirement.cause == Cause::fixed_axis && requirement.condition.front().right.is(1) &&
        requirement.blames.size() > 1)
      numbers_.insert(1);
    if (requirement.cause == Cause::window) numbers_.clear();
  }

  /// The nearest constant that holds one of the numbers, as an element or as a size.
  std::optional<Note> find() {
    constexpr std::size_t most_visited = 64;
    for (; !waiting_.empty() && !numbers_.empty(); waiting_.pop_front()) {
      const ValueId value = waiting_.front();
      const ValueEntry& entry = index_[value];
      const Fact& fact = sizes_.fact(value);
      const auto number = number_in(fact.elements).or_else([&] { return number_in(fact.type.shape); });
      if (number && (entry.producer ? index_.is_literal(entry.producer) : entry.initializer != nullptr)) {
        const bool is_whole_target = is_target_ && fact.elements && fact.elements->size() > 1;
        return Note{
            at_value(index_, value),
            fmt::format("the {} comes from {}, which is {}",
                        is_whole_target ? "target shape" : fmt::to_string(*number), describe(index_, value),
                        number_in(fact.elements) ? to_string(*fact.elements) : format_as(fact.type))};
      }
      if (entry.producer && seen_.size() < most_visited && (number || is_cut_off(fact))) {
        for (const ValueId input : index_.inputs(entry.producer)) visit(input);
      }
    }
    return std::nullopt;
  }

 private:
  void visit(ValueId value) {
    if (value && seen_.insert(value).second) waiting_.push_back(value);
  }

  /// A Reshape's counts are products. What was traced is a number of its target that its input does not have,
  /// unless the target was worked out by dividing by it.
  void use_target(const Fact& target, const Fact& data) {
    numbers_.clear();
    is_target_ = true;
    const Dims sizes = target.elements.value_or(Dims());
    const Dims own = data.type.shape.value_or(Dims());
    if (std::ranges::any_of(sizes, [](const Dim& size) { return format_as(size).contains("//"); })) return;
    for (std::size_t axis = 0; axis < sizes.size() && numbers_.empty(); ++axis) {
      if (sizes[axis].is_number() && sizes[axis].number() > 0 &&
          (axis >= own.size() || own[axis] != sizes[axis]))
        numbers_.insert(sizes[axis].number());
    }
  }

  [[nodiscard]] std::optional<std::int64_t> number_in(const Shape& dims) const {
    for (const Dim& dim : dims.value_or(Dims())) {
      if (dim.is_number() && numbers_.contains(dim.number())) return dim.number();
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_cut_off(const Fact& fact) const {
    Requirement sizes;
    for (const Dim& dim : fact.elements.value_or(fact.type.shape.value_or(Dims())))
      sizes.condition.push_back(same_size(dim, 0));
    return std::ranges::any_of(constants_in(sizes),
                               [&](std::int64_t number) { return numbers_.contains(number); });
  }

  const Index& index_;
  const Sizes& sizes_;
  std::set<std::int64_t> numbers_;
  bool is_target_ = false;
  std::deque<ValueId> waiting_;
  std::set<ValueId> seen_;
};

std::string show_input(const Analysis& analysis, NodeId node, Blame blame) {
  const auto inputs = analysis.index().inputs(node);
  if (blame.input >= inputs.size()) return "its input";
  const Fact& fact = analysis.sizes().fact(inputs[blame.input]);
  const Name name = analysis.index()[node].inputs[blame.input];
  if (blame.aspect == Blame::Aspect::contents && fact.elements) return to_string(*fact.elements);
  if (blame.aspect == Blame::Aspect::contents && fact.range && fact.range->highest.is_known())
    return fmt::format("'{}' ({} to {})", name, fact.range->lowest, fact.range->highest);
  return fact.type.shape ? fmt::format("'{}' {}", name, to_string(*fact.type.shape))
                         : fmt::format("'{}'", name);
}

}  // namespace

SizeExplanation explain_requirement(const Analysis& analysis, const NodeRequirement& source) {
  const auto& [node, requirement] = source;
  SizeExplanation explanation{.reason = describe(analysis.index()[node]),
                              .origin = OriginFinder(analysis, source).find()};
  const Wording wording = wording_of(requirement, explanation.origin.has_value());
  explanation.cure = wording.cure;
  const std::vector<Blame>& blames = requirement.blames;
  if (requirement.inner != nullptr) {
    explanation.reason += fmt::format(" calls a function in which {} needs it", describe(*requirement.inner));
  } else if (!blames.empty()) {
    const bool has_two = blames.size() > 1 && blames[1].input != blames[0].input;
    explanation.reason += " " + fmt::format(fmt::runtime(has_two ? wording.with_two : wording.with_one),
                                            show_input(analysis, node, blames.front()),
                                            show_input(analysis, node, blames[has_two ? 1 : 0]));
  }
  return explanation;
}

std::string describe_sizes(const Sizes& sizes, const std::map<std::size_t, std::int64_t>& by_symbol) {
  std::string text;
  for (const auto& [symbol, size] : by_symbol)
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", sizes.symbols()[symbol].name, size);
  return text;
}

}  // namespace graphlens
