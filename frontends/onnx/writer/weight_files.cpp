#include "frontends/onnx/writer/weight_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "core/io/external_file.h"
#include "core/io/file.h"
#include "core/io/weights.h"

namespace graphlens::onnx {
namespace {

namespace fs = std::filesystem;

/// Runtimes infer shapes from smaller tensors only if they are in the model.
constexpr std::uint64_t least_moved_out = 1024;

/// Large tensors start at a page, on any system, so that runtimes can map them.
std::uint64_t aligned(std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t unit = size >= 1U << 20U ? 1U << 16U : 16;
  return (offset + unit - 1) / unit * unit;
}

/// Keeps one source open at a time, as a model may have a file for each tensor.
class OpenSource {
 public:
  ByteReader& open(const ByteSource& source) {
    if (&source != source_) {
      verify_unchanged();
      reader_ = source.open();
      source_ = &source;
    }
    return *reader_;
  }

  void verify_unchanged() {
    if (reader_) reader_->verify_unchanged();
  }

 private:
  const ByteSource* source_ = nullptr;
  std::unique_ptr<ByteReader> reader_;
};

/// Several sources, by where each starts. A read must lie within one.
class JoinedSource final : public ByteSource {
 public:
  using Parts = std::map<std::uint64_t, std::shared_ptr<const ByteSource>>;

  JoinedSource(Parts parts, std::uint64_t size) : parts_(std::move(parts)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::unique_ptr<ByteReader> open() const override { return std::make_unique<Reader>(parts_); }

 private:
  class Reader final : public ByteReader {
   public:
    explicit Reader(const Parts& parts) : parts_(&parts) {}

    void read(std::uint64_t offset, std::span<char> into) override {
      const auto& [start, part] = *std::prev(parts_->upper_bound(offset));
      current_.open(*part).read(offset - start, into);
    }
    void verify_unchanged() override { current_.verify_unchanged(); }

   private:
    const Parts* parts_;
    OpenSource current_;
  };

  Parts parts_;
  std::uint64_t size_;
};

/// Why a tensor's data cannot be taken from its file; empty if it can.
std::string fault_of(const Tensor& tensor, const ExternalFile& file) {
  if (!tensor.flaw.empty()) return std::string(tensor.flaw);
  if (file.status != ExternalFile::Status::found)
    return fmt::format("is stored in '{}', which is not a file in the model's folder", file.location);
  const ExternalData& data = *tensor.external;
  const std::optional<std::uint64_t> size = raw_size(tensor);
  if (!size) return "has a dtype or a shape that does not tell its size";
  if (data.length.value_or(*size) != *size || data.offset > file.stamp.size ||
      *size > file.stamp.size - data.offset)
    return fmt::format("takes {} bytes, which '{}' does not hold for it", *size, file.location);
  return {};
}

}  // namespace

WeightFiles::WeightFiles(const Model& model, const WriteRequest& request, WeightStorage storage,
                         std::string location)
    : model_(&model),
      request_(&request),
      storage_(storage),
      location_(std::move(location)),
      source_size_(model.source ? model.source->size() : 0) {
  for (const ExternalFile& file : model.external_files) files_.emplace(file.location, file);
}

std::optional<Relocation> WeightFiles::relocate(const Tensor& tensor) {
  if (tensor.place != DataPlace::external_file) {
    const std::optional<std::uint64_t> size = tensor.flaw.empty() ? raw_size(tensor) : std::nullopt;
    if (!size || !moves_out(tensor, *size)) return std::nullopt;
    return pack(tensor, {.range = {0, *size}});
  }
  const std::optional<Extent> data = find_data(tensor);
  if (!data) return std::nullopt;
  if (storage_ == WeightStorage::embedded) return embed(*data);
  const auto [known, is_new] = moved_.try_emplace({data->file, data->range.offset, data->range.size});
  if (is_new) known->second = pack(tensor, *data);
  return known->second;
}

bool WeightFiles::moves_out(const Tensor& tensor, std::uint64_t size) const {
  if (size < least_moved_out || storage_ == WeightStorage::embedded) return false;
  if (storage_ == WeightStorage::external) return true;
  // What a pass made goes where the model has its weights. The reader keeps nothing this large in memory.
  return !model_->external_files.empty() && size > least_moved_out && has_raw_data_in_memory(tensor);
}

/// Nothing if the tensor has a fault, which it then keeps.
std::optional<WeightFiles::Extent> WeightFiles::find_data(const Tensor& tensor) {
  const std::string_view location = tensor.external->location.text();
  auto known = files_.find(location);
  if (known == files_.end())
    known = files_.emplace(location, locate_external_file(model_->path, location)).first;
  const ExternalFile& file = known->second;
  const std::string fault = fault_of(tensor, file);
  if (fault.empty()) return Extent{&file, {tensor.external->offset, raw_size(tensor).value_or(0)}};

  // Its reference must not lead to bytes that only happen to fit. The output will be no link, if it is one
  // now.
  const ExternalFile there = locate_external_file(fs::path(request_->path).replace_filename("."), location);
  const bool is_own_file = there.path == request_->path + ".data" || there.path == request_->path;
  if (there.status == ExternalFile::Status::found || is_own_file || storage_ != WeightStorage::as_read)
    throw WriteError(fmt::format("cannot write {}: the tensor '{}' {}", request_->path, tensor.name, fault));
  return std::nullopt;
}

Relocation WeightFiles::embed(const Extent& extent) {
  const auto [start, is_new] = starts_.try_emplace(extent.file, source_size_ + 1);
  if (is_new) source_size_ = start->second + extent.file->stamp.size;
  return {.range = {start->second + extent.range.offset, extent.range.size}};
}

Relocation WeightFiles::pack(const Tensor& tensor, const Extent& from) {
  const std::uint64_t offset = aligned(packed_size_, from.range.size);
  packed_.push_back({from.file == nullptr ? tensor : Tensor(), from, offset});
  packed_size_ = offset + from.range.size;
  return {location_, {offset, from.range.size}};
}

std::unique_ptr<ByteSource> WeightFiles::source() const {
  JoinedSource::Parts parts{{0, model_->source}};
  for (const auto& [file, start] : starts_) parts.emplace(start, file_source(file->path, file->stamp));
  return std::make_unique<JoinedSource>(std::move(parts), source_size_);
}

void WeightFiles::stage(StagedFiles& files) const {
  if (packed_.empty()) return;
  AtomicFile& output = files.add(location_);
  std::map<const ExternalFile*, std::shared_ptr<const ByteSource>> sources;
  OpenSource current;
  for (const auto& [tensor, from, offset] : packed_) {
    request_->task.checkpoint(static_cast<double>(offset) / static_cast<double>(packed_size_ + 1));
    output.write(std::string(offset - output.size(), '\0'));
    if (from.file != nullptr) {
      auto& source = sources[from.file];
      if (!source) source = file_source(from.file->path, from.file->stamp);
      output.copy(current.open(*source), from.range);
    } else if (tensor.place == DataPlace::model_file && tensor.encoding == DataEncoding::raw &&
               model_->payloads[tensor.payload].size == from.range.size) {
      output.copy(current.open(*model_->source), model_->payloads[tensor.payload]);
    } else {
      stream_weights(*model_, tensor, [&](std::string_view piece) {
        request_->task.throw_if_cancelled();
        output.write(piece);
      });
    }
  }
  current.verify_unchanged();
}

}  // namespace graphlens::onnx
