#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/io/weights.h"
#include "core/support/bytes.h"
#include "frontends/onnx/passes/float16/plan.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// The nearest float16, with ties to even.
std::uint16_t half_bits(float number) {
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(number) & 0x7fffffffU;
  const std::uint32_t sign = std::signbit(number) ? 0x8000U : 0U;
  if (std::isnan(number)) return sign | 0x7e00U;
  // Below 2^-14, float16 counts in steps of 2^-24.
  if (std::abs(number) < 0x1p-14F)
    return sign | static_cast<std::uint32_t>(std::nearbyint(std::abs(number) * 0x1p24F));
  const std::uint32_t rounded = bits + 0xfffU + ((bits >> 13U) & 1U);
  return sign | std::min((rounded >> 13U) - ((127U - 15U) << 10U), 0x7c00U);
}

Tensor halved(Rewriter& rewriter, const Tensor& tensor) {
  std::vector<std::uint16_t> halves;
  halves.reserve(static_cast<std::size_t>(element_count(tensor.dims).value_or(0)));
  stream_weights(rewriter.model(), tensor, [&](std::string_view piece) {
    rewriter.task().throw_if_cancelled();
    for (std::size_t at = 0; at < piece.size(); at += sizeof(float)) {
      float number = 0;
      std::memcpy(&number, piece.data() + at, sizeof(float));
      halves.push_back(half_bits(number));
    }
  });
  return rewriter.make_tensor(DType::float16, tensor.dims, bytes_of<std::uint16_t>(halves));
}

/// Gives each reader of a float32 value the form that the plan has for it. Each form is made once.
class Float16Rewrite {
 public:
  Float16Rewrite(Rewriter& rewriter, const Float16Plan& plan)
      : rewriter_(rewriter), index_(rewriter.index()), plan_(plan), forms_(index_.values().size()) {}

  void apply() {
    for (const ValueId value : index_.values()) {
      if (is_in_scope(value) && plan_.source(value) == value && !plan_.is_flexible(value)) retype(value);
    }
    for (const ValueId value : index_.values()) {
      if (!is_in_scope(value)) continue;
      const ValueId source = plan_.source(value);
      for (const Use use : index_.uses(value)) {
        // A Cast takes either form.
        const bool is_half = plan_.is_cast(use.node)
                                 ? !plan_.is_flexible(source) && plan_.is_made_half(source)
                                 : plan_.reads_half(use.node, use.slot);
        const bool is_skipped = plan_.is_cast(use.node) &&
                                plan_.source(rewriter_.output(use.node)) == source &&
                                !rewriter_.is_graph_output(rewriter_.output(use.node));
        if (is_skipped) continue;
        const Name name = form_of(source, is_half);
        if (name != index_[value].name) rewriter_.edit(use.node).inputs[use.slot] = name;
      }
      const NodeId producer = index_[value].producer;
      if (plan_.is_half_port(value) && plan_.is_cast(producer)) {
        rewriter_.backend().make_cast(rewriter_.edit(producer), DType::float16);
        restate(value);
      }
    }
  }

 private:
  struct Forms {
    Name single;
    Name half;
  };

  [[nodiscard]] bool is_in_scope(ValueId value) const {
    return plan_.is_float32(value) && !index_[value].name.empty() &&
           index_[index_[value].graph].function == nullptr;
  }

  Name& slot_of(ValueId value, bool is_half) { return is_half ? forms_[value].half : forms_[value].single; }

  Name fresh_name(ValueId value, bool is_half) {
    return rewriter_.fresh_name(fmt::format("{}_{}", index_[value].name, is_half ? "float16" : "float32"));
  }

  void restate(ValueId value) {
    if (index_[value].declaration == nullptr) return;
    Type type = type_of(index_[value].declaration->type);
    type.dtype = DType::float16;
    rewriter_.restate(value, type);
  }

  /// Settles what the value's own name is to mean. That of a graph's output must keep the dtype that is
  /// promised.
  void retype(ValueId value) {
    const bool is_made_half = plan_.is_made_half(value);
    const bool is_named_half = rewriter_.is_graph_output(value) ? plan_.is_half_port(value) : is_made_half;
    slot_of(value, is_named_half) = index_[value].name;
    if (is_named_half) restate(value);
    if (is_made_half == is_named_half) return;
    const NodeId producer = index_[value].producer;
    const Name made = slot_of(value, is_made_half) = fresh_name(value, is_made_half);
    rewriter_.edit(producer).outputs[index_.outputs(producer).position_of(value)] = made;
    add_cast(value, made, index_[value].name, is_named_half);
  }

  void add_cast(ValueId beside, Name from, Name to, bool is_half) {
    const NodeId producer = index_[beside].producer;
    NodeDraft& cast = producer ? rewriter_.insert_after(producer, "Cast", {from})
                               : rewriter_.prepend(index_[beside].graph, "Cast", {from});
    cast.outputs = {to};
    rewriter_.backend().make_cast(cast, is_half ? DType::float16 : DType::float32);
  }

  Name form_of(ValueId value, bool is_half) {
    Name& name = slot_of(value, is_half);
    if (!name.empty()) return name;
    if (!plan_.is_flexible(value)) {
      add_cast(value, slot_of(value, !is_half), name = fresh_name(value, is_half), is_half);
    } else if (is_half == plan_.is_half_port(value)) {
      name = index_[value].name;
    } else if (is_half && plan_.half_form(value)) {
      name = index_[plan_.half_form(value)].name;
    } else if (const Tensor* tensor = rewriter_.constant(value)) {
      name = rewriter_.add_constant(index_[value].graph, fmt::format("{}_float16", index_[value].name),
                                    halved(rewriter_, *tensor));
    } else {
      add_cast(value, index_[index_[value].producer].inputs.front(), name = fresh_name(value, is_half),
               is_half);
    }
    return name;
  }

  Rewriter& rewriter_;
  const Index& index_;
  const Float16Plan& plan_;
  IdVector<ValueId, Forms> forms_;
};

void convert_to_float16(Rewriter& rewriter, const PassOptions& options) {
  if (!options.measure) throw Refusal("it has to run the model, so use it with preview or apply");
  const ValueRanges ranges = options.measure(rewriter.checked());
  if (!ranges.failure.empty())
    throw Refusal(fmt::format("the model's values cannot be measured: {}", ranges.failure));
  const Float16Plan plan(rewriter, ranges, options.flag("keep-io"));
  Float16Rewrite(rewriter, plan).apply();
}

}  // namespace

Pass to_float16_pass() {
  return {.name = "to-float16",
          .summary = "Convert to float16 what a run shows to be safe",
          .run = convert_to_float16,
          .options = {{.name = "keep-io",
                       .kind = PassOption::Kind::flag,
                       .summary = "Keep the dtypes of the model's inputs and outputs",
                       .default_value = "true"}},
          .repeats = false,
          .is_lossy = true};
}

}  // namespace graphlens::onnx::passes
