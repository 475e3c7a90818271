#include "execution/context.hpp"

#include <cstdlib>

namespace ensgen::execution {

std::map<std::string, Context::Answerer>& Context::answerers() {
  static std::map<std::string, Answerer> by_kind;
  return by_kind;
}

bool Context::add_kind(const char* kind, Answerer answerer) noexcept {
  if (!answerers().emplace(kind, answerer).second) std::abort();  // Two tasks have one kind.
  return true;
}

Record Context::answer(Record&& request, const Tick& tick) {
  return answerers().at(field<std::string>(request, "kind"))(*this, request, tick);
}

void Context::share(std::vector<SharedValue>&& values) {
  std::map<std::string, Slot> next;
  for (auto& [name, value] : values) {
    next.insert(shared_.extract(name));
    next.try_emplace(name, std::move(value));
  }
  shared_ = std::move(next);
}

}  // namespace ensgen::execution
