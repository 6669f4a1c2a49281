#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// One axis of an input of the main graph.
struct InputAxisPlace {
  ValueId input;
  std::size_t axis = 0;
};

/// An open size of the model's inputs. Axes that have one name are taken to have one size.
struct SizeSymbol {
  /// An identifier: the size's own name if that is one, and else made from it, or from its input and axis.
  std::string name;
  /// As the model names it; empty if it does not.
  std::string written;
  std::vector<InputAxisPlace> places;
  /// What a name such as "past + 1" says in the other symbols; otherwise unknown.
  Dim meaning;
};

/// An input whose shape has an open size.
struct OpenInput {
  std::string name;
  /// As the options give it, or else as the model declares it.
  Dims dims;
  /// The same, with a symbol's `name` for each open size.
  Dims symbolic;
};

struct SizeSymbols {
  std::vector<SizeSymbol> symbols;
  std::vector<OpenInput> inputs;
};

/// With `by_name` off, each open axis gets a symbol of its own.
SizeSymbols find_size_symbols(const Index& index, const AnalysisOptions& options, bool by_name = true);

/// Reads "batch=1,sequence=1..512,height=64..1024:32". Throws `OptionError`.
std::vector<AskedSize> parse_dims(std::string_view text);
/// Reads what follows one "=" of that.
SizeSteps parse_size_range(std::string_view symbol, std::string_view text);

}  // namespace graphlens
