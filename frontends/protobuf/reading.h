#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/io/frontend.h"
#include "core/ir/walk.h"
#include "frontends/protobuf/file_walker.h"

/// What the readers of all formats do alike.
namespace graphlens::proto {

/// A fork keeps the records that saves have replaced. Once they outweigh the rest, the model is better read
/// afresh, and this gives null.
const Model* worth_reusing(const Model* previous);

/// Notes where the model is read from and, unless `previous` is null, lets it share that one's records.
void start_model(Model& model, const ReadRequest& request, const Model* previous);

/// Of the tensors in a record, in the order of their markers.
template <class Record>
std::vector<PayloadId> payloads_of(const Record& record) {
  std::vector<PayloadId> ids;
  for_each_tensor(record, [&](const Tensor& tensor) {
    if (tensor.payload) ids.push_back(tensor.payload);
  });
  // Ids were given out in that order.
  std::ranges::sort(ids);
  return ids;
}

/// Points a reused record's payloads at where they lie now. False if it does not hold just those.
template <class Record>
bool move_payloads(Model& model, const Record& record, std::span<const ByteRange> ranges) {
  if (ranges.empty()) return true;
  const std::vector<PayloadId> ids = payloads_of(record);
  if (ids.size() != ranges.size()) return false;
  for (std::size_t at = 0; at < ids.size(); ++at) model.payloads[ids[at]] = ranges[at];
  return true;
}

/// Fills `external_files` from the locations that the model's tensors name.
void locate_external_files(Model& model);

ReadError cut_off_error(const CutOff& cut, std::uint64_t file_size);

/// Call it in a `catch`: says what the exception means for the file, or throws it on if it is not about that.
/// `kind` is what the file should have been: "ONNX model". `position` is where the record starts.
ReadError error_from_exception(std::uint64_t file_size, std::string_view kind, std::uint64_t position);

}  // namespace graphlens::proto
