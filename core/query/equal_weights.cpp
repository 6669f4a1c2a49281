#include "core/query/equal_weights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "core/io/equal_weights.h"
#include "core/query/weight.h"

namespace graphlens {

std::vector<EqualWeights> find_equal_weights(const Index& index, std::uint64_t least_bytes, const Task& task,
                                             std::size_t& unreadable) {
  std::vector<ValueId> values;
  std::vector<Tensor> tensors;
  for (const ValueId value : index.values()) {
    const std::optional<Weight> weight = Weight::of(index, value);
    if (!weight || weight->bytes() < least_bytes) continue;
    const Tensor tensor = weight->tensor();
    // One that is stored as a few elements to repeat takes no room.
    if (tensor.sparse != nullptr ||
        (tensor.repeats_last && tensor.place == DataPlace::memory && !has_raw_data_in_memory(tensor)))
      continue;
    values.push_back(value);
    tensors.push_back(tensor);
  }
  std::vector<const Tensor*> listed;
  listed.reserve(tensors.size());
  for (const Tensor& tensor : tensors) listed.push_back(&tensor);
  const std::vector<WeightMatch> matches = match_weights(index.model(), listed, task);
  unreadable = static_cast<std::size_t>(std::ranges::count(matches, true, &WeightMatch::is_unreadable));

  std::map<std::size_t, EqualWeights> groups;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    const WeightMatch& match = matches[at];
    if (match.first == at) continue;
    groups[match.first].first = values[match.first];
    groups[match.first].copies.emplace_back(values[at], match.is_transposed);
  }
  return {std::from_range, std::views::values(groups)};
}

}  // namespace graphlens
