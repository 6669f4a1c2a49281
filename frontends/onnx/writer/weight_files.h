#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/io/atomic_file.h"
#include "frontends/onnx/writer/encoder.h"

namespace graphlens::onnx {

/// Sees to it that a written model finds its external data.
///
/// A file that the model reaches from its new place is shared; any other is copied there, under the same
/// name. Or else all the data is packed into one new file, named after the model.
class WeightFiles {
 public:
  WeightFiles(const Model& model, const WriteRequest& request);

  /// For `encode_model`.
  std::optional<Relocation> relocate(const Tensor& tensor);

  /// Whether most of what would be copied is named by no tensor that `relocate` has seen.
  [[nodiscard]] bool is_mostly_waste() const;
  /// Whether a file that would be copied finds another under its name, which may be some other model's.
  [[nodiscard]] bool meets_other_file() const;
  /// From now on, `relocate` moves external data to the new file and, if asked, large embedded data too.
  void start_packing(bool takes_embedded);

  /// Writes the files, but gives none its name.
  void stage(std::deque<AtomicFile>& files) const;

 private:
  struct Packed {
    Tensor tensor;
    std::uint64_t offset = 0;
  };

  [[nodiscard]] ExternalFile look_from_output(const ExternalFile& file) const;
  [[nodiscard]] bool is_reached(const ExternalFile& file) const;
  [[nodiscard]] bool has_copy_there(const ExternalFile& file) const;
  [[nodiscard]] std::string destination_of(std::string_view location) const;
  Relocation pack(const Tensor& tensor, std::uint64_t size);
  void stage_copy(const ExternalFile& file, std::deque<AtomicFile>& files) const;
  void stage_packed(std::deque<AtomicFile>& files) const;

  const Model* model_;
  const WriteRequest* request_;
  std::string packed_name_;
  bool is_packing_ = false;
  bool takes_embedded_ = false;
  /// How many bytes the tensors that stay in each file take.
  std::map<const ExternalFile*, std::uint64_t> used_;
  std::vector<Packed> packed_;
  std::uint64_t packed_size_ = 0;
  /// Tensors that shared their data still do.
  std::map<std::tuple<const ExternalFile*, std::uint64_t, std::uint64_t>, Relocation> moved_;
};

}  // namespace graphlens::onnx
