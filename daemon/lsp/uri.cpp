#include "daemon/lsp/uri.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <climits>
#include <filesystem>

namespace graphlens::lsp {
namespace {

/// No editor takes it for a model's extension.
constexpr std::string_view listing_suffix = ".graph";

template <class Number>
bool parse_number(std::string_view digits, Number& number, int base) {
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && end == digits.end();
}

std::string decode(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape =
        text.size() >= 3 && text.front() == '%' && parse_number(text.substr(1, 2), byte, 16);
    bytes += is_escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return bytes;
}

std::string encode(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (std::isalnum(byte) != 0 || std::string_view("/-._~").contains(static_cast<char>(byte))) {
      text += static_cast<char>(byte);
    } else {
      text += fmt::format("%{:02X}", byte);
    }
  }
  return text;
}

std::string with_suffix(const DocumentName& name) {
  if (name.page == own_file) return name.path;
  return fmt::format("{}{}{}", name.path, listing_suffix,
                     name.page == 1 ? "" : fmt::format("-{}", name.page));
}

std::optional<DocumentName> page_at(const std::string& path) {
  const std::size_t suffix = path.rfind(listing_suffix);
  if (suffix == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(path).substr(suffix + listing_suffix.size());
  DocumentName name{.path = path.substr(0, suffix), .page = 1};
  if (rest.empty() || (rest.front() == '-' && parse_number(rest.substr(1), name.page, 10) && name.page > 1)) {
    return name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<DocumentName> parse_uri(std::string_view uri) {
  const std::string_view scheme = uri.substr(0, uri.find(':'));
  if (scheme.size() == uri.size() || (scheme != "file" && scheme != listing_scheme)) return std::nullopt;
  uri.remove_prefix(scheme.size() + 1);
  if (uri.starts_with("//localhost/")) uri.remove_prefix(std::string_view("//localhost").size());
  if (uri.starts_with("///")) uri.remove_prefix(2);
  if (!uri.starts_with('/') || uri.starts_with("//")) return std::nullopt;

  std::string path = decode(uri.substr(0, uri.find_first_of("?#")));
  if (path.contains('\0') || path.size() >= PATH_MAX) return std::nullopt;
  path = std::filesystem::path(path).lexically_normal();
  return scheme == listing_scheme ? page_at(path) : DocumentName{.path = path};
}

std::string uri_of(const DocumentName& name) {
  const std::string path = encode(with_suffix(name));
  return name.page == own_file ? "file://" + path : fmt::format("{}:{}", listing_scheme, path);
}

std::string title_of(const DocumentName& name) { return std::filesystem::path(with_suffix(name)).filename(); }

}  // namespace graphlens::lsp
