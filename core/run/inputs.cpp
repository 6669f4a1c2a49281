#include "core/run/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/analysis/input_shape.h"
#include "core/run/input_sizes.h"
#include "core/support/bytes.h"

namespace graphlens {
namespace {

constexpr std::int64_t most_made_up_elements = std::int64_t{1} << 28U;
/// See `Recipe::is_large`.
constexpr double large_factor = 8;

bool is_sequence(const Type& type) {
  return type.kind == TypeKind::sequence ||
         (type.kind == TypeKind::optional && type.element && is_sequence(*type.element));
}

/// How many tokens a decoder's cache holds, so that positions go on from there. Its axes are batch, heads,
/// tokens and features.
std::int64_t cached_tokens(const Index& index, const InputShapes& shapes) {
  for (const auto& [input, dims] : shapes) {
    if (dims.size() == 4 && mentions(index[input].name.text(), "past")) return dims[2];
  }
  return 0;
}

/// Three quarters, a half or a quarter of a row, in turn: no two rows or masks should be alike.
std::int64_t unpadded_length(std::int64_t row, std::int64_t turn) {
  return std::max<std::int64_t>(1, row * (3 - (turn % 3)) / 4);
}

}  // namespace

struct InputMaker::Distribution {
  enum class Kind : std::uint8_t { constant, mask, normal, positive, integers, indices, positions, words };

  Kind kind = Kind::constant;
  /// A constant is `least`.
  double least = 0;
  double most = 0;
  std::string description;
};

std::vector<ValueId> required_inputs(const Index& index) {
  std::vector<ValueId> inputs = index[main_graph].inputs;
  std::erase_if(inputs, [&](ValueId input) { return index[input].initializer != nullptr; });
  return inputs;
}

InputMaker::InputMaker(Program& program, const InputOptions& options, std::map<ValueId, Dims> fixed)
    : program_(&program), seed_(options.seed), fixed_(std::move(fixed)) {
  std::map<ValueId, Values> items;
  for (const Feed& feed : options.feeds) {
    const ValueId input = require_input(program.index(), feed.name);
    if (is_fed(input)) throw OptionError(fmt::format("the input '{}' is fed twice", feed.name));
    ValuePtr tensor = upload(input, feed);
    if (is_sequence(program.analysis().type(input))) {
      items[input].push_back(std::move(tensor));
    } else {
      fed_[input] = std::move(tensor);
      fixed_[input] = Dims(feed.dims.begin(), feed.dims.end());
    }
  }
  for (const auto& [input, tensors] : items) fed_[input] = program.sequence_of(tensors);
  for (const ValueId input : required_inputs(program.index())) {
    if (is_fed(input)) continue;
    const Type& type = program.analysis().type(input);
    const Name name = program.index()[input].name;
    const Type held = tensor_within(type);
    if (held.kind != TypeKind::tensor || held.dtype == DType::unknown || is_complex(held.dtype))
      throw OptionError(fmt::format("cannot make up a value for the input '{}', which is {}", name, type));
    if (!type.shape && !type.element) {
      throw OptionError(fmt::format(
          "the input '{}' states no shape; give it one with --input-shape, or data with --feed", name));
    }
    made_up_.push_back(input);
  }
}

ValuePtr InputMaker::upload(ValueId input, const Feed& feed) const {
  const Type& wanted = program_->analysis().type(input);
  const Type given = Type::tensor(feed.dtype, Dims(feed.dims.begin(), feed.dims.end()));
  const Type held = tensor_within(wanted);
  // NumPy has no type for the narrowest floats.
  const bool is_narrowed =
      feed.dtype == DType::float32 && is_float(held.dtype) && held.dtype >= DType::bfloat16;
  const bool has_wrong_dtype = !is_narrowed && dtypes_conflict(held, given);
  if (has_wrong_dtype || shapes_conflict(held, given)) {
    throw OptionError(fmt::format("the feed for '{}' has the wrong {}: it is {}, but the model takes {}",
                                  feed.name, has_wrong_dtype ? "dtype" : "shape", given, wanted));
  }
  return program_->convert(program_->upload(feed), is_narrowed ? held.dtype : feed.dtype);
}

bool InputMaker::makes_sequences() const {
  return std::ranges::any_of(made_up_,
                             [&](ValueId input) { return is_sequence(program_->analysis().type(input)); });
}

InputShapes InputMaker::shapes(const PreferredSizes& preferred) const {
  return choose_shapes(program_->analysis(), made_up_, fixed_, preferred);
}

InputValues InputMaker::make(const Recipe& recipe) const {
  InputShapes all = shapes(recipe.sizes);
  for (const auto& [input, value] : fed_) all[input] = value->dims;
  InputValues inputs = fed_;
  for (const ValueId input : made_up_) {
    Values items{make(input, all, recipe)};
    const bool holds_several = is_sequence(program_->analysis().type(input));
    while (holds_several && std::ssize(items) < recipe.sizes.items)
      items.push_back(make(input, all, recipe, items.size()));
    inputs[input] = holds_several ? program_->sequence_of(items) : items.front();
  }
  for (const auto& [input, fill] : recipe.fills) {
    const Tensor* usual = program_->index()[input].initializer;
    if (usual == nullptr) continue;
    all[input].assign(usual->dims.begin(), usual->dims.end());
    inputs[input] = make(input, all, recipe);
  }
  return inputs;
}

std::string InputMaker::describe(ValueId input, const Recipe& recipe) const {
  if (is_fed(input)) return "fed";
  using enum Distribution::Kind;
  const Distribution distribution = distribution_of(input, recipe);
  std::string each = distribution.description;
  if (recipe.is_large && (distribution.kind == normal || distribution.kind == positive))
    each += fmt::format(", {} times as large", large_factor);
  if (const std::vector<double> padding = padding_for(input, distribution);
      recipe.is_like_text && !padding.empty())
    each += fmt::format(", then {}", fmt::join(padding, " or "));
  return is_sequence(program_->analysis().type(input))
             ? fmt::format("{} tensors: {}", recipe.sizes.items, each)
             : each;
}

InputMaker::Distribution InputMaker::distribution_of(ValueId input, const Recipe& recipe) const {
  using enum Distribution::Kind;
  const Type type = tensor_within(program_->analysis().type(input));
  const std::string_view name = program_->index()[input].name.text();
  const auto all = [](double number) {
    return Distribution{constant, number, number, fmt::format("all {}", number)};
  };
  const auto between = [](double least, double most) {
    return Distribution{integers, least, most, fmt::format("random, from {} to {}", least, most)};
  };
  const bool is_single = type.shape && product(*type.shape).is(1);

  if (type.dtype == DType::string) return {words, 0, 0, "random words"};
  if (const auto fill = recipe.fills.find(input); fill != recipe.fills.end()) return all(fill->second);
  if (names_a_mask(name)) return {mask, 0, 1, "ones"};
  if (type.dtype == DType::boolean) return is_single ? all(0) : between(0, 1);
  if (is_float(type.dtype))
    return recipe.is_positive ? Distribution{positive, 0.1, 1, "random, positive"}
                              : Distribution{normal, 0, 0, "random"};

  const double largest =
      std::ldexp(1.0, static_cast<int>(bits_of(type.dtype)) - (is_signed_integer(type.dtype) ? 1 : 0)) - 1;
  const std::optional<std::int64_t> rows = program_->index_limit(input);
  const double last = rows ? std::min(largest, static_cast<double>(*rows - 1)) : largest;
  if (mentions(name, "position")) return {positions, 0, last, "positions"};
  if (rows) return {indices, 0, last, fmt::format("indices below {}", last + 1)};
  if (recipe.is_positive || is_single) return all(1);
  // Bytes are pixels or quantized numbers. Wider integers may be sizes, divisors or indices that we cannot
  // see.
  return bits_of(type.dtype) <= 8 ? between(is_signed_integer(type.dtype) ? -largest : 0, largest)
                                  : between(1, 4);
}

std::vector<double> InputMaker::padding_for(ValueId input, const Distribution& distribution) const {
  using enum Distribution::Kind;
  if (distribution.kind == mask || distribution.kind == positions) return {0};
  if (distribution.kind != indices && distribution.kind != integers) return {};
  std::vector<double> values = program_->special_values(input);
  if (distribution.kind == indices)
    std::erase_if(values, [&](double value) { return value < 0 || value > distribution.most; });
  return values;
}

ValuePtr InputMaker::make(ValueId input, const InputShapes& shapes, const Recipe& recipe,
                          std::uint64_t item) const {
  using enum Distribution::Kind;
  const Index& index = program_->index();
  Feed feed{.dims = shapes.at(input)};
  const std::int64_t count = element_count(feed.dims).value_or(most_made_up_elements + 1);
  if (count > most_made_up_elements) {
    throw OptionError(fmt::format("the input '{}' is too large to make up, at [{}]", index[input].name,
                                  fmt::join(feed.dims, ", ")));
  }
  const Distribution distribution = distribution_of(input, recipe);
  const std::int64_t row = feed.dims.empty() ? 1 : feed.dims.back();
  const std::int64_t past = cached_tokens(index, shapes);
  // By position, so that renaming an input changes nothing.
  const std::int64_t place = std::ranges::find(made_up_, input) - made_up_.begin();
  std::seed_seq seeds{seed_, seed_ >> 32U, static_cast<std::uint64_t>(place)};
  std::mt19937_64 chance(seeds);
  if (item > 0) chance.seed(chance() + item);
  std::normal_distribution<double> bell;
  std::uniform_real_distribution<double> flat(distribution.least,
                                              distribution.most + (distribution.kind == positive ? 0 : 1));
  const double factor = recipe.is_large ? large_factor : 1;
  const std::vector<double> padding = padding_for(input, distribution);
  const auto element = [&](std::int64_t at) -> double {
    const bool is_padding = recipe.is_like_text && at % row >= unpadded_length(row, (at / row) + place);
    if (is_padding && !padding.empty()) return padding[static_cast<std::size_t>(at) % padding.size()];
    switch (distribution.kind) {
      case mask: return 1;
      case normal: return (recipe.is_large ? -factor : 1) * bell(chance);
      case positive: return factor * flat(chance);
      case integers: return std::floor(flat(chance));
      case indices:
        return std::floor(recipe.is_like_text ? std::pow(flat.b() + 1, flat(chance) / flat.b()) - 1
                                              : flat(chance));
      case positions: return std::min(distribution.most, static_cast<double>(past + (at % row)));
      default: return distribution.least;
    }
  };

  const DType dtype = tensor_within(program_->analysis().type(input)).dtype;
  feed.dtype = dtype == DType::string ? dtype : is_float(dtype) ? DType::float32 : DType::int64;
  constexpr std::array vocabulary{"the", "quick", "brown", "fox", "jumps", "over", "a", "dog"};
  for (std::int64_t at = 0; at < count; ++at) {
    if (feed.dtype == DType::string) {
      feed.strings.emplace_back(vocabulary.at(chance() % vocabulary.size()));
    } else if (feed.dtype == DType::float32) {
      feed.bytes += bytes_of<float>(std::array{static_cast<float>(element(at))});
    } else {
      feed.bytes += bytes_of<std::int64_t>(std::array{static_cast<std::int64_t>(element(at))});
    }
  }
  return program_->convert(program_->upload(feed), dtype);
}

}  // namespace graphlens
