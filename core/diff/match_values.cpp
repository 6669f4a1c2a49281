#include <algorithm>

#include "core/diff/keys.h"
#include "core/diff/matching.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

class ValueMatcher {
 public:
  ValueMatcher(const Sides& sides, Matching& matching)
      : sides_(sides), before_(sides.before.index()), after_(sides.after.index()), matching_(matching) {}

  void run() {
    find_shared_slots();
    // Weights are normally paired by their readers, since an exporter may renumber them. But if no name
    // changed, a reader that now reads another name was rewired, and the names decide.
    if (!have_same_names() && no_name_is_new()) pair_leftovers(Key::name);
    pair_slots(
        [&](ValueId a, ValueId b) { return same_name(before_[a].name, after_[b].name) && agree(a, b); });
    pair_slots([&](ValueId a, ValueId b) { return agree(a, b); });
    pair_leftovers(Key::name_and_content, Readers::lost_or_gained);
    pair_slots([&](ValueId a, ValueId b) { return same_name(before_[a].name, after_[b].name); });
    pair_slots([](ValueId, ValueId) { return true; });
    for (const Key key : {Key::name_and_content, Key::content, Key::name}) pair_leftovers(key);
  }

 private:
  enum class Key : std::uint8_t { name, content, name_and_content };
  enum class Readers : std::uint8_t { any, lost_or_gained };

  /// Collects the unpaired values that stand in the same slot of paired readers.
  void find_shared_slots() {
    const auto consider = [&](ValueId old_value, ValueId new_value) {
      if (matching_.values.are_free(old_value, new_value)) slots_.emplace_back(old_value, new_value);
    };
    for (const NodeId new_node : after_.nodes()) {
      const NodeId old_node = matching_.nodes.before(new_node);
      if (!old_node) continue;
      const auto inputs = after_.inputs(new_node);
      for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        consider(before_.input(old_node, slot), inputs[slot]);
      }
    }
    for (const GraphId graph : after_.graphs()) for_each_output_pair(sides_, matching_, graph, consider);
  }

  [[nodiscard]] bool have_same_names() const {
    return std::ranges::all_of(slots_, [&](const auto& place) {
      return same_name(before_[place.first].name, after_[place.second].name);
    });
  }

  /// Whether every paired value has its old name, and the weights together have theirs.
  [[nodiscard]] bool no_name_is_new() const {
    std::uint64_t balance = 0;
    for (const ValueId value : before_.values()) {
      const ValueId partner = matching_.values.after(value);
      if (partner && !same_name(before_[value].name, after_[partner].name)) return false;
      if (before_[value].initializer != nullptr) balance += hash_bytes(before_[value].name.text());
    }
    for (const ValueId value : after_.values()) {
      if (after_[value].initializer != nullptr) balance -= hash_bytes(after_[value].name.text());
    }
    return balance == 0;
  }

  /// Whether both are weights that are not known to differ.
  [[nodiscard]] bool agree(ValueId old_value, ValueId new_value) const {
    const Tensor* old_tensor = before_[old_value].initializer;
    const Tensor* new_tensor = after_[new_value].initializer;
    return old_tensor != nullptr && new_tensor != nullptr && !sides_.differ(*old_tensor, *new_tensor);
  }

  template <class Condition>
  void pair_slots(Condition holds) {
    std::erase_if(slots_, [&](const auto& place) {
      const auto [old_value, new_value] = place;
      if (!matching_.values.are_free(old_value, new_value)) return true;
      if (!holds(old_value, new_value)) return false;
      matching_.values.pair(old_value, new_value);
      return true;
    });
  }

  /// The unpaired inputs and weights of paired graphs.
  [[nodiscard]] Keyed<ValueId> leftovers(const Side& side, Key key) const {
    const bool is_old = &side == &sides_.before;
    Keyed<ValueId> items;
    for (const GraphId new_graph : after_.graphs()) {
      const GraphId old_graph = matching_.graphs.before(new_graph);
      if (!old_graph) continue;
      for (const ValueId value : side.index()[is_old ? old_graph : new_graph].values) {
        if (is_old ? matching_.values.after(value) : matching_.values.before(value)) continue;
        const ValueEntry& entry = side.index()[value];
        if (entry.kind == ValueKind::output) break;
        std::uint64_t hash = new_graph.index();
        if (key != Key::content || entry.initializer == nullptr)
          hash = hash_mix(hash, hash_bytes(entry.name.text()));
        if (key != Key::name && entry.initializer != nullptr) {
          hash = hash_mix(hash ^ type_hash(*entry.initializer), side.digest(*entry.initializer).value_or(0));
        }
        items.emplace_back(hash, value);
      }
    }
    return items;
  }

  void pair_leftovers(Key key, Readers readers = Readers::any) {
    Keyed<ValueId> old_items = leftovers(sides_.before, key);
    if (old_items.empty()) return;
    for_each_equal_key(std::move(old_items), leftovers(sides_.after, key), [&](ValueId a, ValueId b, bool) {
      const bool is_unread = before_[a].reads == 0 || after_[b].reads == 0;
      // Equal content alone does not make the weight of a removed node that of an added one.
      const bool needs_unread = readers == Readers::lost_or_gained || key == Key::content;
      if (is_unread || !needs_unread) matching_.values.pair(a, b);
    });
  }

  const Sides& sides_;
  const Index& before_;
  const Index& after_;
  Matching& matching_;
  std::vector<std::pair<ValueId, ValueId>> slots_;
};

}  // namespace

void match_values(const Sides& sides, Matching& matching) { ValueMatcher(sides, matching).run(); }

}  // namespace graphlens::diff
