#pragma once

#include <cstddef>
#include <expected>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"
#include "frontends/ge/file_facts.h"
#include "frontends/ge/reader/container.h"

namespace graphlens::ge {

struct BinaryModel {
  Model model;
  FileFacts facts;
  std::size_t parsed_nodes = 0;
  /// Where each graph stands in the file's list, in the order of `GraphId`.
  std::vector<std::size_t> graph_order;
};

/// Of an .air file, which has no magic.
Recognition recognise_binary(std::string_view head);

std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request, const Container& container);

}  // namespace graphlens::ge
