#include "protocol/version.h"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <bit>

#include "protocol/descriptor.h"

namespace graphlens {

std::string_view version() { return GRAPHLENS_VERSION; }

std::string build_id_of(const std::string& executable) {
  // Linkers put the note in the first page, so that core dumps hold it.
  std::array<char, 4096> page{};
  const Descriptor file(::open(executable.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::read(file.get(), page.data(), page.size()) < 0) return {};

  constexpr Elf64_Word sha1_size = 20;
  struct Note {
    Elf64_Nhdr header{.n_namesz = 4, .n_descsz = sha1_size, .n_type = NT_GNU_BUILD_ID};
    std::array<char, 4> owner{'G', 'N', 'U', '\0'};
  };
  const auto note = std::bit_cast<std::array<char, sizeof(Note)>>(Note());
  const std::string_view after_note(std::ranges::search(page, note).end(), page.end());

  constexpr std::string_view digits = "0123456789abcdef";
  std::string id;
  for (const char character : after_note.substr(0, sha1_size)) {
    const auto byte = static_cast<unsigned char>(character);
    id += {digits[byte / 16], digits[byte % 16]};
  }
  return id;
}

}  // namespace graphlens
