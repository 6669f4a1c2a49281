#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"
#include "protocol/error.h"
#include "protocol/json.h"

// How core's types look on the wire, wherever they appear.
namespace graphlens {

struct Revision;

/// Null for the empty name.
Json name_json(Name name);
Json text_or_null(std::string_view text);
/// {"node", "nodeId", "op"}, each null for no node.
Json node_fields_json(const Index& index, NodeId node);
/// A number, an expression or null.
Json dim_json(const Dim& dim);
/// {"dtype", "shape"}, each null where unknown. For all but a dense tensor, also "type":
/// "sequence<float32[2]>".
Json type_json(const Type& type);
/// `type_json` with a "name".
Json value_json(Name name, const Type& type);
/// {"file", "line", "code", "module"}, as far as the exporter recorded them; null if it recorded none.
Json source_json(const Model& model, const Node& node);

/// The fields that a diagnostic and a note share.
Json located_json(const Analysis& analysis, const Anchor& at, const std::string& message,
                  bool with_excerpt = false);

Json diagnostics_json(const Analysis& analysis, std::span<const Diagnostic> diagnostics);
/// Given the revision that was analysed, it also carries the lines that the CLI shows for it.
Json diagnostic_json(const Analysis& analysis, const Diagnostic& diagnostic,
                     const Revision* excerpts_from = nullptr);

/// The `unreadable-model` of a revision that has no model, as a diagnostic and as an error.
Json unreadable_json(const Revision& revision, bool with_excerpt);
RpcError unreadable_error(const std::string& path, const Revision& revision);

/// The no-match error: "no WHAT is named 'TYPED'; did you mean …?", with the names as "nearest" in its data.
RpcError no_match(std::string_view what, std::string_view typed, std::span<const std::string_view> nearest);
/// The same, with the nearest names of the model's nodes and values.
RpcError no_match(std::string_view what, std::string_view typed, const Index& index);

}  // namespace graphlens
