#pragma once

#include <string_view>

#include "frontends/tensorflow/reader/output_table.h"
#include "frontends/tensorflow/reader/record_parser.h"

namespace graphlens::tensorflow {

/// Of a FunctionDef in the store. Its body names values as the main graph does: `split:output:1` becomes
/// `split:1`. Where a node's ports are not known, its outputs come in the order in which they are first read,
/// and each one's port keeps the file's spelling as its name.
Function parse_function(std::string_view bytes, RecordParser& parser, OutputTable& outputs);

}  // namespace graphlens::tensorflow
