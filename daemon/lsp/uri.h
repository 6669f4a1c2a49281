#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphlens::lsp {

constexpr std::string_view listing_scheme = "graphlens";

/// The pages of a listing count from 1; this one stands for the model's own file.
constexpr std::uint32_t own_file = 0;

/// One of a model's documents.
struct DocumentName {
  std::string path;
  std::uint32_t page = own_file;
};

/// Nothing unless it names a file on this machine, or a page of a listing.
std::optional<DocumentName> parse_uri(std::string_view uri);
std::string uri_of(const DocumentName& name);
/// "net.onnx.graph-2"
std::string title_of(const DocumentName& name);

}  // namespace graphlens::lsp
