#include "daemon/run/worker_runtime.h"

#include <fmt/format.h>

#include "daemon/worker/wire.h"
#include "os/child.h"
#include "os/library.h"
#include "os/process.h"

namespace graphlens {
namespace {

using worker::Call;
using worker::Packet;

/// Where the worker lies, and the onnxruntime that comes with it.
std::filesystem::path worker_folder() { return installation_folder() / "lib/graphlens"; }

/// Our own copy or, after an installation by pip, that of the same Python environment.
std::string installed_runtime() {
  for (const char* pattern :
       {"lib/graphlens/libonnxruntime.so", "lib*/python*/*-packages/onnxruntime/capi/libonnxruntime.so*",
        "onnxruntime/capi/libonnxruntime.so*"}) {
    if (std::string found = first_match(installation_folder(), pattern); !found.empty()) return found;
  }
  throw RuntimeLost(
      "running a model needs onnxruntime: install it with 'pip install onnxruntime' in the environment "
      "that has graphlens, or with './dev build' in a clone, or name its library with --runtime");
}

/// Calls `talk`, which uses the worker's socket.
auto unless_lost(const auto& talk) {
  try {
    return talk();
  } catch (const ChildEnded& end) {
    throw RuntimeLost(fmt::format("onnxruntime {}", end.what()));
  }
}

class WorkerRuntime final : public Runtime {
 public:
  WorkerRuntime(RuntimeOptions options, Task task)
      : options_(std::move(options)),
        task_(std::move(task)),
        process_({worker_folder() / "graphlens-worker", options_.library, options_.provider},
                 [this] { checkpoint(); }),
        version_(receive().take_text()) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("onnxruntime {} ({})", version_,
                       options_.provider.empty() ? "CPU" : options_.provider);
  }

  ValuePtr put(DType dtype, std::span<const std::int64_t> dims, const DataSource& data) override {
    Packet reply = exchange(request(Call::put).add(dtype).add_list(dims));
    ValuePtr value = take_value(reply);
    data([this](std::string_view piece) { unless_lost([&] { process_.write(piece); }); });
    return value;
  }

  SessionPtr load(const SessionSource& source) override {
    Packet packet = request(Call::load);
    packet.add_text(source.bytes).add(source.is_optimized);
    for (const auto* names : {&source.inputs, &source.outputs}) {
      packet.add<std::uint64_t>(names->size());
      for (const std::string_view name : *names) packet.add_text(name);
    }
    return hold(Session{exchange(packet).take<std::uint64_t>()});
  }

  Values run(const Session& session, std::span<const ValuePtr> inputs) override {
    std::vector<std::uint64_t> ids;
    ids.reserve(inputs.size());
    for (const ValuePtr& input : inputs) ids.push_back(input->id);
    Packet reply = exchange(request(Call::run).add(session.id).add_list(ids));
    Values outputs(reply.take<std::uint64_t>());
    for (ValuePtr& output : outputs) output = take_value(reply);
    return outputs;
  }

  std::vector<double> read(const RuntimeValue& value, std::uint64_t most) override {
    return exchange(request(Call::read).add(value.id).add(most)).take_list<double>();
  }

  const Statistics& statistics(const RuntimeValue& value) override {
    if (!value.statistics)
      value.statistics = exchange(request(Call::summarize).add(value.id)).take<Statistics>();
    return *value.statistics;
  }

  Deviation deviation(const RuntimeValue& old_value, const RuntimeValue& new_value,
                      const Tolerance& tolerance, const RuntimeValue* parts) override {
    Packet packet = request(Call::measure);
    packet.add(old_value.id).add(new_value.id).add(tolerance).add(parts != nullptr);
    if (parts != nullptr) packet.add(parts->id);
    return exchange(packet).take<Deviation>();
  }

  void begin_run() override { started_ = Clock::now(); }
  void advance(double share) override { runs_done_ += share; }

 private:
  using Clock = std::chrono::steady_clock;

  void checkpoint() const {
    // How many runs a request needs shows only as they are made. Most need about this many.
    constexpr double usual_runs = 3;
    task_.checkpoint(runs_done_ / (runs_done_ + usual_runs));
    if (Clock::now() - started_ > options_.time_limit) {
      throw RuntimeLost(fmt::format("a run was stopped at the limit of {} s, which --timeout sets",
                                    options_.time_limit.count()));
    }
  }

  Packet request(Call call) {
    Packet packet;
    packet.add_list(std::exchange(unneeded_, {})).add(call);
    return packet;
  }

  Packet exchange(const Packet& packet) {
    checkpoint();
    unless_lost([&] { worker::send_packet(process_, packet); });
    return receive();
  }

  Packet receive() {
    Packet reply = unless_lost([&] { return worker::receive_packet(process_); });
    if (reply.take<worker::Outcome>() == worker::Outcome::refused)
      throw RuntimeRefusal(std::string(reply.take_text()));
    return reply;
  }

  /// The worker hears with the next request that it is no longer needed.
  template <class Held>
  std::shared_ptr<const Held> hold(Held held) {
    return {new Held(std::move(held)), [this](const Held* released) {
              unneeded_.push_back(released->id);
              delete released;
            }};
  }

  ValuePtr take_value(Packet& reply) {
    return hold(RuntimeValue{.id = reply.take<std::uint64_t>(),
                             .kind = reply.take<TypeKind>(),
                             .dtype = reply.take<DType>(),
                             .dims = reply.take_list<std::int64_t>()});
  }

  RuntimeOptions options_;
  Task task_;
  Clock::time_point started_ = Clock::now();
  double runs_done_ = 0;
  std::vector<std::uint64_t> unneeded_;
  Child process_;
  std::string version_;
};

}  // namespace

std::unique_ptr<Runtime> start_runtime(RuntimeOptions options, Task task) {
  if (options.provider == "CPU") options.provider.clear();
  if (options.library.empty()) options.library = installed_runtime();
  try {
    return std::make_unique<WorkerRuntime>(std::move(options), std::move(task));
  } catch (const RuntimeRefusal& refusal) {
    throw RuntimeLost(fmt::format("cannot start onnxruntime: {}", refusal.what()));
  }
}

}  // namespace graphlens
