#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/config/entry.h"

namespace graphlens::ascend {

/// How many nodes of an op lie beneath a scope.
struct OpCount {
  std::string op;
  std::int64_t count = 0;
  /// If not 0, there must be some, and `count` is the remainder of their number by this.
  std::int64_t step = 0;
};

/// A number, a string or a boolean that a node directly in the scope must have.
struct AttributeTest {
  std::string op;
  std::string name;
  Entry value;
};

struct LabelCount {
  std::string label;
  std::int64_t count = 0;
};

/// All of it must hold. An empty string is not tested.
struct ScopeTest {
  /// The scope's last name.
  std::string name;
  /// A part of the last name of some scope beneath it.
  std::string contains;
  std::vector<OpCount> ops;
  std::vector<AttributeTest> attributes;
  /// Of the scopes beneath it that earlier patterns matched.
  std::vector<LabelCount> holds;
};

/// An inner node, by the end of its name, and maybe one of its ports.
struct InnerPort {
  std::string node;
  std::optional<std::size_t> port;
};

/// An attribute of the fused node.
struct Parameter {
  enum class Kind : std::uint8_t { int32, real, half, weight };

  std::string name;
  /// A Const; or, with a port, the node that reads it there.
  InnerPort from;
  Kind kind = Kind::int32;
  std::size_t index = 0;
  /// A fixed value, used instead of a node.
  std::optional<Entry> value;
};

struct ScopePattern {
  /// Empty if the pattern only labels scopes.
  std::string op;
  std::string label;
  /// If there are several, they must be sibling scopes.
  std::vector<ScopeTest> scopes;
  /// A scope whose name has one of these in it is left alone.
  std::vector<std::string> not_under;
  std::vector<InnerPort> inputs;
  std::vector<InnerPort> outputs;
  std::vector<Parameter> parameters;
  bool is_built_in = false;
};

/// Adds the table's list `pattern`. Throws `ConfigError`.
void read_patterns(const Entry& table, std::vector<ScopePattern>& patterns);
/// Adds those whose op no other pattern has.
void add_built_in_patterns(std::vector<ScopePattern>& patterns);

}  // namespace graphlens::ascend
