#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/passes/node_draft.h"
#include "core/run/program.h"

namespace graphlens::onnx {

/// The runtime will not load a node, whatever its inputs hold.
class NodeRefusal : public RuntimeRefusal {
 public:
  using RuntimeRefusal::RuntimeRefusal;
};

/// Has the runtime compute a model's nodes one at a time. Each becomes a model of its own, whose inputs are
/// all that it reads, weights too; so nodes that differ only in what they read share a session.
///
/// The runtime is given no path: all data is read here, under the rules for external data.
class NodeRunner {
 public:
  NodeRunner(const Analysis& analysis, Runtime& runtime);

  [[nodiscard]] Store& store() { return scratch_.store; }

  /// `inputs` are the record's, null where absent, and then the node's captures.
  Values compute(NodeId node, const Node& record, std::span<const ValuePtr> inputs);
  /// An op of the default domain that the model need not have; the draft gives its name and attributes.
  ValuePtr compute(NodeDraft draft, std::int64_t opset, std::span<const ValuePtr> inputs);

  /// A tensor of the model. The runtime keeps it, while there is room.
  ValuePtr weight(const Tensor& tensor);
  ValuePtr upload(const Tensor& tensor);

  /// The record with its external data in memory; and, given the attributes of a call, with those in the
  /// place of its references.
  const Node* resolved(const Node& node, const std::vector<Attribute>* arguments = nullptr);

  /// Loads the whole model, and runs it if there are inputs.
  void run_whole(const InputValues* inputs);

 private:
  using Arguments = const std::vector<Attribute>*;

  const Tensor* resolved(const Tensor* tensor);
  Graph resolved(Graph graph, Arguments arguments);
  const std::vector<Function>& resolved_functions();
  const Declaration* declared(Name name, const Type& type);
  [[nodiscard]] std::vector<OpsetImport> opsets_at(NodeId node) const;
  SessionPtr load(NodeId node, const Node& record, std::span<const ValuePtr> inputs);
  /// Loads `scratch_`, whose main graph has been set.
  SessionPtr load_scratch();
  [[nodiscard]] std::string encoded_scratch() const;
  Name port_name(std::string_view side, std::size_t slot);

  const Analysis* analysis_;
  Runtime* runtime_;
  /// Its graph and header are set anew for each session.
  Model scratch_;
  std::optional<std::vector<Function>> functions_;
  std::unordered_map<std::string, SessionPtr> by_bytes_;
  /// By the record and the dtypes of its inputs.
  std::map<std::pair<const Node*, std::string>, SessionPtr> by_record_;
  std::unordered_map<const Tensor*, ValuePtr> weights_;
  std::uint64_t weight_bytes_ = 0;
};

/// A message of onnxruntime's without the places in its own source, and with the record's names for its
/// ports.
std::string plain_reason(std::string_view message, const Node* record = nullptr);

}  // namespace graphlens::onnx
