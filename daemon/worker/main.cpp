// The process in which onnxruntime computes for one request of the daemon. It knows nothing of graphs.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "core/ir/elements.h"
#include "daemon/worker/onnxruntime.h"
#include "daemon/worker/wire.h"
#include "os/child.h"

namespace graphlens::worker {
namespace {

void send_refusal(const Parent& channel, const std::exception& error) {
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  send_packet(channel,
              Packet().add(Outcome::refused).add_text(lacks_memory ? "out of memory" : error.what()));
}

class Server {
 public:
  Server(const Parent& channel, const OnnxRuntime& runtime) : channel_(&channel), runtime_(&runtime) {}

  void answer(Packet request) {
    for (const std::uint64_t id : request.take_list<std::uint64_t>()) {
      values_.erase(id);
      sessions_.erase(id);
    }
    Packet reply;
    reply.add(Outcome::done);
    std::span<char> awaited;
    switch (request.take<Call>()) {
      case Call::put: awaited = put(request, reply); break;
      case Call::load: load(request, reply); break;
      case Call::run: run(request, reply); break;
      case Call::read: read(request, reply); break;
      case Call::summarize: reply.add(summarize(take_contents(request).tensors)); break;
      case Call::measure: measure(request, reply); break;
    }
    send_packet(*channel_, reply);
    receive(awaited);
  }

 private:
  struct Loaded {
    Owned session;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
  };

  /// A large tensor that the daemon has sent.
  struct Received {
    std::weak_ptr<void> tensor;
    RuntimeValue type;
    std::span<const char> data;
  };

  static std::vector<std::string> take_names(Packet& request) {
    std::vector<std::string> names(request.take<std::uint64_t>());
    for (std::string& name : names) name = request.take_text();
    return names;
  }

  Contents take_contents(Packet& request) const {
    Contents contents;
    runtime_->gather(values_.at(request.take<std::uint64_t>()).get(), contents);
    return contents;
  }

  void keep(Owned value, Packet& reply) {
    const RuntimeValue described = runtime_->describe(value.get());
    values_.emplace(++last_id_, std::move(value));
    reply.add(last_id_).add(described.kind).add(described.dtype).add_list(described.dims);
  }

  std::span<char> put(Packet& request, Packet& reply) {
    const auto dtype = request.take<DType>();
    Owned tensor = runtime_->allocate(dtype, request.take_list<std::int64_t>());
    const std::span<char> data = runtime_->data(tensor.get());
    keep(std::move(tensor), reply);
    return data;
  }

  /// Fills the newest value. Two models have most weights in common, so an equal tensor that is here already
  /// takes its place; `data` is not touched, and so takes no memory, until a byte differs from each of those.
  void receive(std::span<char> data) {
    constexpr std::size_t piece_size = 1 << 16;
    if (data.size() < piece_size) return channel_->read(data);
    std::shared_ptr<void>& value = values_.at(last_id_);
    const RuntimeValue type = runtime_->describe(value.get());
    std::erase_if(received_, [](const Received& each) { return each.tensor.expired(); });
    std::vector<const Received*> candidates;
    for (const Received& each : received_) {
      if (each.type.dtype == type.dtype && each.type.dims == type.dims) candidates.push_back(&each);
    }
    std::size_t done = 0;
    for (std::string piece; !candidates.empty() && done < data.size(); done += piece.size()) {
      piece.resize(std::min(piece_size, data.size() - done));
      channel_->read(piece);
      const std::span<const char> so_far = candidates.front()->data.first(done);
      std::erase_if(candidates, [&](const Received* candidate) {
        return piece != std::string_view(candidate->data.subspan(done, piece.size()));
      });
      if (candidates.empty()) std::ranges::copy(piece, std::ranges::copy(so_far, data.begin()).out);
    }
    if (!candidates.empty()) {
      value = candidates.front()->tensor.lock();
      return;
    }
    channel_->read(data.subspan(done));
    received_.push_back({value, type, data});
  }

  void load(Packet& request, Packet& reply) {
    const std::string_view model = request.take_text();
    Owned session = runtime_->load(model, request.take<bool>());
    sessions_.emplace(++last_id_, Loaded{std::move(session), take_names(request), take_names(request)});
    reply.add(last_id_);
  }

  void run(Packet& request, Packet& reply) {
    const Loaded& loaded = sessions_.at(request.take<std::uint64_t>());
    std::vector<void*> inputs;
    for (const std::uint64_t id : request.take_list<std::uint64_t>()) inputs.push_back(values_.at(id).get());
    reply.add<std::uint64_t>(loaded.outputs.size());
    for (Owned& output : runtime_->run(loaded.session.get(), loaded.inputs, inputs, loaded.outputs))
      keep(std::move(output), reply);
  }

  void read(Packet& request, Packet& reply) const {
    const Contents contents = take_contents(request);
    const auto most = request.take<std::uint64_t>();
    std::vector<double> elements;
    for (const TensorData& tensor : contents.tensors) {
      for (std::size_t i = 0; i < tensor.count && elements.size() < most; ++i)
        elements.push_back(real_at(tensor.raw, tensor.dtype, i));
    }
    reply.add_list(elements);
  }

  void measure(Packet& request, Packet& reply) const {
    const Contents was = take_contents(request);
    const Contents now = take_contents(request);
    const auto tolerance = request.take<Tolerance>();
    Deviation deviation = measure_deviation(was.tensors, now.tensors, tolerance);
    if (request.take<bool>() && deviation.squared_error > 0) {
      deviation.part_error = measure_part_error(was.tensors.front(), now.tensors.front(), tolerance,
                                                take_contents(request).tensors.front().raw);
    }
    reply.add(deviation);
  }

  const Parent* channel_;
  const OnnxRuntime* runtime_;
  std::unordered_map<std::uint64_t, std::shared_ptr<void>> values_;
  std::vector<Received> received_;
  std::unordered_map<std::uint64_t, Loaded> sessions_;
  std::uint64_t last_id_ = 0;
};

[[noreturn]] void serve(const Parent& channel, const std::string& library, const std::string& provider) {
  // Large tensors come and go in every size. On the heap, they would leave it mostly holes.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 17);
  // The library reads this as it is loaded.
  ::setenv("ORT_DISABLE_TELEMETRY", "1", 1);

  const OnnxRuntime runtime(library, provider);
  send_packet(channel, Packet().add(Outcome::done).add_text(runtime.version()));
  Server server(channel, runtime);
  while (true) {
    Packet request = receive_packet(channel);
    try {
      server.answer(std::move(request));
    } catch (const std::exception& error) {
      send_refusal(channel, error);
    }
  }
}

}  // namespace
}  // namespace graphlens::worker

/// The arguments are the library's path and the provider's name.
int main(int argc, char** argv) {
  const graphlens::Parent channel;
  try {
    if (argc == 3) graphlens::worker::serve(channel, argv[1], argv[2]);
  } catch (const std::exception& error) {
    graphlens::worker::send_refusal(channel, error);
  }
  return EXIT_FAILURE;
}
