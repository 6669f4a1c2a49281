#include "core/retarget/node_search.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "core/ir/attribute_key.h"

namespace graphlens {
namespace {

/// Enough for an op that is spelled out, in ops that need a Cast, which needs another.
constexpr std::size_t deepest_rewrite = 4;
/// How many trials may go into finding the node whose rewrite harms some other node.
constexpr std::size_t most_halvings = 64;

/// Names a node across all the models that are tried, for as long as it is not rewritten. Those that a
/// rewrite makes get new tags, which are higher than all before. 0 is for what is no node.
using Tag = std::uint32_t;
using Tags = std::vector<Tag>;
using Kinds = std::set<std::string>;

/// A model on the way to the result.
struct Candidate {
  WorkingModel working;
  /// By the index of a node.
  Tags tags;
  /// The judge's, and the model's own errors.
  std::vector<Complaint> complaints;
  std::vector<Cure> cures;

  [[nodiscard]] Tag tag_of(NodeId node) const { return node ? tags[node.index()] : 0; }
};

bool is_as_it_was(const NodeDraft& draft, const Node& node) {
  const auto is_same = [](const Attribute& a, const Attribute& b) {
    std::string left;
    std::string right;
    append_key(left, a);
    append_key(right, b);
    return a.name == b.name && left == right;
  };
  return draft.op == node.op && draft.name == node.name && std::ranges::equal(draft.inputs, node.inputs) &&
         std::ranges::equal(draft.outputs, node.outputs) &&
         std::ranges::equal(draft.attributes, node.attributes, is_same);
}

bool is_for(const Equivalent& equivalent, const Node& node) {
  if (node.domain.empty())
    return equivalent.ops.empty() || std::ranges::contains(equivalent.ops, node.op.text());
  return std::ranges::contains(equivalent.ops, fmt::format("{}::{}", node.domain, node.op));
}

bool can_be_rewritten(Rewriter& rewriter, NodeId id) {
  const Node& node = rewriter.index()[id];
  if (node.domain.empty()) return static_cast<bool>(Op::standard(rewriter, id));
  return rewriter.schema(id) != nullptr && !node.outputs.empty();
}

/// Returns whether it changed anything.
bool rewrite_node(Rewriter& rewriter, NodeId id, const Equivalent& equivalent) {
  const Node& record = rewriter.index()[id];
  const std::size_t places = rewriter.places();
  NodeDraft draft(rewriter.store(), record);
  equivalent.rewrite(Op(rewriter, id, &draft.from(record)));
  if (!rewriter.is_edited(id) && !is_as_it_was(draft, record)) rewriter.edit(id) = std::move(draft);
  return rewriter.places() > places;
}

void add_cure(std::vector<Cure>& cures, Cure cure) {
  const auto same = std::ranges::find_if(cures, [&](const Cure& other) {
    return other.title == cure.title && other.complaint.kind == cure.complaint.kind;
  });
  if (same == cures.end()) {
    cures.push_back(std::move(cure));
  } else {
    same->count += cure.count;
  }
}

/// Each equivalent is tried on all its nodes at once, since a trial costs an analysis.
class NodeSearch {
 public:
  NodeSearch(const Backend& backend, std::span<const Equivalent> equivalents, const Judge& judge)
      : backend_(&backend), equivalents_(equivalents), judge_(&judge) {}

  Retargeted run(const AnalysisPtr& model, const Task& task) {
    Candidate now{.working = WorkingModel(model, task)};
    parents_.resize(model->index().nodes().size() + 1);
    now.tags.assign_range(std::views::iota(Tag{1}, static_cast<Tag>(parents_.size())));
    assess(now);
    improve(now, 1, deepest_rewrite, nullptr);

    Retargeted outcome{now.working.checked(), std::move(now.cures)};
    for (Complaint& complaint : now.complaints) {
      if (complaint.rule.empty()) continue;
      if (complaint.node) complaint.reasons = reasons_[now.tag_of(complaint.node)];
      outcome.uncured.push_back(std::move(complaint));
    }
    return outcome;
  }

 private:
  /// A candidate in which some nodes, the sites, are rewritten.
  struct Trial {
    Candidate result;
    /// The lowest tag of what took their place.
    Tag first = 0;
    /// By site: see `Equivalent::difference`.
    std::map<Tag, std::string> differences;
  };

  void assess(Candidate& candidate) const {
    candidate.complaints = (*judge_)(candidate.working);
    candidate.complaints.append_range(errors_of(*candidate.working.checked()));
  }

  /// Rewrites the nodes whose tags are `first` or higher.
  void improve(Candidate& now, Tag first, std::size_t depth, const Equivalent* before) {
    for (const bool is_last_resort : {false, true}) improve_with(now, first, depth, before, is_last_resort);
  }

  /// A rewrite that helps by itself wins over any chain.
  void improve_with(Candidate& now, Tag first, std::size_t depth, const Equivalent* before,
                    bool is_last_resort) {
    for (const std::size_t reach : {0UZ, depth - 1}) {
      for (const Equivalent& equivalent : equivalents_) {
        if (equivalent.is_last_resort != is_last_resort) continue;
        // One change of dtype on top of another gets nowhere that one alone does not.
        if (before != nullptr && before->difference && equivalent.difference) continue;
        if (Tags sites = take_sites(now, first, equivalent); !sites.empty())
          attempt(now, equivalent, std::move(sites), reach);
      }
      if (depth == 1) break;
    }
  }

  /// The nodes with a complaint that it has not been tried on, in order.
  Tags take_sites(Candidate& now, Tag first, const Equivalent& equivalent) {
    const Index& index = now.working.checked()->index();
    Tags sites;
    for (const Complaint& complaint : now.complaints) {
      const Tag tag = now.tag_of(complaint.node);
      if (tag >= first && !complaint.rule.empty() && is_for(equivalent, index[complaint.node]) &&
          tried_.emplace(tag, &equivalent).second)
        sites.push_back(tag);
    }
    std::ranges::sort(sites);
    return sites;
  }

  /// Leaves in `now` the rewrites of those sites at which they help, with up to `depth` more after them.
  void attempt(Candidate& now, const Equivalent& equivalent, Tags sites, std::size_t depth) {
    const auto before = kinds_by_site(now, static_cast<Tag>(parents_.size()));
    while (std::optional<Trial> trial = apply(now, equivalent, sites)) {
      if (drop_useless(sites, before, *trial)) continue;
      for (Cure& cure : cures_of(now, equivalent, sites, *trial))
        add_cure(trial->result.cures, std::move(cure));
      if (depth > 0) improve(trial->result, trial->first, depth, &equivalent);

      std::map<Tag, const Complaint*> harm = new_complaints(before, *trial);
      if (harm.empty()) {
        now = std::move(trial->result);
        return;
      }
      if (std::ranges::none_of(sites, [&](Tag site) { return harm.contains(site); })) {
        if (sites.size() > 1 && halvings_++ < most_halvings) {
          const auto middle = sites.begin() + (std::ssize(sites) / 2);
          attempt(now, equivalent, {sites.begin(), middle}, depth);
          attempt(now, equivalent, {middle, sites.end()}, depth);
          return;
        }
        // Harm elsewhere that cannot be traced is put down to all.
        const Complaint* elsewhere = harm.begin()->second;
        for (const Tag site : sites) harm[site] = elsewhere;
      }
      drop_harmed(sites, harm, equivalent, trial->result, depth);
    }
  }

  void drop_harmed(Tags& sites, const std::map<Tag, const Complaint*>& harm, const Equivalent& equivalent,
                   const Candidate& rewritten, std::size_t depth) {
    std::erase_if(sites, [&](Tag site) {
      if (!harm.contains(site)) return false;
      // It gets a second try, with more rewrites after it. That one more dtype is refused says nothing.
      if (depth == 0) tried_.erase({site, &equivalent});
      if (depth > 0 && !equivalent.difference) note_harm(site, *harm.at(site), rewritten);
      return true;
    });
  }

  /// Nothing if no site changes. Those that do not are dropped.
  std::optional<Trial> apply(Candidate& now, const Equivalent& equivalent, Tags& sites) {
    while (!sites.empty()) {
      Rewriter rewriter(now.working, *backend_);
      std::map<Tag, std::string> differences;
      Tags changed;
      bool must_restart = false;
      for (const NodeId node : rewriter.nodes()) {
        const Tag tag = now.tag_of(node);
        if (!std::ranges::binary_search(sites, tag) || !can_be_rewritten(rewriter, node)) continue;
        rewriter.task().throw_if_cancelled();
        try {
          if (!rewrite_node(rewriter, node, equivalent)) continue;
          if (equivalent.difference) differences[tag] = equivalent.difference(Op(rewriter, node));
          changed.push_back(tag);
        } catch (const NearMiss& miss) {
          // It may have added nodes by then.
          must_restart = true;
          note(tag, miss.what());
        }
      }
      std::ranges::sort(changed);
      sites = std::move(changed);
      if (must_restart || sites.empty()) continue;
      std::optional<Trial> trial = finish(now, rewriter, sites);
      if (trial) trial->differences = std::move(differences);
      return trial;
    }
    return std::nullopt;
  }

  std::optional<Trial> finish(const Candidate& now, Rewriter& rewriter, const Tags& sites) {
    Origins origins(rewriter.index());
    ModelPtr model = rewriter.finish(origins);
    if (!model) return std::nullopt;
    Trial trial{.result = {.working = now.working, .cures = now.cures},
                .first = static_cast<Tag>(parents_.size())};
    trial.result.working.advance(std::move(model));
    const Index& index = trial.result.working.checked()->index();
    for (const NodeId node : index.nodes()) {
      Tag tag = now.tag_of(origins.first_of(index[node]));
      if (std::ranges::binary_search(sites, tag)) {
        parents_.push_back(tag);
        tag = static_cast<Tag>(parents_.size() - 1);
      }
      trial.result.tags.push_back(tag);
    }
    assess(trial.result);
    return trial;
  }

  /// The node that a tag comes from, among those with tags below `first`.
  [[nodiscard]] Tag site_of(Tag tag, Tag first) const {
    while (tag >= first) tag = parents_[tag];
    return tag;
  }

  [[nodiscard]] std::map<Tag, Kinds> kinds_by_site(const Candidate& candidate, Tag first) const {
    std::map<Tag, Kinds> kinds;
    for (const Complaint& complaint : candidate.complaints)
      kinds[site_of(candidate.tag_of(complaint.node), first)].insert(complaint.kind);
    return kinds;
  }

  /// Drops the sites that have lost no complaint, or whose result would change. Returns whether there were
  /// any.
  bool drop_useless(Tags& sites, const std::map<Tag, Kinds>& before, Trial& trial) {
    std::map<Tag, Kinds> after = kinds_by_site(trial.result, trial.first);
    const std::map<Tag, const Complaint*> harm = new_complaints(before, trial);
    return 0 < std::erase_if(sites, [&](Tag site) {
             if (std::ranges::includes(after[site], before.at(site))) return true;
             const std::string& difference = trial.differences[site];
             if (!difference.empty() && !harm.contains(site)) note(site, difference);
             return !difference.empty();
           });
  }

  /// The first complaint that each node, or what took its place, did not have before.
  [[nodiscard]] std::map<Tag, const Complaint*> new_complaints(const std::map<Tag, Kinds>& before,
                                                               const Trial& trial) const {
    std::map<Tag, const Complaint*> found;
    for (const Complaint& complaint : trial.result.complaints) {
      const Tag site = site_of(trial.result.tag_of(complaint.node), trial.first);
      const auto old = before.find(site);
      if (old == before.end() || !old->second.contains(complaint.kind)) found.emplace(site, &complaint);
    }
    return found;
  }

  /// For each site, the first complaint that the trial has done away with.
  std::vector<Cure> cures_of(Candidate& now, const Equivalent& equivalent, const Tags& sites,
                             const Trial& trial) const {
    std::map<Tag, Kinds> after = kinds_by_site(trial.result, trial.first);
    std::set<Tag> pending(std::from_range, sites);
    std::vector<Cure> cures;
    for (const Complaint& complaint : now.complaints) {
      const Tag site = now.tag_of(complaint.node);
      if (!pending.contains(site) || after[site].contains(complaint.kind)) continue;
      pending.erase(site);
      const Node& node = now.working.checked()->index()[complaint.node];
      add_cure(cures,
               {equivalent.title, complaint, std::string(node.name.text()), std::string(node.op.text())});
    }
    return cures;
  }

  void note_harm(Tag site, const Complaint& harm, const Candidate& rewritten) {
    if (harm.rule.empty()) return;  // The rewrite does not fit this node at all.
    note(site, fmt::format("once it is rewritten, {}", harm.message));
    for (const std::string& reason : std::vector(reasons_[rewritten.tag_of(harm.node)])) {
      if (!reason.starts_with("once")) note(site, reason);
    }
  }

  void note(Tag site, std::string reason) {
    if (!std::ranges::contains(reasons_[site], reason)) reasons_[site].push_back(std::move(reason));
  }

  const Backend* backend_;
  std::span<const Equivalent> equivalents_;
  const Judge* judge_;
  /// By tag: that of the node whose place it took.
  Tags parents_;
  std::set<std::pair<Tag, const Equivalent*>> tried_;
  std::map<Tag, std::vector<std::string>> reasons_;
  std::size_t halvings_ = 0;
};

}  // namespace

Retargeted cure_nodes(const AnalysisPtr& model, const Backend& backend,
                      std::span<const Equivalent> equivalents, const Judge& judge, const Task& task) {
  return NodeSearch(backend, equivalents, judge).run(model, task);
}

}  // namespace graphlens
