#include "core/passes/name_list.h"

#include <fmt/format.h>

#include <span>

namespace graphlens {
namespace {

using NameParts = std::span<const std::string_view>;

std::string name_of_parts(NameParts parts) {
  std::string name;
  for (const std::string_view& part : parts) {
    if (&part != parts.data()) name += ':';
    for (std::size_t at = 0; at < part.size(); ++at)
      name += part[at] == '\\' && at + 1 < part.size() ? part[++at] : part[at];
  }
  return name;
}

std::string_view names_as_written(const PassOptions& options) {
  return options.has("") ? options.text("") : std::string_view();
}

/// Of "NEW:OLD", between two equals signs: how many parts are the new name's.
std::size_t end_of_new_name(NameParts parts, const IsKnownName& is_known) {
  std::size_t found = 0;
  for (std::size_t cut = 1; cut < parts.size(); ++cut) {
    if (!is_known(name_of_parts(parts.subspan(cut)))) continue;
    if (found > 0) {
      throw OptionError(fmt::format(
          "'{}' may end in the name '{}' or '{}'; write a colon within a name as \\:", name_of_parts(parts),
          name_of_parts(parts.subspan(found)), name_of_parts(parts.subspan(cut))));
    }
    found = cut;
  }
  return found > 0 ? found : 1;
}

}  // namespace

std::vector<std::string_view> split_unescaped(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] != separator) continue;
    parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  if (!text.empty()) parts.push_back(text.substr(start));
  return parts;
}

std::vector<std::string> listed_names(const PassOptions& options, const IsKnownName& is_known) {
  const std::vector<std::string_view> parts = split_unescaped(names_as_written(options), ':');
  std::vector<std::string> names;
  for (NameParts rest = parts; !rest.empty();) {
    std::size_t count = rest.size();
    while (count > 1 && !is_known(name_of_parts(rest.first(count)))) --count;
    names.push_back(name_of_parts(rest.first(count)));
    rest = rest.subspan(count);
  }
  return names;
}

std::vector<std::pair<std::string, std::string>> paired_names(const PassOptions& options,
                                                              const IsKnownName& is_known) {
  const std::string_view text = names_as_written(options);
  const std::vector<std::string_view> sides = split_unescaped(text, '=');
  std::vector<std::pair<std::string, std::string>> pairs;
  std::string old_name = sides.empty() ? "" : name_of_parts(split_unescaped(sides.front(), ':'));
  bool is_sound = sides.size() != 1;
  for (std::size_t side = 1; is_sound && side < sides.size(); ++side) {
    const std::vector<std::string_view> parts = split_unescaped(sides[side], ':');
    const std::size_t cut =
        side + 1 == sides.size() || parts.empty() ? parts.size() : end_of_new_name(parts, is_known);
    pairs.emplace_back(std::exchange(old_name, name_of_parts(std::span(parts).subspan(cut))),
                       name_of_parts(std::span(parts).first(cut)));
    is_sound = !pairs.back().first.empty() && !pairs.back().second.empty();
  }
  if (!is_sound) throw OptionError(fmt::format("names are paired as OLD=NEW:OLD=NEW, not as '{}'", text));
  return pairs;
}

}  // namespace graphlens
