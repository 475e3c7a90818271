#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "core/tick.hpp"
#include "execution/input.hpp"
#include "execution/setup.hpp"

// A task is a plain struct, with
//
//   static constexpr const char* kind = "predict";          // unique
//   Answer run(Context& context, const Tick& tick) const;   // on any rank
//
// Its answer depends on the Setup and its members alone. It is remembered under a digest of those
// members and of ensgen's version. A task whose answer is dear, and must outlast a release, has a
// `key()` of its own instead.

namespace ensgen::execution {

/// A Shared input on its way to the ranks.
struct SharedValue {
  std::string name;
  Record value;
};

/// Where tasks run: a rank, or the plain loop.
class Context {
 public:
  explicit Context(Setup own, int own_rank = 0, std::optional<int> own_gpu = {})
      : setup(std::move(own)), rank(own_rank), gpu(own_gpu) {}

  Setup setup;
  int rank;
  /// The one that this rank trains on.
  std::optional<int> gpu;

  /// A T that is made from a shared input once on each rank, and lasts as long as that does.
  template <class T, class Source, class... Arguments>
  T& derived(const Shared<Source>& source, const Arguments&... arguments) {
    std::shared_ptr<void>& object = shared_.at(source.name()).derived[typeid(T)];
    if (!object) object = std::make_shared<T>(arguments...);
    return *static_cast<T*>(object.get());
  }

  // For executors.

  /// A task with the values of its inputs, apart from the shared ones.
  template <class Task>
  static Record request_for(Task task) {
    static_cast<void>(is_known<Task>);
    Record request{{"kind", Task::kind}};
    for_each_input(task, "inputs", [&]<class In>(const std::string& path, const In& input) {
      if constexpr (!IsShared<In>) nest(request, path, to_record(input.make()));
    });
    codec::write(request, "task", task);
    return request;
  }

  /// It moves the values out of the request.
  Record answer(Record&& request, const Tick& tick);

  /// Replaces the shared inputs. Those that it has already keep what was derived from them.
  void share(std::vector<SharedValue>&& values);

 private:
  using Answerer = Record (*)(Context&, Record&, const Tick&);

  struct Slot {
    Record encoded;
    std::shared_ptr<const void> value;
    std::map<std::type_index, std::shared_ptr<void>> derived;  // last, as they refer to the value
  };

  template <class Task>
  static Record answer_as(Context& context, Record& request, const Tick& tick) {
    auto task = codec::read<Task>(request, "task");
    for_each_input(task, "inputs", [&]<class In>(const std::string& path, In& input) {
      using T = decltype(input.make());
      if constexpr (IsShared<In>) {
        Slot& slot = context.shared_.at(input.name());
        if (!slot.value) slot.value = std::make_shared<T>(codec::read<T>(slot.encoded, ""));
        input.bind(std::static_pointer_cast<const T>(slot.value));
      } else {
        input.bind(std::make_shared<T>(from_record<T>(take_group(request, path))));
      }
    });
    return to_record(task.run(context, tick));
  }

  static bool add_kind(const char* kind, Answerer answerer) noexcept;
  static std::map<std::string, Answerer>& answerers();

  /// Every rank runs the same program, so each knows every kind that the master can ask for.
  template <class Task>
  static inline const bool is_known = add_kind(Task::kind, answer_as<Task>);

  std::map<std::string, Slot> shared_;
};

}  // namespace ensgen::execution
