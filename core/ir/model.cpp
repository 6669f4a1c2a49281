#include "core/ir/model.h"

#include <algorithm>

namespace graphlens {

Model Model::fork() const {
  Model copy{static_cast<const ModelContents&>(*this), store.fork()};
  copy.source_map = nullptr;
  return copy;
}

const ExternalFile* Model::external_file(Name location) const {
  const auto found = std::ranges::lower_bound(external_files, location.text(), {}, &ExternalFile::location);
  return found != external_files.end() && location == found->location ? &*found : nullptr;
}

std::size_t Model::bytes() const {
  const std::size_t entries = main.nodes.size() + main.initializers.size() + main.declarations.size();
  return store.bytes() + payloads.bytes() + (entries * sizeof(void*)) +
         (source ? source->bytes_in_memory() : 0);
}

}  // namespace graphlens
