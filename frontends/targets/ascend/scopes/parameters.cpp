#include "frontends/targets/ascend/scopes/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/io/weights.h"
#include "core/ir/elements.h"
#include "frontends/targets/ascend/ge_nodes.h"
#include "frontends/tensorflow/reader/stored_form.h"

namespace graphlens::ascend {
namespace {

/// Of a constant that a number is taken from.
constexpr std::int64_t most_parameter_elements = 1 << 20;

const Tensor& constant_tensor(Rewriter& rewriter, ValueId value) {
  const Index& index = rewriter.index();
  const Tensor* tensor = rewriter.constant(value);
  if (tensor != nullptr && tensor->place != DataPlace::absent) return *tensor;
  const NodeId producer = index[value].producer;
  if (producer && (index[producer].op == "Const" || index[producer].op == "Constant"))
    throw Misfit(fmt::format("the file does not hold the value of '{}'", index[value].name), false);
  throw Misfit(fmt::format("its parameter '{}' is not a constant", index[value].name));
}

/// Whether a list of values of that dtype lies in the field that GE reads.
bool is_in_field(DType dtype, Parameter::Kind kind) {
  using enum DType;
  if (kind == Parameter::Kind::real) return dtype == float32;
  if (kind == Parameter::Kind::half) return dtype == float16 || dtype == bfloat16;
  return std::ranges::contains(std::array{int8, int16, int32, uint8, uint16}, dtype);
}

/// Nothing where GE's parser fails.
std::optional<double> reading_of_ge(const Model& model, const Tensor& tensor, const Parameter& parameter) {
  const tensorflow::StoredForm form = tensorflow::stored_form(model, tensor);
  const std::string raw = read_weights(model, tensor);
  const bool is_half = parameter.kind == Parameter::Kind::half;
  if (form.is_content) {
    if (is_half || parameter.index >= raw.size() / sizeof(std::int32_t)) return std::nullopt;
    return real_at(raw, parameter.kind == Parameter::Kind::real ? DType::float32 : DType::int32,
                   parameter.index);
  }
  if (!is_in_field(tensor.dtype, parameter.kind) ||
      (form.list_length && parameter.index >= *form.list_length))
    return std::nullopt;
  return real_at(raw, is_half ? DType::float16 : tensor.dtype, parameter.index);
}

void set_literal(NodeDraft& holder, const std::string& name, const Entry& value) {
  switch (value.kind) {
    case Entry::Kind::boolean: holder.set_flag(name, value.boolean()); break;
    case Entry::Kind::integer: holder.set_integer(name, value.number); break;
    case Entry::Kind::real: holder.set_real(name, static_cast<float>(value.real)); break;
    default: holder.set_string(name, value.text);
  }
}

void set_from_constant(Rewriter& rewriter, Fusion& fusion, const Parameter& parameter, NodeDraft& holder) {
  const Index& index = rewriter.index();
  const NodeId node = find_inner(index, fusion, parameter.from.node);
  ValueId constant = parameter.from.port ? rewriter.input(node, *parameter.from.port) : ValueId();
  if (!parameter.from.port && !index.outputs(node).empty()) constant = index.outputs(node)[0];
  if (!constant)
    throw Misfit(
        fmt::format("its node '{}' has no port to read '{}' from", index[node].name, parameter.name));
  if (parameter.kind == Parameter::Kind::weight) {
    holder.set_tensor(parameter.name, constant_tensor(rewriter, constant));
    return;
  }

  const std::vector<double> numbers = read_numbers(rewriter, constant);
  if (parameter.index >= numbers.size())
    throw Misfit(fmt::format("its constant '{}' has no element {}", index[constant].name, parameter.index));
  const double number = numbers[parameter.index];
  const bool is_whole = parameter.kind == Parameter::Kind::int32;
  const bool fits =
      is_whole ? number == std::trunc(number) && number >= std::numeric_limits<std::int32_t>::min() &&
                     number <= std::numeric_limits<std::int32_t>::max()
               : !std::isfinite(number) || std::abs(number) <= std::numeric_limits<float>::max();
  if (!fits)
    throw Misfit(fmt::format("its constant '{}' holds {}, which is no {}", index[constant].name, number,
                             is_whole ? "int32" : "float"));
  if (is_whole) holder.set_integer(parameter.name, static_cast<std::int64_t>(number));
  if (!is_whole) holder.set_real(parameter.name, static_cast<float>(number));
  compare_reading(rewriter, fusion, constant, parameter, number);
}

}  // namespace

std::vector<double> read_numbers(Rewriter& rewriter, ValueId constant) {
  const Tensor& tensor = constant_tensor(rewriter, constant);
  const Name name = rewriter.name_of(constant);
  if (!is_float(tensor.dtype) && !is_integer(tensor.dtype))
    throw Misfit(fmt::format("its constant '{}' is {}, and holds no numbers", name, tensor.dtype));
  const std::optional<std::int64_t> count = element_count(tensor.dims);
  if (!count || *count > most_parameter_elements)
    throw Misfit(fmt::format("its constant '{}' has over {} elements", name, most_parameter_elements), false);
  std::string raw;
  try {
    raw = read_weights(rewriter.model(), tensor);
  } catch (const FileChanged&) {
    throw;
  } catch (const IoError& error) {
    throw Misfit(fmt::format("its constant '{}' cannot be read: {}", name, error.what()), false);
  }
  std::vector<double> numbers(static_cast<std::size_t>(*count));
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = real_at(raw, tensor.dtype, i);
  return numbers;
}

void compare_reading(Rewriter& rewriter, Fusion& fusion, ValueId constant, const Parameter& parameter,
                     double value) {
  if (is_ge(rewriter.model())) return;
  const Tensor& tensor = constant_tensor(rewriter, constant);
  const std::optional<double> read = reading_of_ge(rewriter.model(), tensor, parameter);
  if (read && (*read == value || (std::isnan(*read) && std::isnan(value)))) return;
  const std::string place = fmt::format("{} from element {} of the {} Const '{}'", parameter.name,
                                        parameter.index, tensor.dtype, rewriter.name_of(constant));
  const CodedRule* rule = &hazard::scope_parameter;
  if (read) {
    fusion.hazards.push_back(
        {rule, fmt::format("GE would read {} as {}, where {} is meant", place, *read, value)});
  } else {
    fusion.hazards.push_back(
        {rule, fmt::format("GE cannot read {}, as that is stored", place), Severity::error});
  }
}

void read_parameters(Rewriter& rewriter, Fusion& fusion) {
  NodeDraft holder(rewriter.store());
  for (const Parameter& parameter : fusion.pattern->parameters) {
    if (parameter.value) {
      set_literal(holder, parameter.name, *parameter.value);
    } else {
      set_from_constant(rewriter, fusion, parameter, holder);
    }
  }
  fusion.parameters = std::move(holder.attributes);
}

}  // namespace graphlens::ascend
