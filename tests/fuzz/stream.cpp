#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

#include "protocol/framing.h"
#include "protocol/limits.h"
#include "protocol/message.h"
#include "tests/fuzz/targets.h"

namespace graphlens::fuzz {
namespace {

/// Up to the first bad header.
std::vector<std::string> bodies_in(std::string_view bytes, std::size_t piece_size) {
  std::vector<std::string> bodies;
  FrameReader reader(limits::message_bytes);
  try {
    for (std::size_t start = 0; start < bytes.size(); start += piece_size) {
      reader.feed(bytes.substr(start, piece_size));
      while (auto body = reader.next()) bodies.push_back(std::move(*body));
    }
  } catch (const RpcError&) {
    bodies.emplace_back("a bad header");
  }
  return bodies;
}

std::string answer_to(std::string_view body) {
  try {
    check_json_limits(body);
    return result_message(1, parse_message(body));
  } catch (const RpcError& error) {
    return error_message(nullptr, error);
  }
}

}  // namespace

void try_stream(std::string_view bytes) {
  std::vector<std::string> bodies = bodies_in(bytes, bytes.size());
  if (bodies != bodies_in(bytes, 1 + (bytes.size() % 7)))
    throw std::logic_error("the messages depend on how the stream was cut");
  // Few changes to a body leave its stated length true.
  bodies.emplace_back(bytes.substr(std::min(bytes.find('{'), bytes.size())));
  for (const std::string& body : bodies) {
    if (!Json::accept(answer_to(body))) throw std::logic_error("an answer is not JSON");
  }
}

}  // namespace graphlens::fuzz
