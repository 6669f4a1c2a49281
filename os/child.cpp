#include "os/child.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <system_error>

#include "os/process.h"

namespace graphlens {

Child::Child(std::vector<std::string> command, std::function<void()> on_wait) : on_wait_(std::move(on_wait)) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("socketpair");
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  constexpr timeval patience{.tv_usec = 100'000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket_.get(), SOL_SOCKET, option, &patience, sizeof(patience));

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, other_end.get(), handed_descriptor);
  const int error = ::posix_spawn(&id_, words.front(), &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
}

Child::~Child() { end(); }

void Child::write(std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(moved(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)));
}

void Child::read(std::span<char> into) {
  while (!into.empty()) into = into.subspan(moved(::read(socket_.get(), into.data(), into.size())));
}

std::size_t Child::moved(long result) {
  if (result > 0) return static_cast<std::size_t>(result);
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) {
    on_wait_();
    return 0;
  }
  const int status = end();
  if (!WIFSIGNALED(status)) throw ChildEnded("exited with code " + std::to_string(WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGKILL) throw ChildEnded("was killed, most likely for lack of memory");
  throw ChildEnded(std::string("crashed (") + ::strsignal(WTERMSIG(status)) + ")");
}

int Child::end() {
  int status = 0;
  if (id_ == 0) return status;
  ::kill(id_, SIGKILL);
  ::waitpid(std::exchange(id_, 0), &status, 0);
  return status;
}

Parent::Parent() {
  close_descriptors_from(handed_descriptor + 1);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

void Parent::write(std::string_view bytes) const {
  if (!write_all(socket_, bytes)) std::_Exit(EXIT_SUCCESS);
}

void Parent::read(std::span<char> into) const {
  while (!into.empty()) {
    const std::size_t count = read_some(socket_, into).size();
    if (count == 0) std::_Exit(EXIT_SUCCESS);
    into = into.subspan(count);
  }
}

}  // namespace graphlens
