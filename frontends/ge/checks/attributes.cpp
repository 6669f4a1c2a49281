#include <fmt/format.h>

#include "core/index/labels.h"
#include "frontends/ge/checks/checks.h"
#include "frontends/ge/file_facts.h"
#include "frontends/ge/op_kinds.h"

namespace graphlens::ge {
namespace {

/// Parsers and releases differ in how they store flags and dtypes.
AttributeKind storage_kind(AttributeKind kind) {
  if (kind == AttributeKind::boolean || kind == AttributeKind::dtype) return AttributeKind::integer;
  return kind == AttributeKind::bytes ? AttributeKind::string : kind;
}

bool fits(AttributeType given, AttributeType wanted) {
  if (wanted.kind == AttributeKind::undefined) return true;
  return given.is_list == wanted.is_list &&
         (given.kind == AttributeKind::undefined || storage_kind(given.kind) == storage_kind(wanted.kind));
}

void report_missing(const Index& index, NodeId node, const AttributeSchema& wanted,
                    std::vector<Diagnostic>& found) {
  const bool is_partial = facts_of(index.model()).has_partial_attributes;
  const AttributeKind kind = wanted.type.kind;
  if (is_partial && kind != AttributeKind::integer && kind != AttributeKind::real &&
      kind != AttributeKind::boolean)
    return;
  const bool may_be_empty = is_partial && wanted.type.is_list;
  found.push_back(
      {.code = Code::missing_attribute,
       .severity = may_be_empty ? Severity::warning : Severity::error,
       .at = at_node(index, node, Part::op),
       .message = fmt::format("{} lacks the required attribute '{}'{}", describe(index[node]), wanted.name,
                              kind == AttributeKind::undefined ? "" : fmt::format(" ({})", wanted.type)),
       .help =
           may_be_empty
               ? "A ge_onnx dump also leaves out a list that is empty; check the ge_proto dump to be sure."
               : ""});
}

}  // namespace

void check_attributes(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const bool is_partial = facts_of(index.model()).has_partial_attributes;
  for (const NodeId node : index.nodes()) {
    const OpSchema* schema = analysis.schema(node);
    const Node& record = index[node];
    if (schema == nullptr) continue;
    for (const AttributeSchema& wanted : schema->attributes) {
      if (!wanted.is_required) continue;
      const Attribute* given = record.attribute(wanted.name);
      const bool has_value = given != nullptr && given->type != AttributeType();
      if ((has_value && (is_partial || fits(given->type, wanted.type))) || is_compiled(record)) continue;
      if (!has_value) {
        report_missing(index, node, wanted, found);
        continue;
      }
      found.push_back({.code = Code::invalid_attribute,
                       .at = at_node(index, node, Part::attribute,
                                     static_cast<std::size_t>(given - record.attributes.data())),
                       .message = fmt::format("{} has attribute '{}', which is {}, but must be {}",
                                              describe(record), wanted.name, given->type, wanted.type)});
    }
  }
}

}  // namespace graphlens::ge
