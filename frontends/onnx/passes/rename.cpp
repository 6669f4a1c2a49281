#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include "core/index/labels.h"
#include "core/ir/walk.h"
#include "core/passes/name_list.h"
#include "core/passes/renaming.h"
#include "core/passes/rewriter.h"
#include "core/support/spelling.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

using NewNames = std::map<std::string, std::string, std::less<>>;
using NameSet = std::set<std::string_view, std::less<>>;

/// Of "2*past + 1": "2", "*", "past", " + " and "1". A name with no operator is one word, whatever it holds.
std::vector<std::string_view> words_of_size(std::string_view size) {
  if (size.find_first_of("+*( ") == std::string_view::npos && !size.contains("//")) return {size};
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
  };
  const auto are_alike = [&](char a, char b) { return is_letter(a) == is_letter(b); };
  std::vector<std::string_view> words;
  for (const auto word : std::views::chunk_by(size, are_alike)) words.emplace_back(word.begin(), word.end());
  return words;
}

template <class AnyGraph>
auto declaration_lists(AnyGraph& graph) {
  return std::array{&graph.inputs, &graph.outputs, &graph.declarations};
}

/// Whole, and also those within an expression.
NameSet names_of_sizes(const Index& index) {
  NameSet names;
  const auto add = [&](const DeclaredDim& dim) {
    if (dim.symbol.empty()) return;
    names.insert(dim.symbol.text());
    for (const std::string_view word : words_of_size(dim.symbol.text())) {
      if (std::isalpha(static_cast<unsigned char>(word.front())) != 0 || word.front() == '_')
        names.insert(word);
    }
  };
  for (const GraphId graph : index.graphs()) {
    for (const auto* list : declaration_lists(*index[graph].graph)) {
      for (const Declaration* declaration : *list) {
        for (const DeclaredType* type = &declaration->type; type != nullptr; type = type->element)
          std::ranges::for_each(type->dims, add);
      }
    }
  }
  return names;
}

/// Those that a value of the main graph must not take: of any scope within it, and those that are only read.
NameSet names_under_main(const Rewriter& rewriter) {
  NameSet names(std::from_range, rewriter.backend().names_in_training(rewriter.model()));
  for_each_graph(rewriter.model().main, [&](const Graph& graph) {
    for (const auto* list : declaration_lists(graph)) {
      for (const Declaration* declaration : *list) names.insert(declaration->name.text());
    }
    for (const Tensor* tensor : graph.initializers) names.insert(tensor->name.text());
    for (const Node* node : graph.nodes) {
      for (const Name name : node->inputs) names.insert(name.text());
      for (const Name name : node->outputs) names.insert(name.text());
    }
  });
  return names;
}

/// All names change at once, so one that is given up may be taken.
void require_no_collision(const NewNames& changes, const NameSet& taken, std::string_view kind) {
  std::map<std::string_view, std::string_view> givers;
  for (const auto& [old_name, name] : changes) {
    if (const auto [other, is_new] = givers.emplace(name, old_name); !is_new)
      throw Refusal(fmt::format("both '{}' and '{}' would be named '{}'", other->second, old_name, name));
    if (taken.contains(name) && !changes.contains(name))
      throw Refusal(fmt::format("'{}' cannot be named '{}', as another {} is", old_name, name, kind));
  }
}

class Renamer {
 public:
  explicit Renamer(Rewriter& rewriter)
      : rewriter_(&rewriter), size_names_(names_of_sizes(rewriter.index())) {}

  [[nodiscard]] bool is_known(std::string_view name) const {
    return value_named(name) || size_names_.contains(name);
  }

  void add(const std::string& old_name, const std::string& name) {
    if (!is_known(old_name)) throw_unknown(old_name);
    if (given_.try_emplace(old_name, name).first->second != name)
      throw OptionError(fmt::format("'{}' is given two different names", old_name));
    if (old_name == name) return;
    if (size_names_.contains(old_name)) sizes_.emplace(old_name, name);
    const ValueId value = value_named(old_name);
    if (value && rewriter_->is_in_training(value))
      throw Refusal(fmt::format("the training graphs know '{}' by its name", old_name));
    if (value) values_.emplace(old_name, name);
  }

  void run() {
    if (values_.empty() && sizes_.empty()) return;
    require_no_collision(values_, names_under_main(*rewriter_), "value");
    require_no_collision(sizes_, size_names_, "size");
    Model& result = rewriter_->rebuild_as(rewriter_->backend());
    result.main = *renamed(result.main, values_);
    // A function has names of its own for its values.
    for (Function& function : result.functions) {
      if (!sizes_.empty()) function.body = renamed(*function.body, {});
    }
    rewriter_->count_places(values_.size() + sizes_.size());
  }

 private:
  [[nodiscard]] ValueId value_named(std::string_view name) const {
    const Name stored = rewriter_->model().store.find(name);
    return stored.empty() ? ValueId() : rewriter_->scopes().find_own(main_graph, stored);
  }

  [[noreturn]] void throw_unknown(std::string_view name) const {
    const Index& index = rewriter_->index();
    Speller speller(name);
    for (const ValueId value : index[main_graph].values) speller.consider(index[value].name.text());
    for (const std::string_view size : size_names_) speller.consider(size);
    throw OptionError(
        fmt::format("no value of the main graph, and no size, is named '{}'{}", name, did_you_mean(speller)));
  }

  [[nodiscard]] std::string size_name(std::string_view size) const {
    if (const auto whole = sizes_.find(size); whole != sizes_.end()) return whole->second;
    std::string name;
    for (const std::string_view word : words_of_size(size)) {
      const auto found = sizes_.find(word);
      name += found != sizes_.end() ? found->second : word;
    }
    return name;
  }

  /// Returns whether it changed.
  bool rename_sizes(DeclaredType& type) const {
    Store& store = rewriter_->store();
    bool is_changed = false;
    std::vector<DeclaredDim> dims(std::from_range, type.dims);
    for (DeclaredDim& dim : dims) {
      if (dim.symbol.empty()) continue;
      const Name name = store.intern(size_name(dim.symbol.text()));
      is_changed |= std::exchange(dim.symbol, name) != name;
    }
    if (is_changed) type.dims = store.copy(dims);
    if (type.element == nullptr) return is_changed;
    DeclaredType element = *type.element;
    if (!rename_sizes(element)) return is_changed;
    type.element = store.add(element);
    return true;
  }

  [[nodiscard]] const Graph* renamed(const Graph& graph, const NewNames& values) const {
    Store& store = rewriter_->store();
    return rename_values(store, graph,
                         {.name =
                              [&](Name name) {
                                const auto found = values.find(name.text());
                                return found != values.end() ? store.intern(found->second) : name;
                              },
                          .retype = [&](DeclaredType& type) { return rename_sizes(type); },
                          .build = [&](const NodeDraft& draft) { return rewriter_->build(draft); }});
  }

  Rewriter* rewriter_;
  NameSet size_names_;
  NewNames given_;
  NewNames values_;
  NewNames sizes_;
};

void rename_interface(Rewriter& rewriter, const PassOptions& options) {
  Renamer renamer(rewriter);
  const auto pairs = paired_names(options, [&](std::string_view name) { return renamer.is_known(name); });
  if (pairs.empty()) rewriter.skip({}, "no name is given; use rename:OLD=NEW");
  for (const auto& [old_name, name] : pairs) renamer.add(old_name, name);
  renamer.run();
}

}  // namespace

Pass rename_pass() {
  return {.name = "rename",
          .summary = "Give inputs, outputs and sizes other names, as in rename:OLD=NEW",
          .run = rename_interface,
          .repeats = false,
          .takes_any_keys = true};
}

}  // namespace graphlens::onnx::passes
