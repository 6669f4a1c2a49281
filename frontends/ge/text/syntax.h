#pragma once

#include "core/text/syntax.h"
#include "frontends/ge/text/dump.h"

namespace graphlens::ge {

const TextSyntax& syntax_of(DumpForm form);

}  // namespace graphlens::ge
