#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "core/index/index.h"

namespace graphlens {

/// Of the main graph and its subgraphs; functions' bodies are left out.
struct ModelSummary {
  std::size_t nodes = 0;
  std::map<std::string, std::size_t, std::less<>> ops;
  std::size_t subgraphs = 0;
};

ModelSummary summarise_model(const Index& index);

}  // namespace graphlens
