#include "core/view/captions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

#include "core/text/signature.h"

namespace graphlens::view {
namespace {

constexpr std::size_t longest_title = 36;
constexpr std::size_t longest_shape = 56;
constexpr std::size_t most_elements = 6;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::string counted(std::size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string dim_text(const Dim& dim, std::size_t longest) {
  std::string text = format_as(dim);
  int depth = 0;
  const bool is_sum = std::ranges::any_of(text, [&](char c) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    return depth == 0 && c == ' ';
  });
  std::erase(text, ' ');
  text = shortened(text, longest);
  return is_sum ? "(" + text + ")" : text;
}

/// Shortens long symbols first, so that every axis stays visible.
std::string dims_text(const Dims& dims) {
  std::string text;
  for (const std::size_t longest : {longest_shape, 24UZ, 16UZ, 10UZ}) {
    const auto text_of = [&](const Dim& dim) { return dim_text(dim, longest); };
    text = fmt::to_string(fmt::join(dims | std::views::transform(text_of), "×"));
    if (shortened(text, longest_shape) == text) break;
  }
  // A bare number would read as a value.
  if (dims.size() < 2) return dims.empty() ? "scalar" : "[" + text + "]";
  return shortened(text, longest_shape);
}

/// Exporters write the largest integer for "to the end".
std::string element_text(const Dim& element) {
  const std::string text = format_as(element);
  return text == std::to_string(std::numeric_limits<std::int64_t>::max()) ? "max" : text;
}

/// Empty unless they are few, and known.
std::string elements_text(const Fact& fact) {
  if (!fact.type.shape || fact.type.shape->size() > 1) return {};
  std::vector<std::string> elements;
  if (fact.reals) {
    for (const double real : *fact.reals) elements.push_back(fmt::format("{:.4g}", real));
  } else if (fact.elements) {
    for (const Dim& element : *fact.elements) elements.push_back(element_text(element));
  }
  // A few floats are more likely a bias than a setting.
  if (elements.empty() || elements.size() > (fact.reals ? 1 : most_elements)) return {};
  return fact.type.shape->empty() ? elements.front() : fmt::format("[{}]", fmt::join(elements, ", "));
}

/// "Conv, Relu": the commonest ops that do more than move data.
std::string main_ops(const Flow& flow, std::span<const VertexId> members) {
  constexpr std::size_t sample = 500;
  std::vector<std::pair<std::string_view, std::size_t>> counts;
  for (const VertexId id : members | std::views::take(sample)) {
    if (!flow[id].node) continue;
    const std::string_view op = flow.node_of(id).op.text();
    const auto entry = std::ranges::find(counts, op, [](const auto& count) { return count.first; });
    ++(entry != counts.end() ? *entry : counts.emplace_back(op, 0)).second;
  }
  std::ranges::stable_sort(counts, std::greater(), [](const auto& count) {
    const Category category = category_of(count.first);
    const bool is_filler =
        category == Category::shape || category == Category::math || category == Category::other;
    return std::tuple(category == Category::layer, !is_filler, count.second);
  });
  return fmt::to_string(fmt::join(counts | std::views::keys | std::views::take(2), ", "));
}

void caption_node(const Flow& flow, const ModuleTree& scopes, VertexId id, ScopeId scope, Box& box) {
  const Node& node = flow.node_of(id);
  box.name = node.name.text();
  box.title = node.op.text();
  box.category = node.has_subgraphs || node.names_functions ? Category::control : category_of(box.title);
  box.subtitle = scopes.below(scope, box.name);
  if (const std::string_view own = scopes.path(scopes.of(id));
      scopes.step_towards(scope, scopes.of(id)) && !box.name.contains('/')) {
    box.subtitle = scopes.below(scope, own);
  }
  if (box.subtitle == box.title) box.subtitle.clear();
}

void caption_port(const Flow& flow, VertexId id, Box& box) {
  const ValueId value = flow.value_of(id);
  const Declaration& port = flow.port_of(id);
  const Type type = value ? flow.analysis_of(id).type(value) : type_of(port.type);
  box.title = box.name = port.name.text();
  box.subtitle = shape_text(type);
  if (type.dtype == DType::float32 && type.shape && type.is_tensor()) box.subtitle.insert(0, "float32 ");
}

std::string run_title(const Flow& flow, const GroupTree& groups, const Item& item) {
  auto members = groups.members(item);
  // A node that only moves data says little about its group.
  const auto is_landmark = [&](VertexId id) {
    return flow[id].node && category_of(flow.node_of(id).op.text()) != Category::shape;
  };
  if (const auto begin = std::ranges::find_if(members, is_landmark); begin != members.end()) {
    members = {begin, std::ranges::find_last_if(members, is_landmark).begin() + 1};
  }
  const ModuleTree& scopes = groups.scopes();
  const auto name_of_scope = [&](ScopeId scope) { return scopes.below(item.scope, scopes.path(scope)); };
  const auto name_of_vertex = [&](VertexId id) {
    if (!flow[id].node) return std::string(flow.port_of(id).name.text());
    const Node& node = flow.node_of(id);
    if (!node.name.empty()) return std::string(scopes.below(item.scope, node.name.text()));
    const std::string number = flow.id_of(id);
    return fmt::format("{} {}", node.op, number.substr(number.find('#')));
  };
  const bool by_scope = item.first != item.last;
  const std::string first =
      by_scope ? std::string(name_of_scope(item.first)) : name_of_vertex(members.front());
  const std::string last = by_scope ? std::string(name_of_scope(item.last)) : name_of_vertex(members.back());
  return fmt::format("{} – {}", shortened(first, longest_title / 2), shortened(last, longest_title / 2));
}

void caption_group(const Flow& flow, const GroupTree& groups, const Item& item, ScopeId scope, Box& box) {
  const auto members = groups.members(item);
  if (item.kind == BoxKind::graph) {
    box.title = flow.index()[item.graph].attribute->name.text();
    box.name = flow.index()[item.graph].graph->name.text();
  } else if (item.kind == BoxKind::scope) {
    box.name = groups.scopes().path(item.scope);
    box.title = groups.scopes().below(scope, box.name);
  } else {
    box.title = run_title(flow, groups, item);
  }
  if (item.kind == BoxKind::run && !flow[members.front()].node) {
    box.subtitle = counted(members.size(), name_of(flow[members.front()].kind));
    return;
  }
  box.subtitle = counted(box.tally.nodes, "node");
  if (const std::string ops = main_ops(flow, members); !ops.empty()) {
    box.subtitle += " · " + ops;
  }
}

}  // namespace

std::string shortened(std::string_view text, std::size_t most) {
  // No character takes more than four bytes, whatever the text claims.
  const auto characters = static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
  if (characters <= most && text.size() <= 4 * most) return std::string(text);
  const std::size_t head = most / 3;
  std::size_t end = 0;
  for (std::size_t taken = 0; end < 4 * head; ++end) {
    if (starts_character(text[end]) && taken++ == head) break;
  }
  const std::size_t tail = most - head - 1;
  std::size_t begin = text.size();
  for (std::size_t taken = 0; taken < tail && text.size() - begin < 4 * tail;) {
    if (starts_character(text[--begin])) ++taken;
  }
  return fmt::format("{}…{}", text.substr(0, end), text.substr(begin));
}

std::string shape_text(const Type& type) {
  if (type.kind == TypeKind::unknown) return {};
  if (!type.is_tensor()) return shortened(format_as(type), longest_shape);
  const std::string_view dtype = type.dtype == DType::unknown ? "" : name_of(type.dtype);
  if (!type.shape) return std::string(dtype);
  const bool is_usual = dtype.empty() || type.dtype == DType::float32;
  // "ND" is no layout in particular.
  const std::string_view layout = type.layout == "ND" ? "" : type.layout.text();
  return fmt::format("{}{}{}{}{}", is_usual ? "" : dtype, is_usual ? "" : " ", dims_text(*type.shape),
                     layout.empty() ? "" : " ", shortened(layout, longest_title / 2));
}

std::string value_text(const Fact& fact) {
  const std::string elements = elements_text(fact);
  return elements.empty() ? shape_text(fact.type) : "= " + shortened(elements, longest_shape);
}

Category category_of(std::string_view op) {
  using enum Category;
  struct Family {
    Category category;
    /// An op belongs if its name holds one of these.
    std::string_view parts;
    /// Or if it is one of these.
    std::string_view names;
  };
  // Formats name their ops much alike, and a wrong guess costs only a colour. The first match wins.
  static constexpr auto families = std::to_array<Family>({
      {quantization, "Quantize Dequant FakeQuant", "Quant"},
      {layer, "Conv MatMul Gemm Attention LSTM GRU RNN Einsum Embed", "Linear Dense FullyConnected"},
      {normalization, "Norm", "LRN Dropout"},
      {pooling, "Pool Reduce ArgM Resize Upsample", "TopK Mean Sum RoiAlign GridSample"},
      {activation, "Relu Gelu Sigmoid Softmax Swish Tanh",
       "Elu Selu Celu Clip Softplus Softsign Mish Erf Silu"},
      {shape,
       "Shape shape queeze TransData ExpandDims Gather Scatter Concat Slice Split Sequence ToSpace ToDepth "
       "Cast",
       "Transpose Flatten Expand Tile Pad Identity Size Range Constant Const Pack Unpack Trilu OneHot"},
      {math, "Add Less Greater Equal Bit RealDiv Square Maximum Minimum",
       "Sub Mul Div Pow Sqrt Rsqrt Exp Log Neg Abs Min Max Mod Floor Ceil Round Sin Cos Reciprocal Where "
       "Not And Or Xor Sign IsNaN IsInf CumSum"},
      {control, "",
       "If Loop Scan While Switch Merge RefSwitch RefMerge Enter RefEnter Exit RefExit NextIteration "
       "LoopCond StreamSwitch StreamActive StreamMerge"},
  });
  const auto any_word = [](std::string_view words, auto matches) {
    return std::ranges::any_of(std::views::split(words, ' '),
                               [&](auto word) { return matches(std::string_view(word)); });
  };
  for (const Family& family : families) {
    if (any_word(family.parts, [&](std::string_view part) { return op.contains(part); }) ||
        any_word(family.names, [&](std::string_view name) { return op == name; })) {
      return family.category;
    }
  }
  return other;
}

void write_captions(const Flow& flow, const GroupTree& groups, const Item& item, ScopeId scope, Box& box) {
  if (item.is_group()) {
    caption_group(flow, groups, item, scope, box);
  } else if (item.kind == BoxKind::node) {
    caption_node(flow, groups.scopes(), groups.members(item).front(), scope, box);
    box.subtitle = shortened(box.subtitle, longest_title);
  } else {
    caption_port(flow, groups.members(item).front(), box);
  }
  if (item.kind != BoxKind::run) box.title = shortened(box.title, longest_title);
  box.subtitle = shortened(box.subtitle, 2 * longest_title);
}

Label constant_label(const Flow& flow, VertexId reader, std::size_t slot) {
  const Analysis& analysis = flow.analysis_of(reader);
  const ValueId value = flow.reads(reader)[slot];
  const NodeId node = flow[reader].node;
  const std::string_view port =
      node && analysis.callee(node) == nullptr ? port_name(analysis, node, Part::input, slot) : "";
  // A port that was given no name has a made-up one.
  return {
      .key = shortened(port.empty() || port.starts_with("__") ? analysis.index()[value].name.text() : port,
                       longest_title / 2),
      .text = value_text(analysis.fact(value))};
}

}  // namespace graphlens::view
