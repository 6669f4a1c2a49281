#pragma once

#include <string_view>

#include "core/io/frontend.h"
#include "frontends/tensorflow/reader/container.h"

namespace graphlens::tensorflow {

struct FileKind {
  Recognition recognition = Recognition::no;
  Container container = Container::graph_def;
  bool is_text = false;
};

/// TensorFlow's files have no mark, so this goes by how the messages at their start are built.
FileKind recognise_file(std::string_view head);

}  // namespace graphlens::tensorflow
