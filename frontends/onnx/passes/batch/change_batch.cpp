#include "frontends/onnx/passes/batch/change_batch.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "core/index/labels.h"
#include "core/index/order.h"
#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/passes/batch/equal_rows.h"
#include "frontends/onnx/passes/batch/lanes.h"
#include "frontends/onnx/passes/batch/row_mover.h"

namespace graphlens::onnx::passes {
namespace {

/// Follows the rows from the inputs to the outputs. Each value either has rows, and holds in each what it
/// held in a traced one, or is shared by all rows and stays exactly as traced. That goes for computed sizes
/// too, so a node that needs the new batch size gets it from here, whatever its sizes came from.
class BatchWalker {
 public:
  BatchWalker(Rewriter& rewriter, const Analysis& analysis, const BatchChange& change)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        traced_(analysis, change),
        mover_(rewriter, traced_),
        rows_(index_->values().size()),
        counts_(index_->values().size()),
        is_sound_(index_->nodes().size()) {
    for (const auto [input, axis] : change.places) rows_[input] = Rows{axis};
    for (const NodeId node : rewriter.nodes()) is_sound_[node] = !analysis.may_differ_from_builtin(node);
  }

  void run() {
    if (rewriter_->has_training()) throw Refusal("the model has training graphs");
    for (const ValueId input : (*index_)[main_graph].inputs) note(input);
    visit(main_graph);
    for (const ValueId value : index_->values()) restate(value);
  }

 private:
  /// What a shared value has of the traced batch size.
  enum class Count : std::uint8_t { nothing, in_shape, in_elements };

  [[nodiscard]] bool has_rows(ValueId value) const { return value && rows_[value]; }
  [[nodiscard]] Operand operand(ValueId value) const {
    return {(*index_)[value].name, traced_.dims(value), rows_[value]};
  }

  void note(ValueId value) {
    if (traced_.fact(value).type.shape && !(*index_)[value].name.empty()) mover_.note(operand(value));
  }

  void visit(GraphId graph) {
    for (const NodeId node : order_nodes(*index_, graph).nodes) {
      rewriter_->task().throw_if_cancelled();
      try {
        mover_.add = [this, node](std::string_view op, std::vector<Name> inputs) -> NodeDraft& {
          return rewriter_->insert_before(node, op, std::move(inputs));
        };
        visit(Op(*rewriter_, node));
        for (const ValueId output : index_->outputs(node)) {
          if (graph == main_graph && rewriter_->is_graph_output(output)) finish_output(output);
          note(output);
        }
      } catch (const NearMiss& miss) {
        throw Refusal(fmt::format("{} {}", describe((*index_)[node]), miss.what()), node);
      }
    }
  }

  void visit(const Op& op) {
    const auto is_batched = [&](ValueId value) { return has_rows(value); };
    if (std::ranges::none_of(index_->inputs(op.id()), is_batched) &&
        std::ranges::none_of(index_->captures(op.id()), is_batched)) {
      require_no_shared_noise(op);
      pass_count_on(op);
      return;
    }
    if (rewriter_->schema(op.id()) == nullptr)
      throw NearMiss("is not known to keep the rows of a batch apart");
    if (!is_sound_[op.id()]) throw NearMiss("has an error, or graphlens.toml redefines its op");
    const bool is_standard = op.node().domain.empty();
    if (is_standard && op.is({"Shape", "Size"})) {
      keep_traced_sizes(op);
    } else if (is_standard && op.is("If")) {
      visit_branches(op);
    } else if (op.is("CastLike") && !has_rows(op.input(0))) {
      pass_count_on(op);
    } else {
      for (std::size_t slot = 0; slot < op.inputs().size(); ++slot) require_no_count(op, slot);
      if (!follow_lane(op, /*may_move=*/false) && !follow_rearranged(op) &&
          !follow_lane(op, /*may_move=*/true) && !follow_indices(op) && !follow_on_new_axis(op))
        throw NearMiss("works across the rows of the batch");
    }
  }

  void require_no_shared_noise(const Op& op) const {
    const bool is_random = op.op_name().starts_with("Random") || op.is({"Bernoulli", "Multinomial"});
    if (is_random && op.node().domain.empty() && !product(traced_.dims(op.output())).is(1))
      throw NearMiss("would give the same random numbers to each row");
  }

  // Sizes.

  static bool holds_sizes(const Op& op, std::size_t slot) {
    return slot > 0 ? op.is({"AffineGrid", "Reshape", "Expand", "Tile", "Resize", "Slice"})
                    : op.is("ConstantOfShape");
  }

  void pass_count_on(const Op& op) {
    if (leaves_batch_out(op)) return;
    Count count = Count::nothing;
    for (std::size_t slot = 0; slot < op.inputs().size(); ++slot) {
      const Count own = op.input(slot) ? counts_[op.input(slot)] : Count::nothing;
      count = std::max(count, holds_sizes(op, slot) ? std::min(own, Count::in_shape) : own);
    }
    for (const ValueId captured : index_->captures(op.id())) count = std::max(count, counts_[captured]);
    for (const ValueId output : index_->outputs(op.id())) counts_[output] = count;
  }

  /// In a single row's run it is 1. But what `x / len(x)` should be for another batch, nothing says.
  void require_no_count(const Op& op, std::size_t slot) const {
    const ValueId input = op.input(slot);
    if (traced_.batch() > 1 && input && counts_[input] == Count::in_elements && !holds_sizes(op, slot))
      throw NearMiss("computes with the batch size, through '{}'", op.input_name(slot));
  }

  /// Whether the op picks from a Shape's result, and leaves out the size that has the batch.
  [[nodiscard]] bool leaves_batch_out(const Op& reader) const try {
    const auto found =
        reader.is({"Gather", "Slice"}) ? batch_places_.find(reader.input(0)) : batch_places_.end();
    if (found == batch_places_.end()) return false;
    const std::int64_t place = found->second;
    const auto first_of = [&](std::string_view attribute, std::size_t slot) {
      const Integers list = traced_.list(reader, attribute, slot);
      if (list.size() != 1) throw NearMiss("picks several sizes");
      return list.front() < 0 ? list.front() + std::ssize(traced_.elements(found->first)) : list.front();
    };
    if (reader.is("Gather")) return first_of("", 1) != place;
    return std::ranges::all_of(traced_.list(reader, "", 4), [](std::int64_t step) { return step > 0; }) &&
           (place < first_of("starts", 1) || place >= first_of("ends", 2));
  } catch (const NearMiss&) {
    return false;
  }

  void keep_traced_sizes(const Op& op) {
    const Operand input = operand(op.input(0));
    const Dims& sizes = traced_.elements(op.output());
    if (op.is("Shape")) {
      const std::int64_t start = op.integer("start", 0);
      const std::int64_t place =
          static_cast<std::int64_t>(input.rows->axis) -
          (start < 0 ? std::max<std::int64_t>(start + std::ssize(input.dims), 0) : start);
      if (place < 0 || place >= std::ssize(sizes)) return;
      batch_places_.emplace(op.output(), place);
      const auto is_unaffected = [&](const Use& use) {
        return use.slot == 0 && leaves_batch_out(Op::standard(*rewriter_, use.node));
      };
      if (!rewriter_->is_graph_output(op.output()) &&
          std::ranges::all_of(index_->uses(op.output()), is_unaffected))
        return;
    }
    counts_[op.output()] = Count::in_elements;
    rewriter_->replace(op.id(), op.is("Shape") ? "Identity" : "Squeeze", {mover_.sizes(sizes)});
  }

  // Ops that keep the rows on one axis.

  /// How many inputs with rows must be moved or repeated to lie on the lane; nothing if some cannot.
  [[nodiscard]] std::optional<std::size_t> cost_of(const Op& op, const Lane& lane, bool may_move) const {
    std::size_t cost = traced_.dims(op.output()).at(lane.output_axis(0)).is(traced_.batch()) ? 0 : 1;
    for (std::size_t slot = 0; slot < op.inputs().size(); ++slot) {
      if (!has_rows(op.input(slot))) continue;
      const auto axis = lane.inputs.find(slot);
      if (axis == lane.inputs.end()) return std::nullopt;
      const Rows& rows = *rows_[op.input(slot)];
      if (std::cmp_equal(rows.axis, axis->second)) continue;
      if (!may_move || !rows.is_guess) return std::nullopt;
      cost += 2;
    }
    return cost;
  }

  /// The rows of the result lie as those of the first input that fills the lane; those that are certain count
  /// first.
  [[nodiscard]] Rows rows_on(const Op& op, const Lane& lane, const Dim& size) const {
    std::optional<Rows> leader;
    bool is_guess = true;
    for (const auto& [slot, axis] : lane.inputs) {
      if (!has_rows(op.input(slot))) continue;
      const Operand input = operand(op.input(slot));
      is_guess &= input.rows->is_guess;
      const bool fills = std::cmp_equal(input.rows->axis, axis) && input.dims[axis] == size;
      if (fills && (!leader || (leader->is_guess && !input.rows->is_guess))) leader = input.rows;
    }
    return {.outer = leader ? leader->outer : Dim(1),
            .is_guess = is_guess || (traced_.batch() == 1 && !size.is(1))};
  }

  bool follow_lane(const Op& op, bool may_move) {
    if (op.is({"Reshape", "Flatten"})) return false;
    const std::vector<Lane> lanes = lanes_of(traced_, op);
    const auto cost = [&](const Lane& lane) { return cost_of(op, lane, may_move).value_or(no_way); };
    const auto lane = std::ranges::min_element(lanes, {}, cost);
    if (lane == lanes.end() || cost(*lane) == no_way) return false;

    const Dim size = traced_.dims(op.output())[lane->output_axis(0)];
    Rows rows = rows_on(op, *lane, size);
    for (const auto& [slot, axis] : lane->inputs) {
      if (op.has_input(slot)) read_instead(op, slot, fit(op.input(slot), axis, rows, size, lane->broadcasts));
    }
    for (std::size_t slot = 0; slot < op.outputs().size(); ++slot) {
      rows.axis = lane->output_axis(slot);
      if (!op.outputs()[slot].empty()) rows_[op.output(slot)] = rows;
    }
    if (op.is("AffineGrid")) open_grid(op);
    if (op.is("Expand")) open_expand(op);
    if (op.is("Resize") && op.has_input(3)) open_resize(op);
    if (op.is("Slice")) open_slice(op);
    return true;
  }

  static void read_instead(const Op& op, std::size_t slot, const Operand& input) {
    if (input.name != op.input_name(slot)) op.edit().inputs[slot] = input.name;
  }

  /// The value with its rows on `axis`, where the op's result has `size`.
  Operand fit(ValueId value, std::int64_t axis, Rows to, const Dim& size, bool broadcasts) {
    Operand input = operand(value);
    if (axis < 0 && !input.rows) return input;
    Dims dims = input.dims;
    dims.insert(dims.begin(), std::max<std::int64_t>(-axis, 0), 1);
    to.axis = std::max<std::int64_t>(axis, 0);
    const bool is_single = dims.at(to.axis).is(1);
    if (!is_single && dims[to.axis] != size)
      throw NearMiss("reads '{}', of which it is not known whether axis {} is broadcast", input.name,
                     to.axis);
    if (!input.rows) {
      if (!is_single && traced_.batch() > 1) input = one_row(value, to);
      return broadcasts && input.dims[to.axis].is(1) ? input : mover_.repeat(input, to, size);
    }
    const Rows own = is_single ? Rows{to.axis} : to;
    if (axis < 0 || !input.rows->lies_as(own)) input = moved(input, dims, own);
    return is_single && !size.is(1) ? mover_.repeat(input, to, size) : input;
  }

  Operand moved(const Operand& input, const Dims& dims, const Rows& to) {
    if (traced_.batch() > 1) throw NearMiss("joins different rows of the batch");
    return mover_.move(input, dims, to);
  }

  Operand one_row(ValueId value, const Rows& rows) {
    const Operand input = operand(value);
    if (const Tensor* tensor = rewriter_->constant(value)) {
      if (const auto row = only_row(array_of(rewriter_->model(), *tensor), rows, traced_.batch()))
        return constant(value, *row);
    } else if (has_equal_rows(*rewriter_, traced_, value, rows)) {
      return mover_.first_row(input, rows);
    }
    if ((*index_)[value].kind == ValueKind::input)
      throw NearMiss("reads the input '{}', which needs the new batch size too", input.name);
    throw NearMiss("reads '{}', which is not the same for each of the {} traced rows", input.name,
                   traced_.batch());
  }

  /// Made once for all readers of the value.
  Operand constant(ValueId value, const Array& row) {
    Name& name = single_rows_[{value, row.raw()}];
    if (name.empty()) {
      name = rewriter_->add_constant(main_graph, fmt::format("{}_row", (*index_)[value].name),
                                     tensor_of(*rewriter_, row));
    }
    return {name, Dims(std::from_range, row.dims())};
  }

  // Each takes the traced batch out of the sizes that an op is given. The input has all the rows by then.

  void open_grid(const Op& op) {
    op.edit().inputs[1] = mover_.sizes(traced_.resized(traced_.elements(op.input(1)), rows_[op.output()]));
  }

  void open_expand(const Op& op) {
    Dims target = traced_.elements(op.input(1));
    const std::size_t from_end = traced_.dims(op.output()).size() - rows_[op.output()]->axis;
    if (from_end > target.size() || std::exchange(target[target.size() - from_end], 1).is(1)) return;
    op.edit().inputs[1] = mover_.sizes(target);
  }

  void open_resize(const Op& op) {
    const Dims dims = mover_.new_dims(operand(op.output()));
    Dims sizes;
    for (const std::int64_t axis : op.integers("axes")) sizes.push_back(dims[axis_in(axis, dims.size())]);
    if (sizes.empty()) sizes = dims;
    if (sizes != traced_.elements(op.input(3))) op.edit().inputs[3] = mover_.sizes(sizes);
  }

  void open_slice(const Op& op) {
    const auto list = [&](std::string_view attribute, std::size_t slot) {
      return op.has_input(slot) ? traced_.elements(op.input(slot))
                                : Dims(std::from_range, op.integers(attribute));
    };
    const std::size_t rank = traced_.dims(op.output()).size();
    const std::size_t axis = rows_[op.output()]->axis;
    const Integers axes = traced_.list(op, "axes", 3);
    const auto is_batch = [&](std::int64_t each) { return axis_in(each, rank) == axis; };
    const std::size_t at = axes.empty() ? axis : std::ranges::find_if(axes, is_batch) - axes.begin();
    if (!axes.empty() && at == axes.size()) return;
    const auto set = [&](std::string_view attribute, std::size_t slot, std::int64_t bound) {
      Dims bounds = list(attribute, slot);
      if (at >= bounds.size() || std::exchange(bounds[at], bound).is(bound)) return;
      if (!op.has_input(slot)) {
        op.edit().set_integers(attribute, *numbers_of(bounds));
      } else if (const DType dtype = traced_.fact(op.input(slot)).type.dtype; dtype == DType::int64) {
        op.edit().inputs[slot] = mover_.sizes(bounds);
      } else {
        op.edit().inputs[slot] = cast(mover_.sizes(bounds), dtype);
      }
    };
    set("starts", 1, 0);
    const bool is_narrow = op.has_input(2) && traced_.fact(op.input(2)).type.dtype == DType::int32;
    set("ends", 2,
        is_narrow ? std::numeric_limits<std::int32_t>::max() : std::numeric_limits<std::int64_t>::max());
  }

  [[nodiscard]] Name cast(Name value, DType to) const {
    return mover_.add("Cast", {value}).set_integer("to", code_of(to)).output();
  }

  // Ops that put the rows elsewhere.

  bool follow_rearranged(const Op& op) {
    if (!only_reshapes(op) && !op.is("Tile")) return false;
    if (has_rows(op.input(1))) throw NearMiss("takes its sizes from the rows of the batch");
    Operand input = operand(op.input(0));
    const Dims& dims = traced_.dims(op.output());
    if (op.is("Tile")) {
      const std::size_t axis = input.rows->axis;
      rows_[op.output()] = {axis, input.rows->outer * exact_div(dims[axis], input.dims[axis]),
                            traced_.batch() == 1};
      if (counts_[op.input(1)] != Count::nothing) require_same_repeats(op, axis);
      return rows_[op.output()]->outer.is_known();
    }
    if (dims.empty()) throw NearMiss("makes a scalar, which has no axis for the batch");
    std::vector<Rows> places = traced_.after_reshape(input.dims, *input.rows, dims);
    if (places.empty() && traced_.batch() == 1) {
      input = mover_.move(input, input.dims, {.is_guess = true});
      places = traced_.after_reshape(input.dims, *input.rows, dims);
    }
    if (places.empty()) throw NearMiss("spreads the rows of the batch over several axes");
    rows_[op.output()] = places.front();

    const Dims from = mover_.new_dims(input);
    const Dims to = traced_.resized(dims, places.front());
    if (input.name != op.input_name(0) || !reshapes_already(op, from, to))
      rewriter_->replace(op.id(), "Reshape", {input.name, mover_.target(from, to)});
    return true;
  }

  void require_same_repeats(const Op& op, std::size_t axis) const {
    if (traced_.batch() > 1 && traced_.elements(op.input(1)).at(axis).is(traced_.batch()))
      throw NearMiss("repeats the batch once for each of its rows");
  }

  [[nodiscard]] bool reshapes_already(const Op& op, const Dims& from, const Dims& to) const {
    const std::size_t axis = rows_[op.output()]->axis;
    if (op.is("Flatten")) {
      const std::int64_t cut = op.integer("axis", 1);
      const bool is_before = std::cmp_less(rows_[op.input(0)]->axis, cut < 0 ? cut + std::ssize(from) : cut);
      return is_before == (axis == 0);
    }
    if (!op.is("Reshape") || !op.has_input(1) || !traced_.fact(op.input(1)).elements) return false;
    const Dims& target = traced_.elements(op.input(1));
    for (std::size_t at = 0; at < target.size(); ++at) {
      const bool copies = target[at].is(0) && op.integer("allowzero", 0) == 0;
      if (copies ? from.at(at) != to[at] : at == axis && !target[at].is(-1)) return false;
    }
    return !looks_traced(from, target, to);
  }

  /// After `x.squeeze()`, an op may work along the only axis that the rows could take. They get one in front.
  bool follow_on_new_axis(const Op& op) {
    if (!has_rows(op.input(0)) || !rows_[op.input(0)]->is_guess || has_rows(op.input(1))) return false;
    const bool is_product = op.is("MatMul") && traced_.dims(op.input(1)).size() == 2;
    const Operand input = operand(op.input(0));
    if (input.dims.size() != 1 || !(is_product || op.is({"Softmax", "LogSoftmax"}))) return false;
    std::vector<Name> inputs(std::from_range, op.inputs());
    inputs.front() = mover_.move(input, {1, input.dims.front()}, {}).name;
    const Name made = mover_.add(op.op_name(), std::move(inputs)).output();
    rows_[op.output()] = Rows{.is_guess = true};
    rewriter_->replace(op.id(), "Reshape", {made, mover_.sizes({-1})});
    return true;
  }

  // Indices into the axis of the rows.

  bool follow_indices(const Op& op) {
    const bool is_gather = op.is("Gather");
    if (!op.is({"Gather", "GatherND", "ScatterND"}) || op.integer("batch_dims", 0) != 0) return false;
    const Dims& dims = traced_.dims(op.input(0));
    const Dims& listed = traced_.dims(op.input(1));
    const Dim tuple = is_gather ? Dim(1) : listed.back();
    if (listed.size() < (is_gather ? 1U : 2U) || !tuple.is_number()) return false;
    if (op.opset() < 11)
      throw NearMiss("picks from the rows of the batch, which needs opset 11: run convert-opset first");

    const std::size_t first = is_gather ? axis_in(op.integer("axis", 0), dims.size()) : 0;
    const std::optional<Rows>& own = rows_[op.input(0)];
    const std::size_t axis =
        !is_gather && own && std::cmp_less(own->axis, tuple.number()) ? own->axis : first;
    const Rows rows{.is_guess = traced_.batch() == 1};
    Dims extents(std::from_range, std::span(dims).subspan(first, tuple.number()));
    extents[axis - first] = traced_.per_row(dims[axis]);
    if (!extents[axis - first].is_known() || !traced_.per_row(listed.front()).is_known()) return false;

    read_instead(op, 0, fit(op.input(0), static_cast<std::int64_t>(axis), rows, dims[axis], false));
    Operand indices = traced_.batch() == 1 ? fit(op.input(1), 0, rows, listed.front(), false)
                                           : indices_within_rows(op, extents, axis - first);
    if (traced_.fact(op.input(1)).type.dtype != DType::int64) indices.name = cast(indices.name, DType::int64);
    op.edit().inputs[1] = mover_.offset_indices(indices, extents, axis - first);
    if (op.is("ScatterND")) read_instead(op, 2, fit(op.input(2), 0, rows, listed.front(), false));
    rows_[op.output()] = Rows{op.is("ScatterND") ? axis : first, 1, rows.is_guess};
    return true;
  }

  /// Traced with several rows, the indices must pick the same from each row, and only from that one.
  Operand indices_within_rows(const Op& op, const Dims& extents, std::size_t place) {
    const Tensor* tensor = op.constant(1);
    if (tensor == nullptr || !extents[place].is_number())
      throw NearMiss("depends on '{}', which may pick from any row of the batch", op.input_name(1));
    Array indices = array_of(rewriter_->model(), *tensor);
    const std::int64_t extent = extents[place].number();
    for (std::size_t at = place; at < indices.size(); at += extents.size()) {
      const auto row = static_cast<std::int64_t>(at / (indices.size() / traced_.batch()));
      const std::int64_t index = indices.integer(at);
      const std::int64_t within = (index < 0 ? index + (extent * traced_.batch()) : index) - (row * extent);
      if (within < 0 || within >= extent) throw NearMiss("picks from other rows of the batch");
      indices.set_integer(at, within);
    }
    const auto row = only_row(indices, {}, traced_.batch());
    if (!row) throw NearMiss("picks other places in each of the {} traced rows", traced_.batch());
    return mover_.repeat(constant(op.input(1), *row), {}, indices.dims().front());
  }

  // Branches and outputs.

  void visit_branches(const Op& op) {
    if (has_rows(op.input(0))) throw NearMiss("would have to choose a branch for each row");
    if (counts_[op.input(0)] == Count::in_elements) throw NearMiss("chooses a branch by the batch size");
    const auto branches = index_->subgraphs(op.id());
    const std::vector<RowMover::SizeSource> outer = mover_.sources;
    std::vector<std::vector<RowMover::SizeSource>> inner;
    for (const GraphId branch : branches) {
      visit(branch);
      inner.push_back(std::exchange(mover_.sources, outer));
    }
    for (std::size_t slot = 0; slot < op.outputs().size(); ++slot) {
      std::optional<Rows>& rows = rows_[op.output(slot)];
      for (const GraphId branch : branches) {
        const ValueId result = (*index_)[branch].outputs.at(slot);
        if (!result) throw NearMiss("has a branch with an output that nothing produces");
        if (!rows) rows = rows_[result];
        counts_[op.output(slot)] = std::max(counts_[op.output(slot)], counts_[result]);
      }
      for (std::size_t side = 0; rows && side < branches.size(); ++side) {
        mover_.sources = inner[side];
        fit_result(branches[side], slot, *rows);
      }
    }
    mover_.sources = outer;
  }

  void fit_result(GraphId branch, std::size_t slot, const Rows& rows) {
    const ValueId value = (*index_)[branch].outputs[slot];
    if (rows_[value] && rows_[value]->lies_as(rows)) return;
    const Dims& dims = traced_.dims(value);
    if (rows.axis >= dims.size() || !exact_div(dims[rows.axis], rows.outer * traced_.batch()).is_known())
      throw NearMiss("gets results of different shapes from its branches");
    mover_.add = [this, branch](std::string_view op, std::vector<Name> inputs) -> NodeDraft& {
      return rewriter_->append(branch, op, std::move(inputs));
    };
    const Operand result = fit(value, static_cast<std::int64_t>(rows.axis), rows, dims[rows.axis], false);
    rewriter_->edit_outputs(branch)[slot] =
        rewriter_->make_declaration(result.name, Type::tensor(traced_.fact(value).type.dtype));
  }

  /// A caller finds the rows on an axis of their own, or else one after the other along the first.
  void finish_output(ValueId value) {
    const std::optional<Rows> rows = rows_[value];
    if (!rows && counts_[value] == Count::nothing) return;
    const Dims& dims = traced_.dims(value);
    Rows to;
    if (rows) {
      const auto single = std::ranges::find(dims, Dim(1));
      if (single != dims.end()) to.axis = single - dims.begin();
      if (traced_.batch() > 1 || dims[rows->axis].is(1) || rows->lies_as(to)) return;
    } else if (counts_[value] == Count::in_elements || dims.empty() || !dims.front().is(traced_.batch())) {
      throw NearMiss("makes the output '{}' from the batch size alone", (*index_)[value].name);
    }
    if (!traced_.fact(value).type.is_tensor()) throw NearMiss("gives a sequence whose rows are interleaved");

    const NodeId node = (*index_)[value].producer;
    NodeDraft* last = nullptr;
    mover_.add = [&](std::string_view op, std::vector<Name> inputs) -> NodeDraft& {
      return *(last = &rewriter_->insert_after(node, op, std::move(inputs)));
    };
    Operand made = operand(value);
    made.name = rewriter_->fresh_name(made.name.text());
    rewriter_->edit(node).outputs[index_->outputs(node).position_of(value)] = made.name;
    if (!rows && traced_.batch() > 1) {
      if (!has_equal_rows(*rewriter_, traced_, value, to))
        throw NearMiss("gives an output whose rows differ");
      made = mover_.first_row(made, to);
    }
    to.is_guess = rows.has_value();
    made = rows ? mover_.move(made, dims, to) : mover_.repeat(made, to, dims.front());
    if (last == nullptr) mover_.add("Identity", {made.name});
    last->outputs = {(*index_)[value].name};
    rows_[value] = to;
  }

  void restate(ValueId value) {
    const Declaration* declaration = (*index_)[value].declaration;
    if (declaration == nullptr || (!rows_[value] && counts_[value] == Count::nothing)) return;
    Type type = type_of(declaration->type);
    const Dims* traced = traced_.find_dims(value);
    if (!type.shape || traced == nullptr) {
      rewriter_->restate(value, without_shapes(type));
      return;
    }
    const Dims dims = traced_.resized(*traced, rows_[value]);
    type.shape->resize(dims.size());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      const bool is_batch = rows_[value] && rows_[value]->axis == axis;
      if (dims[axis].is_number() || is_batch) (*type.shape)[axis] = dims[axis];
    }
    rewriter_->restate(value, type);
  }

  static constexpr std::size_t no_way = std::numeric_limits<std::size_t>::max();

  Rewriter* rewriter_;
  const Index* index_;
  Traced traced_;
  RowMover mover_;
  IdVector<ValueId, std::optional<Rows>> rows_;
  IdVector<ValueId, Count> counts_;
  IdVector<NodeId, bool> is_sound_;
  /// Of each Shape's result: which element has the batch.
  std::map<ValueId, std::int64_t> batch_places_;
  std::map<std::pair<ValueId, std::string>, Name> single_rows_;
};

}  // namespace

void change_batch(Rewriter& rewriter, const Analysis& traced, const BatchChange& change) {
  BatchWalker(rewriter, traced, change).run();
}

}  // namespace graphlens::onnx::passes
