// Calling the library from Python: the GIL, Ctrl-C, and objects that threads share.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "bitsieve/execution.hpp"
#include "host/python/module.hpp"

namespace bitsieve::python {

/// The keyword arguments that say where work runs.
using DeviceName = std::optional<std::string_view>;
using Threads = std::optional<unsigned>;

Execution make_execution(DeviceName device, Threads threads);

void check_may_use_gpu(const Execution& execution);

/// For work without the GIL: now and then runs Python's signal handlers, and throws if one raises.
void check_signals();

/// For work whose size is not known.
inline constexpr std::uint64_t long_work = ~std::uint64_t{0};

/// A call's right to read and change objects. Calls that conflict take turns in the order that they
/// came, and a `fork` conflicts with all. The GIL guards the queue, so no lock can be inherited.
class Turn {
 public:
  struct Needs {
    std::array<const void*, 2> read{};
    const void* changed = nullptr;
    bool everything = false;
  };

  explicit Turn(const Needs& needs);
  Turn() : Turn(Needs{}) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  /// Runs work on so many keys. Unless they are few it releases the GIL, and Ctrl-C can end it.
  template <class Work>
  auto run(std::uint64_t keys, const Work& work) const {
    constexpr std::uint64_t few_keys = 4096;
    if (keys <= few_keys) return work();
    if constexpr (std::is_void_v<decltype(work())>) {
      run_without_gil(std::ref(work));
    } else {
      std::optional<decltype(work())> result;
      run_without_gil([&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  /// For a read of one key, which keeps the GIL and so needs a turn only while others have theirs.
  template <class Work>
  static bool glance(const void* object, const Work& work) {
    if (all.empty()) return work();
    const Turn turn({.read = {object}});
    return work();
  }

  /// Lets other threads and signal handlers run, between stretches of work that need the GIL.
  static void pause();

 private:
  friend void watch_forks();
  /// Never freed, since a daemon thread may use it while the process ends.
  static inline std::vector<const Turn*>& all = *new std::vector<const Turn*>;

  static void run_without_gil(const std::function<void()>& work);
  [[nodiscard]] bool conflicts_with(const Turn& other) const;
  void wait();

  Needs needs_;
  unsigned long thread_ = PyThread_get_thread_ident();
};

void watch_forks();

}  // namespace bitsieve::python
