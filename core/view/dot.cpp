#include <fmt/format.h>

#include <map>

#include "core/view/formats.h"
#include "core/view/palette.h"

namespace graphlens::view {
namespace {

/// Graphviz reads both backslashes and HTML's entities in a label.
std::string dot_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
    if (c == '&') result += "amp;";
  }
  return result;
}

std::string label_of(const Box& box) {
  std::string label = dot_escaped(box.title);
  const auto add_line = [&](std::string_view line) {
    if (!line.empty()) label += "\\n" + dot_escaped(line);
  };
  add_line(box.subtitle);
  for (const Label& input : box.labels) add_line(text_of(input));
  add_line(status_text(box));
  return label;
}

class DotWriter {
 public:
  explicit DotWriter(const Picture& picture) : picture_(&picture) {
    for (const BoxId box : picture.boxes.ids()) children_[picture.boxes[box].parent].push_back(box);
  }

  std::string write() {
    text_ = fmt::format(R"(digraph "{}" {{
  graph [fontname=Helvetica, fontsize=11, labeljust=l, style=rounded, color="#aab2c0", ranksep=0.3];
  node [fontname=Helvetica, fontsize=11, shape=box];
  edge [fontname=Helvetica, fontsize=9, fontcolor="{}", arrowsize=0.7];
)",
                        dot_escaped(picture_->graph), muted_colour);
    write_children({}, "  ");
    for (const Edge& edge : picture_->edges) {
      const Look look = look_of(*picture_, edge);
      text_ +=
          fmt::format("  n{} -> n{} [label=\" {}\", color=\"{}\"{}];\n", edge.from.index(), edge.to.index(),
                      dot_escaped(edge.label), look.border, look.is_dashed ? ", style=dashed" : "");
    }
    return text_ + "}\n";
  }

 private:
  void write_children(BoxId parent, const std::string& indent) {
    for (const BoxId id : children_[parent]) {
      const Box& box = picture_->boxes[id];
      if (box.fold != Fold::open) {
        write_node(id, indent);
        continue;
      }
      text_ += fmt::format("{0}subgraph cluster_{1} {{\n{0}  label=\"{2}\";\n", indent, id.index(),
                           dot_escaped(box.title));
      // An edge cannot end at a cluster.
      if (box.kind == BoxKind::node) write_node(id, indent + "  ");
      write_children(id, indent + "  ");
      text_ += indent + "}\n";
    }
  }

  void write_node(BoxId id, const std::string& indent) {
    const Box& box = picture_->boxes[id];
    const Look look = look_of(box);
    text_ +=
        fmt::format("{}n{} [label=\"{}\", style=\"rounded,filled{}{}\", fillcolor=\"{}\", color=\"{}\"];\n",
                    indent, id.index(), label_of(box), look.is_dashed ? ",dashed" : "",
                    look.is_bold ? ",bold" : "", look.fill, look.border);
  }

  const Picture* picture_;
  std::map<BoxId, std::vector<BoxId>> children_;
  std::string text_;
};

}  // namespace

std::string to_dot(const Picture& picture) { return DotWriter(picture).write(); }

}  // namespace graphlens::view
