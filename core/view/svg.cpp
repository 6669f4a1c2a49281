#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/view/formats.h"
#include "core/view/layout.h"
#include "core/view/palette.h"

namespace graphlens::view {
namespace {

constexpr double title_size = 13;
constexpr double small_size = 10.5;
constexpr double line_height = 15;
constexpr double margin = 12;
constexpr std::size_t most_shapes = 3;

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (; !text.empty(); text.remove_prefix(1)) {
    // XML has no way to spell these two.
    if (text.starts_with("\xef\xbf\xbe") || text.starts_with("\xef\xbf\xbf")) {
      result += "\xef\xbf\xbd";
      text.remove_prefix(2);
    } else if (text.front() == '&') {
      result += "&amp;";
    } else if (text.front() == '<' || text.front() == '>') {
      result += text.front() == '<' ? "&lt;" : "&gt;";
    } else {
      result += text.front();
    }
  }
  return result;
}

/// The reader's font is unknown, so this errs on the wide side.
double width_of(std::string_view text, double size) {
  double ems = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) {
      ems += byte >= 0xE0 ? 1 : byte >= 0xC0 ? 0.8 : 0;
    } else {
      ems += std::string_view("ijlftr.,:()[]/ ").contains(c) ? 0.38 : c >= 'A' && c <= 'Z' ? 0.74 : 0.64;
    }
  }
  return ems * size;
}

std::string path_through(std::span<const Waypoint> points) {
  std::string path = fmt::format("M{:.1f} {:.1f}", points.front().x, points.front().y);
  for (const auto [a, b] : std::views::pairwise(points)) {
    if (a.is_upward == b.is_upward && std::abs(a.x - b.x) < 0.05) {
      if (a.y != b.y) path += fmt::format("V{:.1f}", b.y);
      continue;
    }
    const double reach = a.is_upward == b.is_upward ? 0.6 * std::abs(b.y - a.y) : 22;
    path +=
        fmt::format("C{:.1f} {:.1f} {:.1f} {:.1f} {:.1f} {:.1f}", a.x, a.y + (a.is_upward ? -reach : reach),
                    b.x, b.y + (b.is_upward ? reach : -reach), b.x, b.y);
  }
  return path;
}

std::string stroke_of(const Look& look, double width) {
  return fmt::format(R"(stroke="{}" stroke-width="{}"{})", look.border, look.is_bold ? 2 : width,
                     look.is_dashed ? R"( stroke-dasharray="5 3")" : "");
}

class SvgWriter {
 public:
  explicit SvgWriter(const Picture& picture) : picture_(&picture), shapes_(picture.boxes.size()) {
    for (const Edge& edge : picture.edges) {
      auto& shapes = shapes_[edge.from];
      const bool is_told = edge.label.empty() || picture.boxes[edge.from].kind == BoxKind::input ||
                           std::ranges::contains(shapes, edge.label);
      if (!is_told && shapes.size() < most_shapes) shapes.push_back(edge.label);
    }
    IdVector<BoxId, BoxSize> sizes;
    for (const BoxId box : picture.boxes.ids()) sizes.add(size_of(box));
    layout_ = lay_out(picture, sizes);
  }

  std::string write() {
    text_ = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}")"
        R"( font-family="system-ui, Helvetica, Arial, sans-serif" font-size="{2}" fill="{3}">)"
        "\n"
        R"(<rect width="100%" height="100%" fill="#ffffff"/>)"
        "\n",
        layout_.width, layout_.height, small_size, muted_colour);
    for (const BoxId box : picture_->boxes.ids()) write_outline(box);
    for (const auto [edge, points] : std::views::zip(picture_->edges, layout_.edges))
      write_edge(edge, points);
    for (const BoxId box : picture_->boxes.ids()) write_texts(box);
    return text_ + "</svg>\n";
  }

 private:
  /// Under the title.
  static std::vector<std::string> lines_of(const Box& box) {
    std::vector<std::string> lines;
    const bool is_frame = box.fold == Fold::open && box.kind != BoxKind::node;
    if (!is_frame) lines.push_back(box.subtitle);
    for (const Label& label : box.labels) lines.push_back(text_of(label));
    if (!is_frame) lines.push_back(status_text(box));
    std::erase(lines, "");
    return lines;
  }

  [[nodiscard]] BoxSize size_of(BoxId id) const {
    const Box& box = picture_->boxes[id];
    BoxSize size{.width = 1.1 * width_of(box.title, title_size),
                 .height = box.fold == Fold::open ? 14. : 28.};
    for (const std::string& line : lines_of(box)) {
      size.width = std::max(size.width, width_of(line, small_size));
      size.height += line_height;
    }
    size.width += 2 * margin;
    for (const std::string_view shape : shapes_[id]) {
      size.stem_width = std::max(size.stem_width, width_of(shape, small_size));
      size.stem_height += line_height + (size.stem_height == 0 ? 5 : 0);
    }
    return size;
  }

  void write_outline(BoxId id) {
    const Box& box = picture_->boxes[id];
    const Rect& rect = layout_.boxes[id];
    const Look look = look_of(box);
    const bool is_value =
        box.kind == BoxKind::input || box.kind == BoxKind::output || box.kind == BoxKind::missing;
    text_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{}" fill="{}" {}>)"
                         "<title>{}</title></rect>\n",
                         rect.x, rect.y, rect.width, rect.height, is_value ? 14 : 7, look.fill,
                         stroke_of(look, 1), xml_escaped(box.name.empty() ? box.title : box.name));
  }

  void write_edge(const Edge& edge, std::span<const Waypoint> points) {
    const Look look = look_of(*picture_, edge);
    text_ += fmt::format(R"(<path d="{}" fill="none" {}/><path d="M{:.1f} {:.1f}l-3.5 -6h7z" fill="{}"/>)"
                         "\n",
                         path_through(points), stroke_of(look, 1.2), points.back().x, points.back().y,
                         look.border);
  }

  void write_texts(BoxId id) {
    const Box& box = picture_->boxes[id];
    const Rect& rect = layout_.boxes[id];
    double y = rect.y + 19;
    text_ +=
        fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" font-weight="600" fill="{}">{}</text>)",
                    rect.x + margin, y, title_size, look_of(box).title, xml_escaped(box.title));
    for (const std::string& line : lines_of(box)) {
      y += line_height;
      text_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}">{}</text>)", rect.x + margin, y, xml_escaped(line));
    }
    y = rect.y + rect.height + 1;
    for (const std::string_view shape : shapes_[id]) {
      y += line_height;
      text_ +=
          fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle" stroke="#ffffff" stroke-width="5")"
                      R"( stroke-linejoin="round" paint-order="stroke">{}</text>)",
                      rect.x + rect.width / 2, y, xml_escaped(shape));
    }
    text_ += '\n';
  }

  const Picture* picture_;
  /// Of the edges that leave each box.
  IdVector<BoxId, std::vector<std::string_view>> shapes_;
  Layout layout_;
  std::string text_;
};

}  // namespace

std::string to_svg(const Picture& picture) { return SvgWriter(picture).write(); }

}  // namespace graphlens::view
