#include "host/python/calls.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace bitsieve::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A signal's handler has raised, and Python holds its exception.
struct Interrupted {};

/// A thread's state while it works without the GIL.
struct Absence {
  PyThreadState* state;
  Clock::time_point next_check;
  std::vector<std::string> notices{};
};

thread_local Absence* absence = nullptr;

/// Each look at the signals may wait some milliseconds for the GIL.
constexpr auto check_interval = 50ms;

void retake_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    outlast_python();
  }
}

Device to_device(std::string_view name) {
  if (name == "auto") return Device::automatic;
  if (name == "cpu") return Device::cpu;
  if (name == "cuda") return Device::cuda;
  if (name == "reference") return Device::reference;
  throw nb::value_error("device must be 'auto', 'cpu', 'cuda' or 'reference'");
}

}  // namespace

void check_signals() {
  if (absence == nullptr || Clock::now() < absence->next_check) return;
  Absence* const own = std::exchange(absence, nullptr);  // a handler may call us too
  retake_gil(own->state);
  const bool raised = PyErr_CheckSignals() != 0;
  PyEval_SaveThread();
  absence = own;
  own->next_check = raised ? Clock::time_point::max() : Clock::now() + check_interval;
  if (raised) throw Interrupted();
}

void check_may_use_gpu(const Execution& execution) {
  if (execution.device == Device::cpu || execution.device == Device::reference) {
    throw nb::value_error(
        "keys that are on a GPU are worked on there; copy them to the host first");
  }
}

Execution make_execution(DeviceName device, Threads threads) {
  return {.device = device ? to_device(*device) : Device::automatic,
          .threads = threads.value_or(0),
          .on_notice =
              [](std::string_view notice) {
                if (absence != nullptr) absence->notices.emplace_back(notice);
              },
          .check_interrupt = check_signals};
}

Turn::Turn(const Needs& needs) : needs_(needs) {
  all.push_back(this);
  if (all.size() == 1) return;
  try {
    wait();
  } catch (...) {
    std::erase(all, this);
    throw;
  }
}

Turn::~Turn() {
  std::erase(all, this);
}

void Turn::wait() {
  while (true) {
    const auto place = std::find(all.begin(), all.end(), this);
    if (std::none_of(all.begin(), place, [&](const Turn* other) { return conflicts_with(*other); }))
      return;
    if (std::any_of(all.begin(), place,
                    [&](const Turn* other) { return other->thread_ == thread_; })) {
      throw std::runtime_error(
          "a signal handler cannot wait for the bitsieve call that it interrupted");
    }
    PyThreadState* const state = PyEval_SaveThread();
    std::this_thread::sleep_for(100us);
    retake_gil(state);
    // Python ignores what a fork's hook raises, and forks all the same.
    if (!needs_.everything && PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

void Turn::pause() {
  retake_gil(PyEval_SaveThread());
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

bool Turn::conflicts_with(const Turn& other) const {
  const auto disturbs = [](const Needs& one, const Needs& another) {
    return one.everything || (one.changed != nullptr &&
                              (one.changed == another.changed || one.changed == another.read[0] ||
                               one.changed == another.read[1]));
  };
  return disturbs(needs_, other.needs_) || disturbs(other.needs_, needs_);
}

void Turn::run_without_gil(const std::function<void()>& work) {
  Absence own{PyEval_SaveThread(), Clock::now() + check_interval};
  absence = &own;
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  absence = nullptr;
  retake_gil(own.state);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (failure) std::rethrow_exception(failure);
  for (const std::string& notice : own.notices) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 1, "%s", notice.c_str()) != 0) throw nb::python_error();
  }
}

void watch_forks() {
  static thread_local std::optional<Turn> forking;
  const auto in_child = [] {
    forking.reset();
    Turn::all.clear();  // those of threads that were waiting, and are gone
  };
  helper("os", "register_at_fork")(
      nb::arg("before") =
          nb::cpp_function([] { forking.emplace(Turn::Needs{.everything = true}); }),
      nb::arg("after_in_parent") = nb::cpp_function([] { forking.reset(); }),
      nb::arg("after_in_child") = nb::cpp_function(in_child));
}

}  // namespace bitsieve::python
