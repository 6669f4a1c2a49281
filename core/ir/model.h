#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/byte_source.h"
#include "core/ir/external_file.h"
#include "core/ir/graph.h"
#include "core/ir/source_map.h"
#include "core/ir/store.h"

namespace graphlens {

class Dialect;

/// Everything in a model but the memory behind it.
struct ModelContents {
  /// What the ops and the wiring of this model's format mean.
  const Dialect* dialect = nullptr;
  Graph main;
  std::vector<Function> functions;
  std::vector<OpsetImport> opsets;
  /// The version of the format itself; 0 if the file states none.
  std::int64_t ir_version = 0;
  Name producer;
  Name producer_version;
  /// The model's own fields, without its graph and functions. See `Node::encoded`.
  std::string_view encoded;

  std::vector<ModelSignature> signatures;
  /// Which of its format's kinds of file it was read from, if there are several. A literal.
  std::string_view container;
  /// What else the header says that a user may want to know. The texts lie in the store.
  std::vector<Property> properties;
  /// Whatever its frontend wants to keep for its own checks and its writer. Forks share it.
  std::shared_ptr<const void> frontend_data;

  /// The file that it was read from.
  std::string path;
  /// The bytes that `payloads` lie in.
  std::shared_ptr<const ByteSource> source;
  IdVector<PayloadId, ByteRange> payloads;
  /// One for each location that a tensor names, as found when the model was read; sorted by location.
  std::vector<ExternalFile> external_files;

  /// The store's size after the last read that reused nothing; the measure of how much garbage has built up.
  std::size_t fresh_store_bytes = 0;
  /// How many graphs follow the main one in the file, as alternatives to it that are not read.
  std::size_t unread_graphs = 0;

  /// Only for text files.
  std::shared_ptr<const SourceMap> source_map;
  /// What a parser of text stepped over; the model is then what could be made out around it.
  std::vector<SyntaxError> syntax_errors;
};

/// One revision of a model. It is immutable once shared.
struct Model : ModelContents {
  Store store;

  /// A copy to edit. It shares every record with this model, and has no source map.
  [[nodiscard]] Model fork() const;
  [[nodiscard]] const ExternalFile* external_file(Name location) const;
  [[nodiscard]] std::size_t bytes() const;
};

using ModelPtr = std::shared_ptr<const Model>;

}  // namespace graphlens
