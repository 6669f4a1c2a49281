#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "os/process.h"

// Clients start a new daemon when one ends, and ask it the same again. So that a model cannot end one after
// another, each notes in a file what it is working on, and the next reads what was left unfinished. Work is
// noted before it starts, since a daemon that is killed for its memory gets no last word.
namespace graphlens {

/// Takes over what the daemon before has left, if it was of this build. Without a file, as on a full disk,
/// the daemon works on and only its successor learns nothing.
void open_crash_record(const std::string& path, std::string_view build);
/// For the handler of a fault: puts it down to the work of this thread.
void note_fault();

/// While it lives, the thread's faults are put down to the thread's own work, even if its stack overflows.
class FaultWitness {
 public:
  FaultWitness();
  FaultWitness(const FaultWitness&) = delete;
  FaultWitness& operator=(const FaultWitness&) = delete;
  ~FaultWitness();

 private:
  SignalStack signal_stack_;
};

/// Notes, for as long as it lives, that this thread works on a model.
class NotedWork {
 public:
  /// `activity` is such as "reading". Throws `RpcError` if two daemons have ended in this work, and the file
  /// has not changed since.
  NotedWork(std::string_view activity, const std::string& path);
  NotedWork(const NotedWork&) = delete;
  NotedWork& operator=(const NotedWork&) = delete;
  ~NotedWork();

 private:
  std::size_t slot_;
  std::optional<std::size_t> outer_slot_;
  int exceptions_before_;
};

}  // namespace graphlens
