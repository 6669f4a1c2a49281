#include "daemon/workspace/dumps.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>

#include "core/ir/byte_source.h"
#include "core/support/parsing.h"
#include "daemon/workspace/formats.h"

namespace graphlens {
namespace {

/// Takes the text up to the next underscore off `rest`.
std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find('_'));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

std::optional<Dump> dump_at(const std::filesystem::path& path) {
  const std::string stem = path.stem();
  Dump dump{.path = path};
  for (std::string_view rest = stem; !rest.empty();) {
    const std::string_view word = take_word(rest);
    const auto number = parse_number<std::uint64_t>(word);
    if (!number) {
      dump.kind += fmt::format("{}{}", dump.kind.empty() ? "" : "_", word);
      continue;
    }
    dump.number = *number;
    if (std::string_view stage = rest; take_word(stage) == "graph") {
      if (const std::string_view id = take_word(stage); parse_number<std::uint64_t>(id)) {
        dump.graph = id;
        rest = stage;
      }
    }
    dump.stage = rest;
    return dump;
  }
  return std::nullopt;
}

/// One that is cut off or empty is still a stage.
bool is_named_as_dump(const Dump& dump) { return dump.kind == "ge_proto" || dump.kind == "ge_onnx"; }

}  // namespace

std::vector<Dump> find_dumps(const std::string& folder, const std::string& kind) {
  std::error_code error;
  std::filesystem::directory_iterator entry(folder, error);
  if (error) throw IoError(fmt::format("cannot search {}: {}", folder, error.message()));
  std::map<std::string, std::vector<Dump>> by_kind;
  for (; entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    auto dump = entry->is_regular_file(error) ? dump_at(entry->path()) : std::nullopt;
    if (dump && (is_named_as_dump(*dump) || is_model(dump->path)))
      by_kind[dump->kind].push_back(*std::move(dump));
  }
  if (by_kind.empty()) return {};
  // Of two that are as common, the later is ge_proto, which leaves nothing out.
  const auto commonest = std::ranges::max_element(by_kind | std::views::reverse, {},
                                                  [](const auto& series) { return series.second.size(); });
  std::vector<Dump> dumps = by_kind[kind.empty() ? commonest->first : kind];
  std::ranges::sort(dumps, {}, [](const Dump& dump) { return std::tie(dump.number, dump.path); });
  return dumps;
}

}  // namespace graphlens
