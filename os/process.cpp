#include "os/process.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "os/file.h"

namespace graphlens {
namespace {

struct Limit {
  decltype(RLIMIT_AS) resource;
  rlim_t wanted;
};

constexpr auto wanted_limits = std::to_array<Limit>({{RLIMIT_AS, RLIM_INFINITY},
                                                     {RLIMIT_DATA, RLIM_INFINITY},
                                                     {RLIMIT_FSIZE, RLIM_INFINITY},
                                                     {RLIMIT_CPU, RLIM_INFINITY},
                                                     {RLIMIT_NOFILE, 4096},
                                                     {RLIMIT_NPROC, 4096},
                                                     {RLIMIT_STACK, 8UZ << 20U}});

std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

std::string read_proc(int process, const char* file, std::size_t size) {
  // /proc may be that of an outer PID namespace, where our number is another's.
  return read_head("/proc/" + (process == own_process() ? "self" : std::to_string(process)) + "/" + file,
                   size);
}

/// Runs after `fork`, and so allocates nothing. What the system refuses shows in `allowances_of`.
void shed_inherited_state() {
  for (const auto& [resource, wanted] : wanted_limits) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    // With no limit on the stack, glibc gives each thread only 2 MiB.
    if (limit.rlim_cur >= wanted && resource != RLIMIT_STACK) continue;
    const rlimit raised{wanted, std::max(wanted, limit.rlim_max)};
    limit.rlim_cur = limit.rlim_max;
    if (::setrlimit(resource, &raised) != 0) ::setrlimit(resource, &limit);
  }
  const sched_param ordinary{};
  ::sched_setscheduler(0, SCHED_OTHER, &ordinary);
  ::setpriority(PRIO_PROCESS, 0, 0);
  constexpr int io_priority_of_process = 1;
  ::syscall(SYS_ioprio_set, io_priority_of_process, 0, 0);
  cpu_set_t all_cpus;
  std::memset(&all_cpus, 0xff, sizeof all_cpus);
  ::sched_setaffinity(0, sizeof all_cpus, &all_cpus);

  for (int signal = 1; signal < NSIG; ++signal) std::ignore = std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// Whoever reads our output waits for all its writers, so the new process gets none of our descriptors.
void replace_descriptors(const char* log, int handed) {
  ::dup2(handed, handed_descriptor);
  ::fcntl(handed_descriptor, F_SETFD, 0);
  const int nothing = ::open("/dev/null", O_RDWR);
  for (const int stream : {standard_input, standard_output, standard_error}) ::dup2(nothing, stream);
  ::dup2(::open(log, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600), standard_error);
  close_descriptors_from(handed < 0 ? handed_descriptor : handed_descriptor + 1);
}

void (*fault_handler)() = nullptr;

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int own_process() { return ::getpid(); }

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path installation_folder() { return own_executable().parent_path().parent_path(); }

void close_descriptors_from(int first) {
  // glibc 2.28 has no name for this call, and Linux has had it only since 5.9.
  constexpr long close_range_call = 436;
  if (::syscall(close_range_call, first, ~0U, 0) == 0) return;
  const long end = std::min(::sysconf(_SC_OPEN_MAX), 1L << 20U);
  for (int descriptor = first; descriptor < end; ++descriptor) ::close(descriptor);
}

std::string build_id_of(const std::string& executable) {
  constexpr Elf64_Word sha1_size = 20;
  struct Note {
    Elf64_Nhdr header{.n_namesz = 4, .n_descsz = sha1_size, .n_type = NT_GNU_BUILD_ID};
    std::array<char, 4> owner{'G', 'N', 'U', '\0'};
  };
  const auto note = std::bit_cast<std::array<char, sizeof(Note)>>(Note());
  // Linkers put the note in the first page, so that core dumps hold it.
  const std::string page = read_head(executable, 4096);
  return hexadecimal(
      std::string_view(std::ranges::search(page, note).end(), page.end()).substr(0, sha1_size));
}

std::string random_token() {
  std::string bytes(16, '\0');
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("cannot get random bytes");
  return hexadecimal(bytes);
}

std::string process_status(int process, std::string_view field) {
  const std::string status = '\n' + read_proc(process, "status", 16UZ << 10U);
  const std::size_t line = status.find('\n' + std::string(field) + ":\t");
  if (line == std::string::npos) return {};
  const std::size_t value = status.find('\t', line) + 1;
  return status.substr(value, status.find('\n', value) - value);
}

// A mount's number is unique among all namespaces, and its place is given from the process's root. Unlike the
// links in /proc/PID/ns, this file can be read from within a user namespace.
std::string file_system_view(int process) {
  const std::string mounts = read_proc(process, "mountinfo", 128);
  return mounts.substr(0, mounts.find('\n'));
}

std::vector<long> allowances_of(int process) {
  constexpr int idle_niceness = 20;
  const int niceness = ::sched_getscheduler(process) == SCHED_IDLE
                           ? idle_niceness
                           : ::getpriority(PRIO_PROCESS, static_cast<id_t>(process));
  // Landlock and seccomp both need this flag.
  std::vector<long> allowances{-std::max(niceness, 0), process_status(process, "NoNewPrivs") == "0" ? 1 : 0};
  for (const auto& [resource, wanted] : wanted_limits) {
    rlimit limit{};
    ::prlimit(process, resource, nullptr, &limit);
    allowances.push_back(static_cast<long>(std::min<rlim_t>({limit.rlim_max, wanted, LONG_MAX})));
  }
  return allowances;
}

void start_detached(std::vector<std::string> command, const std::string& log, int handed) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot start " + command.front());
  if (child > 0) {
    ::waitpid(child, nullptr, 0);
    return;
  }
  // A grandchild is not ours to wait for.
  ::setsid();
  if (::fork() != 0) ::_exit(EXIT_SUCCESS);
  shed_inherited_state();
  replace_descriptors(log.c_str(), handed);
  ::execvp(arguments.front(), arguments.data());
  std::perror(arguments.front());
  ::_exit(EXIT_FAILURE);
}

void kill_process(int process) { ::kill(process, SIGKILL); }

void allow_huge_pages(bool is_allowed) {
  static const bool were_allowed = ::prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) == 0;
  if (were_allowed) ::prctl(PR_SET_THP_DISABLE, is_allowed ? 0UL : 1UL, 0UL, 0UL, 0UL);
}

void handle_signals(void (*on_fault)()) {
  // SIGIO comes when a writer opens a file just as the watcher probes it.
  for (const int signal : {SIGPIPE, SIGIO, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
  fault_handler = on_fault;
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  action.sa_handler = [](int signal) {
    fault_handler();
    // The default action is back by now, and ends the process.
    std::ignore = std::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    // A sanitizer's handler has more to say.
    struct sigaction present{};
    if (::sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_DFL)
      ::sigaction(signal, &action, nullptr);
  }
}

SignalStack::SignalStack() {
  // A sanitizer gives each thread a stack of its own.
  if (stack_t present{}; ::sigaltstack(nullptr, &present) != 0 || present.ss_flags != SS_DISABLE) return;
  bytes_.resize(static_cast<std::size_t>(SIGSTKSZ));
  const stack_t stack{.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
  ::sigaltstack(&stack, nullptr);
}

SignalStack::~SignalStack() {
  const stack_t none{.ss_flags = SS_DISABLE};
  if (!bytes_.empty()) ::sigaltstack(&none, nullptr);
}

}  // namespace graphlens
