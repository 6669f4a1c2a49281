#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.h"
#include "os/process.h"

namespace graphlens {

/// The message ends a sentence about the child: "crashed (Segmentation fault)".
class ChildEnded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A program that is talked to through a socket, and killed with this object.
class Child {
 public:
  /// `on_wait` is called several times a second while the child is waited for, and may throw.
  Child(std::vector<std::string> command, std::function<void()> on_wait);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Each moves all the bytes, or throws `ChildEnded`.
  void write(std::string_view bytes);
  void read(std::span<char> into);

 private:
  /// How many bytes a call on the socket moved, given its result.
  std::size_t moved(long result);
  /// Returns its status.
  int end();

  std::function<void()> on_wait_;
  Descriptor socket_;
  int id_ = 0;
};

/// The child's end. The process ends when the parent hangs up or dies, and is the first to be killed when the
/// machine runs out of memory.
class Parent {
 public:
  Parent();

  void write(std::string_view bytes) const;
  void read(std::span<char> into) const;

 private:
  int socket_ = handed_descriptor;
};

}  // namespace graphlens
