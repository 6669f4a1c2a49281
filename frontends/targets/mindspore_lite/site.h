#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/passes/pass.h"
#include "core/passes/rewriter.h"
#include "frontends/onnx/passes/support/op.h"
#include "frontends/targets/mindspore_lite/domains.h"

namespace graphlens::onnx::lite {

using passes::Array;
using passes::Integers;
using passes::NearMiss;
using passes::OpNames;

/// Whether it is ONNX's op or its twin.
bool is_onnx(const Node& node, OpNames ops);
bool is_own(const Node& node, std::string_view op);
/// Whether it has one of these names, whatever its domain, and is no result of the import.
bool is_named(const Node& node, OpNames ops);
bool is_control_flow(const Node& node);
/// Whether the converter reads the graph: the main one, and those that If and Loop lead to.
bool is_imported(const Index& index, GraphId graph);
/// Whether the model has any of these words at all. It lets a pass stop before it costs an analysis.
bool mentions(const Model& model, OpNames ops);

std::string_view text_of(const Node& node, std::string_view attribute, std::string_view otherwise);
std::span<const std::int64_t> integers_of(const Node& node, std::string_view attribute);
float real_of(const Node& node, std::string_view attribute, float otherwise);

/// Puts the draft in one of our domains, and imports that.
NodeDraft& move_to(Rewriter& rewriter, NodeDraft& draft, std::string_view domain);
/// Makes every node that reads the value read `name`.
void redirect(Rewriter& rewriter, ValueId value, Name name);

/// A node that is being rewritten. What it adds goes before the node, and means the same in every opset that
/// has the op. Integer constants are int32, as the converter's are.
class Site {
 public:
  Site(Rewriter& rewriter, NodeId id) : rewriter_(&rewriter), id_(id) {}

  [[nodiscard]] Rewriter& rewriter() const { return *rewriter_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] const Node& node() const { return rewriter_->index()[id_]; }
  [[nodiscard]] GraphId graph() const { return rewriter_->index().graph_of(id_); }
  /// Of the default domain.
  [[nodiscard]] std::int64_t opset() const;
  /// The node's name, or else its first output's.
  [[nodiscard]] Name stem() const { return node().name.empty() ? node().outputs.front() : node().name; }

  [[nodiscard]] ValueId input(std::size_t slot) const { return rewriter_->input(id_, slot); }
  [[nodiscard]] Name name(std::size_t slot) const { return rewriter_->name_of(input(slot)); }
  [[nodiscard]] const Type& type(std::size_t slot) const { return rewriter_->type(input(slot)); }
  [[nodiscard]] const Tensor* constant(std::size_t slot) const { return rewriter_->constant(input(slot)); }
  [[nodiscard]] ValueId output() const { return rewriter_->output(id_); }

  // Each throws `NearMiss`.
  [[nodiscard]] Array read(std::size_t slot, std::string_view role) const;
  void require_inputs(std::size_t least, std::size_t most) const;
  void require_opset(std::int64_t least) const;

  [[nodiscard]] Name add_constant(std::string_view role, const Array& array) const;
  [[nodiscard]] Name add_scalar(std::string_view role, DType dtype, double value) const;
  /// Values past int32 saturate.
  [[nodiscard]] Name add_list(std::string_view role, const Integers& values) const;

  [[nodiscard]] NodeDraft& add(std::string_view op, std::vector<Name> inputs,
                               std::string_view domain = {}) const;
  [[nodiscard]] NodeDraft& cast(Name x, DType to) const;
  [[nodiscard]] NodeDraft& concat(std::vector<Name> parts, std::int64_t axis) const;
  [[nodiscard]] NodeDraft& gather(Name x, Name indices, std::int64_t axis) const;
  [[nodiscard]] NodeDraft& reshape(Name x, const Integers& shape) const;
  [[nodiscard]] NodeDraft& transpose(Name x, const Integers& perm) const;

  /// Removes the node; `last` takes its name and its outputs.
  void end_with(NodeDraft& last) const;
  /// Makes the node one of our own ops, with its attributes but for those `dropped`.
  void become(std::string_view op, std::vector<Name> inputs, OpNames dropped = {}) const;

 private:
  Rewriter* rewriter_;
  NodeId id_;
};

/// The nodes of imported graphs that the passes may change. Unlike `Rewriter::nodes`, they include ops that
/// ONNX does not know.
std::vector<NodeId> rewritable_nodes(const Rewriter& rewriter);
/// Calls `rewrite` with each of those that `is_named` so and has an output. A `NearMiss` becomes a skip.
void for_each_site(Rewriter& rewriter, OpNames ops, const std::function<void(const Site&)>& rewrite);

/// Each element as the narrower dtype, saturated.
Array narrowed(const Array& wide, DType to);

}  // namespace graphlens::onnx::lite
