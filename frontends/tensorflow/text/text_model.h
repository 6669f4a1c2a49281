#pragma once

#include "frontends/tensorflow/reader/model_reader.h"

namespace graphlens {
class TextSyntax;
}

namespace graphlens::tensorflow {

/// Reads a model in protobuf's text format, with its source map. The model has no dialect yet.
std::expected<BinaryModel, ReadError> read_text(const ReadRequest& request, Container container);

const TextSyntax& text_syntax(Container container);

}  // namespace graphlens::tensorflow
