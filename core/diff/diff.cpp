#include "core/diff/diff.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/diff/comparison.h"

namespace graphlens {
namespace {

using diff::Comparison;
using diff::LineState;
using diff::NameUse;

/// Up to this many nodes, matching a second time is cheap.
constexpr std::size_t small_model = 10'000;

/// If no name was changed or reused, the matching by name shows what the user really did. It then wins even
/// over a shorter diff, unless that one is empty.
bool is_better(const Comparison& by_structure, const Comparison& by_name) {
  const bool names_are_kept = by_name.renamings() == 0 && !by_name.has_reused_name;
  return names_are_kept ? by_structure.cost() == 0 : by_structure.cost() < by_name.cost();
}

/// Names can be equal by chance, as when an exporter numbers them. So if matching by name finds differences,
/// matching by structure is tried too.
Comparison best_comparison(const diff::Sides& sides, const TextView& old_view, const TextView& new_view,
                           const DiffOptions& options, const Task& task) {
  std::size_t identical = 0;
  const auto compare_with = [&](NameUse names) {
    diff::Matching matching = diff::match_nodes(sides, names, task);
    diff::match_values(sides, matching);
    identical = matching.paired_by_name;
    return diff::compare(sides, matching, old_view, new_view);
  };
  if (options.match_by_name_only) return compare_with(NameUse::only);
  const std::size_t nodes = std::min(sides.before.index().nodes().size(), sides.after.index().nodes().size());
  if (options.is_rewrite && nodes > small_model) return compare_with(NameUse::trusted);
  Comparison by_name = compare_with(NameUse::preferred);
  if (by_name.cost() == 0 || identical == 0 || (nodes > small_model && 2 * identical >= nodes))
    return by_name;
  const bool names_identify = sides.before.index().names_identify_nodes() && 2 * identical > nodes;
  Comparison by_structure = compare_with(NameUse::ignored);
  if (names_identify && by_structure.cost() > 0) return by_name;
  return is_better(by_structure, by_name) ? std::move(by_structure) : std::move(by_name);
}

/// Renamed and moved lines appear in the diff only if they do not outnumber the real changes.
void show_renames_and_moves(Comparison& comparison, std::span<const std::uint32_t> moved) {
  if (comparison.renamings() <= comparison.cost()) {
    for (diff::LineOrigin& origin : comparison.alignment) {
      if (origin.state == LineState::renamed) origin.state = LineState::different;
    }
  }
  if (comparison.order_matters || moved.size() <= comparison.cost()) {
    for (const std::uint32_t number : moved) comparison.alignment[number].number = 0;
  }
}

void read_weights(diff::Sides& sides, UncomparedWeights& uncompared, const Task& task) {
  const auto half_of = [&](double start) {
    return Task{task.stop, [&task, start](double share) { task.checkpoint(start + (share / 2)); }};
  };
  const std::string old_problem = sides.before.read_weights(half_of(0));
  const std::string new_problem = sides.after.read_weights(half_of(0.5));
  if (!old_problem.empty()) uncompared.problem = "in the old model, " + old_problem;
  if (!new_problem.empty()) uncompared.problem = "in the new model, " + new_problem;
}

}  // namespace

std::string_view name_of(Subject subject) {
  constexpr std::array names{"model", "opset", "function", "graph", "input", "weight", "output"};
  return names.at(static_cast<std::size_t>(subject));
}

std::string_view name_of(Verb verb) {
  constexpr std::array names{"added", "removed", "changed"};
  return names.at(static_cast<std::size_t>(verb));
}

ModelDiff diff_models(const Analysis& before, const Analysis& after, const DiffOptions& options,
                      const Task& task) {
  diff::Sides sides{diff::Side(before), diff::Side(after)};
  UncomparedWeights unreadable;
  if (options.compare_weights) read_weights(sides, unreadable, task);

  const TextView old_view(before);
  const TextView new_view(after);
  Comparison comparison = best_comparison(sides, old_view, new_view, options, task);
  const std::vector<std::uint32_t> moved = diff::moved_lines(comparison.alignment);
  show_renames_and_moves(comparison, moved);

  ModelDiff result = std::move(comparison.diff);
  result.cosmetics.moved = moved.size();
  if (result.uncompared.count > 0) result.uncompared.problem = std::move(unreadable.problem);
  if (result.differs()) {
    std::tie(result.text, result.omitted_lines) =
        diff::unified_diff(old_view, new_view, comparison.alignment, options.most_lines);
  }
  return result;
}

}  // namespace graphlens
