#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/ir/model.h"
#include "frontends/ge/reader/record_parser.h"
#include "frontends/protobuf/message.h"

namespace graphlens::ge {

/// Makes the wire format of a model. What the IR holds is written from the IR, and the rest of each record
/// that was read is carried over.
class Encoder {
 public:
  /// Gives the path of a file that is to hold a constant's data.
  using MoveOut = std::function<std::string(const Tensor&)>;

  /// With `move_out`, the data of large constants is left out.
  explicit Encoder(const Model& model, MoveOut move_out = {})
      : model_(model), move_out_(std::move(move_out)) {}

  /// Each `ByteRange` in it stands for a tensor's data, which `tensor_of` gives.
  proto::WireMessage encode_model();
  [[nodiscard]] const Tensor& tensor_of(ByteRange piece) const { return *streamed_[piece.offset]; }

 private:
  struct NamedGraph {
    const Graph* graph;
    std::string name;
  };

  std::string claim_name(std::string_view wanted);
  proto::WireMessage encode_graph(const NamedGraph& named);
  /// Adds the node's subgraphs to `pending_`.
  std::vector<std::string> name_subgraphs(const Node& node);

  /// With `pads_ports`, each input and output gets a descriptor, as GE needs.
  proto::WireMessage encode_op(const Node& node, bool pads_ports);
  void add_op_attributes(proto::WireMessage& fields, const Node& node);
  void add_attributes(proto::WireMessage& message, std::uint32_t number,
                      std::span<const Attribute> attributes);
  proto::WireMessage encode_descriptor(const Declaration& port);
  proto::WireMessage encode_tensor(const Tensor& tensor, bool with_data);
  void add_data(proto::WireMessage& fields, const Tensor& tensor);

  const Model& model_;
  MoveOut move_out_;
  std::vector<const Tensor*> streamed_;
  std::vector<NamedGraph> pending_;
  std::unordered_set<std::string> graph_names_;
  std::size_t renamed_graphs_ = 0;
  /// For reading a descriptor again, to see what has been changed.
  Model scratch_;
  RecordParser parser_{scratch_};
};

/// Hands over the bytes of a range that `Encoder` made for the tensor.
void stream_data(const Model& model, const Tensor& tensor, const Task& task, const proto::Sink& sink);

}  // namespace graphlens::ge
