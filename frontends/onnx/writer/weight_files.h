#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "core/io/output_files.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx {

/// Decides where a written model has the data of each tensor: in itself, or in a file of its own that holds
/// nothing else. It never points at a file that the original reads.
class WeightFiles {
 public:
  /// `location` is what the model is to call that file.
  WeightFiles(const Model& model, const WriteRequest& request, WeightStorage storage, std::string location);

  /// For `encode_model`.
  std::optional<Relocation> relocate(const Tensor& tensor);

  /// What the ranges of the encoded model lie in: the model's file, and after it the files of its weights.
  [[nodiscard]] std::unique_ptr<ByteSource> source() const;

  /// Adds the file, if any tensor went there.
  void stage(StagedFiles& files) const;

 private:
  /// A range of one of the files of weights.
  struct Extent {
    const ExternalFile* file = nullptr;
    ByteRange range;
  };

  struct Packed {
    /// One or the other: a tensor that is in the model, or a range of another file.
    Tensor tensor;
    Extent from;
    std::uint64_t offset = 0;
  };

  [[nodiscard]] bool moves_out(const Tensor& tensor, std::uint64_t size) const;
  std::optional<Extent> find_data(const Tensor& tensor);
  Relocation embed(const Extent& extent);
  Relocation pack(const Tensor& tensor, const Extent& from);

  const Model* model_;
  const WriteRequest* request_;
  WeightStorage storage_;
  std::string location_;
  std::map<std::string, ExternalFile, std::less<>> files_;
  /// Where each file starts in `source`, and where the last ends.
  std::map<const ExternalFile*, std::uint64_t> starts_;
  std::uint64_t source_size_;
  std::vector<Packed> packed_;
  std::uint64_t packed_size_ = 0;
  /// Tensors that shared their data still do.
  std::map<std::tuple<const ExternalFile*, std::uint64_t, std::uint64_t>, Relocation> moved_;
};

}  // namespace graphlens::onnx
