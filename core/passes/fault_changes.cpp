#include "core/passes/fault_changes.h"

#include <map>
#include <tuple>

namespace graphlens {
namespace {

/// What two diagnostics must share. Each way of pairing leaves some of it empty.
using Key = std::tuple<Code, Severity, NodeId, std::string_view>;

class Pairing {
 public:
  Pairing(std::span<const Diagnostic> before, std::span<const Diagnostic> after)
      : before_(before), after_(after), is_kept_(before.size()), is_old_(after.size()) {}

  /// Pairs the unpaired that have one text and, with `by_node`, stand at a node and at one made from it.
  template <class Text, class Sources>
  void pair(Text text_of, bool by_node, const Sources& sources_of) {
    std::multimap<Key, std::size_t> open;
    for (std::size_t i = 0; i < before_.size(); ++i) {
      const Diagnostic& old = before_[i];
      if (!is_kept_[i])
        open.emplace(Key{old.code, old.severity, by_node ? old.at.node : NodeId(), text_of(old)}, i);
    }
    for (std::size_t i = 0; i < after_.size() && !open.empty(); ++i) {
      const Diagnostic& now = after_[i];
      if (is_old_[i]) continue;
      for (const NodeId source : by_node&& now.at.node ? sources_of(now.at.node) : std::vector{NodeId()}) {
        const auto found = open.find(Key{now.code, now.severity, source, text_of(now)});
        if (found == open.end()) continue;
        is_kept_[found->second] = is_old_[i] = true;
        open.erase(found);
        break;
      }
    }
  }

  [[nodiscard]] FaultChanges left_over() const {
    return {unpaired(after_, is_old_), unpaired(before_, is_kept_)};
  }

 private:
  static std::vector<Diagnostic> unpaired(std::span<const Diagnostic> all,
                                          const std::vector<bool>& is_paired) {
    std::vector<Diagnostic> rest;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!is_paired[i]) rest.push_back(all[i]);
    }
    return rest;
  }

  std::span<const Diagnostic> before_;
  std::span<const Diagnostic> after_;
  std::vector<bool> is_kept_;
  std::vector<bool> is_old_;
};

}  // namespace

FaultChanges compare_faults(std::span<const Diagnostic> before, std::span<const Diagnostic> after,
                            const Index& index_after, const Origins& origins) {
  return compare_faults(before, after, [&](NodeId node) { return origins.of(index_after[node]); });
}

FaultChanges compare_faults(std::span<const Diagnostic> before, std::span<const Diagnostic> after,
                            const std::function<std::vector<NodeId>(NodeId)>& sources) {
  const auto message = [](const Diagnostic& fault) { return std::string_view(fault.message); };
  const auto value = [](const Diagnostic& fault) { return fault.at.value.text(); };
  // Without a node, only its value tells one fault from another.
  const auto place = [&](const Diagnostic& fault) {
    return fault.at.node ? std::string_view() : value(fault);
  };

  Pairing pairing(before, after);
  pairing.pair(message, true, sources);
  pairing.pair(value, true, sources);
  pairing.pair(place, true, sources);
  pairing.pair(message, false, sources);
  return pairing.left_over();
}

}  // namespace graphlens
