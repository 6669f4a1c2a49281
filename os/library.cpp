#include "os/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>

#include <stdexcept>

namespace graphlens {

LazyLibrary::LazyLibrary(std::filesystem::path path)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {}

const void* LazyLibrary::symbol(const char* name) const {
  const std::filesystem::path opened = "/proc/self/fd/" + std::to_string(file_.get());
  std::error_code ignored;
  // Debuggers and sanitizers need the real name, so use it while it leads to the same file.
  const bool is_replaced = file_ && !std::filesystem::equivalent(path_, opened, ignored);
  void* library = ::dlopen((is_replaced ? opened : path_).c_str(), RTLD_LAZY);
  const void* address = library == nullptr ? nullptr : ::dlsym(library, name);
  if (address == nullptr)
    throw std::runtime_error(std::string("this installation of graphlens is incomplete: ") + ::dlerror());
  return address;
}

std::string first_match(const std::filesystem::path& folder, const std::string& pattern) {
  std::string escaped;
  for (const char letter : folder.native())
    escaped += letter == '/' ? std::string{'/'} : std::string{'\\', letter};
  glob_t found{};
  ::glob((escaped + "/" + pattern).c_str(), 0, nullptr, &found);
  std::string path = found.gl_pathc == 0 ? "" : found.gl_pathv[0];
  ::globfree(&found);
  return path;
}

}  // namespace graphlens
