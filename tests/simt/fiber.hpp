#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace simt {

/// A stack on which a function can pause. Control passes only between a fiber and its resumer.
class Fiber {
 public:
  /// `body` starts on the first `resume`, and never returns.
  explicit Fiber(void (*body)());

  /// Runs the fiber until it suspends.
  void resume();
  /// Called on a fiber.
  static void suspend();

 private:
  struct Context {
    std::array<void*, 5> registers{};
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
  };

  static void start();
  static void transfer(Context& from, Context& to, Fiber* starting);

  static constexpr std::size_t stack_bytes = std::size_t{128} << 10;
  static Context resumer;
  static Fiber* running;

  void (*body_)();
  std::unique_ptr<std::array<char, stack_bytes>> stack_;
  Context context_;
  bool started_ = false;
};

}  // namespace simt
