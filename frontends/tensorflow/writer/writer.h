#pragma once

#include "core/io/writer.h"

namespace graphlens::tensorflow {

/// The output's name picks the container and the form; see docs/tensorflow.md.
class GraphWriter final : public Writer {
 public:
  [[nodiscard]] WriteResult write(const Model& model, const WriteRequest& request) const override;
};

}  // namespace graphlens::tensorflow
