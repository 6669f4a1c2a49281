#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/diagnostics/check.h"
#include "core/index/labels.h"
#include "core/ir/elements.h"

namespace graphlens {
namespace {

struct Flaw {
  Code code;
  /// The end of a sentence about the tensor.
  std::string message;
  /// Set where a file of weights is at fault as a whole: its tensors then share one diagnostic.
  Name location;
  std::string_view help;
};

std::string type_text(const Tensor& tensor) {
  return fmt::format("{}[{}]", tensor.dtype, fmt::join(tensor.dims, ", "));
}

std::optional<Flaw> external_flaw(const Model& model, const Tensor& tensor) {
  const ExternalData& data = *tensor.external;
  const ExternalFile* file = model.external_file(data.location);
  const auto in_file = [&](std::string_view problem, std::string_view help) {
    return Flaw{Code::external_data, fmt::format("has its data in '{}', which {}", data.location, problem),
                data.location, help};
  };
  switch (file != nullptr ? file->status : ExternalFile::Status::missing) {
    case ExternalFile::Status::found: break;
    case ExternalFile::Status::missing:
      return in_file("does not exist",
                     "The location is relative to the model's folder. Keep the two files together.");
    case ExternalFile::Status::not_regular: return in_file("is not a regular file", "");
    case ExternalFile::Status::outside_folder:
      return in_file(
          "lies outside the model's folder",
          "Runtimes refuse such a path. Save the weights beside the model, under a relative name.");
  }
  const auto size = raw_size(tensor);
  if (!size || file == nullptr) return std::nullopt;
  if (data.length.value_or(*size) != *size) {
    return Flaw{Code::external_data, fmt::format("is {}, which takes {} bytes, but its external length is {}",
                                                 type_text(tensor), *size, *data.length)};
  }
  if (data.offset > file->stamp.size || *size > file->stamp.size - data.offset) {
    return in_file(
        fmt::format("has only {} bytes; it needs {} from byte {}", file->stamp.size, *size, data.offset),
        "The file is cut off, belongs to another export, or is a Git LFS pointer.");
  }
  return std::nullopt;
}

std::optional<Flaw> size_flaw(const Model& model, const Tensor& tensor, std::int64_t count) {
  const auto size = raw_size(tensor);
  if (tensor.dtype == DType::string) {
    if (std::cmp_equal(tensor.strings.size(), count) ||
        (tensor.repeats_last && std::cmp_less(tensor.strings.size(), count)))
      return std::nullopt;
    return Flaw{Code::tensor_size,
                fmt::format("is {}, but holds {} strings", type_text(tensor), tensor.strings.size())};
  }
  if (bits_of(tensor.dtype) == 0) return std::nullopt;
  if (!size) return Flaw{Code::tensor_size, fmt::format("is {}, whose size overflows", type_text(tensor))};
  const std::uint64_t stored =
      tensor.place == DataPlace::memory ? tensor.bytes.size() : model.payloads[tensor.payload].size;
  const std::uint64_t unit = std::max(1U, bits_of(tensor.dtype) / 8);
  if (tensor.encoding == DataEncoding::varint) {
    // Counting them would mean reading them; each takes 1 to 10 bytes.
    if ((stored >= *size / unit || tensor.repeats_last) && stored / 10 <= *size / unit) return std::nullopt;
    return Flaw{Code::tensor_size, fmt::format("is {}, but its {} bytes cannot encode that many elements",
                                               type_text(tensor), stored)};
  }
  if (stored == *size || (tensor.repeats_last && stored < *size)) return std::nullopt;
  return Flaw{Code::tensor_size,
              fmt::format("is {}, which takes {} bytes, but holds {}", type_text(tensor), *size, stored)};
}

std::optional<Flaw> flaw_of(const Model& model, const Tensor& tensor);

std::optional<Flaw> sparse_flaw(const Model& model, const Tensor& tensor, std::int64_t dense_count) {
  const auto [values, indices] = *tensor.sparse;
  if (auto flaw = flaw_of(model, *values)) return flaw;
  if (values->dims.size() != 1)
    return Flaw{Code::invalid_shape,
                fmt::format("is sparse, but its values are {}, not a list", type_text(*values))};
  const std::int64_t count = values->dims.front();
  if (indices == nullptr)
    return count == 0 ? std::nullopt
                      : std::optional(Flaw{Code::tensor_size, "is sparse, but has no indices"});
  if (auto flaw = flaw_of(model, *indices)) return flaw;
  if (!is_signed_integer(indices->dtype))
    return Flaw{Code::invalid_dtype, fmt::format("is sparse, but its indices are {}", indices->dtype)};

  const bool is_linear = indices->dims.size() == 1;
  const bool has_coordinates = indices->dims.size() == 2 && indices->dims[1] == std::ssize(tensor.dims);
  if ((!is_linear && !has_coordinates) || indices->dims[0] != count) {
    return Flaw{Code::invalid_shape,
                fmt::format("is sparse with {} values, but its indices are {}", count, type_text(*indices))};
  }
  if (!has_raw_data_in_memory(*indices)) return std::nullopt;
  for (std::size_t i = 0; std::cmp_less(i, element_count(indices->dims).value_or(0)); ++i) {
    const std::int64_t index = integer_at(indices->bytes, indices->dtype, i);
    if (index >= 0 && index < (is_linear ? dense_count : tensor.dims[i % tensor.dims.size()])) continue;
    return Flaw{Code::invalid_shape,
                fmt::format("is sparse, and its index {} lies outside {}", index, type_text(tensor))};
  }
  return std::nullopt;
}

std::optional<Flaw> flaw_of(const Model& model, const Tensor& tensor) {
  if (tensor.place == DataPlace::absent) return std::nullopt;
  const bool is_external = tensor.place == DataPlace::external_file;
  if (tensor.dtype == DType::unknown && tensor.sparse == nullptr)
    return Flaw{Code::invalid_dtype, std::string(tensor.flaw)};
  if (!tensor.flaw.empty())
    return Flaw{is_external ? Code::external_data : Code::tensor_size, std::string(tensor.flaw)};
  const auto count = element_count(tensor.dims);
  if (!count) {
    const bool is_negative = std::ranges::any_of(tensor.dims, [](std::int64_t dim) { return dim < 0; });
    return Flaw{
        is_negative ? Code::invalid_shape : Code::tensor_size,
        fmt::format("is {}, {}", type_text(tensor),
                    is_negative ? "but a stored tensor has no negative size" : "whose size overflows")};
  }
  if (tensor.sparse != nullptr) return sparse_flaw(model, tensor, *count);
  return is_external ? external_flaw(model, tensor) : size_flaw(model, tensor, *count);
}

class Reporter {
 public:
  explicit Reporter(std::vector<Diagnostic>& found) : found_(found) {}

  void report(const Flaw& flaw, const Anchor& at, const std::string& subject) {
    if (!flaw.location.empty()) {
      const auto [entry, is_first] = by_file_.try_emplace(flaw.location.id(), found_.size(), 0);
      if (!is_first) {
        ++entry->second.second;
        return;
      }
    }
    found_.push_back({.code = flaw.code,
                      .at = at,
                      .message = fmt::format("{} {}", subject, flaw.message),
                      .help = std::string(flaw.help)});
  }

  void add_counts() {
    for (const auto& [file, first_and_others] : by_file_) {
      const auto [first, others] = first_and_others;
      if (others > 0) found_[first].message += fmt::format(" ({} tensors are affected)", others + 1);
    }
  }

 private:
  std::vector<Diagnostic>& found_;
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> by_file_;
};

void check_attributes(const Index& index, NodeId node, Reporter& reporter) {
  const Node& record = index[node];
  for (std::size_t slot = 0; slot < record.attributes.size(); ++slot) {
    for (const Tensor* tensor : record.attributes[slot].tensors()) {
      const auto flaw = flaw_of(index.model(), *tensor);
      if (!flaw) continue;
      Anchor at = at_node(index, node, Part::attribute, slot);
      if (!record.outputs.empty()) at.value = record.outputs.front();
      reporter.report(*flaw, at,
                      fmt::format("attribute '{}' of {}", record.attributes[slot].name, describe(record)));
    }
  }
}

void check_tensors(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  Reporter reporter(found);
  for (const GraphId graph : index.graphs()) {
    std::uint32_t slot = 0;
    for (const Tensor* tensor : index[graph].graph->initializers) {
      if (const auto flaw = flaw_of(index.model(), *tensor)) {
        reporter.report(*flaw,
                        {.part = Part::initializer, .graph = graph, .slot = slot, .value = tensor->name},
                        fmt::format("initializer '{}'", tensor->name));
      }
      ++slot;
    }
    for (const NodeId node : index[graph].nodes) check_attributes(index, node, reporter);
  }
  reporter.add_counts();
}

bool keeps_tensors_sound(const PatchedModel& patched) {
  const Model& model = patched.now.model();
  const Model& before = patched.before.model();
  const auto is_sound = [&](const Tensor* tensor) { return !flaw_of(model, *tensor); };
  const auto has_sound_attributes = [&](NodeId node) {
    return std::ranges::all_of(patched.now[node].attributes, [&](const Attribute& attribute) {
      return std::ranges::all_of(attribute.tensors(), is_sound);
    });
  };
  // A record stays the same when only its payload or its data file is cut short.
  const auto has_same_size = [&](PayloadId id) {
    return id.index() < model.payloads.size() && model.payloads[id].size == before.payloads[id].size;
  };
  return model.external_files == before.external_files &&
         std::ranges::all_of(before.payloads.ids(), has_same_size) &&
         std::ranges::all_of(patched.patch.nodes, has_sound_attributes) &&
         std::ranges::all_of(patched.patch.initializers, is_sound,
                             [&](ValueId value) { return patched.now[value].initializer; });
}

}  // namespace

// One pass over the tensors finds all four codes.
constexpr Check checks::external_data{
    .summary = "A tensor's data file cannot be used.",
    .meaning =
        "A large model keeps its weights in other files, which it names relative to its own folder. "
        "Such a file is missing, is too short for the stated offset and length, or lies outside the "
        "model's folder. Files outside the folder are never opened.",
    .example = R"(
main (float[2] x) => (float[2] y)
<float[2] scale = ["location": "lost.bin"]>
{
  y = Mul(x, scale)
}
)",
    .fault = R"(["location": "lost.bin"])",
    .mend = "{0.5, 2}",
    .cure =
        "Copy the data files along with the model, and keep their names. To rename or move them, load "
        "the model and save it again.",
    .run = check_tensors,
    .stays_clean = keeps_tensors_sound};

constexpr Check checks::tensor_size{
    .summary = "A tensor holds more or less data than its shape and dtype need.",
    .meaning =
        "The number of values, or of raw bytes, in an initializer or a tensor attribute must follow "
        "from its dimensions and dtype. Commonly one of these was changed and the data was not, as "
        "when float32 bytes are labelled float16.",
    .example = R"(
main (float[4] x) => (float[4] y)
<float[4] bias = {1, 2, 3}>
{
  y = Add(x, bias)
}
)",
    .fault = "{1, 2, 3}",
    .mend = "{1, 2, 3, 4}",
    .cure =
        "Build the tensor with `onnx.numpy_helper.from_array`, which sets the data, the dimensions and "
        "the dtype together.",
    .needs_whole_model = true};

constexpr Check checks::invalid_dtype{
    .summary = "A tensor or a value has no dtype, or one that does not exist.",
    .meaning =
        "Initializers, and the inputs and outputs of the main graph, must state a dtype that ONNX "
        "defines. This code is for a dtype that is absent or undefined; a real dtype in the wrong "
        "place is a `type-mismatch`.",
    .example = R"(
main (x) => (float[4] y) {
  y = Relu(x)
}
)",
    .fault = "(x) =>",
    .mend = "(float[4] x) =>",
    .cure =
        "State the dtype. Where a script builds the declaration, look for a `TensorProto.UNDEFINED` or "
        "a 0 that was copied from a value of unknown type.",
    .needs_whole_model = true};

constexpr Check checks::invalid_shape{
    .summary = "A shape is wrong by itself.",
    .meaning =
        "No tensor can have this shape, whatever it is combined with: a weight has a negative "
        "dimension, say, or a Reshape leaves two dimensions free. Shapes that disagree with each "
        "other are a `shape-mismatch`.",
    .example = R"(
main (float[N, 3, 4] x) => (float[N, 12] y)
<int64[2] shape = {-1, -1}>
{
  y = Reshape(x, shape)
}
)",
    .fault = "{-1, -1}",
    .mend = "{0, -1}",
    .cure =
        "Correct the shape. A Reshape may have one -1; a 0 there copies the input's dimension, which "
        "suits a dynamic batch."};

}  // namespace graphlens
