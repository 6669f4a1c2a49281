#include "core/view/compose.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/analysis/size_report.h"
#include "core/analysis/sizes.h"
#include "core/index/labels.h"
#include "core/view/captions.h"

namespace graphlens::view {
namespace {

/// A value with more readers than this is drawn as a label in each, not as edges.
constexpr std::size_t most_readers = 6;
/// So is one that is read repeatedly at least this many nodes after its source, such as an attention mask.
constexpr std::size_t shortest_long_edge = 32;
constexpr std::size_t most_leaps = 2;
constexpr std::size_t most_labels = 6;
constexpr std::size_t edges_for_each_box = 4;
constexpr std::size_t longest_name = 24;
constexpr std::size_t longest_subtitle = 44;
constexpr std::size_t longest_condition = 80;

Tally tally_of(const Vertex& vertex) {
  const auto one_if = [](bool holds) { return holds ? 1UZ : 0UZ; };
  return {.nodes = one_if(vertex.node && vertex.mark != Mark::removed),
          .errors = vertex.errors,
          .warnings = vertex.warnings,
          .added = one_if(vertex.mark == Mark::added),
          .removed = one_if(vertex.mark == Mark::removed) + vertex.removed_inside,
          .changed = one_if(vertex.mark == Mark::changed),
          .failing_calls = one_if(vertex.calls_errors),
          .doubtful_calls = one_if(vertex.calls_warnings && !vertex.calls_errors)};
}

/// Turns the visible items into boxes, edges and labels.
class Composer {
 public:
  Composer(const Flow& flow, const GroupTree& groups, const Folding& folding)
      : flow_(&flow), groups_(&groups), folding_(&folding), box_of_(flow.vertices().size()) {}

  Picture compose(VertexId focus) {
    add_boxes();
    count();
    for (const BoxId box : folding_->entries().ids()) fill(box);
    add_conditions();
    add_heat();
    add_edges();
    for (const BoxId box : picture_.boxes.ids()) cut_labels(picture_.boxes[box].labels);
    picture_.graph = path_of(flow_->index(), folding_->top().graph);
    picture_.focus = focus ? box_of_[focus] : BoxId();
    return std::move(picture_);
  }

 private:
  /// One value, as it goes from box to box.
  struct Crossing {
    BoxId from;
    bool is_removed = false;
    ValueId value;
    BoxId to;
    /// One of the links that it stands for.
    const Link* link = nullptr;

    [[nodiscard]] auto key() const { return std::tuple(from, is_removed, value, to); }
  };

  void add_boxes() {
    for (const BoxId id : folding_->entries().ids()) {
      const Folding::Entry& entry = folding_->entries()[id];
      const Fold fold = entry.is_open                   ? Fold::open
                        : groups_->can_open(entry.item) ? Fold::folded
                                                        : Fold::none;
      picture_.boxes.add({.id = entry.id, .kind = entry.item.kind, .parent = entry.parent, .fold = fold});
      if (entry.is_open && entry.item.is_group()) continue;
      for (const VertexId vertex : groups_->members(entry.item)) box_of_[vertex] = id;
    }
    // An owner's graph comes before its subgraphs, and each of those is either visible or inside one folded
    // box.
    IdVector<GraphId, BoxId> hidden_in(flow_->index().graphs().size());
    for (const GraphId graph : flow_->index().graphs()) {
      if (const VertexId owner = flow_->owner_of(graph); owner && graph != folding_->top().graph) {
        hidden_in[graph] = box_of_[owner] ? box_of_[owner] : hidden_in[(*flow_)[owner].graph];
      }
    }
    for (const VertexId vertex : flow_->vertices()) {
      if (!box_of_[vertex] && !(*flow_)[vertex].is_label) box_of_[vertex] = hidden_in[(*flow_)[vertex].graph];
    }
  }

  void count() {
    for (const VertexId vertex : flow_->vertices()) {
      if (box_of_[vertex]) picture_.boxes[box_of_[vertex]].tally += tally_of((*flow_)[vertex]);
    }
    for (std::size_t at = picture_.boxes.size(); at-- > 0;) {
      const Box& box = picture_.boxes[BoxId(at)];
      if (box.parent) picture_.boxes[box.parent].tally += box.tally;
    }
  }

  void fill(BoxId id) {
    const Folding::Entry& entry = folding_->entries()[id];
    const Item& parent = entry.parent ? folding_->entries()[entry.parent].item : folding_->top();
    write_captions(*flow_, *groups_, entry.item, parent.scope, picture_.boxes[id]);
    if (entry.item.is_group()) return;

    const VertexId vertex = groups_->members(entry.item).front();
    picture_.boxes[id].mark = (*flow_)[vertex].mark;
    std::size_t missing = 0;
    for (std::size_t slot = 0; slot < flow_->reads(vertex).size(); ++slot) {
      if (const ValueId value = flow_->reads(vertex)[slot]) {
        const VertexId source = flow_->source_of(vertex, value);
        const bool is_constant = !source || (*flow_)[source].is_label;
        if (is_constant) picture_.boxes[id].labels.push_back(constant_label(*flow_, vertex, slot));
      } else if (const Name name = (*flow_)[vertex].node ? flow_->node_of(vertex).inputs[slot]
                                                         : flow_->port_of(vertex).name;
                 !name.empty() && missing++ < most_labels) {
        add_missing(name.text(), id);
      }
    }
  }

  void add_conditions() {
    const Analysis& analysis = *flow_->scene().analysis;
    for (const SizeCondition& condition : size_conditions(analysis)) {
      if (condition.graph != main_graph || !condition.node) continue;
      std::set<BoxId> inputs;
      for (const std::size_t symbol : condition.symbols) {
        for (const InputAxisPlace& place : analysis.sizes().symbols()[symbol].places) {
          const VertexId input = flow_->drawn_for(place.input);
          if (input && box_of_[input]) inputs.insert(box_of_[input]);
        }
      }
      const bool is_broken = condition.never_holds || !condition.breach.empty();
      for (const BoxId box : inputs) {
        picture_.boxes[box].labels.push_back({.kind = is_broken ? LabelKind::broken : LabelKind::condition,
                                              .key = shortened(condition.words, longest_condition),
                                              .source = flow_->id_of(Flow::vertex_of(condition.node))});
      }
    }
  }

  void add_heat() {
    const Heat* heat = flow_->scene().heat;
    std::map<BoxId, double> amounts;
    for (const auto& [vertex, amount] : flow_->heat()) {
      for (BoxId box = box_of_[vertex]; box; box = picture_.boxes[box].parent)
        amounts[box] = heat->combined(amounts[box], amount);
    }
    for (const auto& [box, amount] : amounts) {
      picture_.boxes[box].heat = heat->share_of(amount);
      picture_.boxes[box].heat_text = heat->text(amount);
    }
  }

  void add_missing(std::string_view name, BoxId reader) {
    const BoxId parent = picture_.boxes[reader].parent;
    const auto [entry, is_new] = missing_.try_emplace({parent, name});
    if (is_new) {
      entry->second = picture_.boxes.add({.id = fmt::format("missing:{}", missing_.size()),
                                          .kind = BoxKind::missing,
                                          .parent = parent,
                                          .name = std::string(name),
                                          .title = shortened(name, longest_name),
                                          .subtitle = "nothing produces it"});
    }
    if (const auto [edge, is_first] =
            edge_at_.try_emplace({entry->second, reader, false}, picture_.edges.size());
        is_first) {
      picture_.edges.push_back({.from = entry->second, .to = reader, .value = std::string(name)});
    }
  }

  [[nodiscard]] std::vector<Crossing> crossings() const {
    std::vector<Crossing> all;
    for (const Link& link : flow_->links()) {
      const BoxId from = box_of_[link.from];
      const BoxId to = box_of_[link.to];
      if (from == to && (!from || link.from != link.to || picture_.boxes[from].kind != BoxKind::node))
        continue;
      const bool is_removed =
          (*flow_)[link.from].mark == Mark::removed || (*flow_)[link.to].mark == Mark::removed;
      all.push_back({from, is_removed, link.value, to, &link});
    }
    std::ranges::stable_sort(all, {}, &Crossing::key);
    all.erase(std::ranges::unique(all, {}, &Crossing::key).begin(), all.end());
    return all;
  }

  /// The first reader always keeps its edge, so that the source stays near it.
  static std::set<BoxId> readers_with_edges(std::span<const Crossing> readers) {
    std::map<VertexId, BoxId> in_order;
    std::set<BoxId> all;
    for (const Crossing& crossing : readers) {
      if (all.insert(crossing.to).second) in_order.emplace(crossing.link->to, crossing.to);
    }
    if (all.size() > most_readers) return {in_order.begin()->second};
    std::set<BoxId> near{in_order.begin()->second};
    std::size_t leaps = 0;
    for (const auto [earlier, later] : std::views::pairwise(in_order)) {
      if (later.first.index() - earlier.first.index() >= shortest_long_edge) ++leaps;
      if (leaps == 0) near.insert(later.second);
    }
    return leaps > most_leaps ? near : all;
  }

  void add_edges() {
    // A folded group of inputs, such as the weights of a model in training, counts as one value.
    const auto same_source = [&](const Crossing& a, const Crossing& b) {
      const bool is_input = a.from && (*flow_)[a.link->from].kind == BoxKind::input;
      return a.from == b.from && a.is_removed == b.is_removed && (is_input || a.value == b.value);
    };
    const std::size_t most_edges = edges_for_each_box * picture_.boxes.size() + 100;
    const std::vector<Crossing> all = crossings();
    for (const auto readers : all | std::views::chunk_by(same_source)) {
      const std::set<BoxId> joined = readers_with_edges(readers);
      for (const Crossing& crossing : readers) {
        const bool is_shared = !joined.contains(crossing.to);
        if (crossing.from && crossing.to && !is_shared && picture_.edges.size() < most_edges) {
          add_edge(crossing);
        } else {
          add_label(crossing);
        }
      }
    }
    for (const auto& [edge, count] : further_values_)
      picture_.edges[edge].label += fmt::format(" +{}", count);
  }

  [[nodiscard]] std::pair<std::string_view, std::string> name_and_shape(const Crossing& crossing) const {
    if (!crossing.value) return {};
    const Analysis& analysis = crossing.is_removed ? *flow_->scene().before : *flow_->scene().analysis;
    return {analysis.index()[crossing.value].name.text(), value_text(analysis.fact(crossing.value))};
  }

  void add_edge(const Crossing& crossing) {
    // Between groups, a removed edge beside a kept one is not drawn: the groups' badges show the change.
    const bool touches_removed = picture_.boxes[crossing.from].mark == Mark::removed ||
                                 picture_.boxes[crossing.to].mark == Mark::removed;
    if (crossing.is_removed && !touches_removed && edge_at_.contains({crossing.from, crossing.to, false}))
      return;
    const auto [entry, is_new] =
        edge_at_.try_emplace({crossing.from, crossing.to, crossing.is_removed}, picture_.edges.size());
    if (!is_new) {
      // An edge that carries a value says all that a control edge beside it would.
      Edge& edge = picture_.edges[entry->second];
      if (crossing.value && !edge.value.empty()) ++further_values_[entry->second];
      if (crossing.value && edge.value.empty()) std::tie(edge.value, edge.label) = name_and_shape(crossing);
      return;
    }
    const auto [name, shape] = name_and_shape(crossing);
    const bool is_added =
        picture_.boxes[crossing.from].mark == Mark::added || picture_.boxes[crossing.to].mark == Mark::added;
    const Mark mark = crossing.is_removed ? Mark::removed : is_added ? Mark::added : Mark::none;
    picture_.edges.push_back({crossing.from, crossing.to, std::string(name), shape, mark});
  }

  void add_label(const Crossing& crossing) {
    if (crossing.from) ++picture_.boxes[crossing.from].hidden_readers;
    if (!crossing.to) return;
    const auto [name, shape] = name_and_shape(crossing);
    picture_.boxes[crossing.to].labels.push_back(
        {.kind = crossing.from ? LabelKind::shared : LabelKind::outside,
         .key = crossing.value
                    ? shortened(name, longest_name)
                    : "after " + shortened(flow_->node_of(crossing.link->from).name.text(), longest_name),
         .text = shape,
         .source = crossing.from ? picture_.boxes[crossing.from].id : flow_->id_of(crossing.link->from)});
  }

  static void cut_labels(std::vector<Label>& labels) {
    if (labels.size() <= most_labels) return;
    const std::size_t hidden = labels.size() - most_labels + 1;
    labels.resize(most_labels);
    labels.back() = {.kind = LabelKind::more, .key = fmt::format("{} more", hidden)};
  }

  const Flow* flow_;
  const GroupTree* groups_;
  const Folding* folding_;
  /// The innermost visible box that holds it; none outside the picture.
  IdVector<VertexId, BoxId> box_of_;
  std::map<std::pair<BoxId, std::string_view>, BoxId> missing_;
  std::map<std::tuple<BoxId, BoxId, bool>, std::size_t> edge_at_;
  std::map<std::size_t, std::size_t> further_values_;
  Picture picture_;
};

GraphId graph_to_show(const Flow& flow, const PictureOptions& options) {
  if (options.around) return flow[options.around].graph;
  if (!options.reveal) return options.graph;
  const Function* function = flow.index()[flow[options.reveal].graph].function;
  return function != nullptr ? flow.index().body_of(*function) : main_graph;
}

/// The first few errors of the graph, after the first few changes.
std::vector<VertexId> points_of_interest(const Flow& flow, const GroupTree& groups, const Item& top,
                                         std::size_t most, bool with_warnings) {
  std::vector<VertexId> points;
  const auto add_each = [&](auto is_wanted) {
    for (const VertexId id : flow.vertices()) {
      if (points.size() < most && is_wanted(flow[id]) && groups.holds(top, id)) points.push_back(id);
    }
  };
  add_each([](const Vertex& vertex) { return vertex.mark != Mark::none; });
  add_each([](const Vertex& vertex) { return vertex.errors > 0 || vertex.calls_errors; });
  if (with_warnings) add_each([](const Vertex& vertex) { return vertex.warnings > 0; });
  return points;
}

void open_unasked(const Flow& flow, const GroupTree& groups, const PictureOptions& options, Folding& folding,
                  VertexId& focus) {
  constexpr std::size_t most_points = 40;
  std::vector<VertexId> points = points_of_interest(flow, groups, folding.top(), most_points, false);
  if (const Heat* heat = flow.scene().heat; heat != nullptr && heat->measure == Heat::Measure::error) {
    const auto worst =
        std::ranges::max_element(flow.heat(), {}, [](const auto& entry) { return entry.second; });
    if (worst != flow.heat().end() && groups.holds(folding.top(), worst->first)) points = {worst->first};
  }
  if (!focus && !points.empty()) folding.reveal(focus = points.front());
  folding.reveal_within(points, std::min(2 * options.budget, options.limit));
  folding.open_largest(options.budget);
  if (!options.around) folding.open_until_enough_shown();
}

void fill_limit(const Flow& flow, const GroupTree& groups, std::size_t limit, Folding& folding) {
  constexpr std::size_t most_points = 1000;
  std::vector<VertexId> points = points_of_interest(flow, groups, folding.top(), most_points, true);
  const std::set<VertexId> centres(points.begin(), points.end());
  for (const Link& link : flow.links()) {
    if (points.size() < 3 * most_points && centres.contains(link.from) != centres.contains(link.to))
      points.push_back(centres.contains(link.from) ? link.to : link.from);
  }
  folding.reveal_within(points, limit);
  folding.fill();
}

/// A neighbourhood has no groups to tell where a node lies, but a module that many share tells them apart no
/// better.
void name_nodes_of_one_module(Picture& picture) {
  constexpr std::size_t most_alike = 2;
  std::map<std::string, std::vector<BoxId>> by_subtitle;
  for (const BoxId id : picture.boxes.ids()) {
    const Box& box = picture.boxes[id];
    if (box.kind == BoxKind::node && !box.subtitle.empty()) by_subtitle[box.subtitle].push_back(id);
  }
  for (const auto& [subtitle, boxes] : by_subtitle) {
    if (boxes.size() <= most_alike) continue;
    for (const BoxId id : boxes)
      picture.boxes[id].subtitle = shortened(picture.boxes[id].name, longest_subtitle);
  }
}

/// Inputs and outputs alone are no sign that this is still the same model.
bool is_recognised(const Flow& flow, const Place& place) {
  return std::ranges::any_of(place.landmarks,
                             [&](const Landmark& each) { return each.witness && flow[each.witness].node; });
}

}  // namespace

Neighbourhood neighbourhood_for(const Dependencies& dependencies, const PictureOptions& options) {
  if (!options.around) return {};
  return neighbourhood_of(dependencies, options.around, options.radius, options.limit / 2);
}

Picture compose(const Flow& flow, const PictureOptions& options) {
  const Dependencies dependencies = dependencies_of(flow);
  const Neighbourhood near = neighbourhood_for(dependencies, options);
  GroupTree groups(flow, dependencies, near.vertices);
  Folding folding(flow, groups, graph_to_show(flow, options), options.limit);

  VertexId focus = options.reveal ? options.reveal : options.around;
  if (focus) folding.reveal(focus);
  std::optional<std::map<std::string, std::string>> followed;
  std::optional<std::string> deep = options.open_deeply;
  if (options.earlier && is_recognised(flow, *options.earlier)) {
    folding.reopen(options.earlier->landmarks);
    followed.emplace();
    for (const Landmark& landmark : options.earlier->landmarks) {
      const BoxId box = folding.successor_of(landmark);
      if (box) followed->emplace(landmark.id, folding.entries()[box].id);
      if (box && landmark.id == options.open_deeply) deep = folding.entries()[box].id;
    }
  } else if (options.open && !options.earlier) {
    folding.open_all(*options.open);
  } else {
    open_unasked(flow, groups, options, folding, focus);
  }
  if (deep) folding.open_deeply(*deep);
  if (options.fills_limit) fill_limit(flow, groups, options.limit, folding);

  Picture picture = Composer(flow, groups, folding).compose(focus);
  if (options.around) name_nodes_of_one_module(picture);
  picture.is_cut_short = near.is_cut_short || folding.is_cut_short();
  picture.followed = std::move(followed);
  return picture;
}

}  // namespace graphlens::view
