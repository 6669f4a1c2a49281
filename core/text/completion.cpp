#include "core/text/completion.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/ops/dialect.h"
#include "core/text/literals.h"
#include "core/text/signature.h"

namespace graphlens {
namespace {

class Suggester {
 public:
  Suggester(const TextSyntax& syntax, const Cursor& cursor, const Analysis* analysis, const ModelText* text)
      : syntax_(syntax), cursor_(cursor), analysis_(analysis), text_(text) {
    if (analysis == nullptr) return;
    scope_ = text->scope_at(cursor.typed.begin);
    if (!scope_.graph) scope_.graph = main_graph;
    if (!scope_.node && !analysis->model().syntax_errors.empty()) scope_.node = last_begun_node();
  }

  std::vector<Suggestion> run() && {
    switch (cursor_.wants) {
      case Cursor::Wants::op: add_ops(); break;
      case Cursor::Wants::attribute: add_attributes(); break;
      case Cursor::Wants::value: add_values(); break;
      case Cursor::Wants::keyword:
        for (const std::string& word : cursor_.words) found_.push_back({.label = word, .text = word});
        break;
      case Cursor::Wants::nothing: break;
    }
    return std::move(found_);
  }

 private:
  /// An unfinished node ends at its last word, which may be before the cursor.
  [[nodiscard]] NodeId last_begun_node() const {
    const Index& index = analysis_->index();
    NodeId last;
    for (const NodeId node : index[scope_.graph].nodes) {
      if (text_->extent_of(line_of(index, node)).begin < cursor_.typed.begin) last = node;
    }
    return last;
  }

  [[nodiscard]] std::span<const OpsetImport> opsets() const {
    if (analysis_ == nullptr) return {};
    const Function* function = analysis_->index()[scope_.graph].function;
    return function != nullptr ? function->opsets : analysis_->model().opsets;
  }

  [[nodiscard]] std::span<const Function> functions() const {
    return analysis_ != nullptr ? analysis_->model().functions : std::span<const Function>();
  }

  [[nodiscard]] std::span<const OpSchema> custom_ops() const {
    if (analysis_ == nullptr || !analysis_->options().custom_ops) return {};
    return *analysis_->options().custom_ops;
  }

  [[nodiscard]] bool is_for_this_format(const OpSchema& custom) const {
    return custom.format.empty() || custom.format == syntax_.dialect().name();
  }

  /// Null unless the op can be used here.
  [[nodiscard]] const OpSchema* schema_of(std::string_view domain, std::string_view op) const {
    for (const OpSchema& custom : custom_ops()) {
      if (custom.domain == domain && custom.name == op && is_for_this_format(custom)) return &custom;
    }
    const auto import =
        std::ranges::find_if(opsets(), [&](const auto& opset) { return opset.domain == domain; });
    const std::int64_t version = import != opsets().end() ? import->version : INT32_MAX;
    const OpLookup lookup = syntax_.dialect().find_op(domain, op, version);
    return lookup.problem ? nullptr : lookup.schema;
  }

  void add_op(std::string_view domain, std::string_view op, std::string detail, const OpSchema* schema) {
    if (cursor_.domain && domain != *cursor_.domain) return;
    std::string text = syntax_.spell_op(domain, op);
    found_.push_back({cursor_.domain ? std::string(op) : text, std::move(text), std::move(detail), schema});
  }

  void add_ops() {
    for (const Function& function : functions()) {
      if (function.is_detached_graph) continue;
      add_op(function.domain.text(), function.name.text(), signature_of(function), nullptr);
    }
    for (const OpSchema& custom : custom_ops()) {
      if (is_for_this_format(custom)) add_op(custom.domain, custom.name, signature_of(custom), &custom);
    }
    std::set<std::string> domains{cursor_.domain.value_or("")};
    for (const OpsetImport& opset : opsets()) domains.emplace(opset.domain.text());
    for (const std::string& domain : domains) {
      for (const std::string& op : syntax_.op_names(domain)) {
        if (const OpSchema* schema = schema_of(domain, op)) add_op(domain, op, signature_of(*schema), schema);
      }
    }
  }

  void add_attribute(std::string_view name, AttributeType type, bool is_required) {
    if (std::ranges::contains(cursor_.words, name)) return;
    std::string detail = type.kind == AttributeKind::undefined ? "" : std::string(format_as(type));
    if (is_required) detail += detail.empty() ? "required" : ", required";
    found_.push_back({std::string(name), syntax_.spell_attribute(name), std::move(detail)});
  }

  void add_attributes() {
    const std::string domain = cursor_.domain.value_or("");
    for (const Function& function : functions()) {
      if (function.domain != domain || function.name != cursor_.op) continue;
      for (const Attribute& parameter : function.parameters) {
        add_attribute(parameter.name.text(), parameter.type, /*is_required=*/false);
      }
      return;
    }
    const OpSchema* schema = schema_of(domain, cursor_.op);
    if (schema == nullptr) return;
    for (const bool is_required : {true, false}) {
      for (const AttributeSchema& attribute : schema->attributes) {
        if (attribute.is_required == is_required) add_attribute(attribute.name, attribute.type, is_required);
      }
    }
  }

  /// Those in scope, the latest first: a node mostly reads what was made just before it.
  void add_values() {
    if (analysis_ == nullptr) return;
    const Index& index = analysis_->index();
    const bool needs_order = syntax_.dialect().wiring_rules().nodes_must_be_sorted;
    const auto is_ready = [&](NodeId producer) {
      return !producer || !needs_order || !cursor_.is_in_node ||
             text_->extent_of(line_of(index, producer)).end < cursor_.typed.begin;
    };
    NodeId reader = scope_.node;
    for (GraphId graph = scope_.graph; graph; reader = index[graph].owner, graph = index[graph].parent) {
      const IdRange<ValueId> values = index[graph].values;
      for (std::size_t at = values.size(); at-- > 0;) {
        const ValueEntry& entry = index[values[at]];
        if (entry.name.empty() || (reader && entry.producer == reader) || !is_ready(entry.producer)) continue;
        if (!is_wanted(entry.name.text())) continue;
        found_.push_back({std::string(entry.name.text()),
                          syntax_.spell_name(syntax_.spell_read(entry.name.text())),
                          spell_type(analysis_->type(values[at]))});
        if (found_.size() == most_suggestions) return;
      }
      if (!syntax_.dialect().wiring_rules().subgraphs_see_outer_values) return;
    }
  }

  /// Whether the name has the letters typed so far, in their order.
  [[nodiscard]] bool is_wanted(std::string_view name) const {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    std::string_view rest = cursor_.prefix;
    for (const char letter : name) {
      if (!rest.empty() && same(letter, rest.front())) rest.remove_prefix(1);
    }
    return rest.empty();
  }

  const TextSyntax& syntax_;
  const Cursor& cursor_;
  const Analysis* analysis_;
  const ModelText* text_;
  Anchor scope_;
  std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> suggest(const TextSyntax& syntax, const Cursor& cursor, const Analysis* analysis,
                                const ModelText* text) {
  return Suggester(syntax, cursor, analysis, text).run();
}

}  // namespace graphlens
