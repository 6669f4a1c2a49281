#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ops/context.h"

/// MindSpore Lite's import of an ONNX model: its rewrites, the ops that they make, and where it goes wrong.
namespace graphlens::onnx::lite {

/// Ops that ONNX lacks, under MindSpore's names. It has one version.
constexpr std::string_view own_domain = "graphlens.lite";
/// A twin of each ONNX op, at ONNX's versions. It has int32 wherever the op has int64 alone, and takes
/// `format`.
constexpr std::string_view twin_domain = "graphlens.lite.onnx";

/// Null for any other op or domain. Thread-safe.
const OpSchema* find_op(std::string_view domain, std::string_view op, std::int64_t version);

/// Whether the port takes int64 and not int32.
bool needs_int64(const OpSchema& schema, const Port* port);
/// Whether input 1 of the op is a filter, which moves to NHWC with the image.
bool has_filter(std::string_view op);

// What the two domains' rules share.

using Rule = std::function<void(OpContext&)>;

const OpSchema* find_own_op(std::string_view op);
void if_rule(OpContext& op);
void while_rule(OpContext& op);

/// Lets a rule for NCHW serve a node whose `format` is NHWC.
Rule in_either_format(Rule rule);
/// Infers the node as that standard op would be on these inputs, which it may give as int32 for int64.
void infer_as(OpContext& op, std::string_view standard, std::int64_t version, std::vector<FactPtr> inputs,
              std::span<const Attribute> attributes);

}  // namespace graphlens::onnx::lite
