#include "core/run/blame.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/run/faults.h"
#include "core/run/node_pairs.h"

namespace graphlens {
namespace {

/// Each costs a run of the old model.
constexpr std::size_t most_candidates = 24;
/// An error this much smaller than the largest is not worth that run, nor a line of the report.
constexpr double negligible_share = 1e-3;

/// The statistics of all that the old model computes. They find a value whatever its place or layout. It
/// takes a run, which two models of one structure never need.
class ValueCatalogue {
 public:
  ValueCatalogue(Program& program, const InputValues& inputs, double noise)
      : program_(program), inputs_(inputs), slack_(std::max(1e-5, 30 * noise)) {}

  std::size_t times_computed(ValueId value) {
    const ValueEntry& entry = program_.index()[value];
    if (entry.graph == main_graph) return entry.producer && program_.is_needed(entry.producer) ? 1 : 0;
    fill();
    return times_computed_[value];
  }

  bool has(const Statistics& numbers) {
    fill();
    const double squares = numbers.sum_of_squares;
    const double spread = slack_ * numbers.magnitude();
    const auto last = entries_.upper_bound({numbers.count, squares * (1 + slack_)});
    return std::any_of(entries_.lower_bound({numbers.count, squares * (1 - slack_)}), last,
                       [&](const auto& entry) {
                         const Statistics& known = entry.second;
                         return known.is_finite() == numbers.is_finite() &&
                                std::abs(known.least - numbers.least) <= spread &&
                                std::abs(known.most - numbers.most) <= spread &&
                                std::abs(known.sum - numbers.sum) <=
                                    slack_ * std::sqrt(squares * static_cast<double>(numbers.count));
                       });
  }

 private:
  void fill() {
    if (std::exchange(is_filled_, true)) return;
    const auto add = [&](const RuntimeValue& value) {
      const Statistics& numbers = program_.runtime().statistics(value);
      entries_.emplace(std::pair(numbers.count, numbers.sum_of_squares), numbers);
    };
    for (const auto& [input, value] : inputs_) add(*value);
    program_.run(inputs_, [&](const Step& step) {
      for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
        if (!step.outputs[slot]) continue;
        ++times_computed_[program_.index().outputs(step.node)[slot]];
        add(*step.outputs[slot]);
      }
    });
  }

  Program& program_;
  const InputValues& inputs_;
  bool is_filled_ = false;
  std::map<ValueId, std::size_t> times_computed_;
  double slack_;
  std::multimap<std::pair<std::uint64_t, double>, Statistics> entries_;
};

/// A value of the old model, as of one of the times that it is computed.
struct OldValue {
  ValueId id;
  std::size_t time = 0;
  ValuePtr held;
};

/// Runs the old model no further than the new one needs, and holds each value only until it has been taken.
class OldValues {
 public:
  OldValues(Program& program, const InputValues& inputs, ValueCatalogue& catalogue, const Index& new_index,
            const ValuePairs& pairs)
      : index_(program.index()), catalogue_(catalogue), run_{.inputs = inputs}, steps_(program.steps(run_)) {
    for (const ValueId value : new_index.values()) {
      for (const ValueId partner : pairs.partners(value).values) queues_[partner].try_emplace(value);
    }
  }

  /// The next that `partner` holds, of those that `taker` has not had. It holds null if there is none.
  OldValue take(ValueId partner, ValueId taker) {
    if (run_.inputs.contains(partner)) return {partner, 0, run_.inputs.at(partner)};
    Queue& queue = queues_.at(partner).at(taker);
    while (queue.waiting.empty() && queue.taken < catalogue_.times_computed(partner) && advance()) {
    }
    if (queue.waiting.empty()) return {};
    OldValue next{partner, queue.taken++, std::move(queue.waiting.front())};
    queue.waiting.erase(queue.waiting.begin());
    return next;
  }

 private:
  struct Queue {
    Values waiting;
    std::size_t taken = 0;
  };

  bool advance() {
    if (!position_) {
      position_ = steps_.begin();
    } else if (*position_ != steps_.end()) {
      ++*position_;
    }
    if (*position_ == steps_.end()) return false;
    const Step& step = **position_;
    for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
      const auto wanted = queues_.find(index_.outputs(step.node)[slot]);
      if (wanted == queues_.end()) continue;
      for (auto& [taker, queue] : wanted->second) queue.waiting.push_back(step.outputs[slot]);
    }
    return true;
  }

  const Index& index_;
  ValueCatalogue& catalogue_;
  Run run_;
  std::generator<const Step&> steps_;
  std::optional<std::ranges::iterator_t<std::generator<const Step&>>> position_;
  /// By the old value, and then by the new.
  std::map<ValueId, std::map<ValueId, Queue>> queues_;
};

struct Candidate {
  Culprit culprit;
  OldValue place;
  /// What the new model computes there.
  ValuePtr result;
};

/// What is known of a new value that has not been set to the old model's.
struct Suspicion {
  /// The node to blame if an error shows further on; none if the value's numbers are found in the old model.
  NodeId node;
  bool reads_weight = false;
  /// Whether it may hold the old numbers in another order.
  bool may_be_reordered = false;
  /// Whether the old value did not fit its dtype, so that its readers cannot be judged.
  bool has_overflowed = false;
};

/// Watches a run of the new model, and puts the old model's values in the place of its own.
class ErrorFinder {
 public:
  ErrorFinder(Program& before, const Run& old_run, Program& after, const ValuePairs& pairs,
              const BlameOptions& options)
      : before_(before),
        after_(after),
        runtime_(after.runtime()),
        pairs_(pairs),
        options_(options),
        catalogue_(before, old_run.inputs, options.noise),
        old_values_(before, old_run.inputs, catalogue_, after.index(), pairs) {
    options_.tolerance.masks_may_change = true;
    for (std::size_t position = 0; position < old_run.parts.size(); ++position)
      parts_[before.index()[main_graph].outputs[position]] = old_run.parts[position];
  }

  void observe(const Step& step) {
    const Suspicion inherited = suspicion_at(step);
    for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
      ValuePtr& output = step.outputs[slot];
      if (!output) continue;
      const auto handed_on = suspicions_.find(output->id);
      Suspicion suspicion = handed_on != suspicions_.end() ? handed_on->second : inherited;
      if (settle(after_.index().outputs(step.node)[slot], output, suspicion) || !step.is_computed) continue;
      if (!after_.is_conversion(step.node)) {
        if (catalogue_.has(runtime_.statistics(*output)))
          suspicion = {.may_be_reordered = suspicion.may_be_reordered};
        suspicion.may_be_reordered |= !pairs_.predecessor(step.node);
      }
      suspicions_.emplace(output->id, suspicion);
    }
  }

  /// The largest errors first.
  std::vector<Candidate> take() { return std::move(candidates_); }

 private:
  [[nodiscard]] bool is_weight(ValueId value) const {
    const Tensor* tensor = value ? after_.constant(unconverted(after_, value)) : nullptr;
    return tensor != nullptr && element_count(tensor->dims) > 1 &&
           (is_float(tensor->dtype) || bits_of(tensor->dtype) <= 8);
  }

  /// Among unpaired nodes, the first that reads a weight is the likeliest to be at fault.
  [[nodiscard]] Suspicion suspicion_at(const Step& step) const {
    Suspicion merged;
    const auto consider = [&](const Suspicion& other) {
      if (other.node && (!merged.node || (other.reads_weight && !merged.reads_weight))) {
        merged.node = other.node;
        merged.reads_weight = other.reads_weight;
      }
      merged.may_be_reordered |= other.may_be_reordered;
      merged.has_overflowed |= other.has_overflowed;
    };
    for (const ValuePtr& input : step.inputs) {
      if (input && suspicions_.contains(input->id)) consider(suspicions_.at(input->id));
    }
    if (!after_.is_conversion(step.node)) {
      consider({step.node, std::ranges::any_of(after_.index().inputs(step.node),
                                               [&](ValueId input) { return is_weight(input); })});
    }
    return merged;
  }

  /// A model that draws random numbers may give another shape this time.
  [[nodiscard]] const RuntimeValue* parts_of(const OldValue& old) const {
    const auto found = parts_.find(old.id);
    const RuntimeValue* parts = found != parts_.end() ? found->second.get() : nullptr;
    return parts != nullptr && parts->dims == old.held->dims ? parts : nullptr;
  }

  /// Compares a value with its partner, and replaces it by that. False if it has none.
  bool settle(ValueId value, ValuePtr& held, const Suspicion& suspicion) {
    const ValuePairs::Partners& partners = pairs_.partners(value);
    std::optional<Candidate> nearest;
    for (const ValueId partner : partners.values) {
      OldValue old = old_values_.take(partner, value);
      if (!old.held || old.held->kind != held->kind) continue;
      if (!partners.is_output &&
          (old.held->dims != held->dims || is_float(old.held->dtype) != is_float(held->dtype)))
        continue;
      const Deviation deviation = runtime_.deviation(*old.held, *held, options_.tolerance, parts_of(old));
      if (!nearest || deviation.error() < nearest->culprit.deviation.error())
        nearest = {{.value = value, .deviation = deviation, .dims = held->dims}, std::move(old), held};
    }
    if (!nearest) return false;
    const bool differs = nearest->culprit.deviation.largest_error() > options_.noise;
    // Its numbers may be right, and only stand for another value, or lie in another order.
    const bool is_doubtful = !partners.is_output && (!partners.is_expected || suspicion.may_be_reordered);
    if (differs && is_doubtful && catalogue_.has(runtime_.statistics(*held))) return false;

    const ValuePtr old = std::exchange(nearest->place.held, nullptr);
    if (old->dims == held->dims) held = after_.convert(old, held->dtype);
    if (held->dtype == DType::float16 && runtime_.statistics(*old).magnitude() > largest_float16)
      suspicions_[held->id] = {.has_overflowed = true};
    if (differs && !suspicion.has_overflowed) add(*std::move(nearest), suspicion.node);
    return true;
  }

  /// Only conversions have changed the value. The first is to blame; but quantization is chosen layer by
  /// layer, so for that it is the node whose result is quantized.
  [[nodiscard]] NodeId blame_conversions(ValueId value) const {
    const Index& index = after_.index();
    const ValueId source = unconverted(after_, value);
    NodeId first = index[value].producer;
    while (value != source && index.inputs(first).front() != source)
      first = index[index.inputs(first).front()].producer;
    return is_quantization(after_, first) && index[source].producer ? index[source].producer : first;
  }

  void add(Candidate candidate, NodeId suspect) {
    Culprit& culprit = candidate.culprit;
    culprit.node = suspect ? suspect : blame_conversions(culprit.value);
    culprit.old_node = pairs_.predecessor(culprit.node);
    if (!culprit.old_node) culprit.old_node = before_.index()[candidate.place.id].producer;

    const auto error_of = [](const Candidate& each) { return each.culprit.deviation.largest_error(); };
    const auto same =
        std::ranges::find(candidates_, culprit.node, [](const Candidate& each) { return each.culprit.node; });
    if (same != candidates_.end()) {
      if (error_of(*same) >= error_of(candidate)) return;
      candidates_.erase(same);
    }
    const auto place = std::ranges::upper_bound(candidates_, error_of(candidate), std::greater(), error_of);
    candidates_.insert(place, std::move(candidate));
    if (candidates_.size() > most_candidates) candidates_.pop_back();
  }

  Program& before_;
  Program& after_;
  Runtime& runtime_;
  const ValuePairs& pairs_;
  BlameOptions options_;
  ValueCatalogue catalogue_;
  OldValues old_values_;
  /// `Run::parts`, by the old model's output.
  std::map<ValueId, ValuePtr> parts_;
  /// By `RuntimeValue::id`.
  std::unordered_map<std::uint64_t, Suspicion> suspicions_;
  std::vector<Candidate> candidates_;
};

double harm_of(Program& before, const Run& old_run, const Candidate& candidate) {
  const Index& index = before.index();
  const ValueId place = candidate.place.id;
  InputValues inputs = old_run.inputs;
  if (inputs.contains(place)) inputs[place] = before.convert(candidate.result, inputs[place]->dtype);
  std::size_t time = 0;
  const Run spoiled = before.run(std::move(inputs), [&](const Step& step) {
    if (step.node != index[place].producer || time++ != candidate.place.time) return;
    ValuePtr& output = step.outputs[index.outputs(step.node).position_of(place)];
    output = before.convert(candidate.result, output->dtype);
  });
  return change_in_outputs(before.runtime(), old_run, spoiled);
}

/// A quantizer leaves a value in float only if its readers are excluded too, so they share the blame for its
/// rounding.
std::vector<Culprit> with_readers(const Program& after, const ValuePairs& pairs,
                                  std::span<const Culprit> culprits) {
  const Index& index = after.index();
  std::vector<Culprit> all;
  const auto add = [&](const Culprit& culprit) {
    if (!std::ranges::contains(all, culprit.node, &Culprit::node)) all.push_back(culprit);
  };
  for (const Culprit& culprit : culprits) {
    add(culprit);
    const NodeId last = index[culprit.value].producer;
    if (!is_quantization(after, last)) continue;
    Culprit reader = culprit;
    reader.is_reader = true;
    for (const Use use : index.uses(culprit.value)) {
      reader.node = use.node;
      reader.old_node = pairs.predecessor(use.node);
      if (reader.old_node && !after.reads_only_shape(use.node)) add(reader);
    }
  }
  return all;
}

}  // namespace

std::vector<Culprit> find_culprits(Program& before, const Run& old_run, Program& after, const Run& new_run,
                                   const ValuePairs& pairs, const BlameOptions& options) {
  std::vector<Candidate> candidates;
  {
    ErrorFinder finder(before, old_run, after, pairs, options);
    after.run(new_run.inputs, [&](const Step& step) { finder.observe(step); });
    candidates = finder.take();
  }
  std::vector<Culprit> culprits;
  double most_harm = 0;
  for (Candidate& candidate : candidates) {
    if (candidate.culprit.deviation.largest_error() < negligible_share * most_harm) break;
    candidate.culprit.harm = harm_of(before, old_run, candidate);
    most_harm = std::max(most_harm, candidate.culprit.harm);
    culprits.push_back(std::move(candidate.culprit));
  }
  // Two errors may do harm only together, so those that do none alone stay if no other does.
  std::erase_if(culprits,
                [&](const Culprit& culprit) { return culprit.harm < negligible_share * most_harm; });
  std::ranges::sort(culprits, {},
                    [](const Culprit& culprit) { return std::pair(-culprit.harm, culprit.node); });
  return with_readers(after, pairs, culprits);
}

}  // namespace graphlens
