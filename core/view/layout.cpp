#include "core/view/layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/view/layers.h"

namespace graphlens::view {
namespace {

constexpr double padding = 16;
constexpr double row_gap = 26;
constexpr double lane_gap = 14;

/// What one level lays out: a child box, or the place where the edges from one source cross its frame. The
/// order is topological.
struct Slot {
  enum class Kind : std::uint8_t { entry, missing, box, exit };
  Kind kind = Kind::box;
  BoxId box;

  auto operator<=>(const Slot&) const = default;
};

/// An edge's way through one level. Edges that have one source share it as far as they can.
struct Leg {
  Slot from;
  Slot to;
  BoxId source;
  /// Whether it goes on inside the box that it ends at.
  bool goes_in = false;

  auto operator<=>(const Leg&) const = default;
};

/// The content of one open box, or of the whole picture, in its own coordinates.
struct Level {
  std::map<Slot, std::size_t> slots;
  std::map<Leg, std::vector<Waypoint>> legs;
  Layers layers;
  std::vector<double> row_tops;
  std::vector<double> row_bottoms;
};

class Arranger {
 public:
  Arranger(const Picture& picture, const IdVector<BoxId, BoxSize>& sizes)
      : picture_(&picture), sizes_(&sizes), layout_{.boxes = IdVector<BoxId, Rect>(picture.boxes.size())} {}

  Layout run() {
    levels_[{}];
    for (const BoxId box : picture_->boxes.ids()) {
      layout_.boxes[box] = {.width = (*sizes_)[box].width, .height = (*sizes_)[box].height};
      levels_[parent_of(box)].slots[slot_of(box)];
    }
    std::vector<std::vector<std::pair<BoxId, Leg>>> ways;
    ways.reserve(picture_->edges.size());
    for (const Edge& edge : picture_->edges) ways.push_back(plan(edge));
    // The picture's own level has no id, which sorts last.
    for (auto& [box, level] : levels_ | std::views::reverse | std::views::drop(1)) arrange(box, level);
    arrange({}, levels_[{}]);

    for (const BoxId box : picture_->boxes.ids()) {
      layout_.boxes[box].x += origin_of(parent_of(box)).x;
      layout_.boxes[box].y += origin_of(parent_of(box)).y;
    }
    for (const auto& way : ways) {
      std::vector<Waypoint>& points = layout_.edges.emplace_back();
      for (const auto& [box, leg] : way) {
        for (const Waypoint& point : levels_[box].legs[leg]) {
          points.push_back({point.x + origin_of(box).x, point.y + origin_of(box).y, point.is_upward});
        }
      }
    }
    return std::move(layout_);
  }

 private:
  [[nodiscard]] BoxId parent_of(BoxId box) const { return picture_->boxes[box].parent; }
  [[nodiscard]] Rect origin_of(BoxId box) const { return box ? layout_.boxes[box] : Rect(); }
  [[nodiscard]] Slot slot_of(BoxId box) const {
    return {picture_->boxes[box].kind == BoxKind::missing ? Slot::Kind::missing : Slot::Kind::box, box};
  }

  /// The box, and then each that holds it.
  [[nodiscard]] std::vector<BoxId> ancestry_of(BoxId box) const {
    std::vector<BoxId> line;
    for (; box; box = parent_of(box)) line.push_back(box);
    return line;
  }

  std::vector<std::pair<BoxId, Leg>> plan(const Edge& edge) {
    std::vector<BoxId> out = ancestry_of(edge.from);
    std::vector<BoxId> in = ancestry_of(edge.to);
    while (out.size() > 1 && in.size() > 1 && out.back() == in.back()) {
      out.pop_back();
      in.pop_back();
    }
    std::vector<std::pair<BoxId, Leg>> way;
    const auto add = [&](BoxId beside, Slot from, Slot to) {
      const Leg leg{from, to, edge.from, to.kind == Slot::Kind::box && to.box != edge.to};
      Level& level = levels_[parent_of(beside)];
      level.slots[from];
      level.slots[to];
      level.legs[leg];
      way.emplace_back(parent_of(beside), leg);
    };
    for (const BoxId box : out | std::views::take(out.size() - 1)) {
      add(box, slot_of(box), {Slot::Kind::exit, edge.from});
    }
    add(out.back(), slot_of(out.back()), slot_of(in.back()));
    for (const BoxId box : in | std::views::reverse | std::views::drop(1)) {
      add(box, {Slot::Kind::entry, edge.from}, slot_of(box));
    }
    return way;
  }

  static bool is_box(Slot slot) { return slot.kind == Slot::Kind::box || slot.kind == Slot::Kind::missing; }

  void arrange(BoxId frame, Level& level) {
    std::vector<LayerNode> nodes;
    for (auto& [slot, number] : level.slots) {
      number = nodes.size();
      if (is_box(slot)) {
        nodes.push_back({std::max(layout_.boxes[slot.box].width, (*sizes_)[slot.box].stem_width)});
      } else {
        nodes.push_back({0, slot.kind == Slot::Kind::entry ? Pin::top : Pin::bottom});
      }
    }
    std::vector<Arc> arcs;
    for (const Leg& leg : std::views::keys(level.legs)) {
      if (leg.from < leg.to) arcs.push_back({level.slots[leg.from], level.slots[leg.to]});
    }
    Layers& layers = level.layers = assign_layers(nodes, arcs);

    const double lanes = lane_gap * static_cast<double>(level.legs.size() - arcs.size());
    const double width = std::max(layers.width + lanes + 2 * padding, origin_of(frame).width);
    const double left = (width - layers.width - lanes) / 2;
    for (double& x : layers.centre) x += left;
    for (double& x : layers.passes | std::views::join) x += left;
    stack_rows(level, origin_of(frame).height);
    route(level, left + layers.width);

    (frame ? layout_.boxes[frame].width : layout_.width) = width;
    (frame ? layout_.boxes[frame].height : layout_.height) = level.row_bottoms.back();
  }

  void stack_rows(Level& level, double heading) {
    std::vector<double> heights(level.layers.rows);
    heights.front() = heading;
    for (const auto& [slot, number] : level.slots) {
      if (!is_box(slot)) continue;
      double& height = heights[level.layers.row[number]];
      height = std::max(height, layout_.boxes[slot.box].height + (*sizes_)[slot.box].stem_height);
    }
    for (double top = 0; const double height : heights) {
      level.row_tops.push_back(top);
      level.row_bottoms.push_back(top + height);
      top += height + row_gap;
    }
    for (const auto& [slot, number] : level.slots) {
      if (!is_box(slot)) continue;
      Rect& rect = layout_.boxes[slot.box];
      rect.x = level.layers.centre[number] - rect.width / 2;
      rect.y = level.row_tops[level.layers.row[number]];
    }
  }

  /// Where the edges from `source` cross the frame of `box`, as seen from outside it.
  double gate(BoxId box, Slot::Kind kind, BoxId source) {
    Level& inner = levels_[box];
    return layout_.boxes[box].x + inner.layers.centre[inner.slots.at({kind, source})];
  }

  void route(Level& level, double lane) {
    const Layers& layers = level.layers;
    auto passes = layers.passes.begin();
    for (auto& [leg, points] : level.legs) {
      const std::size_t from = level.slots[leg.from];
      const std::size_t to = level.slots[leg.to];
      const bool comes_out = is_box(leg.from) && leg.from.box != leg.source;
      const double start = comes_out ? gate(leg.from.box, Slot::Kind::exit, leg.source) : layers.centre[from];
      const Rect source = is_box(leg.from) ? layout_.boxes[leg.from.box] : Rect();
      std::size_t row = layers.row[from];
      points = {{start, source.y + source.height}, {start, level.row_bottoms[row]}};
      if (leg.from < leg.to) {
        for (const double x : *passes++) {
          points.push_back({x, level.row_tops[++row]});
          points.push_back({x, level.row_bottoms[row]});
        }
      } else {
        lane += lane_gap;
        points.push_back({lane, level.row_bottoms[row], true});
        points.push_back({lane, level.row_tops[layers.row[to]], true});
      }
      // It ends a little to the side that it comes from, so that arrows stay apart.
      const double reach = is_box(leg.to) ? layout_.boxes[leg.to.box].width / 3 : 0;
      const double aside = std::clamp((points.back().x - layers.centre[to]) / 4, -reach, reach);
      const double end =
          leg.goes_in ? gate(leg.to.box, Slot::Kind::entry, leg.source) : layers.centre[to] + aside;
      points.push_back({end, level.row_tops[layers.row[to]]});
    }
  }

  const Picture* picture_;
  const IdVector<BoxId, BoxSize>* sizes_;
  std::map<BoxId, Level> levels_;
  Layout layout_;
};

}  // namespace

Layout lay_out(const Picture& picture, const IdVector<BoxId, BoxSize>& sizes) {
  return Arranger(picture, sizes).run();
}

}  // namespace graphlens::view
