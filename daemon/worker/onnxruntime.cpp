#include "daemon/worker/onnxruntime.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "core/support/bytes.h"

namespace graphlens::worker {

/// Positions in `OrtApi`, a table of functions that onnxruntime only ever appends to. So a build needs none
/// of its files, and any later library will do.
enum class OnnxRuntime::Slot : std::uint8_t {
  get_error_message = 2,
  disable_telemetry_events = 6,
  create_session_from_array = 8,
  run = 9,
  create_session_options = 10,
  disable_mem_pattern = 17,
  disable_cpu_mem_arena = 19,
  set_session_log_severity_level = 22,
  set_session_graph_optimization_level = 23,
  create_tensor_as_ort_value = 48,
  get_tensor_mutable_data = 51,
  get_string_tensor_data_length = 53,
  get_string_tensor_content = 54,
  get_tensor_element_type = 60,
  get_dimensions_count = 61,
  get_dimensions = 62,
  get_tensor_type_and_shape = 65,
  get_value_type = 67,
  get_allocator_with_default_options = 78,
  get_value = 80,
  get_value_count = 81,
  release_status = 93,
  release_session = 95,
  release_value = 96,
  release_tensor_type_and_shape_info = 99,
  release_session_options = 100,
  create_env_with_global_thread_pools = 119,
  disable_per_session_threads = 120,
  create_threading_options = 121,
  add_session_config_entry = 130,
  set_global_spin_control = 149,
  register_allocator = 176,
  has_value = 192,
  session_options_append_execution_provider = 216,
};

namespace {

/// The API of onnxruntime 1.15.
constexpr std::uint32_t api_version = 15;
constexpr int log_only_fatal = 4;
constexpr int no_optimizations = 0;

struct ApiBase {
  void* const* (*get_api)(std::uint32_t version);
  const char* (*get_version)();
};

/// By `ONNXTensorElementDataType`, whose last numbers are not ONNX's.
constexpr auto element_types = [] {
  using enum DType;
  return std::array{unknown,         float32,     uint8,           int8,       uint16,   int16,
                    int32,           int64,       string,          boolean,    float16,  float64,
                    uint32,          uint64,      complex64,       complex128, bfloat16, float8_e4m3fn,
                    float8_e4m3fnuz, float8_e5m2, float8_e5m2fnuz, uint4,      int4,     float4_e2m1fn,
                    uint2,           int2,        float8_e8m0fnu};
}();

/// By `ONNXType`.
constexpr std::array value_kinds{TypeKind::unknown, TypeKind::tensor, TypeKind::sequence,
                                 TypeKind::map,     TypeKind::opaque, TypeKind::sparse_tensor,
                                 TypeKind::optional};

template <class Table>
auto entry_of(const Table& table, int position) {
  return static_cast<std::size_t>(position) < table.size() ? table[position] : table.front();
}

std::uint64_t product_of(std::span<const std::int64_t> dims) {
  return std::accumulate(dims.begin(), dims.end(), std::uint64_t{1}, std::multiplies());
}

std::vector<const char*> c_strings(std::span<const std::string> names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

template <class Result, class... Arguments>
auto OnnxRuntime::function(Slot slot) const {
  return reinterpret_cast<Result (*)(Arguments...)>(functions_[static_cast<std::size_t>(slot)]);
}

template <class... Arguments>
void OnnxRuntime::call(Slot slot, Arguments... arguments) const {
  check(function<void*, Arguments...>(slot)(arguments...));
}

void OnnxRuntime::check(void* status) const {
  if (status == nullptr) return;
  const Owned owned = own(status, Slot::release_status);
  throw RuntimeRefusal(function<const char*, void*>(Slot::get_error_message)(status));
}

Owned OnnxRuntime::own(void* object, Slot release) const { return {object, function<void, void*>(release)}; }

OnnxRuntime::OnnxRuntime(const std::string& library, std::string provider)
    : library_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)), provider_(std::move(provider)) {
  if (library_ == nullptr) throw RuntimeRefusal(::dlerror());
  const auto get_base = reinterpret_cast<const ApiBase* (*)()>(::dlsym(library_, "OrtGetApiBase"));
  if (get_base == nullptr) throw RuntimeRefusal(library + " is some other library");
  version_ = get_base()->get_version();
  functions_ = get_base()->get_api(api_version);
  if (functions_ == nullptr) throw RuntimeRefusal(library + " is version " + version_ + ", older than 1.15");

  // There is a session for each kind of node, so they share their threads. Between nodes, the daemon needs a
  // core.
  void* threading = nullptr;
  call(Slot::create_threading_options, &threading);
  call(Slot::set_global_spin_control, threading, 0);
  call(Slot::create_env_with_global_thread_pools, log_only_fatal, "graphlens", threading, &environment_);
  call(Slot::disable_telemetry_events, environment_);
  call(Slot::get_allocator_with_default_options, &allocator_);
  recycler_ = std::make_unique<Recycler>(*static_cast<Allocator*>(allocator_));
  call(Slot::register_allocator, environment_, static_cast<Allocator*>(recycler_.get()));
  // A provider that the library lacks is no fault of the first node.
  std::ignore = session_options(false);
}

Owned OnnxRuntime::session_options(bool is_optimized) const {
  void* options = nullptr;
  call(Slot::create_session_options, &options);
  Owned owned = own(options, Slot::release_session_options);
  call(Slot::set_session_log_severity_level, options, log_only_fatal);
  call(Slot::disable_per_session_threads, options);
  call(Slot::disable_cpu_mem_arena, options);
  call(Slot::disable_mem_pattern, options);
  call(Slot::add_session_config_entry, options, "session.use_env_allocators", "1");
  if (!is_optimized) call(Slot::set_session_graph_optimization_level, options, no_optimizations);
  if (provider_.empty()) return owned;

  // The older providers, such as CUDA, each have a function of their own, which takes a device's number.
  const std::string own_function = "OrtSessionOptionsAppendExecutionProvider_" + provider_;
  if (void* const append = ::dlsym(library_, own_function.c_str())) {
    check(reinterpret_cast<void* (*)(void*, int)>(append)(options, 0));
  } else {
    const void* const no_settings = nullptr;
    call(Slot::session_options_append_execution_provider, options, provider_.c_str(), no_settings,
         no_settings, std::size_t{0});
  }
  return owned;
}

Owned OnnxRuntime::allocate(DType dtype, std::span<const std::int64_t> dims) const {
  const auto code = static_cast<int>(std::ranges::find(element_types, dtype) - element_types.begin());
  void* tensor = nullptr;
  call(Slot::create_tensor_as_ort_value, allocator_, dims.data(), dims.size(), code, &tensor);
  return own(tensor, Slot::release_value);
}

Owned OnnxRuntime::load(std::string_view model, bool is_optimized) const {
  void* session = nullptr;
  call(Slot::create_session_from_array, environment_, model.data(), model.size(),
       session_options(is_optimized).get(), &session);
  return own(session, Slot::release_session);
}

std::vector<Owned> OnnxRuntime::run(void* session, std::span<const std::string> input_names,
                                    std::span<void* const> inputs,
                                    std::span<const std::string> output_names) const {
  std::vector<void*> outputs(output_names.size());
  const void* const no_options = nullptr;
  call(Slot::run, session, no_options, c_strings(input_names).data(), inputs.data(), inputs.size(),
       c_strings(output_names).data(), outputs.size(), outputs.data());
  std::vector<Owned> owned;
  owned.reserve(outputs.size());
  for (void* const output : outputs) owned.push_back(own(output, Slot::release_value));
  return owned;
}

RuntimeValue OnnxRuntime::describe(void* value) const {
  int has_value = 0;
  if (value != nullptr) call(Slot::has_value, value, &has_value);
  if (has_value == 0) return {.kind = TypeKind::optional};
  int code = 0;
  call(Slot::get_value_type, value, &code);
  RuntimeValue described{.kind = entry_of(value_kinds, code)};
  if (described.kind != TypeKind::tensor) return described;

  void* type = nullptr;
  call(Slot::get_tensor_type_and_shape, value, &type);
  const Owned owned = own(type, Slot::release_tensor_type_and_shape_info);
  call(Slot::get_tensor_element_type, type, &code);
  described.dtype = entry_of(element_types, code);
  std::size_t rank = 0;
  call(Slot::get_dimensions_count, type, &rank);
  described.dims.resize(rank);
  call(Slot::get_dimensions, type, described.dims.data(), rank);
  return described;
}

std::span<char> OnnxRuntime::data(void* tensor) const {
  const RuntimeValue described = describe(tensor);
  void* first = nullptr;
  call(Slot::get_tensor_mutable_data, tensor, &first);
  return {static_cast<char*>(first), ((product_of(described.dims) * bits_of(described.dtype)) + 7) / 8};
}

std::vector<std::size_t> OnnxRuntime::hash_strings(void* tensor, std::size_t count) const {
  if (count == 0) return {};
  std::size_t size = 0;
  call(Slot::get_string_tensor_data_length, tensor, &size);
  std::string text(size, '\0');
  std::vector<std::size_t> starts(count + 1, size);
  call(Slot::get_string_tensor_content, tensor, text.data(), size, starts.data(), count);
  std::vector<std::size_t> hashes(count);
  for (std::size_t i = 0; i < count; ++i)
    hashes[i] =
        std::hash<std::string_view>()(std::string_view(text).substr(starts[i], starts[i + 1] - starts[i]));
  return hashes;
}

void OnnxRuntime::gather(void* value, Contents& contents) const {
  const RuntimeValue described = describe(value);
  if (described.kind == TypeKind::optional) return;
  if (described.kind == TypeKind::sequence || described.kind == TypeKind::map) {
    std::size_t count = 0;
    call(Slot::get_value_count, value, &count);
    for (std::size_t position = 0; position < count; ++position) {
      void* item = nullptr;
      call(Slot::get_value, value, static_cast<int>(position), allocator_, &item);
      contents.items.push_back(own(item, Slot::release_value));
      gather(item, contents);
    }
    return;
  }
  if (described.dtype == DType::unknown) throw RuntimeRefusal("a value is of a type that cannot be read");

  TensorData elements{.dtype = described.dtype, .dims = described.dims, .count = product_of(described.dims)};
  if (described.dtype == DType::string) {
    elements.dtype = DType::uint64;
    elements.raw = bytes_of<std::size_t>(contents.hashes.emplace_back(hash_strings(value, elements.count)));
  } else {
    elements.raw = bytes_of<char>(data(value));
  }
  if (is_complex(described.dtype)) {
    elements.dtype = described.dtype == DType::complex64 ? DType::float32 : DType::float64;
    elements.count *= 2;
  }
  contents.tensors.push_back(std::move(elements));
}

}  // namespace graphlens::worker
