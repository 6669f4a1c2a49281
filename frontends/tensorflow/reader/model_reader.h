#pragma once

#include <cstddef>
#include <expected>

#include "core/io/frontend.h"
#include "frontends/tensorflow/reader/container.h"

namespace graphlens::tensorflow {

struct BinaryModel {
  Model model;
  std::size_t parsed_nodes = 0;
};

/// The model has no dialect yet.
std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request, Container container);

}  // namespace graphlens::tensorflow
