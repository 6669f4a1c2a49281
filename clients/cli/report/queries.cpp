#include "clients/cli/report/queries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "clients/cli/report/cost.h"
#include "clients/cli/report/table.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t most_items = 16;
constexpr std::size_t most_names = 6;
constexpr std::size_t values_in_a_row = 8;

std::uint64_t count_of(const Json& object, std::string_view field) { return object.at(field); }

std::string number_text(const Json& number) {
  if (number.is_number_float()) return fmt::format("{:.7g}", number.get<double>());
  if (number.is_array()) return fmt::format("({}, {})", number_text(number.at(0)), number_text(number.at(1)));
  if (number.is_null()) return "?";
  return number.is_string() ? number.get<std::string>() : serialize(number);
}

std::string element_text(const Json& element, const Json& tensor) {
  return text_of(tensor, "dtype") == "string" ? serialize(element) : number_text(element);
}

/// The first few of `total` items.
template <class Spell>
std::string items_text(const Json& items, std::size_t total, std::size_t most, Spell spell) {
  std::vector<std::string> texts;
  for (const Json& item : items | std::views::take(most)) texts.push_back(spell(item));
  if (total > most) texts.push_back(fmt::format("... {} more", grouped(total - most)));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string names_text(const Json& names, std::size_t total, std::size_t most) {
  return items_text(names, total, most, [](const Json& name) { return name.get<std::string>(); });
}

std::string typed_text(const Json& value) {
  const Json& contents = items_of(value, "contents");
  if (contents.empty()) return type_text(value);
  const auto spell = [&](const Json& element) { return element_text(element, value); };
  return fmt::format("{} {{{}}}", type_text(value),
                     items_text(contents, contents.size(), values_in_a_row, spell));
}

std::string attribute_text(const Json& value) {
  if (value.is_array()) return "[" + items_text(value, value.size(), most_items, attribute_text) + "]";
  if (!value.is_object()) return serialize(value);
  if (value.contains("reference")) return fmt::format("@{}", text_of(value, "reference"));
  if (value.contains("bytes")) return fmt::format("<{}>", counted(value.at("bytes"), "byte"));
  if (value.contains("function") || value.contains("group")) {
    std::vector<std::string> members;
    for (const auto& [name, member] : value.at("attributes").items())
      members.push_back(fmt::format("{}={}", name, attribute_text(member)));
    const std::string_view name = text_of(value, value.contains("function") ? "function" : "group");
    return members.empty() ? std::string(name) : fmt::format("{}({})", name, fmt::join(members, ", "));
  }
  return value.contains("graph") ? fmt::format("graph {}", text_of(value, "graph")) : typed_text(value);
}

std::string origin_text(const Json& input) {
  const std::string_view origin = text_of(input, "origin");
  if (input.contains("produced"))
    return fmt::format("from {}, which gives {}", text_of(input, "producer"),
                       type_text(input.at("produced")));
  if (origin == "node") return fmt::format("from {}", text_of(input, "producer"));
  if (origin == "input") return "graph input";
  return origin == "unresolved" ? "nothing produces it" : std::string(origin);
}

std::string readers_text(const Json& output) {
  const std::uint64_t count = count_of(output, "consumerCount");
  const std::string readers = count > 0 ? "to " + names_text(output.at("consumers"), count, most_names) : "";
  if (output.at("isGraphOutput")) return readers.empty() ? "graph output" : "graph output, and " + readers;
  return readers.empty() ? "unused" : readers;
}

/// What a compiler's graph states of a port, beyond its type.
std::string description_text(const Json& port) {
  std::vector<std::string> parts;
  if (!items_of(port, "shapeRange").empty())
    parts.push_back("range " + attribute_text(port.at("shapeRange")));
  Json origin{{"dtype", port.at(port.at("originDtype").is_null() ? "dtype" : "originDtype")},
              {"shape", port.at("originShape")}};
  if (!port.at("originLayout").is_null()) origin["layout"] = port.at("originLayout");
  if (origin.contains("layout") || !origin.at("shape").is_null())
    parts.push_back("origin " + type_text(origin));
  if (!items_of(port, "originShapeRange").empty())
    parts.push_back("origin range " + attribute_text(port.at("originShapeRange")));
  if (!port.at("offset").is_null()) parts.push_back("offset " + serialize(port.at("offset")));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Row> placement_rows(const Json& node) {
  std::vector<Row> rows;
  if (node.contains("device")) rows.push_back({"device", std::string(text_of(node, "device"))});
  for (const auto& [field, label] :
       {std::pair("opId", "id"), std::pair("stream", "stream"),
        std::pair("attachedStreams", "attached streams"), std::pair("subgraphNames", "subgraphs")}) {
    if (node.contains(field) && !node.at(field).empty())
      rows.push_back({label, attribute_text(node.at(field))});
  }
  for (const Json& workspace : items_of(node, "workspaces")) {
    rows.push_back({"workspace", fmt::format("{} bytes at offset {}", number_text(workspace.at("bytes")),
                                             number_text(workspace.at("offset")))});
  }
  return rows;
}

void show_ports(Terminal& out, std::string_view heading, const Json& ports,
                std::string (*other_end)(const Json&)) {
  std::vector<Row> rows;
  for (const Json& port : ports) {
    const std::string name(text_of(port, "name"));
    rows.push_back({std::string(text_of(port, "port")), name.empty() ? "(absent)" : name});
    if (const std::string_view kind = text_of(port, "portKind"); !kind.empty() && kind != "required")
      rows.back()[0] += fmt::format(" ({})", kind);
    if (name.empty() && port.at("dtype").is_null()) continue;
    rows.back().append_range(Row{typed_text(port), name.empty() ? "" : other_end(port)});
    if (std::string text = port.contains("portKind") ? description_text(port) : ""; !text.empty())
      rows.push_back({"", "", std::move(text)});
  }
  show_table(out, heading, rows, {Style::dim, Style::plain, Style::info, Style::dim});
}

void show_node_heading(Terminal& out, const Json& node) {
  const std::string_view domain = text_of(node, "domain");
  const std::string_view op = text_of(node, node.at("op").is_null() ? "kind" : "op");
  out.write(domain.empty() ? std::string(op) : fmt::format("{}::{}", domain, op), Style::accent);
  if (!node.at("name").is_null()) out.write(" ").write(text_of(node, "name"), Style::bold);
  out.line(fmt::format("  ({})", text_of(node, node.at("nodeId").is_null() ? "graph" : "nodeId")),
           Style::dim);
  if (node.contains("function")) out.line(fmt::format("  calls {}", text_of(node, "function")));
  if (!node.contains("source")) return;
  out.write("  ").line(source_text(node.at("source")));
  if (const std::string_view code = text_of(node.at("source"), "code"); !code.empty()) {
    out.write("    ").line(code, Style::dim);
  }
}

std::vector<Row> overview_rows(const Json& info) {
  std::string format(text_of(info, "format"));
  if (info.at("irVersion") != 0) format += ", IR version " + serialize(info.at("irVersion"));
  if (info.contains("container")) format += fmt::format(" ({})", text_of(info, "container"));
  std::vector<Row> rows{{"format", format}};
  const Json properties = info.value("properties", Json::object());
  for (const auto& [key, value] : properties.items()) rows.push_back({key, value.get<std::string>()});
  std::vector<std::string> opsets;
  for (const auto& [domain, version] : info.at("opsets").items()) {
    opsets.push_back(fmt::format("{}{}{}", domain, domain.empty() ? "" : " ", serialize(version)));
  }
  // A format with signatures has no opsets; its version is among the properties.
  if (!opsets.empty() && !info.contains("signatures"))
    rows.push_back({"opsets", fmt::to_string(fmt::join(opsets, ", "))});
  if (std::string producer(text_of(info, "producer")); !producer.empty()) {
    if (!info.at("producerVersion").is_null())
      producer += fmt::format(" {}", text_of(info, "producerVersion"));
    rows.push_back({"producer", producer});
  }
  for (const char* field : {"nodes", "subgraphs", "functions"}) {
    if (count_of(info, field) > 0) rows.push_back({field, grouped(count_of(info, field))});
  }
  rows.push_back({"parameters", fmt::format("{} ({} in {})", grouped(count_of(info, "parameters")),
                                            size_text(count_of(info, "weightBytes")),
                                            counted(count_of(info, "weights"), "weight"))});
  rows.push_back({"multiply-adds", multiply_adds_text(info)});
  return rows;
}

std::vector<Row> value_rows(const Json& values) {
  std::vector<Row> rows;
  for (const Json& value : values) {
    rows.push_back({std::string(text_of(value, "name")), type_text(value)});
    if (value.contains("bytes")) rows.back().push_back(size_text(value.at("bytes")));
  }
  return rows;
}

std::vector<Row> first_rows(std::vector<Row> rows) {
  if (rows.size() <= most_items) return rows;
  const std::size_t left_out = rows.size() - most_items;
  rows.resize(most_items);
  rows.push_back({fmt::format("... {} more", grouped(left_out))});
  return rows;
}

std::vector<Row> signature_rows(const Json& signature) {
  std::vector<Row> rows;
  for (const auto& [field, side] : {std::pair("inputs", "in"), std::pair("outputs", "out")}) {
    for (const Json& entry : signature.at(field))
      rows.push_back(
          {side, std::string(text_of(entry, "key")), type_text(entry), std::string(text_of(entry, "name"))});
  }
  return rows;
}

/// The commonest first.
std::vector<Row> op_rows(const Json& ops) {
  std::vector<std::pair<std::uint64_t, std::string>> counts;
  for (const auto& [op, count] : ops.items()) counts.emplace_back(count, op);
  std::ranges::stable_sort(counts, std::greater<>(), [](const auto& entry) { return entry.first; });
  std::vector<Row> rows;
  rows.reserve(counts.size());
  for (const auto& [count, op] : counts) {
    rows.push_back({fmt::format("{:>{}}", grouped(count), grouped(counts.front().first).size()), op});
  }
  return rows;
}

/// "[1, 0]" for the first element of a matrix's second row.
std::string index_text(std::uint64_t flat, const Json& shape) {
  std::vector<std::uint64_t> index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::uint64_t size = shape.at(axis);
    index[axis] = flat % size;
    flat /= size;
  }
  return fmt::format("[{}]", fmt::join(index, ", "));
}

/// A row of the table never holds more than one row of the tensor.
std::vector<Row> element_rows(const Json& tensor) {
  const Json& shape = tensor.at("shape");
  const std::uint64_t last_size = shape.empty() ? 1 : shape.back().get<std::uint64_t>();
  std::vector<Row> rows;
  std::uint64_t flat = count_of(tensor, "offset");
  for (const Json& element : tensor.at("values")) {
    const bool starts_row = last_size > 1 && flat % last_size == 0;
    if (rows.empty() || starts_row || rows.back().size() > values_in_a_row)
      rows.push_back({index_text(flat, shape)});
    rows.back().push_back(element_text(element, tensor));
    ++flat;
  }
  return rows;
}

std::vector<Row> statistics_rows(const Json& statistics) {
  std::vector<Row> rows;
  if (statistics.is_null()) return rows;
  for (const char* field : {"min", "max", "mean", "std"}) {
    if (!statistics.at(field).is_null()) rows.push_back({field, number_text(statistics.at(field))});
  }
  for (const auto& [field, label] :
       {std::pair("zeros", "zeros"), std::pair("nans", "NaNs"), std::pair("infinities", "infinities")}) {
    if (count_of(statistics, field) > 0) rows.push_back({label, grouped(count_of(statistics, field))});
  }
  return rows;
}

}  // namespace

void show_info(Terminal& out, const Json& info) {
  out.line(shown_path(text_of(info, "path")), Style::bold);
  show_table(out, {}, overview_rows(info), {Style::dim});
  std::vector<Row> inputs = value_rows(info.at("inputs"));
  if (const std::uint64_t count = count_of(info, "inputsWithDefaults"); count > 0) {
    inputs.push_back({fmt::format("({} with a default)", grouped(count))});
  }
  show_table(out, "inputs", inputs, {Style::plain, Style::info});
  if (info.value("outputsAreStated", true)) {
    show_table(out, "outputs", value_rows(info.at("outputs")), {Style::plain, Style::info});
  } else {
    show_table(out, "outputs (none are stated; nothing reads these)",
               first_rows(value_rows(info.at("outputs"))), {Style::plain, Style::info});
  }
  for (const Json& signature : items_of(info, "signatures")) {
    show_table(out, fmt::format("signature {}", text_of(signature, "name")), signature_rows(signature),
               {Style::dim, Style::plain, Style::info, Style::dim});
  }
  show_table(out, "ops", op_rows(info.at("ops")));
  show_table(out, "largest weights", value_rows(info.at("largestWeights")), {Style::plain, Style::info});
}

void show_node(Terminal& out, const Json& node) {
  show_node_heading(out, node);
  show_ports(out, "inputs", node.at("inputs"), origin_text);
  show_ports(out, node.at("op").is_null() ? "" : "outputs", node.at("outputs"), readers_text);

  std::vector<Row> attributes;
  for (const auto& [name, value] : node.at("attributes").items())
    attributes.push_back({name, attribute_text(value)});
  for (const Json& subgraph : items_of(node, "subgraphs")) {
    const auto row =
        std::ranges::find(attributes, text_of(subgraph, "attribute"), [](const Row& r) { return r[0]; });
    row->push_back(counted(count_of(subgraph, "nodes"), "node"));
  }
  show_table(out, "attributes", attributes);
  show_table(out, "placement", placement_rows(node), {Style::dim});
  for (const auto& [field, heading] :
       {std::pair("captures", "read by its subgraphs"), std::pair("controlInputs", "runs after"),
        std::pair("controlOutputs", "runs before")}) {
    const Json& names = items_of(node, field);
    if (!names.empty()) show_table(out, heading, {{names_text(names, names.size(), most_items)}});
  }
}

void show_tensor(Terminal& out, const Json& tensor) {
  const std::uint64_t elements = count_of(tensor, "elements");
  out.write(text_of(tensor, "name"), Style::bold).write(": ").line(type_text(tensor), Style::info);
  out.write(fmt::format("  {}, {}", counted(elements, "element"), size_text(count_of(tensor, "bytes"))));
  if (tensor.contains("storedElements"))
    out.write(fmt::format(", sparse with {} stored", grouped(tensor.at("storedElements"))));
  if (tensor.contains("externalFile")) out.write(fmt::format(", in {}", text_of(tensor, "externalFile")));
  out.line();
  show_table(out, "statistics", statistics_rows(tensor.at("statistics")), {Style::dim});
  show_table(out, "values", element_rows(tensor), {Style::dim});
  if (const std::uint64_t next = count_of(tensor, "offset") + tensor.at("values").size(); next < elements) {
    out.line(fmt::format("  ... {} more; --offset {} shows the next page", grouped(elements - next), next),
             Style::dim);
  }
}

}  // namespace graphlens::cli
