#include "clients/cli/wording.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

namespace graphlens::cli {
namespace {

std::map<std::string, std::string, std::less<>> names_of_paths;

}  // namespace

std::string_view text_of(const Json& object, std::string_view field) {
  const auto found = object.find(field);
  if (found == object.end() || !found->is_string()) return {};
  return found->get_ref<const std::string&>();
}

const Json& items_of(const Json& object, std::string_view field) {
  static const Json none = Json::array();
  const auto found = object.find(field);
  return found != object.end() && found->is_array() ? *found : none;
}

std::string type_text(const Json& value) {
  if (const std::string_view type = text_of(value, "type"); !type.empty()) return std::string(type);
  std::string text(text_of(value, "dtype"));
  if (text.empty()) text = "?";
  const auto shape = value.find("shape");
  const std::string layout = value.contains("layout") ? fmt::format(" {}", text_of(value, "layout")) : "";
  if (shape == value.end() || shape->is_null()) return text + layout;

  text += '[';
  for (std::string_view separator; const Json& dim : *shape) {
    text += std::exchange(separator, ", ");
    if (dim.is_number()) {
      text += std::to_string(dim.get<std::int64_t>());
    } else {
      text += dim.is_string() ? dim.get<std::string>() : "?";
    }
  }
  return text + ']' + layout;
}

std::string node_text(const Json& node, std::string_view name_field) {
  const std::string_view name = text_of(node, name_field);
  return name.empty() ? fmt::format("{} at {}", text_of(node, "op"), text_of(node, "nodeId"))
                      : fmt::format("{} '{}'", text_of(node, "op"), name);
}

std::string dims_text(const Json& sizes) {
  std::string text;
  for (const auto& [symbol, size] : sizes.items())
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", symbol, size.get<std::int64_t>());
  return text;
}

std::string source_text(const Json& source) {
  std::string text(text_of(source, "file"));
  if (!text.empty() && source.contains("line"))
    text += fmt::format(":{}", source.at("line").get<std::int64_t>());
  if (const std::string_view name = text_of(source, "module"); !name.empty()) {
    text += fmt::format("{}in {}", text.empty() ? "" : ", ", name);
  }
  return text;
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"kB", "MB", "GB", "TB", "PB", "EB"};
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  while (size >= 999.95) {
    size /= 1000;
    ++unit;
  }
  return fmt::format("{:.1f} {}", size, units.at(unit));
}

void show_path_as(std::string path, std::string name) {
  names_of_paths.emplace(std::move(path), std::move(name));
}

std::string shown_path(std::string_view path) {
  if (const auto named = names_of_paths.find(path); named != names_of_paths.end()) return named->second;
  std::error_code error;
  const std::string folder = std::filesystem::current_path(error) / "";
  return std::string(!error && folder != "/" && path.starts_with(folder) ? path.substr(folder.size()) : path);
}

}  // namespace graphlens::cli
