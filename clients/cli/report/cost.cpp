#include "clients/cli/report/cost.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "clients/cli/report/table.h"
#include "clients/cli/report/text.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t most_groups = 40;
constexpr std::size_t most_list_rows = 6;

std::string amount_text(const Json& amount) {
  return amount.is_number() ? grouped(amount) : amount.get<std::string>();
}

std::string percent_text(double share) {
  if (share == 0) return "-";
  return share < 0.001 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

void align_right(std::vector<Row>& rows, std::size_t column) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.at(column).size());
  for (Row& row : rows) row[column].insert(0, width - row[column].size(), ' ');
}

class CostText {
 public:
  CostText(Terminal& out, const Json& cost, bool in_full) : out_(out), cost_(cost), in_full_(in_full) {}

  void show() {
    out_.line(shown_path(text_of(cost_, "path")), Style::bold);
    show_table(out_, {}, overview(), {Style::dim});
    show_groups();
    show_list("branches and loops", cost_.at("subgraphs"), subgraph_row);
    const Json& uncounted = cost_.at("uncounted");
    show_list("nodes whose multiply-adds are not counted", cost_.at("uncountedNodes"), uncounted_row,
              uncounted.value("unknownShapes", 0UZ) + uncounted.value("unknownOps", 0UZ) +
                  uncounted.value("controlFlow", 0UZ));
    show_list("largest weights", cost_.at("largestWeights"), weight_row);
    show_list(fmt::format("duplicate weights ({} to save; the pass merge-weights stores each once)",
                          size_text(cost_.at("duplicateBytes"))),
              cost_.at("duplicates"), duplicate_row);
    if (const std::uint64_t count = cost_.at("uncomparedWeights"); count > 0)
      out_.line().line(
          fmt::format("Duplicates among {} are unknown: the data cannot be read.", counted(count, "weight")));
    if (!cost_.at("quantization").is_null()) show_quantization(cost_.at("quantization"));
    show_sample();
  }

 private:
  [[nodiscard]] std::vector<Row> overview() const {
    std::multimap<std::uint64_t, std::string, std::greater<>> dtypes;
    for (const auto& [dtype, totals] : cost_.at("dtypes").items())
      dtypes.emplace(totals.at("weightBytes"),
                     fmt::format("{} {}", dtype, size_text(totals.at("weightBytes"))));
    std::string bytes = size_text(cost_.at("weightBytes"));
    if (!dtypes.empty()) bytes += fmt::format(" ({})", fmt::join(std::views::values(dtypes), ", "));
    return {{"parameters", grouped(cost_.at("parameters"))},
            {"weights", bytes},
            {"multiply-adds", multiply_adds_text(cost_)},
            {"peak activations", peak_text()}};
  }

  [[nodiscard]] std::string peak_text() const {
    const Json& peak = cost_.at("peakActivationBytes");
    const std::uint64_t gaps = cost_.at("uncountedValues");
    const std::string gaps_text =
        gaps > 0 ? fmt::format(" (not counted: {} of unknown size)", counted(gaps, "value")) : "";
    if (peak.is_null()) return "unknown" + gaps_text;
    return fmt::format("{}{}{}{}", gaps > 0 ? "at least " : "",
                       peak.is_number() ? size_text(peak) : amount_text(peak) + " bytes",
                       cost_.at("peakAt").is_null() ? "" : ", at " + node_text(cost_.at("peakAt")),
                       gaps_text);
  }

  [[nodiscard]] double share_of_bytes(const Json& group) const {
    return group.at("weightBytes").get<double>() / std::max(cost_.at("weightBytes").get<double>(), 1.0);
  }

  [[nodiscard]] Row group_row(const Json& group) const {
    const bool has_work = group.at("multiplyAdds") != 0;
    std::string work = has_work ? amount_text(group.at("multiplyAdds")) : "-";
    if (group.at("incomplete") == true) work = has_work ? "at least " + work : "unknown";
    return {std::string(text_of(group, "name")),
            grouped(group.at("parameters")),
            size_text(group.at("weightBytes")),
            percent_text(share_of_bytes(group)),
            work,
            percent_text(group.at("share"))};
  }

  /// The groups that are left out are summed in one row.
  void show_groups() {
    const Json& groups = cost_.at("groups");
    if (groups.empty()) return;
    const auto weight_of = [&](const Json& group) {
      return std::max(share_of_bytes(group), group.at("share").get<double>());
    };
    std::vector<double> shares(std::from_range, groups | std::views::transform(weight_of));
    std::ranges::sort(shares, std::greater<>());
    const double least = std::max(0.0005, shares.size() > most_groups ? shares[most_groups - 1] : 0);

    std::vector<Row> rows{
        {std::string(text_of(cost_, "by")), "parameters", "weights", "", "multiply-adds", ""}};
    std::vector<const Json*> others;
    for (const Json& group : groups) {
      const bool matters = weight_of(group) >= least || group.at("incomplete") == true;
      if (in_full_ || (matters && rows.size() <= most_groups)) {
        rows.push_back(group_row(group));
      } else {
        others.push_back(&group);
      }
    }
    if (!others.empty()) rows.push_back(group_row(others.size() == 1 ? *others.front() : sum_of(others)));
    for (const std::size_t column : {1, 2, 3, 5}) align_right(rows, column);
    if (cost_.at("multiplyAdds").is_string()) {
      // Formulas are of any length, and so come last.
      for (Row& row : rows) std::swap(row[4], row[5]);
    } else {
      align_right(rows, 4);
    }
    show_table(out_.line(), {}, rows, {Style::plain, Style::plain, Style::plain, Style::dim});
  }

  static Json sum_of(const std::vector<const Json*>& groups) {
    const auto sum = [&](const char* field, auto total) {
      for (const Json* group : groups)
        total += group->at(field).is_number() ? group->at(field).get<decltype(total)>() : 0;
      return total;
    };
    const auto has_formula = [](const Json* group) { return group->at("multiplyAdds").is_string(); };
    return {{"name", fmt::format("({} more; --all lists them)", grouped(groups.size()))},
            {"parameters", sum("parameters", 0UZ)},
            {"weightBytes", sum("weightBytes", 0UZ)},
            {"multiplyAdds",
             std::ranges::any_of(groups, has_formula) ? Json("...") : Json(sum("multiplyAdds", 0UZ))},
            {"share", sum("share", 0.0)},
            {"incomplete",
             std::ranges::any_of(groups, [](const Json* group) { return group->at("incomplete") == true; })}};
  }

  void show_list(std::string_view heading, const Json& items, Row (*row_of)(const Json&),
                 std::size_t total = 0) {
    const std::size_t shown = in_full_ ? items.size() : std::min(items.size(), most_list_rows);
    show_table(out_, heading,
               {std::from_range, items | std::views::take(shown) | std::views::transform(row_of)},
               {Style::plain, Style::info});
    if (total = std::max(total, items.size()); total > shown)
      out_.line(fmt::format("  ... {} more{}", grouped(total - shown), in_full_ ? "" : "; --all lists them"),
                Style::dim);
  }

  static Row subgraph_row(const Json& body) {
    const Json& runs = body.at("runs");
    std::string how;
    if (runs.is_null()) {
      how = "not counted: how often it runs is unknown";
    } else if (body.at("worstCase") == true) {
      how = runs == 0 ? "not counted: the other costs more" : "counted, as the most costly";
    } else {
      how = text_of(body, "kind") == "loop" ? fmt::format("runs {} times", amount_text(runs))
                                            : (runs == 1 ? "taken" : "taken if " + amount_text(runs));
    }
    return {std::string(text_of(body, "graph")), how,
            amount_text(body.at("multiplyAdds")) + " multiply-adds a run"};
  }

  static Row uncounted_row(const Json& node) {
    const std::string_view reason = text_of(node, "reason");
    if (reason == "controlFlow") return {node_text(node), "how often its body runs is unknown"};
    return {node_text(node),
            reason == "unknownOps" ? "the op is unknown" : "its shapes or its count are unknown"};
  }

  static Row weight_row(const Json& weight) {
    return {std::string(text_of(weight, "name")), type_text(weight), size_text(weight.at("bytes"))};
  }

  static Row duplicate_row(const Json& weight) {
    const Json& copies = weight.at("copies");
    Row row = weight_row(weight);
    row.push_back(fmt::format("= {}{}", text_of(copies.front(), "name"),
                              copies.front().at("transposed") == true ? ", transposed" : ""));
    if (copies.size() > 1) row.back() += fmt::format(" and {} more", grouped(copies.size() - 1));
    return row;
  }

  void show_quantization(const Json& quantization) {
    std::vector<Row> rows;
    for (const auto& [field, label] :
         {std::pair("quantized", "both factors quantized"),
          std::pair("weightsOnly", "only the weight quantized"), std::pair("float", "in float")}) {
      if (const double share = quantization.at(field).at("share"); share > 0)
        rows.push_back({percent_text(share), label});
    }
    align_right(rows, 0);
    show_table(out_, "multiply-adds by quantization", rows);
    const auto float_row = [](const Json& node) {
      return Row{node_text(node), percent_text(node.at("share"))};
    };
    show_list("nodes that multiply in float", quantization.at("floatNodes"), float_row,
              quantization.at("floatNodeCount"));
    const Json& scales = quantization.at("brokenScales");
    if (scales.empty()) return;
    out_.line().line("scales that cannot be right", Style::bold);
    const std::size_t shown = in_full_ ? scales.size() : std::min(scales.size(), most_list_rows);
    for (const Json& scale : scales | std::views::take(shown))
      out_.write("  ").line(text_of(scale, "message"));
    if (scales.size() > shown)
      out_.line(fmt::format("  ... {} more; --all lists them", grouped(scales.size() - shown)), Style::dim);
    show_remark(out_, "help", text_of(scales.front(), "help"));
  }

  void show_sample() {
    const std::string sizes = dims_text(cost_.at("sampleSizes"));
    if (sizes.empty()) return;
    out_.line().line(
        fmt::format("Shares are at --dim {}. Give --dim for numbers in place of formulas.", sizes),
        Style::dim);
  }

  Terminal& out_;
  const Json& cost_;
  bool in_full_;
};

}  // namespace

std::string multiply_adds_text(const Json& result) {
  const Json& total = result.at("multiplyAdds");
  std::vector<std::string> gaps;
  for (const auto& [field, what] :
       {std::pair("unknownShapes", "of unknown shape"), std::pair("unknownOps", "of an unknown op"),
        std::pair("controlFlow", "with a body that runs an unknown number of times")}) {
    if (const std::uint64_t count = result.at("uncounted").at(field); count > 0)
      gaps.push_back(fmt::format("{} {}", counted(count, "node"), what));
  }
  if (gaps.empty()) return amount_text(total);
  return fmt::format("{} (not counted: {})", total.is_null() ? "unknown" : "at least " + amount_text(total),
                     fmt::join(gaps, ", "));
}

void show_cost(Terminal& out, const Json& cost, bool in_full) { CostText(out, cost, in_full).show(); }

}  // namespace graphlens::cli
