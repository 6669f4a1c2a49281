#include "core/ir/tensor.h"

namespace graphlens {

bool has_raw_data_in_memory(const Tensor& tensor) {
  return (tensor.place == DataPlace::memory || tensor.place == DataPlace::external_file) &&
         tensor.sparse == nullptr && raw_size(tensor) == tensor.bytes.size();
}

}  // namespace graphlens
