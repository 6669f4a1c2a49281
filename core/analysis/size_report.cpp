#include "core/analysis/size_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/ops/shapes.h"

namespace graphlens {
namespace {

SizeCondition never_holding(const Analysis& analysis, const SolvedSizes& solved, std::size_t premise) {
  const NodeRequirement& source = solved.sources[premise];
  const Condition& condition = source.requirement.condition;
  std::string words = to_words(condition);
  // Another condition may be what rules it out.
  for (const Limit& limit : solved.solver->limits()) {
    const auto is_shared = [&](std::string_view name) {
      return std::ranges::contains(limit.symbols, solved.solver->position_of(name));
    };
    if (std::ranges::none_of(symbols_of(condition), is_shared)) continue;
    words += fmt::format("; but for {}, {}", describe(analysis.index()[solved.sources[limit.premise].node]),
                         limit.words);
    break;
  }
  return {.holds = to_python(condition),
          .words = std::move(words),
          .node = source.node,
          .explanation = explain_requirement(analysis, source),
          .never_holds = true,
          .graph = solved.graph};
}

using Breach = std::map<std::size_t, std::int64_t>;

/// A limit may sum up several nodes' conditions, and at given sizes it may be another of those that fails.
/// Of like nodes, such as a U-Net's joins, the first to fail is meant: a run never reaches the others.
const NodeRequirement& source_of(const Analysis& analysis, const SolvedSizes& solved, const Limit& limit,
                                 const Breach& breach) {
  const NodeRequirement& blamed = solved.sources[limit.premise];
  // If its condition names none of the failing sizes, it fails by one that must equal them.
  const auto is_failing = [&](std::string_view name) {
    return breach.contains(solved.solver->position_of(name));
  };
  if (std::ranges::none_of(symbols_of(blamed.requirement.condition), is_failing)) return blamed;
  // The other sizes are given values that run, as a condition may also hold for an empty batch.
  const auto running = analysis.sizes().nearest(analysis.sizes().asked());
  const auto fails = [&](const NodeRequirement& source) {
    const Condition there = substitute(source.requirement.condition, [&](std::string_view name) {
      const std::size_t symbol = solved.solver->position_of(name);
      if (const auto size = breach.find(symbol); size != breach.end()) return Dim(size->second);
      return running ? Dim((*running)[symbol]) : Dim::symbol(name);
    });
    return std::ranges::all_of(there, [](const Relation& relation) { return decide(relation) == false; });
  };
  const auto is_like_blamed = [&](const NodeRequirement& source) {
    const auto is_about_it = [&](const Limit& other) { return &solved.sources[other.premise] == &source; };
    return &source == &blamed || (analysis.index()[source.node].op == analysis.index()[blamed.node].op &&
                                  std::ranges::none_of(solved.solver->limits(), is_about_it));
  };
  const bool takes_any = !fails(blamed);
  const auto own = std::span(solved.sources).subspan(solved.first_own);
  const auto failing = std::ranges::find_if(own, [&](const NodeRequirement& source) {
    return (takes_any || is_like_blamed(source)) && fails(source);
  });
  return failing != own.end() ? *failing : blamed;
}

void add_conditions(const Analysis& analysis, const SolvedSizes& solved, std::vector<SizeCondition>& found) {
  const Solver& solver = *solved.solver;
  if (const auto premise = solver.contradiction(); premise >= solved.first_own)
    found.push_back(never_holding(analysis, solved, *premise));
  const AskedSizes& asked = analysis.sizes().asked();
  for (const Limit& limit : solver.limits()) {
    if (limit.premise < solved.first_own) continue;
    Breach breach = analysis.options().dims.empty() ? Breach() : solver.find_breach(limit, asked);
    const NodeRequirement& source = source_of(analysis, solved, limit, breach);
    found.push_back({limit.holds, limit.words, source.node, explain_requirement(analysis, source),
                     limit.fixes_size, false, limit.symbols, std::move(breach), solved.graph,
                     source.requirement.cause});
  }
}

bool has_sizes(const Type& type) {
  return type.is_tensor() ? type.shape && std::ranges::all_of(*type.shape, &Dim::is_known)
                          : type.kind != TypeKind::unknown;
}

/// Finds each node at which a size becomes unknown, as nothing can be required of such a size.
class LostSizes {
 public:
  LostSizes(const Analysis& analysis, std::vector<UndecidedSize>& found)
      : analysis_(analysis),
        index_(analysis.index()),
        sizes_(analysis.sizes()),
        found_(found),
        is_lost_(index_.values().size()) {}

  void run() {
    for (const ValueId input : inputs_of(index_, main_graph)) {
      if (index_[input].reads == 0 || has_sizes(sizes_.fact(input).type)) continue;
      is_lost_[input] = true;
      found_.push_back(
          {index_[input].producer, fmt::format("the input '{}' has no stated rank", index_[input].name)});
    }
    visit(main_graph);
  }

 private:
  void visit(GraphId graph) {
    for (const NodeId node : order_nodes(index_, graph).nodes) {
      if (sizes_.is_run(node) && index_.role(node) != NodeRole::input) visit(node);
    }
  }

  void visit(NodeId node) {
    const auto is_lost = [&](ValueId value) { return value && is_lost_[value]; };
    const std::size_t found_before = found_.size();
    const bool follows_loss = std::ranges::any_of(index_.inputs(node), is_lost);
    for (const GraphId graph : index_.subgraphs(node)) {
      if (sizes_.tables().guards[graph].is(0)) continue;
      for (const ValueId input : index_[graph].inputs) {
        if (index_[input].reads == 0 || has_sizes(sizes_.fact(input).type)) continue;
        is_lost_[input] = true;
        if (!follows_loss && found_.size() == found_before)
          add(node,
              fmt::format("the size of '{}' changes from one iteration to the next", index_[input].name));
      }
      visit(graph);
    }
    const bool is_explained =
        follows_loss || found_.size() > found_before || std::ranges::any_of(index_.captures(node), is_lost);
    const auto has_no_sizes = [&](ValueId output) {
      return index_[output].reads > 0 && !has_sizes(sizes_.fact(output).type);
    };
    const IdRange<ValueId> outputs = index_.outputs(node);
    const auto lost = std::ranges::find_if(outputs, has_no_sizes);
    for (const ValueId output : outputs) is_lost_[output] = is_explained || lost != outputs.end();
    if (is_explained) return;

    const auto findings = sizes_.tables().findings.find(node);
    if (findings != sizes_.tables().findings.end() &&
        std::ranges::contains(findings->second, Severity::error, &Finding::severity)) {
      add(node, "it has an error; see `check`");
    } else if (findings != sizes_.tables().findings.end() &&
               std::ranges::contains(findings->second, true, &Finding::fails_in_runtimes)) {
      add(node, "its specification allows its sizes, but runtimes refuse them; see `check`");
    } else if (analysis_.schema(node) == nullptr && analysis_.callee(node) == nullptr) {
      add(node, "its op is unknown, and so are the sizes that it needs");
    } else if (lost != outputs.end() &&
               (!index_.uses(*lost).empty() || index_.graph_of(node) != main_graph)) {
      add(node,
          fmt::format("the size of '{}' depends on data, or on arithmetic that graphlens does not follow",
                      index_[*lost].name));
    }
  }

  void add(NodeId node, std::string reason) { found_.push_back({node, std::move(reason)}); }

  const Analysis& analysis_;
  const Index& index_;
  const Sizes& sizes_;
  std::vector<UndecidedSize>& found_;
  IdVector<ValueId, bool> is_lost_;
};

std::string reason_of(const Requirement& requirement) {
  if (requirement.cause == Cause::unknown_indices)
    return "its indices are computed from data, or in a way that graphlens does not follow, and may pass "
           "the end of the table";
  if (requirement.condition.empty())
    return "graphlens does not know every condition that its op puts on sizes";
  return fmt::format("it runs only for some data, and then needs that {}", to_words(requirement.condition));
}

}  // namespace

std::vector<SizeCondition> size_conditions(const Analysis& analysis) {
  std::vector<SizeCondition> found;
  add_conditions(analysis, analysis.sizes().always(), found);
  for (const SolvedSizes& branch : analysis.sizes().branches()) add_conditions(analysis, branch, found);
  return found;
}

std::vector<SizeCondition> mixed_rows(const Analysis& analysis) {
  const Sizes& sizes = analysis.sizes();
  const Solver& solver = *sizes.always().solver;
  std::vector<SizeCondition> found;
  for (const NodeRequirement& source : sizes.mixed_rows()) {
    const Relation& relation = source.requirement.condition.front();
    const std::vector<std::string_view> names = relation.left.symbols();
    if (names.size() != 1 || relation.left != Dim::symbol(names.front())) continue;
    const std::size_t symbol = solver.position_of(names.front());
    const std::int64_t traced = relation.right.number();
    const SizeSet& allowed = solver.sizes_of(symbol);
    const auto& asked = sizes.asked()[symbol];
    const bool is_first_axis =
        std::ranges::contains(sizes.symbols()[symbol].places, 0UZ, &InputAxisPlace::axis);
    if (!is_first_axis || allowed.next(1) == allowed.largest() ||
        (asked && asked->first == traced && asked->last == traced))
      continue;
    found.push_back({.holds = to_python({relation}),
                     .words = fmt::format("{} is declared free, but rows get mixed unless it is {}",
                                          names.front(), traced),
                     .node = source.node,
                     .explanation = explain_requirement(analysis, source),
                     .symbols = {symbol}});
  }
  return found;
}

std::vector<UndecidedSize> undecided_sizes(const Analysis& analysis) {
  const Sizes& sizes = analysis.sizes();
  std::vector<UndecidedSize> found;
  LostSizes(analysis, found).run();
  for (const SolvedSizes& branch : sizes.branches()) {
    std::vector<SizeCondition> conditions;
    add_conditions(analysis, branch, conditions);
    for (const SizeCondition& condition : conditions)
      found.push_back(
          {condition.node, fmt::format("if data makes {} run, {}", path_of(analysis.index(), branch.graph),
                                       condition.words)});
  }
  std::set<NodeId> listed(std::from_range, found | std::views::transform(&UndecidedSize::node));
  for (const auto& [node, requirement] : sizes.unsolved()) {
    if (listed.insert(node).second) found.push_back({node, reason_of(requirement)});
  }
  return found;
}

std::vector<std::string> size_assumptions(const Analysis& analysis) {
  std::vector<std::string> said;
  for (const SizeSymbol& symbol : analysis.sizes().symbols()) {
    const auto place = [&](std::size_t i) {
      return fmt::format("axis {} of '{}'", symbol.places[i].axis,
                         analysis.index()[symbol.places[i].input].name);
    };
    if (const std::size_t count = symbol.places.size(); count > 1) {
      said.push_back(fmt::format("{} names {} and {}, which are taken to be equal", symbol.name, place(0),
                                 count == 2 ? place(1) : fmt::format("{} more axes", count - 1)));
    }
    if (symbol.meaning.is_known()) {
      said.push_back(
          fmt::format("{} is {}, which is named '{}'; examples give it that size where the model runs at it",
                      symbol.name, place(0), symbol.written));
    }
  }
  return said;
}

}  // namespace graphlens
