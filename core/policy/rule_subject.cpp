#include "core/policy/rule_subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "core/index/order.h"
#include "core/io/weights.h"
#include "core/ir/elements.h"
#include "core/ops/dialect.h"
#include "core/ops/verify.h"
#include "core/support/parsing.h"

namespace graphlens {
namespace {

using formula::from_size;
using formula::from_truth;
using formula::list_of;
using formula::Member;
using formula::None;
using formula::Object;
using formula::Sort;
using formula::Truth;
using formula::Value;
using formula::Values;

Value dtype_value(DType dtype) { return dtype == DType::unknown ? Value() : name_of(dtype); }

template <class Ids>
Value objects(const Ids& ids) {
  Values items;
  for (const auto id : ids) items.push_back(id ? Value(Object(id)) : Value());
  return list_of(std::move(items));
}

Value one_or_all(Values items, AttributeType type) {
  if (type.is_list) return list_of(std::move(items));
  return items.size() == 1 ? items.front() : Value();
}

Value only_item(const Value& list) {
  const Values* items = items_of(list);
  return items != nullptr && items->size() == 1 ? items->front() : Value();
}

Value default_of(const AttributeSchema& attribute) {
  if (attribute.default_value.empty()) return None();
  Values items;
  for (const auto piece : std::views::split(attribute.default_value, ',')) {
    const std::string_view text(piece);
    Value& item = items.emplace_back();
    if (attribute.type.kind == AttributeKind::string) {
      item = text;
    } else if (const auto real = parse_number<float>(text);
               real && attribute.type.kind == AttributeKind::real) {
      item = double{*real};
    } else if (const auto integer = parse_number<std::int64_t>(text)) {
      item = Dim(*integer);
    }
  }
  return one_or_all(std::move(items), attribute.type);
}

Sort sort_of_attribute(AttributeType held) {
  using enum AttributeKind;
  if (held.is_list) return Sort::list;
  if (held.kind == integer || held.kind == real || held.kind == boolean) return Sort::number;
  return held.kind == string ? Sort::text : Sort::any;
}

Value elements_of(const Model& model, const Tensor& tensor) try {
  const auto count = element_count(tensor.dims);
  if (!count || std::cmp_greater(*count, formula::longest_list) || tensor.sparse != nullptr) return {};
  if (tensor.dtype == DType::string) return list_of(Values(std::from_range, tensor.strings));
  if (!has_readable_elements(tensor.dtype) || is_complex(tensor.dtype)) return {};
  const std::string raw = read_weights(model, tensor);
  Values items;
  for (std::size_t i = 0; std::cmp_less(i, *count); ++i) {
    items.push_back(is_integer(tensor.dtype) || tensor.dtype == DType::boolean
                        ? Value(Dim(integer_at(raw, tensor.dtype, i)))
                        : Value(real_at(raw, tensor.dtype, i)));
  }
  return list_of(std::move(items));
} catch (const FileChanged&) {
  throw;
} catch (const IoError&) {
  return {};  // The missing data has a diagnostic of its own.
}

/// Names that start with two underscores are left to tools.
Value attributes_beyond(const Node& node, const OpSchema* schema) {
  if (schema == nullptr) return {};
  Values names;
  for (const Attribute& attribute : node.attributes) {
    const std::string_view name = attribute.name.text();
    if (schema->attribute(name) == nullptr && !name.starts_with("__")) names.emplace_back(name);
  }
  return list_of(std::move(names));
}

Value member_of_type(const Type& type, Member member) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"", "tensor", "sparse_tensor", "sequence", "map", "optional", "opaque"});
  if (member == Member::kind)
    return type.kind == TypeKind::unknown ? Value() : kinds[std::to_underlying(type.kind)];
  if (member == Member::dtype) return dtype_value(type.element ? type.element->dtype : type.dtype);
  if (member > Member::kind)
    throw formula::EvaluationError(fmt::format("asks for the '{}' of a tensor", member));
  if (!type.shape) return {};
  if (member == Member::rank) return from_size(type.shape->size());
  return member == Member::shape ? list_of(*type.shape) : product(*type.shape);
}

}  // namespace

formula::Vocabulary RuleSubject::vocabulary(std::span<const OpSchema* const> schemas) {
  formula::Vocabulary vocabulary{.words = {{"op", Sort::text},
                                           {"opset", Sort::number},
                                           {"ir_version", Sort::number},
                                           {"in_subgraph", Sort::number},
                                           {"in_function", Sort::number},
                                           {"owner", Sort::object},
                                           {"inputs", Sort::list},
                                           {"outputs", Sort::list},
                                           {"unknown_attributes", Sort::list}}};
  const auto add = [&](const std::string& name, Sort sort) {
    const auto known = std::ranges::find(vocabulary.words, name, &formula::Vocabulary::Word::name);
    if (known == vocabulary.words.end()) {
      vocabulary.words.emplace_back(name, sort);
    } else if (known->sort != sort) {
      known->sort = Sort::any;
    }
  };
  for (const OpSchema* schema : schemas) {
    for (const AttributeSchema& attribute : schema->attributes)
      add(attribute.name, sort_of_attribute(attribute.type));
    for (const auto* ports : {&schema->inputs, &schema->outputs}) {
      for (const Port& port : *ports)
        add(port.name, port.kind == PortKind::variadic ? Sort::list : Sort::object);
    }
  }
  return vocabulary;
}

Value RuleSubject::named(std::string_view name) const {
  const GraphEntry& graph = (*index_)[index_->graph_of(node_)];
  if (name == "op") return member_of(node_, Member::op);
  if (name == "inputs") return ports_of(node_, Part::input);
  if (name == "outputs") return ports_of(node_, Part::output);
  if (name == "unknown_attributes") return attributes_beyond((*index_)[node_], analysis_->schema(node_));
  if (name == "opset") return Dim(analysis_->opset_version(node_));
  if (name == "ir_version") return Dim(analysis_->model().ir_version);
  if (name == "in_function") return from_truth(graph.function != nullptr);
  if (name == "in_subgraph") return from_truth(static_cast<bool>(graph.owner));
  if (name == "owner") return graph.owner ? Value(Object(graph.owner)) : None();
  return part_of(node_, name);
}

Truth RuleSubject::states(std::string_view name) const {
  if (const Attribute* stated = (*index_)[node_].attribute(name))
    return stated->reference.empty() ? Truth(true) : std::nullopt;
  const OpSchema* schema = analysis_->schema(node_);
  if (schema == nullptr || schema->attribute(name) != nullptr) return false;
  return truth_of(named(name));
}

Value RuleSubject::part_of(NodeId node, std::string_view name) const {
  if (const Attribute* stated = (*index_)[node].attribute(name)) return attribute_value(node, *stated);
  const OpSchema* schema = analysis_->schema(node);
  if (schema == nullptr) return {};
  if (const AttributeSchema* attribute = schema->attribute(name))
    return attribute->fallback ? attribute_value(node, *attribute->fallback) : default_of(*attribute);
  const auto slots = slots_of(node, name);
  if (!slots || (slots->positions.empty() && !slots->is_variadic)) return None();
  Values items;
  for (const std::size_t slot : slots->positions) items.push_back(port_value(node, slots->part, slot));
  return slots->is_variadic ? list_of(std::move(items)) : items.front();
}

Anchor RuleSubject::anchor_of(std::string_view name) const {
  const Node& node = (*index_)[node_];
  if (const Attribute* stated = name.empty() ? nullptr : node.attribute(name))
    return at_node(*index_, node_, Part::attribute,
                   static_cast<std::size_t>(stated - node.attributes.data()));
  const auto slots = slots_of(node_, name);
  if (!slots || slots->positions.empty()) return at_node(*index_, node_, Part::op);
  return at_node(*index_, node_, slots->part, slots->positions.front());
}

Value RuleSubject::dtype_numbered(std::int64_t number) const {
  const auto numbered = analysis_->model().dialect->conventions_for((*index_)[node_]).dtype_numbered;
  return numbered != nullptr ? dtype_value(numbered(number)) : Value();
}

std::optional<RuleSubject::Slots> RuleSubject::slots_of(NodeId node, std::string_view port) const {
  const OpSchema* schema = analysis_->schema(node);
  if (schema == nullptr) return std::nullopt;
  const Node& record = (*index_)[node];
  for (const Part part : {Part::input, Part::output}) {
    const auto& ports = part == Part::input ? schema->inputs : schema->outputs;
    const auto found = std::ranges::find(ports, port, &Port::name);
    if (found == ports.end()) continue;
    Slots slots{.part = part, .is_variadic = found->kind == PortKind::variadic};
    const std::size_t count = (part == Part::input ? record.inputs : record.outputs).size();
    for (std::size_t slot = 0; slot < count; ++slot) {
      if (port_at(ports, record.attributes, slot, count).port == &*found) slots.positions.push_back(slot);
    }
    return slots;
  }
  return std::nullopt;
}

Value RuleSubject::port_value(NodeId node, Part part, std::size_t slot) const {
  const Node& record = (*index_)[node];
  if ((part == Part::input ? record.inputs : record.outputs)[slot].empty()) return None();
  const ValueId value = part == Part::input ? index_->inputs(node)[slot] : index_->outputs(node)[slot];
  return value ? Value(Object(value)) : Value();
}

Value RuleSubject::ports_of(NodeId node, Part part) const {
  const Node& record = (*index_)[node];
  Values items;
  for (std::size_t slot = 0; slot < (part == Part::input ? record.inputs : record.outputs).size(); ++slot)
    items.push_back(port_value(node, part, slot));
  return list_of(std::move(items));
}

Value RuleSubject::attribute_value(NodeId node, const Attribute& attribute) const {
  if (!attribute.reference.empty() || attribute.size() > formula::longest_list) return {};
  Values items;
  for (const std::int64_t number : attribute.integers()) {
    items.push_back(attribute.type.kind == AttributeKind::dtype ? dtype_value(static_cast<DType>(number))
                                                                : Dim(number));
  }
  for (const float real : attribute.reals()) items.emplace_back(double{real});
  for (const std::string_view text : attribute.strings()) items.emplace_back(text);
  for (const Tensor* tensor : attribute.tensors()) items.emplace_back(Object(tensor));
  for (const GraphId graph : index_->subgraphs(node)) {
    if ((*index_)[graph].attribute == &attribute) items.emplace_back(Object(graph));
  }
  items.resize(attribute.size());
  return one_or_all(std::move(items), attribute.type);
}

Value RuleSubject::member(const Object& object, Member member) const {
  if (member == Member::given) return from_truth(true);
  return std::visit([&](auto part) { return member_of(part, member); }, object);
}

Value RuleSubject::member_of(ValueId value, Member member) const {
  const ValueEntry& entry = (*index_)[value];
  switch (member) {
    case Member::values: return contents_of(value);
    case Member::value: return only_item(contents_of(value));
    case Member::foldable: return from_truth(is_foldable(value));
    case Member::used: return from_truth(entry.reads > 0);
    case Member::captured: return from_truth(entry.graph != index_->graph_of(node_));
    case Member::is_output: return from_truth(std::ranges::contains((*index_)[main_graph].outputs, value));
    case Member::consumers: return objects(index_->uses(value) | std::views::transform(&Use::node));
    case Member::constant:
    case Member::initializer:
    case Member::external:
    case Member::is_input:
    case Member::producer: return is_parameter(value) ? Value() : origin_of(value, member);
    default: return member_of_type(analysis_->type(value), member);
  }
}

Value RuleSubject::origin_of(ValueId value, Member member) const {
  const ValueEntry& entry = (*index_)[value];
  const bool is_initializer = entry.initializer != nullptr;
  switch (member) {
    case Member::initializer: return from_truth(is_initializer);
    case Member::constant:
      return from_truth(is_initializer || (entry.producer && index_->is_literal(entry.producer)));
    case Member::external:
      return stored(value) != nullptr ? member_of(stored(value), member) : from_truth(false);
    case Member::is_input:
      return from_truth(entry.graph == main_graph && entry.kind == ValueKind::input && !is_initializer);
    default: return entry.producer ? Value(Object(entry.producer)) : None();
  }
}

Value RuleSubject::member_of(NodeId node, Member member) const {
  switch (member) {
    case Member::op: return (*index_)[node].op.text();
    case Member::domain: return (*index_)[node].domain.text();
    case Member::inputs: return ports_of(node, Part::input);
    case Member::outputs: return ports_of(node, Part::output);
    default: throw formula::EvaluationError(fmt::format("asks for the '{}' of a node", member));
  }
}

Value RuleSubject::member_of(GraphId graph, Member member) const {
  switch (member) {
    case Member::inputs: return objects((*index_)[graph].inputs);
    case Member::outputs: return objects((*index_)[graph].outputs);
    case Member::nodes: return objects((*index_)[graph].nodes);
    default: throw formula::EvaluationError(fmt::format("asks for the '{}' of a graph", member));
  }
}

Value RuleSubject::member_of(const Tensor* tensor, Member member) const {
  if (member == Member::values) return elements_of(analysis_->model(), *tensor);
  if (member == Member::value) return only_item(elements_of(analysis_->model(), *tensor));
  if (member == Member::external) return from_truth(tensor->place == DataPlace::external_file);
  if (member <= Member::captured) return from_truth(member == Member::constant || member == Member::foldable);
  Type type = Type::tensor(tensor->dtype, Dims(std::from_range, tensor->dims));
  if (tensor->sparse != nullptr) type.kind = TypeKind::sparse_tensor;
  return member_of_type(type, member);
}

const Tensor* RuleSubject::stored(ValueId value) const {
  const ValueEntry& entry = (*index_)[value];
  if (!entry.producer || !index_->is_literal(entry.producer)) return entry.initializer;
  for (const Attribute& attribute : (*index_)[entry.producer].attributes) {
    if (!attribute.tensors().empty()) return attribute.tensors().front();
  }
  return nullptr;
}

Value RuleSubject::contents_of(ValueId value) const {
  const Fact& fact = analysis_->fact(value);
  if (fact.reals) return list_of(Values(std::from_range, *fact.reals));
  if (fact.elements) return list_of(*fact.elements);
  if (fact.type.shape && product(*fact.type.shape).is(0)) return list_of(Values());
  if (const Tensor* tensor = stored(value)) return elements_of(analysis_->model(), *tensor);
  const NodeId producer = (*index_)[value].producer;
  if (!producer || !index_->is_literal(producer)) return {};
  const Attribute* plain = analysis_->model().dialect->plain_value_of((*index_)[producer]);
  if (plain == nullptr) return {};
  Value held = attribute_value(producer, *plain);
  return plain->type.is_list ? std::move(held) : list_of(Values{held});
}

bool RuleSubject::is_parameter(ValueId value) const {
  const ValueEntry& entry = (*index_)[value];
  return entry.kind == ValueKind::input && entry.graph != main_graph && !(*index_)[entry.graph].owner;
}

Truth RuleSubject::is_foldable(ValueId value) const {
  if (foldable_.empty()) {
    foldable_.resize(index_->nodes().size());
    const auto find = [&](NodeId node) { foldable_[node.index()] = computes_constants(node); };
    for (const GraphId graph : index_->graphs()) {
      if ((*index_)[graph].has_back_edges) {
        std::ranges::for_each(order_nodes(*index_, graph).nodes, find);
      } else {
        std::ranges::for_each((*index_)[graph].nodes, find);
      }
    }
  }
  if (!value || is_parameter(value)) return std::nullopt;
  const ValueEntry& entry = (*index_)[value];
  if (!entry.producer) return entry.initializer != nullptr;
  const auto& elements = analysis_->fact(value).elements;
  if (elements && std::ranges::all_of(*elements, &Dim::is_number)) return true;
  return foldable_[entry.producer.index()];
}

Truth RuleSubject::computes_constants(NodeId node) const {
  if (index_->is_literal(node)) return true;
  const OpSchema* schema = analysis_->schema(node);
  if (schema != nullptr && !schema->is_pure) return false;
  Truth result = schema != nullptr && !(*index_)[node].has_subgraphs ? Truth(true) : std::nullopt;
  const auto inputs = index_->inputs(node);
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if ((*index_)[node].inputs[slot].empty()) continue;
    const Truth truth = is_foldable(inputs[slot]);
    if (truth == false) return false;
    if (!truth) result = std::nullopt;
  }
  return result;
}

}  // namespace graphlens
