#include "core/analysis/analysis.h"

#include <future>
#include <optional>
#include <ranges>
#include <utility>

#include "core/analysis/inference.h"
#include "core/analysis/report.h"
#include "core/analysis/sizes.h"
#include "core/diagnostics/check.h"
#include "core/ops/dialect.h"

namespace graphlens {

Analysis::Analysis(ModelPtr model, AnalysisOptions options, const Analysis* previous, const Task& task)
    : model_(std::move(model)),
      options_(std::move(options)),
      index_(*model_, *model_->dialect, previous != nullptr ? &previous->index_ : nullptr) {
  constexpr std::size_t worth_a_thread = 10'000;
  const bool is_large = index_.nodes().size() >= worth_a_thread;
  auto structure_faults =
      std::async(is_large ? std::launch::async | std::launch::deferred : std::launch::deferred, [&] {
        std::vector<Diagnostic> found;
        const Checks known_clean =
            previous != nullptr ? still_clean(previous->clean_checks_, previous->index_, index_) : Checks();
        clean_checks_ = run_checks(CheckStage::structure, {*this, index_, task, found}, known_clean);
        return found;
      });

  sizes_ = std::make_unique<Sizes>(index_, options_);
  if (is_large && previous == nullptr) sizes_->start_beside_inference(task);
  inference_ = std::make_unique<Inference>(index_, options_,
                                           previous != nullptr ? previous->inference_.get() : nullptr);
  std::optional<PreviousAnalysis> earlier;
  if (previous != nullptr) earlier.emplace(previous->index_, previous->options_, *previous->inference_);
  infer(index_, sizes_->with_asked_numbers(), earlier ? &*earlier : nullptr, task, *inference_);
  sizes_->solve(*inference_, previous != nullptr ? previous->sizes_.get() : nullptr, task);

  task.throw_if_cancelled();
  report_op_problems(index_, inference_->ops, diagnostics_);
  report_findings(*this, *inference_, diagnostics_);
  model_->dialect->check(*this, diagnostics_);
  diagnostics_.append_range(structure_faults.get() | std::views::as_rvalue);
  run_checks(CheckStage::types, {*this, index_, task, diagnostics_});
  if (!model_->syntax_errors.empty()) drop_effects_of_syntax_errors(index_, diagnostics_);
  model_->dialect->review(*this, diagnostics_);
  sort_diagnostics(diagnostics_);
}

Analysis::~Analysis() = default;

const std::vector<InputShape>& Analysis::given_shapes() const {
  return sizes_->with_asked_numbers().input_shapes;
}

const FactTables& Analysis::tables() const { return inference_->tables; }

const FactPtr& Analysis::shared_fact(ValueId value) const {
  if (!value) return unknown_fact();
  if (inference_->in_calls && inference_->in_calls->facts[value]) return inference_->in_calls->facts[value];
  return tables().facts[value] ? tables().facts[value] : unknown_fact();
}

const OpSchema* Analysis::schema(NodeId node) const { return inference_->ops[node].schema; }

bool Analysis::may_differ_from_builtin(NodeId node) const {
  return inference_->ops[node].is_redeclared || inference_->states[node].breaks_guessed_schema;
}

const Function* Analysis::callee(NodeId node) const { return inference_->ops[node].callee; }

std::vector<const Function*> Analysis::functions_of(NodeId node) const {
  std::vector<const Function*> functions;
  if (const Function* function = callee(node)) functions.push_back(function);
  if (!index_[node].names_functions) return functions;
  inference_->ops.for_each_named_function(
      index_[node].attributes, [&](const Function& named, auto /*passed*/) { functions.push_back(&named); });
  return functions;
}

const Function* Analysis::called_once(NodeId node) const {
  return inference_->ops.called_once(node, index_[node]);
}

std::int64_t Analysis::opset_version(NodeId node) const { return inference_->ops[node].version; }

std::span<const NodeId> Analysis::first_uses_of_ops() const { return inference_->ops.first_uses(); }

bool Analysis::uses_declared_types() const { return inference_->uses_declared_types; }

std::size_t Analysis::checked_nodes() const { return inference_->checked_nodes; }

std::size_t Analysis::bytes() const {
  // Facts are shared, so a sample says how many distinct ones there are.
  constexpr std::size_t stride = 61;
  constexpr std::size_t bytes_of_a_fact = sizeof(Fact) + (4 * sizeof(Dim));
  const auto& facts = inference_->tables.facts;
  std::size_t fact_bytes = 0;
  for (std::size_t position = 0; position < facts.size(); position += stride) {
    if (const std::size_t owners = facts[ValueId(position)].use_count(); owners > 0)
      fact_bytes += stride * bytes_of_a_fact / owners;
  }
  constexpr std::size_t bytes_of_a_diagnostic = sizeof(Diagnostic) + 256;
  return index_.bytes() + sizes_->bytes() + inference_->ops.bytes() + inference_->states.bytes() +
         facts.bytes() + fact_bytes + (diagnostics_.size() * bytes_of_a_diagnostic);
}

}  // namespace graphlens
