#include "daemon/workspace/revision.h"

#include <algorithm>
#include <utility>

#include "core/io/external_file.h"
#include "core/ops/dialect.h"
#include "core/support/limit_error.h"
#include "core/support/limits.h"
#include "daemon/workspace/formats.h"
#include "frontends/foreign/foreign.h"

namespace graphlens {
namespace {

FileStamp without_status_time(FileStamp stamp) {
  stamp.changed_ns = 0;
  return stamp;
}

template <class Record>
bool same_records(const std::vector<const Record*>& a, const std::vector<const Record*>& b) {
  return std::ranges::equal(a, b, [](const Record* x, const Record* y) {
    return x == y || (!x->encoded.empty() && x->encoded == y->encoded);
  });
}

bool same_graph(const Graph& a, const Graph& b) {
  return a.name.text() == b.name.text() && a.encoded == b.encoded && same_records(a.nodes, b.nodes) &&
         same_records(a.inputs, b.inputs) && same_records(a.outputs, b.outputs) &&
         same_records(a.declarations, b.declarations) && same_records(a.initializers, b.initializers) &&
         std::ranges::equal(a.annotations, b.annotations, {}, &QuantizationAnnotation::encoded,
                            &QuantizationAnnotation::encoded);
}

bool same_model(const Model& a, const Model& b) {
  const auto same_function = [](const Function& x, const Function& y) {
    return x.encoded == y.encoded && same_graph(*x.body, *y.body);
  };
  const auto same_file = [](const ExternalFile& x, const ExternalFile& y) {
    return x.status == y.status && without_status_time(x.stamp) == without_status_time(y.stamp);
  };
  const auto same_error = [](const SyntaxError& x, const SyntaxError& y) {
    return x.message == y.message && x.where == y.where;
  };
  return a.encoded == b.encoded && same_graph(a.main, b.main) &&
         std::ranges::equal(a.functions, b.functions, same_function) &&
         std::ranges::equal(a.external_files, b.external_files, same_file) &&
         std::ranges::equal(a.syntax_errors, b.syntax_errors, same_error);
}

std::expected<ReadResult, ReadError> read_within_limits(const Frontend& frontend, ReadRequest request) {
  try {
    auto result = frontend.read(request);
    if (!result || result->model->store.node_count() <= limits::nodes) return result;
    // Only a read that takes no node over counts them all.
    request.previous = nullptr;
    return frontend.read(request);
  } catch (const LimitError& error) {
    return std::unexpected(ReadError{.message = error.what()});
  }
}

}  // namespace

Revision read_revision(const std::string& path, const Model* previous, const Task& task) {
  // In this order, a save in between leaves the stamp out of date, which only costs another read.
  const FileStamp stamp = stamp_of(path).value_or(FileStamp());
  Revision revision = read_source(path, file_source(path), previous, task);
  revision.stamp = stamp;
  return revision;
}

Revision read_source(const std::string& path, std::shared_ptr<const ByteSource> source, const Model* previous,
                     const Task& task) {
  Revision revision{.source = std::move(source)};
  const std::string head = read_head(*revision.source);
  const Frontend* frontend = frontend_for_content(head);
  if (frontend == nullptr) {
    if (const Frontend* named = frontend_for_extension(path)) revision.format = named->dialect().name();
    revision.error =
        describe_foreign(head, revision.source->size())
            .value_or(ReadError{.message = "the file is not a model in a format that graphlens reads"});
    return revision;
  }

  revision.format = frontend->dialect().name();
  if (previous != nullptr && previous->dialect != &frontend->dialect()) previous = nullptr;
  auto result = read_within_limits(
      *frontend, {.path = path, .source = revision.source, .previous = previous, .task = task});
  if (result) {
    revision.model = std::move(result->model);
    revision.parsed_nodes = result->parsed_nodes;
  } else {
    revision.error = std::move(result.error());
  }
  // Opening throws if a save has overtaken us, in which case what was read may be a mix of two.
  std::ignore = revision.source->open();
  return revision;
}

bool are_one_save(const Revision& a, const Revision& b) {
  if (without_status_time(a.stamp) != without_status_time(b.stamp)) return false;
  if (a.model && b.model) return same_model(*a.model, *b.model);
  return !a.model && !b.model && a.error.message == b.error.message && a.error.where == b.error.where;
}

bool has_current_external_files(const Model& model) {
  return std::ranges::all_of(model.external_files, [&](const ExternalFile& file) {
    return locate_external_file(model.path, file.location) == file;
  });
}

}  // namespace graphlens
