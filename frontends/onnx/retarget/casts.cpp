// An op runs in another dtype between Casts. Whether that keeps the result depends on what the op does with
// its numbers.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/retarget/equivalents.h"

namespace graphlens::onnx::passes {
namespace {

/// Whether it only moves, picks or compares elements, so that any dtype will do that holds them.
bool only_selects(const Op& node) {
  if (node.is({"ScatterElements", "ScatterND"}))
    return std::ranges::contains(OpNames{"none", "max", "min"}, node.text("reduction", "none"));
  return node.is({"ArgMax",
                  "ArgMin",
                  "CenterCropPad",
                  "Clip",
                  "Compress",
                  "Concat",
                  "DepthToSpace",
                  "Equal",
                  "Expand",
                  "Flatten",
                  "Gather",
                  "GatherElements",
                  "GatherND",
                  "Greater",
                  "GreaterOrEqual",
                  "Identity",
                  "Less",
                  "LessOrEqual",
                  "Max",
                  "MaxPool",
                  "Min",
                  "NonZero",
                  "OneHot",
                  "Pad",
                  "ReduceMax",
                  "ReduceMin",
                  "Relu",
                  "Reshape",
                  "ReverseSequence",
                  "Scatter",
                  "Shape",
                  "Sign",
                  "Size",
                  "Slice",
                  "SpaceToDepth",
                  "Split",
                  "Squeeze",
                  "Tile",
                  "TopK",
                  "Transpose",
                  "Trilu",
                  "Unique",
                  "Unsqueeze",
                  "Where"});
}

/// Whether its result in a wider integer, cut down, is what it gives in the narrow one, overflows included.
bool wraps_around(const Op& node) {
  return node.is({"Abs",        "Add",        "BitwiseAnd",      "BitwiseNot",
                  "BitwiseOr",  "BitwiseXor", "CumProd",         "CumSum",
                  "Div",        "Einsum",     "MatMul",          "Mod",
                  "Mul",        "Neg",        "Range",           "ReduceL1",
                  "ReduceProd", "ReduceSum",  "ReduceSumSquare", "ScatterElements",
                  "ScatterND",  "Sub"});
}

/// Whether the dtype is part of what it means.
bool depends_on_dtype(const Op& node) {
  return node.is({"BitCast", "Cast", "CastLike", "DequantizeLinear", "EyeLike", "QuantizeLinear", "Range"}) ||
         node.op_name().starts_with("QLinear") || node.node().has_subgraphs ||
         !node.rewriter().schema(node.id())->is_pure;
}

/// The bits of the largest whole number up to which the dtype has them all.
int exact_bits(DType dtype) {
  switch (dtype) {
    case DType::boolean: return 1;
    case DType::float32: return 24;
    case DType::float64: return 53;
    default: return static_cast<int>(bits_of(dtype)) - (is_signed_integer(dtype) ? 1 : 0);
  }
}

bool holds_all(DType to, DType from) {
  if (is_float(from)) return is_float(to) && bits_of(to) > bits_of(from);
  if (!is_integer(from) && from != DType::boolean) return false;
  return exact_bits(to) >= exact_bits(from) &&
         (!is_signed_integer(from) || is_float(to) || is_signed_integer(to));
}

/// Whether the dtype holds each number that the input can have.
bool holds_input(DType to, const Op& node, std::size_t slot) {
  const DType from = node.input_type(slot).dtype;
  if (holds_all(to, from)) return true;
  if (!is_signed_integer(from)) return false;
  const double limit = std::ldexp(1.0, exact_bits(to));
  const double lowest = is_float(to) || is_signed_integer(to) ? -limit : 0;
  const auto fits = [&](const Dim& number) {
    return number.is_number() && static_cast<double>(number.number()) >= lowest &&
           static_cast<double>(number.number()) < limit;
  };
  if (node.constant(slot) != nullptr) return std::ranges::all_of(node.read(slot, "input").integers(), fits);
  const Fact& fact = node.rewriter().fact(node.input(slot));
  if (fact.elements && std::ranges::all_of(*fact.elements, fits)) return true;
  if (fact.range && fits(fact.range->lowest) && fits(fact.range->highest)) return true;
  const Op cast = node.producer(slot);
  const DType source = cast.is("Cast") ? cast.input_type(0).dtype : DType::unknown;
  return !is_float(source) && holds_all(from, source) && holds_all(to, source);
}

/// The inputs of one node that change their dtype together.
class CastPlan {
 public:
  /// Those of its data, or else its indices.
  CastPlan(const Op& node, DType to, bool of_indices)
      : node_(node), schema_(node.rewriter().schema(node.id())), to_(to), of_indices_(of_indices) {
    std::size_t lead = node.is("OneHot") ? 2 : static_cast<std::size_t>(node.is("Where"));
    if (of_indices) lead = node.is("OneHot") ? 0 : 1;
    if (!node.has_input(lead) || !node.input_type(lead).is_tensor()) return;
    from_ = node.input_type(lead).dtype;
    const auto own = schema_->input_port(lead)->type_parameter;
    if (!is_worth_trying() || !allows(own)) return;
    for (std::size_t slot = 0; slot < node.inputs().size(); ++slot) {
      const auto parameter = schema_->input_port(slot)->type_parameter;
      const bool is_alike = is_float(from_) && node.input_type(slot).dtype == from_ && allows(parameter);
      if (!node.has_input(slot) || (parameter != own && !is_alike)) continue;
      slots_.push_back(slot);
      parameters_.push_back(parameter);
    }
  }

  void rewrite() const {
    if (slots_.empty()) return;
    Builder make(node_);
    std::vector<Name> inputs(std::from_range, node_.inputs());
    for (const std::size_t slot : slots_) inputs[slot] = converted(make, slot);
    // An absent bound is the end of the dtype's range.
    if (node_.is("Clip") && is_float(from_) && holds_all(to_, from_) && node_.opset() >= 11) {
      inputs.resize(3);
      for (const std::size_t slot : {1UZ, 2UZ}) {
        if (inputs[slot].empty()) inputs[slot] = make.number(to_, extreme_number(from_, slot == 2).real(0));
      }
    }
    std::vector<Name> results = make.again(inputs).outputs;
    for (std::size_t slot = 0; slot < results.size(); ++slot) {
      if (!results[slot].empty() &&
          std::ranges::contains(parameters_, schema_->output_port(slot)->type_parameter))
        results[slot] = make.cast(within_range(make, results[slot]), from_);
    }
    make.finish(results);
  }

  [[nodiscard]] std::string difference() const {
    const auto holds = [&](std::size_t slot) { return holds_input(to_, node_, slot); };
    const bool is_wider = holds_all(to_, from_);
    if (const auto lost = std::ranges::find_if_not(slots_, holds); lost != slots_.end())
      return fmt::format("it would run in {0}, but {0} cannot hold every {1} of '{2}'", to_, from_,
                         node_.input_name(*lost));
    if (of_indices_ || (only_selects(node_) && (is_wider || !may_reduce_nothing()))) return {};
    if (is_float(from_) || (is_wider && is_integer(to_) && wraps_around(node_))) return {};
    return fmt::format("it would run in {}, but would round or overflow differently from {}", to_, from_);
  }

 private:
  [[nodiscard]] bool is_worth_trying() const {
    if (from_ == to_ || (depends_on_dtype(node_) && !(node_.is("Range") && is_integer(from_)))) return false;
    if (is_float(from_)) return is_float(to_) && !of_indices_;
    return (is_integer(from_) || from_ == DType::boolean) &&
           (of_indices_ || only_selects(node_) || wraps_around(node_));
  }

  [[nodiscard]] bool allows(std::optional<std::uint32_t> parameter) const {
    return parameter && schema_->type_parameters[*parameter].allowed.allows(Type::tensor(to_));
  }

  /// A small constant is converted now.
  Name converted(Builder& make, std::size_t slot) const {
    const Tensor* stored = node_.constant(slot);
    if (stored == nullptr || !Array::can_hold(from_) || count_of(stored->dims) > max_carried_elements)
      return make.cast(node_.input_name(slot), to_);
    const Array old = node_.read(slot, "input");
    Array result(to_, old.dims());
    for (std::size_t at = 0; at < old.size(); ++at)
      is_float(from_) ? result.set_real(at, old.real(at)) : result.set_integer(at, old.integer(at));
    return make.constant(result);
  }

  [[nodiscard]] bool may_reduce_nothing() const {
    const Shape& shape = node_.input_type(0).shape;
    const auto has_elements = [](const Dim& size) { return provably_less(0, size); };
    return node_.is({"ReduceMax", "ReduceMin"}) && !(shape && std::ranges::all_of(*shape, has_elements));
  }

  /// The maximum of no elements is the lowest number of the dtype.
  Name within_range(Builder& make, Name result) const {
    if (is_float(from_) || !holds_all(to_, from_) || !may_reduce_nothing()) return result;
    const bool is_max = node_.is("ReduceMax");
    return make(is_max ? "Max" : "Min", {result, make.number(to_, extreme_number(from_, !is_max).real(0))});
  }

  Op node_;
  const OpSchema* schema_;
  DType from_ = DType::unknown;
  DType to_;
  bool of_indices_;
  std::vector<std::size_t> slots_;
  std::vector<std::optional<std::uint32_t>> parameters_;
};

Equivalent run_in(DType to, bool of_indices) {
  Equivalent equivalent{
      .title = of_indices ? fmt::format("Cast its indices to {}", to)
                          : fmt::format("Run it in {}, between Casts", to),
      .rewrite = [=](const Op& node) { CastPlan(node, to, of_indices).rewrite(); },
      .difference = [=](const Op& node) { return CastPlan(node, to, of_indices).difference(); }};
  if (of_indices)
    equivalent.ops = {"CumSum", "Gather", "GatherElements", "OneHot", "ScatterElements", "Slice"};
  return equivalent;
}

/// A Cast between two dtypes goes by way of a third that holds the first. Adding 0 there keeps a converter
/// from merging the two Casts again.
void cast_by_way_of(const Op& node, DType middle, bool adds_zero) {
  const DType from = dtype_of(node, 0);
  const DType to = node.output_type().dtype;
  // Out of range, an integer wraps around, and a float does not.
  if (from == middle || to == middle || to == DType::string || !holds_all(middle, from) ||
      (is_float(middle) && !is_float(from) && is_integer(to) && !holds_all(to, from)))
    return;
  Builder make(node);
  Name between = make.cast(node.input_name(0), middle);
  if (adds_zero) between = make("Add", {between, make.number(middle, 0)});
  make.finish(make.again({between}).output());
}

void cast_by_comparing(const Op& node) {
  const DType from = dtype_of(node, 0);
  Builder make(node);
  const Name x = node.input_name(0);
  if (from == node.output_type().dtype) {
    make.finish(x);
  } else if (node.output_type().dtype == DType::boolean && Array::can_hold(from)) {
    make.finish(make("Not", {make("Equal", {x, make.number(x, 0)})}));
  }
}

/// Keeps a converter from merging it with a Cast that follows.
void add_zero_to_cast(const Op& node) {
  const DType to = node.output_type().dtype;
  if (to != DType::int32 && to != DType::int64) return;
  Builder make(node);
  make.finish(make("Add", {make.cast(node.input_name(0), to), make.number(to, 0)}));
}

}  // namespace

std::vector<Equivalent> cast_equivalents() {
  std::vector<Equivalent> list;
  for (const DType to : {DType::int32, DType::int64, DType::float32}) list.push_back(run_in(to, false));
  for (const DType to : {DType::int64, DType::int32}) list.push_back(run_in(to, true));
  // Before the next, since converters merge two Casts in a row.
  list.push_back({"Decompose it into other ops", {"Cast"}, cast_by_comparing});
  for (const bool adds_zero : {false, true}) {
    for (const DType middle : {DType::int32, DType::float32}) {
      list.push_back({fmt::format("Cast by way of {}", middle), {"Cast"}, [=](const Op& node) {
                        cast_by_way_of(node, middle, adds_zero);
                      }});
    }
  }
  list.push_back({"Add 0 to its result", {"Cast"}, add_zero_to_cast});
  // It is slow wherever it runs at all, and some runtimes compute it in float32.
  list.emplace_back(run_in(DType::float64, false)).is_last_resort = true;
  return list;
}

}  // namespace graphlens::onnx::passes
