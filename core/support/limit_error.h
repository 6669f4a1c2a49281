#pragma once

#include <stdexcept>

namespace graphlens {

/// A model is past a limit that all formats share. The message is a whole sentence that names it.
class LimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graphlens
