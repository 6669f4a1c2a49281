#include "core/view/folding.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <unordered_map>

#include "core/support/hash.h"

namespace graphlens::view {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

}  // namespace

Folding::Folding(const Flow& flow, GroupTree& groups, GraphId graph, std::size_t limit)
    : flow_(&flow), groups_(&groups), limit_(limit), top_(groups.item_for(graph)) {
  add(groups.children_of(top_), {});
}

void Folding::add(std::span<const Item> items, BoxId parent) {
  const std::uint64_t seed = parent ? hash_bytes(entries_[parent].id) : top_.graph.index();
  std::unordered_map<std::uint64_t, std::uint32_t> name_counts;
  for (const Item& item : items) {
    std::string id;
    if (item.is_group()) {
      const std::uint64_t name =
          item.kind == BoxKind::scope ? hash_bytes(groups_->scopes().path(item.scope)) : 0;
      id = fmt::format("{}:{:016x}", name_of(item.kind), hash_mix(hash_mix(seed, name), name_counts[name]++));
    } else {
      id = flow_->id_of(groups_->members(item).front());
    }
    entries_.add({item, parent, std::move(id)});
  }
}

bool Folding::open(std::span<const BoxId> boxes, std::size_t budget) {
  std::vector<std::vector<Item>> children;
  std::size_t count = entries_.size();
  for (const BoxId box : boxes) {
    count += children.emplace_back(groups_->children_of(entries_[box].item)).size();
    if (count > budget) return false;
  }
  for (const auto [box, items] : std::views::zip(boxes, children)) {
    entries_[box].is_open = true;
    add(items, box);
  }
  return true;
}

bool Folding::is_folded(BoxId box) const {
  return !entries_[box].is_open && groups_->can_open(entries_[box].item);
}

bool Folding::lies_in(BoxId box, BoxId root) const {
  while (box && box != root) box = entries_[box].parent;
  return box == root;
}

std::size_t Folding::size_of(BoxId box) const {
  const Item& item = entries_[box].item;
  if (item.is_group()) return item.end - item.begin;
  std::size_t size = 0;
  for (const GraphId graph : flow_->subgraphs(groups_->members(item).front())) {
    size += flow_->index()[graph].nodes.size();
  }
  return size;
}

bool Folding::is_vertex(BoxId box, VertexId vertex) const {
  return !entries_[box].item.is_group() && groups_->members(entries_[box].item).front() == vertex;
}

BoxId Folding::hiding(VertexId vertex) const {
  for (const BoxId box : entries_.ids()) {
    if (is_folded(box) && groups_->holds(entries_[box].item, vertex) && !is_vertex(box, vertex)) return box;
  }
  return {};
}

/// Groups are cut anew for each save, so it goes by what they hold: a vertex that was visible, or parts of
/// two groups that were seen apart.
bool Folding::was_open(BoxId box, std::span<const Landmark> landmarks) const {
  std::size_t groups = 0;
  for (const Landmark& landmark : landmarks) {
    if (landmark.is_open && landmark.kind == BoxKind::scope && landmark.id == entries_[box].id) return true;
    if (!landmark.witness || !groups_->holds(entries_[box].item, landmark.witness)) continue;
    if (landmark.kind >= BoxKind::scope) {
      if (!landmark.is_open && ++groups > 1) return true;
    } else if (landmark.is_open || !is_vertex(box, landmark.witness)) {
      return true;
    }
  }
  return false;
}

void Folding::reopen(std::span<const Landmark> landmarks) {
  for (BoxId box{0}; box.index() < entries_.size(); box = BoxId(box.index() + 1)) {
    if (is_folded(box) && was_open(box, landmarks) && !open({&box, 1}, limit_)) is_cut_short_ = true;
  }
}

BoxId Folding::successor_of(const Landmark& landmark) const {
  const auto distance = [&](BoxId box) {
    const std::size_t size = entries_[box].item.end - entries_[box].item.begin;
    return std::max(size, landmark.size) - std::min(size, landmark.size);
  };
  BoxId best;
  for (const BoxId box : landmark.witness ? entries_.ids() : IdRange<BoxId>()) {
    const Item& item = entries_[box].item;
    if (item.kind != landmark.kind || !groups_->holds(item, landmark.witness)) continue;
    if (item.is_group() ? !best || distance(box) < distance(best) : is_vertex(box, landmark.witness))
      best = box;
  }
  return best;
}

void Folding::fill() {
  std::vector<BoxId> pending;
  const auto add_from = [&](std::size_t first) {
    for (std::size_t at = entries_.size(); at-- > first;) pending.emplace_back(at);
  };
  add_from(0);
  while (!pending.empty()) {
    const BoxId box = pending.back();
    pending.pop_back();
    const std::size_t first_child = entries_.size();
    if (is_folded(box) && open({&box, 1}, limit_)) add_from(first_child);
  }
}

void Folding::reveal(VertexId vertex) { reveal_within({&vertex, 1}, unlimited); }

void Folding::reveal_within(std::span<const VertexId> vertices, std::size_t budget) {
  for (const VertexId vertex : vertices) {
    while (const BoxId box = hiding(vertex)) {
      if (!open({&box, 1}, budget)) return;
    }
  }
}

void Folding::open_all(std::span<const std::string> ids) {
  std::unordered_map<std::string_view, std::size_t> rank_of;
  for (const std::string& id : ids) rank_of.try_emplace(id, rank_of.size());
  std::multimap<std::size_t, BoxId> wanted;
  for (std::size_t seen = 0;;) {
    for (; seen < entries_.size(); ++seen) {
      const auto rank = rank_of.find(entries_[BoxId(seen)].id);
      if (rank != rank_of.end() && is_folded(BoxId(seen))) wanted.emplace(rank->second, BoxId(seen));
    }
    if (wanted.empty()) return;
    const BoxId box = wanted.extract(wanted.begin()).mapped();
    if (!open({&box, 1}, limit_)) is_cut_short_ = true;
  }
}

bool Folding::open_largest(std::size_t budget, BoxId root) {
  while (true) {
    std::vector<BoxId> folded;
    std::size_t largest = 0;
    for (const BoxId box : entries_.ids()) {
      if (!is_folded(box) || !lies_in(box, root)) continue;
      folded.push_back(box);
      largest = std::max(largest, size_of(box));
    }
    if (folded.empty()) return true;
    std::erase_if(folded, [&](BoxId box) { return 3 * size_of(box) < 2 * largest; });
    if (!open(folded, std::min(budget, limit_))) return false;
  }
}

void Folding::open_until_enough_shown() {
  constexpr std::size_t fewest = 4;
  // A run's own size says little, so the first of the innermost runs is taken.
  const auto weight_of = [&](BoxId box) {
    const Entry& entry = entries_[box];
    if (entry.item.kind != BoxKind::run) return size_of(box);
    const bool holds_nodes = (*flow_)[groups_->members(entry.item).front()].kind == BoxKind::node;
    std::size_t depth = 0;
    for (BoxId outer = entry.parent; outer; outer = entries_[outer].parent) ++depth;
    return holds_nodes ? unlimited - entries_.size() + depth : 0;
  };
  while (true) {
    std::size_t shown = 0;
    BoxId best;
    for (const BoxId box : entries_.ids()) {
      const BoxKind kind = entries_[box].item.kind;
      if (!entries_[box].is_open && (kind == BoxKind::node || kind == BoxKind::scope)) ++shown;
      if (is_folded(box) && weight_of(box) > (best ? weight_of(best) : 0)) best = box;
    }
    if (shown >= fewest || !best || !open({&best, 1}, limit_)) return;
  }
}

void Folding::open_deeply(const std::string& id) {
  const auto boxes = entries_.ids();
  const auto found = std::ranges::find_if(boxes, [&](BoxId box) { return entries_[box].id == id; });
  if (found == boxes.end() && !id.empty()) return;
  if (!open_largest(limit_, id.empty() ? BoxId() : *found)) is_cut_short_ = true;
}

}  // namespace graphlens::view
