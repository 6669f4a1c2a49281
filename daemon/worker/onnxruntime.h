#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/run/runtime.h"
#include "daemon/worker/recycler.h"

namespace graphlens::worker {

/// An object of onnxruntime's, with the function that releases it.
using Owned = std::unique_ptr<void, void (*)(void*)>;

/// A value's tensors. Strings appear as their hashes, and complex numbers as pairs.
struct Contents {
  std::vector<TensorData> tensors;
  // What `tensors` point into.
  std::vector<Owned> items;
  std::deque<std::vector<std::size_t>> hashes;
};

/// onnxruntime's C API, from a library that is loaded at run time. Each failure is a `RuntimeRefusal`.
class OnnxRuntime {
 public:
  /// `provider` is empty for the CPU.
  OnnxRuntime(const std::string& library, std::string provider);

  [[nodiscard]] const std::string& version() const { return version_; }

  [[nodiscard]] Owned allocate(DType dtype, std::span<const std::int64_t> dims) const;
  [[nodiscard]] Owned load(std::string_view model, bool is_optimized) const;
  [[nodiscard]] std::vector<Owned> run(void* session, std::span<const std::string> input_names,
                                       std::span<void* const> inputs,
                                       std::span<const std::string> output_names) const;

  /// Its kind, dtype and dims.
  [[nodiscard]] RuntimeValue describe(void* value) const;
  [[nodiscard]] std::span<char> data(void* tensor) const;
  void gather(void* value, Contents& contents) const;

 private:
  enum class Slot : std::uint8_t;

  template <class Result, class... Arguments>
  [[nodiscard]] auto function(Slot slot) const;
  template <class... Arguments>
  void call(Slot slot, Arguments... arguments) const;
  void check(void* status) const;
  [[nodiscard]] Owned own(void* object, Slot release) const;
  [[nodiscard]] Owned session_options(bool is_optimized) const;
  [[nodiscard]] std::vector<std::size_t> hash_strings(void* tensor, std::size_t count) const;

  void* library_ = nullptr;
  void* const* functions_ = nullptr;
  std::string version_;
  std::string provider_;
  void* environment_ = nullptr;
  void* allocator_ = nullptr;
  /// For what the sessions compute.
  std::unique_ptr<Recycler> recycler_;
};

}  // namespace graphlens::worker
