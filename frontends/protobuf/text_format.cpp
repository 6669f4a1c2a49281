#include "frontends/protobuf/text_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <filesystem>
#include <memory>

#include "core/support/lines.h"
#include "core/support/parsing.h"
#include "frontends/protobuf/plugin.h"
#include "frontends/protobuf/text_merge.h"

namespace graphlens::proto {

const MessageType& message_type(std::string_view source, std::string_view name) {
  return plugin().message_type(source, name);
}

Located Located::one(std::string_view field) const { return plugin().one(*this, field); }

std::vector<Located> Located::all(std::string_view field) const { return plugin().all(*this, field); }

std::expected<std::string, ReadError> parse_text(const MessageType& type, std::string_view text,
                                                 const VisitText& visit) {
  if (auto error = text_size_error(text.size())) return std::unexpected(std::move(*error));
  return plugin().parse(type, without_bom(text), visit);
}

RewrittenText rewrite_text(const MessageType& type, std::string_view encoded, std::string_view original,
                           std::string_view advice, const Task& task) {
  const auto reprint = [&](std::string_view text) -> std::optional<std::string> {
    const auto message = parse_text(type, text);
    if (!message) return std::nullopt;
    return plugin().print(type, *message, advice);
  };
  return keep_unchanged_text(original, plugin().print(type, encoded, advice), {split_textproto, reprint},
                             task);
}

std::string spell_real(double number) { return std::isnan(number) ? "nan" : fmt::to_string(number); }

std::string spell_real(float number) {
  if (std::isnan(number)) return "nan";
  const std::string text = fmt::to_string(number);
  // Protobuf reads a float by way of a double, and rounding twice can end one step away.
  double wide = 0;
  std::from_chars(text.data(), std::to_address(text.end()), wide);
  return static_cast<float>(wide) == number ? text : fmt::format("{:.9g}", number);
}

std::optional<ReadError> text_size_error(std::uint64_t size) {
  // No text takes fewer than two bytes for the eight of a double, and protobuf encodes at most 2 GB.
  if (size <= INT_MAX / 4) return std::nullopt;
  return ReadError{.message = "the file is past the limit of 512 MB for a model in text",
                   .help = "save the model in binary form, or its weights as external data"};
}

std::string extension_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().native());
}

bool has_text_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension == ".pbtxt" || extension == ".textproto" || extension == ".txtpb" ||
         extension == ".prototxt";
}

}  // namespace graphlens::proto
