#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/declaration.h"
#include "core/run/statistics.h"

namespace graphlens {

/// The runtime will not load or compute something, and says why. It can be asked for more.
class RuntimeRefusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The runtime cannot be started, or has crashed or run out of time. Nothing more can be asked of it.
class RuntimeLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value that lies in the runtime, which frees it with the last pointer to this. No two have one `id`.
struct RuntimeValue {
  std::uint64_t id = 0;
  /// `optional` for an optional that holds nothing.
  TypeKind kind = TypeKind::tensor;
  // Only of a tensor.
  DType dtype = DType::unknown;
  std::vector<std::int64_t> dims;
  /// See `Runtime::statistics`.
  mutable std::optional<Statistics> statistics;
  /// The `id` of the tensor that it is a part of, if no node of the model has cut it out; else 0.
  mutable std::uint64_t cut_from = 0;
};

using ValuePtr = std::shared_ptr<const RuntimeValue>;
using Values = std::vector<ValuePtr>;

/// A model that the runtime has loaded, and frees with the last pointer to this.
struct Session {
  std::uint64_t id = 0;
};

using SessionPtr = std::shared_ptr<const Session>;

struct SessionSource {
  /// The model's file, which must name no other file.
  std::string_view bytes;
  /// What each run feeds and fetches, in order.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  /// Whether the runtime may rewrite the graph and share buffers, as it does for its users.
  bool is_optimized = false;
};

/// Something that computes, and holds the tensors. It must outlive its values and sessions. Each call may
/// throw `RuntimeRefusal`, `RuntimeLost` and `Cancelled`.
class Runtime {
 public:
  /// Calls its argument with each piece of a tensor's raw data.
  using DataSource = std::function<void(const std::function<void(std::string_view)>&)>;

  virtual ~Runtime() = default;

  /// "onnxruntime 1.32.0 (CPU)"
  [[nodiscard]] virtual std::string name() const = 0;

  /// A dense tensor of numbers. `data` must give just the bytes that it holds; if it throws, the runtime is
  /// lost.
  virtual ValuePtr put(DType dtype, std::span<const std::int64_t> dims, const DataSource& data) = 0;
  virtual SessionPtr load(const SessionSource& source) = 0;
  virtual Values run(const Session& session, std::span<const ValuePtr> inputs) = 0;

  /// Its first elements.
  virtual std::vector<double> read(const RuntimeValue& value, std::uint64_t most) = 0;
  /// Measured once.
  virtual const Statistics& statistics(const RuntimeValue& value) = 0;
  /// `parts` is null, or one of `Run::parts`.
  virtual Deviation deviation(const RuntimeValue& old_value, const RuntimeValue& new_value,
                              const Tolerance& tolerance, const RuntimeValue* parts) = 0;

  /// The time limit starts anew.
  virtual void begin_run() = 0;
  /// That share of one run has been done.
  virtual void advance(double share) = 0;
};

}  // namespace graphlens
