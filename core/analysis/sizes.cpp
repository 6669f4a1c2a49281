#include "core/analysis/sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>
#include <utility>

#include "core/index/interface.h"
#include "core/index/order.h"
#include "core/support/hash.h"

namespace graphlens {
namespace {

/// The node of the main graph that it is, or lies within.
NodeId outermost(const Index& index, NodeId node) {
  while (index[index.graph_of(node)].owner) node = index[index.graph_of(node)].owner;
  return node;
}

/// The innermost graph around the node that runs only for some data.
GraphId data_branch(const Index& index, const FactTables& tables, NodeId node) {
  GraphId graph = index.graph_of(node);
  while (index[graph].parent && tables.guards[graph].is_known()) graph = index[graph].parent;
  return graph;
}

/// Whether each branch of a conditional of the main graph has the condition, so that it holds whichever is
/// taken.
bool is_in_every_branch(const Index& index, const std::map<GraphId, std::vector<NodeRequirement>>& branches,
                        GraphId graph, const Condition& condition) {
  const auto has_it = [&](GraphId branch) {
    const auto found = branches.find(branch);
    return found != branches.end() && std::ranges::any_of(found->second, [&](const NodeRequirement& other) {
             return other.requirement.condition == condition;
           });
  };
  const auto siblings = index.subgraphs(index[graph].owner);
  return index[graph].parent == main_graph && siblings.size() == 2 && graph == siblings.front() &&
         has_it(siblings.back());
}

}  // namespace

Sizes::Sizes(const Index& index, const AnalysisOptions& options, bool by_name)
    : index_(index),
      options_(options),
      by_name_(by_name),
      symbols_(options.allows_assumptions ? find_size_symbols(index, options, by_name) : SizeSymbols()),
      asked_(symbols().size()) {
  std::map<std::string_view, std::int64_t> numbers;
  for (std::size_t symbol = 0; symbol < asked_.size(); ++symbol) {
    for (const auto& [name, range] : options.dims) {
      if (name == symbols()[symbol].name || name == symbols()[symbol].written) asked_[symbol] = range;
    }
    if (asked_[symbol] && asked_[symbol]->first == asked_[symbol]->last)
      numbers[symbols()[symbol].name] = asked_[symbol]->first;
  }
  if (numbers.empty()) return;
  bound_ = options;
  for (const OpenInput& input : symbols_.inputs) {
    Dims dims = input.dims;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (const auto number = numbers.find(format_as(input.symbolic[axis])); number != numbers.end())
        dims[axis] = number->second;
    }
    if (dims == input.dims) continue;
    if (!options.input_shapes.empty())
      std::erase_if(bound_->input_shapes, [&](const InputShape& shape) { return shape.name == input.name; });
    bound_->input_shapes.push_back({input.name, std::move(dims)});
  }
}

bool Sizes::needs_other_inputs() const {
  const auto is_renamed = [](const OpenInput& input) { return input.dims != input.symbolic; };
  return !symbols().empty() && (bound_ || std::ranges::any_of(symbols_.inputs, is_renamed));
}

void Sizes::make_symbolic_options() {
  symbolic_ = options_;
  symbolic_.use_declarations = false;
  for (const OpenInput& input : symbols_.inputs)
    symbolic_.input_shapes.push_back({input.name, input.symbolic});
}

void Sizes::start_beside_inference(const Task& task) {
  if (!needs_other_inputs()) return;
  make_symbolic_options();
  inferring_ = std::async(std::launch::async | std::launch::deferred, [this, stop = task.stop] {
    own_ = std::make_unique<Inference>(index_, symbolic_, nullptr);
    infer(index_, symbolic_, nullptr, {.stop = stop}, *own_);
  });
}

void Sizes::infer_with_symbols(const Inference& checked, const Sizes* earlier, const Task& task) {
  if (inferring_.valid()) inferring_.get();
  inference_ = own_ ? own_.get() : &checked;
  if (own_ || symbols().empty() || (!needs_other_inputs() && !checked.has_filled_in_types)) return;
  make_symbolic_options();
  const PreviousAnalysis before = earlier != nullptr && earlier->own_
                                      ? PreviousAnalysis{earlier->index_, earlier->symbolic_, *earlier->own_}
                                      : PreviousAnalysis{index_, with_asked_numbers(), checked};
  own_ = std::make_unique<Inference>(index_, symbolic_, &checked);
  infer(index_, symbolic_, &before, {.stop = task.stop}, *own_);
  inference_ = own_.get();
}

void Sizes::find_needed_nodes() {
  if (index_.rules().lists_inputs_and_outputs || !states_outputs(index_, main_graph)) return;
  is_needed_.assign(index_.nodes().size(), true);
  const IdVector<NodeId, bool> needed = graphlens::find_needed_nodes(index_);
  for (const NodeId node : index_[main_graph].nodes) is_needed_[node.index()] = needed[node];
}

std::vector<bool> Sizes::find_routed_nodes() const {
  std::vector<bool> is_routed(index_.nodes().size());
  std::vector<NodeId> waiting;
  const auto reach = [&](NodeId node) {
    if (!is_routed[node.index()]) waiting.push_back(node);
    is_routed[node.index()] = true;
  };
  for (const auto& [node, requirements] : tables().requirements) {
    if (std::ranges::contains(*requirements, Cause::routing, &Requirement::cause)) reach(node);
  }
  while (!waiting.empty()) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    for (const ValueId output : index_.outputs(node)) {
      for (const Use use : index_.uses(output)) reach(use.node);
    }
    std::ranges::for_each(index_.control_outputs(node), reach);
  }
  return is_routed;
}

/// Each once, at the first node that has it.
std::vector<NodeRequirement> Sizes::gather() const {
  std::vector<std::pair<NodeId, NodeId>> nodes;
  for (const NodeId node : tables().requirements | std::views::keys) {
    if (index_[index_.graph_of(node)].function == nullptr && is_run(node))
      nodes.emplace_back(outermost(index_, node), node);
  }
  if (index_.graphs().size() > 1) std::ranges::sort(nodes);
  const std::vector<bool> is_routed = find_routed_nodes();
  std::vector<NodeRequirement> gathered;
  std::unordered_set<std::uint64_t> seen;
  for (const NodeId node : nodes | std::views::values) {
    const GraphId graph = index_.graph_of(node);
    for (const Requirement& own : *tables().requirements.at(node)) {
      const bool depends_on_data = own.depends_on_data || is_routed[node.index()];
      const std::uint64_t what = own.condition.empty() ? index_[node].op.id() : hash_of(own.condition);
      const std::uint64_t kind = (own.cause == Cause::mixed_rows ? 2 : 0) + (depends_on_data ? 1 : 0);
      if (own.cause == Cause::routing || !seen.insert(hash_mix(hash_mix(what, graph.index()), kind)).second)
        continue;
      auto requirement = with_guards(index_, tables(), graph, own);
      if (!requirement) continue;
      // From here on it means that not even its graph's running makes it hold.
      requirement->depends_on_data = depends_on_data;
      gathered.push_back({node, *std::move(requirement)});
    }
  }
  return gathered;
}

void Sizes::solve(const Inference& checked, const Sizes* earlier, const Task& task) {
  infer_with_symbols(checked, earlier, task);
  if (options_.allows_assumptions) find_needed_nodes();
  std::set<std::string_view> names;
  for (const SizeSymbol& symbol : symbols()) names.insert(symbol.name);
  std::map<GraphId, std::vector<NodeRequirement>> branches;
  for (NodeRequirement& found : options_.allows_assumptions ? gather() : std::vector<NodeRequirement>()) {
    const Requirement& requirement = found.requirement;
    const bool is_solvable = !requirement.condition.empty() && !requirement.depends_on_data &&
                             std::ranges::includes(names, symbols_of(requirement.condition));
    const GraphId graph = data_branch(index_, tables(), found.node);
    if (requirement.cause != Cause::mixed_rows) {
      (is_solvable ? branches[graph] : unsolved_).push_back(std::move(found));
    } else if (is_solvable && requirement.condition.size() == 1) {
      mixed_rows_.push_back(std::move(found));
    }
  }
  std::vector<NodeRequirement> always_needed = std::move(branches[main_graph]);
  branches.erase(main_graph);
  for (const auto& [graph, own] : branches) {
    for (const NodeRequirement& found : own) {
      if (is_in_every_branch(index_, branches, graph, found.requirement.condition))
        always_needed.push_back(found);
    }
  }
  add_solved(main_graph, always_needed, earlier, task);
  constexpr std::size_t most_branches = 16;
  for (const auto& [graph, own] : branches) {
    solved_.size() <= most_branches ? add_solved(graph, own, earlier, task)
                                    : unsolved_.push_back(own.front());
  }

  const Solver& solver = *always().solver;
  never_runs_ = solver.contradiction().has_value();
  if (never_runs_ && !states_outputs(index_, main_graph))
    never_runs_ =
        Solver(solver.symbols(), {solver.premises()[*solver.contradiction()]}).contradiction().has_value();
  if (never_runs_ && by_name_ &&
      std::ranges::any_of(symbols(), [](const SizeSymbol& symbol) { return symbol.places.size() > 1; })) {
    Sizes apart(index_, options_, /*by_name=*/false);
    apart.solve(checked, nullptr, task);
    never_runs_ = apart.never_runs_;
  }
}

void Sizes::add_solved(GraphId graph, std::span<const NodeRequirement> own, const Sizes* earlier,
                       const Task& task) {
  SolvedSizes solved{.graph = graph};
  if (!solved_.empty()) solved.sources = always().sources;
  solved.first_own = solved.sources.size();
  solved.sources.append_range(own);
  // Owners are numbered from 0, so that an edit which only moves nodes leaves the premises as they were.
  std::vector<Premise> premises;
  for (std::size_t i = 0; i < solved.sources.size(); ++i) {
    const bool has_same_node = i > 0 && solved.sources[i].node == solved.sources[i - 1].node;
    premises.push_back({solved.sources[i].requirement.condition,
                        has_same_node ? premises.back().owner : static_cast<std::uint32_t>(i)});
  }
  std::vector<std::string> names(std::from_range, symbols() | std::views::transform(&SizeSymbol::name));
  if (earlier != nullptr && solved_.size() < earlier->solved_.size())
    solved.solver = earlier->solved_[solved_.size()].solver;
  if (!solved.solver || solved.solver->symbols() != names || solved.solver->premises() != premises)
    solved.solver = std::make_shared<const Solver>(std::move(names), std::move(premises), task);
  solved_.push_back(std::move(solved));
}

bool Sizes::has_symbol(std::string_view name) const {
  const auto is_named = [&](const SizeSymbol& symbol) {
    return symbol.name == name || symbol.written == name;
  };
  // A given shape may have taken the symbol's place.
  return std::ranges::any_of(symbols(), is_named) ||
         (!options_.input_shapes.empty() &&
          std::ranges::any_of(find_size_symbols(index_, {}).symbols, is_named));
}

std::string Sizes::describe_missing(std::string_view name) const {
  constexpr std::size_t most_listed = 8;
  const auto names = symbols() | std::views::take(most_listed) | std::views::transform(&SizeSymbol::name);
  return fmt::format("the model has no open size named '{}'; {}{}{}", name,
                     names.empty() ? "it has none" : "it has ", fmt::join(names, ", "),
                     symbols().size() > most_listed ? " and more" : "");
}

const Fact& Sizes::fact(ValueId value) const { return tables().fact(value); }

std::optional<Point> Sizes::nearest(const AskedSizes& asked, std::int64_t otherwise) const {
  const Solver& solver = *always().solver;
  Point wanted;
  std::vector<bool> matters;
  for (const auto& range : asked) {
    wanted.push_back(range ? range->first : otherwise);
    matters.push_back(range.has_value());
  }
  auto found = solver.nearest(wanted, matters);
  if (!found || std::ranges::none_of(symbols(), &Dim::is_known, &SizeSymbol::meaning)) return found;
  for (std::size_t symbol = 0; symbol < wanted.size(); ++symbol) {
    const Dim meant = symbols()[symbol].meaning.substitute(
        [&](std::string_view name) { return (*found)[solver.position_of(name)]; });
    matters[symbol] = asked[symbol] || !meant.is_number();
    wanted[symbol] = matters[symbol] ? (*found)[symbol] : std::max<std::int64_t>(meant.number(), 1);
  }
  // A mask that is named "past + 1" often has the length of past + sequence. A 1 would run too, by
  // broadcasting.
  const auto meant = solver.nearest(wanted, matters);
  for (std::size_t symbol = 0; meant && symbol < wanted.size(); ++symbol) {
    if (!matters[symbol] && (*meant)[symbol] < wanted[symbol]) wanted[symbol] = std::int64_t{1} << 20U;
  }
  const auto larger = solver.nearest(wanted, matters);
  return larger && std::ranges::max(*larger) < std::int64_t{1} << 19U ? larger : meant;
}

std::size_t Sizes::bytes() const {
  return own_ ? own_->ops.bytes() + own_->states.bytes() + own_->tables.facts.bytes() : 0;
}

}  // namespace graphlens
