#include "core/text/syntax.h"

#include "core/ops/dialect.h"

namespace graphlens {

std::vector<std::string> TextSyntax::op_names(std::string_view domain) const {
  return domain.empty() ? dialect().op_names() : std::vector<std::string>();
}

}  // namespace graphlens
