#include "frontends/onnx/reader/external_data.h"

#include "core/io/external_file.h"
#include "core/io/file.h"
#include "core/ir/walk.h"
#include "frontends/protobuf/file_walker.h"

namespace graphlens::onnx {

const ExternalFile& DataFiles::locate(Name location) {
  const auto [entry, is_new] = files_.try_emplace(location.text());
  if (is_new) entry->second = locate_external_file(model_.path, location.text());
  return entry->second;
}

std::string DataFiles::read_if_small(const Tensor& tensor) {
  const std::uint64_t size = raw_size(tensor).value_or(0);
  if (tensor.external == nullptr || !tensor.flaw.empty() || size == 0 || size > proto::largest_inline_payload)
    return {};
  const ExternalData& data = *tensor.external;
  const ExternalFile& file = locate(data.location);
  if (file.status != ExternalFile::Status::found || data.length.value_or(size) != size ||
      data.offset > file.stamp.size || size > file.stamp.size - data.offset)
    return {};
  try {
    if (open_file_ != &file) reader_ = file_source(file.path, file.stamp)->open();
    open_file_ = &file;
    std::string bytes(size, '\0');
    reader_->read(data.offset, bytes);
    reader_->verify_unchanged();
    return bytes;
  } catch (const IoError&) {
    // The values stay unknown. If the file is being written, its recorded stamp is stale, and it is read
    // again.
    return {};
  }
}

void DataFiles::record() {
  for_each_tensor(model_, [&](const Tensor& tensor) {
    if (tensor.external != nullptr) locate(tensor.external->location);
  });
  for (const auto& [location, file] : files_) model_.external_files.push_back(file);
}

}  // namespace graphlens::onnx
