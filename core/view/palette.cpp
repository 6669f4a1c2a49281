#include "core/view/palette.h"

#include <fmt/format.h>

#include <array>

namespace graphlens::view {
namespace {

constexpr std::string_view red = "#cf222e";
constexpr std::string_view green = "#1a7f37";
constexpr std::string_view amber = "#9a6700";
constexpr std::string_view ink = "#1f2633";

Look plain_look(const Box& box) {
  // In the order of `Category`.
  constexpr auto by_category = std::to_array<Look>({{"#f1f3f6", "#c3c9d3", ink},
                                                    {"#e4eeff", "#9dbcf3", "#1d56c4"},
                                                    {"#ffeee0", "#f0bd92", "#ad4e08"},
                                                    {"#def5f0", "#8ccfc2", "#0a7265"},
                                                    {"#e0f3fb", "#93cbe3", "#0a6a94"},
                                                    {"#efeaff", "#bfb0f0", "#6340cf"},
                                                    {"#f1f3f6", "#c3c9d3", "#4e596b"},
                                                    {"#f4f2dc", "#cdc784", "#6d6508"},
                                                    {"#fce8f6", "#e8a9d4", "#a82a84"}});
  if (box.kind == BoxKind::missing) return {"#fff0f0", red, red, true};
  if (box.kind == BoxKind::input || box.kind == BoxKind::output) return {"#ffffff", ink, ink};
  if (box.kind != BoxKind::node) return {box.fold == Fold::open ? "#fafbfc" : "#ffffff", "#aab2c0", ink};
  return by_category.at(static_cast<std::size_t>(box.category));
}

}  // namespace

Look look_of(const Box& box) {
  if (box.mark == Mark::added) return {"#dff7e5", green, green, false, true};
  if (box.mark == Mark::removed) return {"#ffebeb", red, red, true, true};
  if (box.mark == Mark::changed) return {"#fff5d1", amber, amber, false, true};
  Look look = plain_look(box);
  if (box.heat > 0 && box.fold != Fold::open)
    look = {box.heat < 0.02 ? "#fff1e0" : box.heat < 0.2 ? "#ffd6a8" : "#ffab66", "#c2570c", ink};
  const std::size_t errors = box.tally.errors + box.tally.failing_calls;
  if (box.fold != Fold::open && errors + box.tally.warnings + box.tally.doubtful_calls > 0) {
    if (errors > 0 && box.kind == BoxKind::node && box.heat == 0) look = {"#ffebeb", red, red};
    look.border = errors > 0 ? red : amber;
    look.is_bold = true;
  }
  return look;
}

Look look_of(const Picture& picture, const Edge& edge) {
  if (edge.mark == Mark::removed || picture.boxes[edge.from].kind == BoxKind::missing) {
    return {.border = red, .is_dashed = true};
  }
  return {.border = edge.mark == Mark::added ? green : "#8b94a3", .is_dashed = edge.value.empty()};
}

std::string status_text(const Box& box) {
  std::string news = box.mark == Mark::renamed ? "renamed" : box.heat_text;
  const auto add = [&](std::size_t count, std::string_view word, bool is_noun) {
    if (count == 0) return;
    news += fmt::format("{}{} {}{}", news.empty() ? "" : ", ", count, word, is_noun && count > 1 ? "s" : "");
  };
  add(box.tally.errors, "error", true);
  add(box.tally.warnings, "warning", true);
  add(box.tally.failing_calls + box.tally.doubtful_calls, "faulty call", true);
  if (box.fold == Fold::folded) {
    add(box.tally.added, "added", false);
    add(box.tally.removed, "removed", false);
    add(box.tally.changed, "changed", false);
  }
  add(box.hidden_readers, "more reader", true);
  return news;
}

std::string text_of(const Label& label) {
  const bool is_edge = label.kind == LabelKind::shared || label.kind == LabelKind::outside;
  return fmt::format("{}{}{}{}", is_edge ? "↑ " : "", label.key, label.text.empty() ? "" : " ", label.text);
}

}  // namespace graphlens::view
