#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "execution/codec.hpp"

namespace ensgen::execution {

/// A large input of a task. The task's key takes only its name, so it is made only if the task has
/// to run, and may then read the answers of earlier steps.
template <class T>
class Input {
 public:
  /// The name stands for all that the value depends on. `make` is called from any thread.
  Input(std::string name, std::function<T()> make)
      : name_(std::move(name)), make_(std::move(make)) {}

  /// For a value that is at hand, and is named by its content.
  static Input of(T value) {
    std::string name = digest(value);
    return {std::move(name), [own = std::make_shared<const T>(std::move(value))] { return *own; }};
  }

  const std::string& name() const { return name_; }
  T make() const { return make_(); }

  // While its task runs.
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  // For the codec and the Context.
  explicit Input(const Record& saved) : name_(field<std::string>(saved, "name")) {}
  Record save() const { return {{"name", name_}}; }
  void bind(std::shared_ptr<const T> value) { value_ = std::move(value); }

 private:
  std::string name_;
  std::function<T()> make_;
  std::shared_ptr<const T> value_;
};

/// An input of many tasks, which goes to each rank only once.
template <class T>
class Shared : public Input<T> {
 public:
  using Input<T>::Input;
  explicit Shared(Input<T> input) : Input<T>(std::move(input)) {}
};

/// Calls `visit(path, input)` for each Input and Shared among the members of a struct, at any
/// depth.
template <class T, class Visit>
void for_each_input(T& value, const std::string& path, const Visit& visit) {
  if constexpr (requires { value.make(); }) {
    visit(path, value);
  } else if constexpr (std::is_aggregate_v<T>) {
    boost::pfr::for_each_field_with_name(value, [&](std::string_view name, auto& item) {
      for_each_input(item, member(path, name), visit);
    });
  }
}

template <class T>
concept IsShared = std::same_as<T, Shared<decltype(std::declval<T>().make())>>;

}  // namespace ensgen::execution
