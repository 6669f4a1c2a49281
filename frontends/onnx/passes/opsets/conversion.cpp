#include "frontends/onnx/passes/opsets/conversion.h"

#include <algorithm>

namespace graphlens::onnx::passes {

bool Conversion::is_output_read(std::size_t slot) const {
  return slot < record().outputs.size() && rewriter_->index()[rewriter_->output(node_, slot)].reads > 0;
}

const Attribute* Conversion::attribute(std::string_view name) const {
  const Attribute* found = find_attribute(attributes(), name);
  if (found != nullptr && !found->reference.empty())
    throw NearMiss("each call sets its '{}': run inline-functions first", name);
  return found;
}

std::int64_t Conversion::integer(std::string_view name, std::int64_t otherwise) const {
  const Attribute* found = attribute(name);
  return found != nullptr && !found->integers().empty() ? found->integers().front() : otherwise;
}

std::string_view Conversion::text(std::string_view name, std::string_view otherwise) const {
  const Attribute* found = attribute(name);
  return found != nullptr && !found->strings().empty() ? found->strings().front() : otherwise;
}

ValueId Conversion::value_named(Name name) const {
  const auto found = std::ranges::find(record().inputs, name);
  return rewriter_->input(node_, static_cast<std::size_t>(found - record().inputs.begin()));
}

std::size_t Conversion::rank(std::size_t slot) const {
  if (const Shape& shape = input_type(slot).shape) return shape->size();
  throw NearMiss("the rank of '{}' is not known", inputs()[slot]);
}

DType Conversion::dtype(std::size_t slot) const {
  if (const DType dtype = input_type(slot).dtype; dtype != DType::unknown) return dtype;
  throw NearMiss("the dtype of '{}' is not known", inputs()[slot]);
}

Array Conversion::read(std::size_t slot) const {
  for (const auto& [name, array] : constants_) {
    if (name == inputs()[slot]) return array;
  }
  if (const Tensor* tensor = rewriter_->constant(value_named(inputs()[slot])))
    return {rewriter_->model(), *tensor};
  throw NearMiss("'{}' would have to be a constant; fold-constants may make it one", inputs()[slot]);
}

NodeDraft& Conversion::edit() {
  if (draft_ == nullptr) draft_ = &rewriter_->edit(node_);
  return *draft_;
}

Name Conversion::add_constant(std::string_view role, const Array& array) {
  const std::string hint = fmt::format("{}_{}", record().outputs.front(), role);
  const Name name =
      rewriter_->add_constant(rewriter_->index().graph_of(node_), hint, tensor_of(*rewriter_, array));
  constants_.emplace_back(name, array);
  return name;
}

NodeDraft& Conversion::add(std::string_view op, std::vector<Name> inputs) {
  return rewriter_->insert_before(node_, op, std::move(inputs));
}

NodeDraft& Conversion::follow_with(std::string_view op, std::vector<Name> others) {
  NodeDraft& first = add(this->op(), edit().inputs);
  first.attributes = edit().attributes;
  others.insert(others.begin(), first.output());
  return become(op, std::move(others));
}

NodeDraft& Conversion::become(std::string_view op, std::vector<Name> inputs) {
  is_finished_ = true;
  draft_ = &rewriter_->replace(node_, op, std::move(inputs));
  draft_->outputs.resize(1);
  return *draft_;
}

void Conversion::set_input(std::size_t slot, Name name) {
  std::vector<Name>& names = edit().inputs;
  names.resize(std::max(names.size(), slot + 1));
  names[slot] = name;
}

void Conversion::attribute_to_input(std::string_view name, std::size_t slot, bool is_operand) {
  const Attribute* found = attribute(name);
  if (found == nullptr) return;
  const auto count = static_cast<std::int64_t>(found->integers().size() + found->reals().size());
  const DType real_dtype = is_operand ? dtype(0) : DType::float32;
  Array array(found->type.kind == AttributeKind::real ? real_dtype : DType::int64,
              found->type.is_list ? Integers{count} : Integers());
  for (std::size_t at = 0; at < found->integers().size(); ++at) array.set_integer(at, found->integers()[at]);
  for (std::size_t at = 0; at < found->reals().size(); ++at) array.set_real(at, found->reals()[at]);
  if (count > 0 || name != "axes") set_input(slot, add_constant(name, array));
  edit().erase(name);
}

void Conversion::input_to_attribute(std::size_t slot, std::string_view name, AttributeType type) {
  if (slot >= inputs().size()) return;
  for (const Name later : inputs().subspan(slot + 1)) {
    if (!later.empty()) throw NearMiss("there it has no input for '{}'", later);
  }
  const std::optional<Array> array = has_input(slot) ? std::optional(read(slot)) : std::nullopt;
  edit().inputs.resize(slot);
  if (!array || (array->size() == 0 && name == "axes")) return;
  if (type.is_list) {
    edit().set_integers(name, array->integers());
  } else if (type.kind == AttributeKind::integer) {
    edit().set_integer(name, array->integer(0));
  } else {
    edit().set_real(name, static_cast<float>(array->real(0)));
  }
}

}  // namespace graphlens::onnx::passes
