#pragma once

#include "core/passes/pass.h"

namespace graphlens::ascend {

/// Gives TensorFlow and GE the passes below.
void register_with_formats();

void tf_to_ge(Rewriter& rewriter, const PassOptions& options);
void fuse_scopes(Rewriter& rewriter, const PassOptions& options);
void merge_to_stream(Rewriter& rewriter, const PassOptions& options);
void switch_to_stream(Rewriter& rewriter, const PassOptions& options);
void infer_layouts(Rewriter& rewriter, const PassOptions& options);

}  // namespace graphlens::ascend
