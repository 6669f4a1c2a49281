#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <utility>

#include "frontends/onnx/ops/catalogue.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/targets/mindspore_lite/domains.h"

namespace graphlens::onnx::lite {
namespace {

bool is_int64_alone(DTypeSet dtypes) {
  return dtypes.contains(DType::int64) && !dtypes.contains(DType::int32);
}

void infer_widened(OpContext& op, const OpSchema& standard, const Node& node, std::vector<FactPtr> inputs,
                   std::span<const Attribute> attributes) {
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    FactPtr& input = inputs[slot];
    if (!input || input->type.dtype != DType::int32 || !needs_int64(standard, standard.input_port(slot)))
      continue;
    Fact wide = *input;
    wide.type.dtype = DType::int64;
    input = share(std::move(wide));
  }
  OpContext inner(node, standard, attributes, inputs, op.subgraphs(),
                  {.may_assume_nonempty = op.may_assume_nonempty()});
  inner.outputs() = op.outputs();
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    if (needs_int64(standard, standard.output_port(slot)))
      inner.output(slot).type = Type::tensor(DType::int64);
  }
  if (standard.infer) standard.infer(inner);
  op.outputs() = std::move(inner.outputs());
  op.findings().append_range(inner.findings());
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    if (!needs_int64(standard, standard.output_port(slot))) continue;
    Type& type = op.output(slot).type;
    type = Type::tensor(DType::int32, std::move(type.shape));
  }
}

OpSchema twin_of(const OpSchema& standard) {
  OpSchema twin = standard;
  twin.domain = twin_domain;
  for (TypeParameter& parameter : twin.type_parameters) {
    if (is_int64_alone(parameter.allowed.tensors)) parameter.allowed.tensors.insert(DType::int32);
  }
  twin.attributes.push_back({"format", {AttributeKind::string}});
  twin.infer = in_either_format([&standard](OpContext& op) {
    infer_widened(op, standard, op.node(), {std::from_range, op.inputs()}, op.attributes());
  });
  return twin;
}

FactPtr channels_first(const OpContext& op, std::size_t slot) {
  require_rank(op, slot, 4);
  const Dims dims{op.dim(slot, 0), op.dim(slot, 3), op.dim(slot, 1), op.dim(slot, 2)};
  return share({Type::tensor(op.dtype(slot), dims)});
}

/// The scales or sizes of all four axes, from those of the height and the width.
FactPtr with_batch_and_channels(const OpContext& op) {
  Fact all = op.input(1);
  all.type.shape = Dims{4};
  if (all.reals) all.reals->insert(all.reals->begin(), 2, 1.0);
  if (all.elements) {
    const Dims kept = is_float(all.type.dtype) ? Dims{1, 1} : Dims{op.dim(0, 0), op.dim(0, 3)};
    all.elements->insert_range(all.elements->begin(), kept);
  }
  return share(std::move(all));
}

}  // namespace

bool needs_int64(const OpSchema& schema, const Port* port) {
  return port != nullptr && port->type_parameter &&
         is_int64_alone(schema.type_parameters[*port->type_parameter].allowed.tensors);
}

bool has_filter(std::string_view op) {
  return op == "Conv" || op == "ConvTranspose" || op == "DeformableConv2d";
}

Rule in_either_format(Rule rule) {
  return [rule = std::move(rule)](OpContext& op) {
    require_one_of(op, "format", {"NCHW", "NHWC"});
    if (op.string("format", "NCHW") == "NCHW" || !op.has_input(0)) {
      rule(op);
      return;
    }
    const std::string_view name = op.schema().name;
    std::vector<FactPtr> inputs(std::from_range, op.inputs());
    inputs[0] = channels_first(op, 0);
    if (has_filter(name)) inputs[1] = channels_first(op, 1);
    const bool resizes = (name == "Resize" || name == "Upsample") && op.input_count() == 2;
    if (resizes && op.dim(1, 0).is(2) && op.attribute("axes") == nullptr)
      inputs[1] = with_batch_and_channels(op);

    OpContext inner(op.node(), op.schema(), op.attributes(), inputs, op.subgraphs(),
                    {.may_assume_nonempty = op.may_assume_nonempty()});
    inner.outputs() = op.outputs();
    try {
      rule(inner);
    } catch (RuleFailure& failure) {
      failure.finding.blames.clear();  // They count axes in NCHW.
      throw;
    }
    op.outputs() = std::move(inner.outputs());
    op.findings().append_range(inner.findings());
    Type image = op.output().type;
    if (image.shape && image.shape->size() == 4)
      std::ranges::rotate(*image.shape | std::views::drop(1), image.shape->begin() + 2);
    op.output() = {std::move(image)};
  };
}

void infer_as(OpContext& op, std::string_view standard, std::int64_t version, std::vector<FactPtr> inputs,
              std::span<const Attribute> attributes) {
  // Messages name inputs, so each must have a name in its new slot.
  std::vector<Name> names;
  names.reserve(inputs.size());
  for (std::size_t slot = 0; slot < inputs.size(); ++slot)
    names.push_back(op.node().inputs[std::min(slot, op.input_count() - 1)]);
  Node node = op.node();
  node.inputs = names;
  try {
    infer_widened(op, *onnx::find_op("", standard, version).schema, node, std::move(inputs), attributes);
  } catch (const RuleFailure& failure) {
    throw RuleFailure({.code = failure.finding.code, .message = failure.finding.message});
  }
}

const OpSchema* find_op(std::string_view domain, std::string_view op, std::int64_t version) {
  if (domain == own_domain) return find_own_op(op);
  const OpSchema* standard = domain == twin_domain ? onnx::find_op("", op, version).schema : nullptr;
  if (standard == nullptr) return nullptr;

  static std::mutex mutex;
  // Never freed: worker threads may still use schemas while the process exits.
  static auto& twins = *new std::map<const OpSchema*, OpSchema>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = twins.try_emplace(standard);
  if (is_new) entry->second = twin_of(*standard);
  return &entry->second;
}

}  // namespace graphlens::onnx::lite
