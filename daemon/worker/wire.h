#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// What the daemon and its worker say to each other. Both are of one build, so items go as they lie in
/// memory.
///
/// A request is the ids that are no longer needed, a `Call`, and its arguments. A reply is an `Outcome`, and
/// then the results or else a message. The worker speaks first, with the runtime's version.
namespace graphlens::worker {

enum class Call : std::uint8_t {
  /// dtype, dims → value. After the reply comes the raw data.
  put,
  /// bytes, whether to optimise, input names, output names → id
  load,
  /// session's id, values' ids → values
  run,
  /// id, how many → doubles
  read,
  /// id → `Statistics`
  summarize,
  /// two ids, `Tolerance`, whether there are parts, and if so their id → `Deviation`
  measure,
};

enum class Outcome : std::uint8_t { done, refused };

class Packet {
 public:
  Packet() = default;
  explicit Packet(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  template <class Item>
    requires std::is_trivially_copyable_v<Item>
  Packet& add(const Item& item) {
    bytes_.append(reinterpret_cast<const char*>(&item), sizeof(Item));
    return *this;
  }
  Packet& add_text(std::string_view text) {
    add<std::uint64_t>(text.size()).bytes_ += text;
    return *this;
  }
  template <class Items>
  Packet& add_list(const Items& items) {
    return add_text({reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes()});
  }

  // Each takes what was added next.
  template <class Item>
  Item take() {
    Item item{};
    take_bytes(sizeof(Item)).copy(reinterpret_cast<char*>(&item), sizeof(Item));
    return item;
  }
  std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }
  template <class Item>
  std::vector<Item> take_list() {
    std::vector<Item> items(take<std::uint64_t>() / sizeof(Item));
    for (Item& item : items) item = take<Item>();
    return items;
  }

 private:
  std::string_view take_bytes(std::size_t size) {
    if (size > bytes_.size() - taken_) throw std::logic_error("a message to or from the worker is cut off");
    taken_ += size;
    return std::string_view(bytes_).substr(taken_ - size, size);
  }

  std::string bytes_;
  std::size_t taken_ = 0;
};

// A channel has `write(std::string_view)` and `read(std::span<char>)`, which move all the bytes or throw.

void send_packet(auto& channel, const Packet& packet) {
  channel.write(Packet().add_text(packet.bytes()).bytes());
}

Packet receive_packet(auto& channel) {
  std::uint64_t size = 0;
  channel.read({reinterpret_cast<char*>(&size), sizeof(size)});
  std::string bytes(size, '\0');
  channel.read(bytes);
  return Packet(std::move(bytes));
}

}  // namespace graphlens::worker
