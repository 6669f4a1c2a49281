#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/policy/formula.h"

namespace graphlens {

/// A node of an analysed model, as a target's rule sees it. It reads the constants that a rule asks for, so
/// it may throw `FileChanged`.
class RuleSubject final : public formula::Subject {
 public:
  explicit RuleSubject(const Analysis& analysis) : analysis_(&analysis), index_(&analysis.index()) {}

  /// The names that a rule about ops of these schemas may use.
  static formula::Vocabulary vocabulary(std::span<const OpSchema* const> schemas);

  void turn_to(NodeId node) { node_ = node; }
  /// The node's attribute or port of this name; or else its op.
  [[nodiscard]] Anchor anchor_of(std::string_view name) const;

  [[nodiscard]] formula::Value named(std::string_view name) const override;
  [[nodiscard]] formula::Truth states(std::string_view name) const override;
  [[nodiscard]] formula::Value member(const formula::Object& object, formula::Member member) const override;
  [[nodiscard]] formula::Value part_of(NodeId node, std::string_view name) const override;
  [[nodiscard]] formula::Value dtype_numbered(std::int64_t number) const override;

 private:
  struct Slots {
    Part part = Part::input;
    bool is_variadic = false;
    std::vector<std::size_t> positions;
  };

  [[nodiscard]] std::optional<Slots> slots_of(NodeId node, std::string_view port) const;
  [[nodiscard]] formula::Value port_value(NodeId node, Part part, std::size_t slot) const;
  [[nodiscard]] formula::Value ports_of(NodeId node, Part part) const;
  [[nodiscard]] formula::Value attribute_value(NodeId node, const Attribute& attribute) const;

  [[nodiscard]] formula::Value member_of(ValueId value, formula::Member member) const;
  [[nodiscard]] formula::Value member_of(NodeId node, formula::Member member) const;
  [[nodiscard]] formula::Value member_of(GraphId graph, formula::Member member) const;
  [[nodiscard]] formula::Value member_of(const Tensor* tensor, formula::Member member) const;
  [[nodiscard]] formula::Value origin_of(ValueId value, formula::Member member) const;

  [[nodiscard]] const Tensor* stored(ValueId value) const;
  [[nodiscard]] formula::Value contents_of(ValueId value) const;
  /// Whether it is an input of a function, which stands for another value in each call.
  [[nodiscard]] bool is_parameter(ValueId value) const;
  [[nodiscard]] formula::Truth is_foldable(ValueId value) const;
  [[nodiscard]] formula::Truth computes_constants(NodeId node) const;

  const Analysis* analysis_;
  const Index* index_;
  NodeId node_;
  /// `computes_constants` of each node, found when first needed.
  mutable std::vector<formula::Truth> foldable_;
};

}  // namespace graphlens
