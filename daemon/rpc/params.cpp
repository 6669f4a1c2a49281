#include "daemon/rpc/params.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "daemon/workspace/formats.h"
#include "os/file.h"
#include "protocol/error.h"
#include "protocol/escape.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

/// JSON cannot carry a path that is not UTF-8, so it comes escaped; but a file may also be called just that.
fs::path restore_bytes(const std::string& path) {
  if (!path.contains("\\x")) return path;
  std::string restored = unescape_bytes(path);
  std::error_code error;
  return escape_invalid_utf8(restored) == path && !fs::exists(path, error) ? restored : path;
}

/// One spelling for each path. Links stay, since the user means whatever they lead to next; but ".." after a
/// link cannot be dropped without following it.
fs::path normal_form(const fs::path& path) {
  if (!std::ranges::contains(path, fs::path(".."))) return path.lexically_normal();
  std::error_code error;
  const fs::path folder = fs::canonical(path.parent_path(), error);
  return error ? path : (folder / path.filename()).lexically_normal();
}

}  // namespace

const Json* Params::find(std::string_view field) const {
  const auto found = fields_->find(field);
  return found == fields_->end() || found->is_null() ? nullptr : &*found;
}

std::string Params::text(std::string_view field) const {
  auto value = optional_text(field);
  if (!value) reject(field, "is required");
  return std::move(*value);
}

std::optional<std::string> Params::optional_text(std::string_view field) const {
  const Json* value = find(field);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) reject(field, "must be a string");
  return value->get<std::string>();
}

std::vector<std::string> Params::texts(std::string_view field) const {
  const Json* value = find(field);
  if (value == nullptr) return {};
  if (value->is_string()) return {value->get<std::string>()};
  if (!value->is_array() || !std::ranges::all_of(*value, &Json::is_string)) {
    reject(field, "must be an array of strings");
  }
  return value->get<std::vector<std::string>>();
}

bool Params::flag(std::string_view field) const {
  const Json* value = find(field);
  if (value != nullptr && !value->is_boolean()) reject(field, "must be true or false");
  return value != nullptr && value->get<bool>();
}

std::optional<std::int64_t> Params::integer(std::string_view field, std::int64_t least,
                                            std::int64_t most) const {
  const Json* value = find(field);
  if (value == nullptr) return std::nullopt;
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  if (const auto number = whole_number(*value); number && *number >= least && *number <= most) return number;
  reject(field, most == largest ? fmt::format("must be a whole number, {} or more", least)
                                : fmt::format("must be a whole number from {} to {}", least, most));
}

std::string Params::path(std::string_view field) const {
  const std::string path = text(field);
  if (!path.starts_with('/') || path.contains('\0')) reject(field, "must be an absolute path");
  if (path.size() >= PATH_MAX) reject(field, fmt::format("must be shorter than {} bytes", PATH_MAX));
  if (is_private_to_process(path))
    reject(field,
           fmt::format("must be a file's own path: the daemon is another process, and has another {}", path));
  return normal_form(restore_bytes(path));
}

std::string Params::model_path(std::string_view field) const { return file_of_model(path(field)); }

void Params::reject(std::string_view field, std::string_view problem) {
  throw RpcError(ErrorCode::invalid_params, fmt::format("'{}' {}", field, problem));
}

}  // namespace graphlens
