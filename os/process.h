#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace graphlens {

/// Empty if the variable is not set.
std::string_view environment(const char* name);
int own_process();
std::filesystem::path own_executable();
/// The folder that has this program in its `bin`.
std::filesystem::path installation_folder();
/// The hash that the linker wrote into an executable, in hexadecimal: copies share it, and any rebuild that
/// changes the code changes it. Empty if the file is missing or has none.
std::string build_id_of(const std::string& executable);
/// 128 bits that cannot be guessed, in hexadecimal.
std::string random_token();

/// A field of a process's status in /proc, such as "VmRSS". Empty if there is no such process.
std::string process_status(int process, std::string_view field);
/// Equal for two processes in which each path leads to the same file: they share a root and a mount
/// namespace.
std::string file_system_view(int process);
/// How free a process is in each respect that it cannot change by itself: hard limits, priority and a
/// sandbox. More is freer. Beyond what the daemon could use, nothing counts.
std::vector<long> allowances_of(int process);

/// A descriptor that `start_detached` hands on has this number in the new process.
constexpr int handed_descriptor = 3;
/// Starts a program that outlives this one, and so takes nothing from it but the environment: no terminal,
/// descriptors or blocked signals, and, as far as the system allows, no limits, priority or CPU affinity.
/// Its stderr goes to `log`, as does the reason if it cannot be run.
void start_detached(std::vector<std::string> command, const std::string& log = "/dev/null", int handed = -1);
void kill_process(int process);
/// Allocates nothing, so it may follow `fork`.
void close_descriptors_from(int first);

/// Huge pages speed up the load of a large model, but make each thread hold megabytes that it does not use.
void allow_huge_pages(bool is_allowed);

/// From now on a failed write is an error and no signal, and `on_fault` is called before a fault such as
/// SIGSEGV ends the process.
void handle_signals(void (*on_fault)());

/// While it lives, its thread can handle a fault even if its stack has overflowed.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  std::vector<char> bytes_;
};

}  // namespace graphlens
