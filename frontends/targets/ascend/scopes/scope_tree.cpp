#include "frontends/targets/ascend/scopes/scope_tree.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/targets/ascend/mapping/mappers.h"

namespace graphlens::ascend {
namespace {

std::string_view last_component(std::string_view name) { return name.substr(name.rfind('/') + 1); }

bool is_of_op(const Node& node, std::string_view op) {
  return op_of(node) == op || tensorflow_name(op_of(node)) == op;
}

bool has_value(const Attribute& attribute, const Entry& value) {
  if (attribute.type.is_list) return false;
  if (value.kind == Entry::Kind::string) return std::ranges::contains(attribute.strings(), value.text);
  if (value.kind == Entry::Kind::real)
    return std::ranges::contains(attribute.reals(), static_cast<float>(value.real));
  return std::ranges::contains(attribute.integers(), value.number) ||
         std::ranges::contains(attribute.reals(), static_cast<float>(value.number));
}

}  // namespace

std::string_view without_number(std::string_view component) {
  const std::size_t mark = component.find_last_not_of("0123456789");
  const bool is_numbered = mark != std::string_view::npos && component[mark] == '_' &&
                           component.find_first_not_of('0', mark + 1) != std::string_view::npos;
  return is_numbered ? component.substr(0, mark) : component;
}

std::string_view NameScope::last_name() const { return without_number(last_component(name())); }

std::string_view NameScope::number() const { return last_component(name()).substr(last_name().size()); }

ScopeTree::ScopeTree(const Index& index, GraphId graph) : index_(&index) {
  by_name_.append_range(index[graph].nodes);
  std::ranges::sort(by_name_, {}, [&](NodeId node) { return index[node].name.text(); });

  ScopeId open;
  std::uint32_t place = 0;
  const auto close = [&] {
    scopes_[open].end = ScopeId(scopes_.size());
    scopes_[open].end_node = place;
    open = scopes_[open].parent;
  };
  for (; place < by_name_.size(); ++place) {
    const Node& node = index[by_name_[place]];
    const std::string_view name = node.name.text();
    while (open && !name.starts_with(scopes_[open].path)) close();
    for (std::size_t slash = name.find('/', open ? scopes_[open].path.size() : 0);
         slash != std::string_view::npos; slash = name.find('/', slash + 1)) {
      open = scopes_.add({.path = name.substr(0, slash + 1), .parent = open, .first_node = place});
    }
    if (!open) continue;
    scopes_[open].own_nodes.push_back(by_name_[place]);
    const std::string_view op = op_of(node);
    places_of_op_[op].push_back(place);
    if (const std::string_view earlier = tensorflow_name(op); earlier != op)
      places_of_op_[earlier].push_back(place);
  }
  while (open) close();
}

std::span<const NodeId> ScopeTree::nodes(ScopeId id) const {
  return std::span(by_name_).subspan(scopes_[id].first_node, scopes_[id].end_node - scopes_[id].first_node);
}

std::int64_t ScopeTree::count(ScopeId id, std::string_view op) const {
  const auto found = places_of_op_.find(op);
  if (found == places_of_op_.end()) return 0;
  return std::ranges::lower_bound(found->second, scopes_[id].end_node) -
         std::ranges::lower_bound(found->second, scopes_[id].first_node);
}

std::int64_t ScopeTree::count_beneath(ScopeId id, std::span<const ScopeId> sorted) const {
  return std::ranges::lower_bound(sorted, scopes_[id].end) - std::ranges::upper_bound(sorted, id);
}

const OpCount* ScopeTree::first_wrong_count(ScopeId id, const ScopeTest& test) const {
  const auto wrong = std::ranges::find_if(test.ops, [&](const OpCount& wanted) {
    const std::int64_t found = count(id, wanted.op);
    return wanted.step == 0 ? found != wanted.count : found == 0 || found % wanted.step != wanted.count;
  });
  return wrong != test.ops.end() ? &*wrong : nullptr;
}

std::optional<std::string> ScopeTree::mismatch(ScopeId id, const ScopeTest& test) const {
  if (const OpCount* wanted = first_wrong_count(id, test)) {
    const std::string steps = wanted->step == 0 ? "" : fmt::format(" modulo {}", wanted->step);
    return fmt::format("holds {} {} where the pattern has {}{}", count(id, wanted->op), wanted->op,
                       wanted->count, steps);
  }
  for (const AttributeTest& wanted : test.attributes) {
    if (!first_to_pass(id, wanted))
      return fmt::format("holds no {} with the pattern's '{}'", wanted.op, wanted.name);
  }
  for (const LabelCount& wanted : test.holds) {
    const std::int64_t held = count_beneath(id, labelled_.at(wanted.label));
    if (held != wanted.count)
      return fmt::format("holds {} scopes labelled '{}' where the pattern has {}", held, wanted.label,
                         wanted.count);
  }
  if (count(id, "_Retval") > 0) return "holds a _Retval";
  const IdRange<ScopeId> beneath(id.index() + 1, scopes_[id].end.index() - id.index() - 1);
  const auto has_part = [&](ScopeId inner) { return scopes_[inner].last_name().contains(test.contains); };
  if (test.contains.empty() || std::ranges::any_of(beneath, has_part)) return std::nullopt;
  return fmt::format("holds no scope with '{}' in its name", test.contains);
}

NodeId ScopeTree::first_to_pass(ScopeId id, const AttributeTest& test) const {
  NodeId first;
  for (const NodeId own : scopes_[id].own_nodes) {
    const Attribute* attribute = (*index_)[own].attribute(test.name);
    if (is_of_op((*index_)[own], test.op) && attribute != nullptr && has_value(*attribute, test.value))
      first = std::min(first, own);
  }
  return first;
}

NodeId ScopeTree::end_of_search(ScopeId id, const AttributeTest& test) const {
  const NodeId passing = first_to_pass(id, test);
  const std::vector<NodeId>& own = scopes_[id].own_nodes;
  const auto found = std::ranges::find_if(own, [&](NodeId node) {
    return node < passing && is_of_op((*index_)[node], test.op) &&
           (*index_)[node].attribute(test.name) == nullptr;
  });
  return found != own.end() ? *found : NodeId();
}

std::vector<ScopeId> ScopeTree::matches(const ScopeTest& test) const {
  std::vector<ScopeId> found;
  for (const ScopeId id : scopes()) {
    // Most scopes fail at their counts, and need no reason.
    const bool has_name = test.name.empty() || scopes_[id].last_name() == test.name;
    if (has_name && first_wrong_count(id, test) == nullptr && !mismatch(id, test)) found.push_back(id);
  }
  return found;
}

void ScopeTree::label(const std::string& name, std::span<const ScopeId> found) {
  std::vector<ScopeId>& labelled = labelled_[name];
  ScopeId next(0);
  for (const ScopeId id : found) {
    if (id < next) continue;
    labelled.push_back(id);
    next = scopes_[id].end;
  }
  std::ranges::sort(labelled);
}

}  // namespace graphlens::ascend
