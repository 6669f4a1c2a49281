#include "frontends/onnx/writer/weight_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "core/io/external_file.h"
#include "core/io/file.h"
#include "core/io/weights.h"

namespace graphlens::onnx {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t piece_size = 1U << 20U;
/// Runtimes infer shapes from smaller tensors only if they are in the model.
constexpr std::uint64_t least_moved_out = 1024;

/// Large tensors start at a page, on any system, so that runtimes can map them.
std::uint64_t aligned(std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t unit = size >= piece_size ? 1U << 16U : 16;
  return (offset + unit - 1) / unit * unit;
}

bool is_same_file(const FileStamp& a, const FileStamp& b) {
  return a.device == b.device && a.inode == b.inode;
}

bool has_same_content(const ExternalFile& file, const std::string& path, const Task& task) {
  const std::optional<FileStamp> stamp = stamp_of(path);
  if (!stamp || !stamp->is_regular || stamp->size != file.stamp.size) return false;
  const auto other = file_source(path, *stamp)->open();
  bool is_same = true;
  std::uint64_t offset = 0;
  std::string theirs;
  copy_range(*file_source(file.path, file.stamp)->open(), {0, stamp->size}, task, [&](std::string_view ours) {
    theirs.resize(ours.size());
    other->read(offset, theirs);
    offset += ours.size();
    is_same = is_same && ours == theirs;
  });
  return is_same;
}

}  // namespace

WeightFiles::WeightFiles(const Model& model, const WriteRequest& request)
    : model_(&model), request_(&request), packed_name_(fs::path(request.path).filename().string() + ".data") {
  const std::optional<FileStamp> output = stamp_of(request.path);
  for (const ExternalFile& file : model.external_files) {
    const bool is_found = file.status == ExternalFile::Status::found;
    if (is_found && ((output && is_same_file(*output, file.stamp)) ||
                     destination_of(file.location) == fs::path(request.path).lexically_normal())) {
      throw WriteError(
          fmt::format("cannot write {}: the model keeps its weights under that name", request.path));
    }
  }
}

std::optional<Relocation> WeightFiles::relocate(const Tensor& tensor) {
  const std::optional<std::uint64_t> size = tensor.flaw.empty() ? raw_size(tensor) : std::nullopt;
  if (tensor.place != DataPlace::external_file) {
    if (takes_embedded_ && size && *size >= least_moved_out) return pack(tensor, *size);
    return std::nullopt;
  }
  const ExternalFile* file = model_->external_file(tensor.external->location);
  // A fault in the original stays one.
  if (file == nullptr || file->status != ExternalFile::Status::found) return std::nullopt;
  if (!is_packing_ || !size) {
    used_[file] += size.value_or(file->stamp.size);
    return std::nullopt;
  }
  const auto [known, is_new] = moved_.try_emplace({file, tensor.external->offset, *size});
  if (is_new) known->second = pack(tensor, *size);
  return known->second;
}

Relocation WeightFiles::pack(const Tensor& tensor, std::uint64_t size) {
  const std::uint64_t offset = aligned(packed_size_, size);
  packed_.push_back({tensor, offset});
  packed_size_ = offset + size;
  return {packed_name_, {offset, size}};
}

bool WeightFiles::is_mostly_waste() const {
  std::uint64_t copied = 0;
  std::uint64_t needed = 0;
  for (const auto& [file, used] : used_) {
    if (is_reached(*file)) continue;
    copied += file->stamp.size;
    needed += used;
  }
  return needed < copied / 2;
}

bool WeightFiles::meets_other_file() const {
  return std::ranges::any_of(used_ | std::views::keys, [&](const ExternalFile* file) {
    std::error_code unknown;
    return !is_reached(*file) && fs::exists(fs::symlink_status(destination_of(file->location), unknown)) &&
           !has_copy_there(*file);
  });
}

void WeightFiles::start_packing(bool takes_embedded) {
  is_packing_ = true;
  takes_embedded_ = takes_embedded;
  used_.clear();
}

ExternalFile WeightFiles::look_from_output(const ExternalFile& file) const {
  // Not by the output's own name: if that is a link now, it will not be one.
  return locate_external_file(destination_of(".graphlens"), file.location);
}

bool WeightFiles::is_reached(const ExternalFile& file) const {
  const ExternalFile there = look_from_output(file);
  return there.status == ExternalFile::Status::found && is_same_file(there.stamp, file.stamp);
}

bool WeightFiles::has_copy_there(const ExternalFile& file) const {
  const ExternalFile there = look_from_output(file);
  return there.status == ExternalFile::Status::found && has_same_content(file, there.path, request_->task);
}

std::string WeightFiles::destination_of(std::string_view location) const {
  return (fs::path(request_->path).parent_path() / location).lexically_normal();
}

void WeightFiles::stage(std::deque<AtomicFile>& files) const {
  std::set<std::string> destinations;
  for (const auto& [file, used] : used_) {
    if (!is_reached(*file) && destinations.insert(destination_of(file->location)).second)
      stage_copy(*file, files);
  }
  if (!packed_.empty()) stage_packed(files);
}

void WeightFiles::stage_copy(const ExternalFile& file, std::deque<AtomicFile>& files) const {
  if (has_copy_there(file)) return;
  AtomicFile& copy = files.emplace_back(destination_of(file.location), /*force=*/false);
  const auto reader = file_source(file.path, file.stamp)->open();
  copy_range(*reader, {0, file.stamp.size}, request_->task,
             [&](std::string_view piece) { copy.write(piece); });
  reader->verify_unchanged();
  copy.finish();
}

void WeightFiles::stage_packed(std::deque<AtomicFile>& files) const {
  AtomicFile& file = files.emplace_back(destination_of(packed_name_), request_->force);
  for (const Packed& packed : packed_) {
    file.write(std::string(packed.offset - file.size(), '\0'));
    stream_weights(*model_, packed.tensor, [&](std::string_view piece) {
      request_->task.throw_if_cancelled();
      file.write(piece);
    });
  }
  file.finish();
}

}  // namespace graphlens::onnx
