#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace graphlens::onnx {

/// The data files of a model that is being read. Each is looked for once, so that what is read from it
/// belongs to the revision that the model records.
class DataFiles {
 public:
  explicit DataFiles(Model& model) : model_(model) {}

  /// The data of an external tensor if it is small enough to be kept in memory, and can be read; else empty.
  std::string read_if_small(const Tensor& tensor);
  /// Lists the file of every external tensor in the model's `external_files`.
  void record();

 private:
  const ExternalFile& locate(Name location);

  Model& model_;
  std::map<std::string_view, ExternalFile> files_;
  // A model may have a file for each tensor, so only one is kept open.
  const ExternalFile* open_file_ = nullptr;
  std::unique_ptr<ByteReader> reader_;
};

}  // namespace graphlens::onnx
