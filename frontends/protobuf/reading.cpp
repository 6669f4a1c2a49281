#include "frontends/protobuf/reading.h"

#include <fmt/format.h>

#include <set>

#include "core/io/external_file.h"

namespace graphlens::proto {

const Model* worth_reusing(const Model* previous) {
  constexpr std::size_t slack = 1U << 20U;
  return previous != nullptr && previous->store.bytes() <= (2 * previous->fresh_store_bytes) + slack
             ? previous
             : nullptr;
}

void start_model(Model& model, const ReadRequest& request, const Model* previous) {
  model.path = request.path;
  model.source = request.source;
  if (previous == nullptr) return;
  model.store = previous->store.fork();
  model.payloads = previous->payloads;
  model.fresh_store_bytes = previous->fresh_store_bytes;
}

void locate_external_files(Model& model) {
  std::set<std::string_view> locations;
  for_each_tensor(model, [&](const Tensor& tensor) {
    if (tensor.external != nullptr) locations.insert(tensor.external->location.text());
  });
  for (const std::string_view location : locations)
    model.external_files.push_back(locate_external_file(model.path, location));
}

ReadError cut_off_error(const CutOff& cut, std::uint64_t file_size) {
  return {fmt::format("the file is cut off at byte {}: it should have at least {} bytes", file_size,
                      cut.promised_size),
          "A download or a save did not finish. Copy or export the model again."};
}

ReadError error_from_exception(std::uint64_t file_size, std::string_view kind, std::uint64_t position) try {
  throw;
} catch (const CutOff& cut) {
  return cut_off_error(cut, file_size);
} catch (const Malformed& malformed) {
  return {fmt::format("the file is damaged, or no {}: in the record at byte {}, {}", kind, position,
                      malformed.what()),
          "A transfer in text mode, or a conversion of line ends, does this to a model."};
} catch (const PastLimit& limit) {
  return {limit.what()};
}

}  // namespace graphlens::proto
