// setcontext makes a system call, so it is used once, to get onto the new stack. The millions of
// switches after that use the compiler's own setjmp, which only saves three registers.
#include "tests/simt/fiber.hpp"

#include <ucontext.h>

#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace simt {
namespace {

// AddressSanitizer has to be told about each change of stack.
#ifdef __SANITIZE_ADDRESS__
constexpr auto* leave_stack = __sanitizer_start_switch_fiber;
constexpr auto* enter_stack = __sanitizer_finish_switch_fiber;
#else
void leave_stack(void** /*state*/, const void* /*stack*/, std::size_t /*bytes*/) {}
void enter_stack(void* /*state*/, const void** /*left*/, std::size_t* /*left_bytes*/) {}
#endif

[[gnu::noinline, gnu::no_sanitize_address]] void jump(void** registers) {
  __builtin_longjmp(registers, 1);
}

[[gnu::noinline, gnu::no_sanitize_address]] void call_on_stack(void (*function)(), void* stack,
                                                               std::size_t bytes) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {stack, 0, bytes};
  makecontext(&context, function, 0);
  setcontext(&context);
}

}  // namespace

Fiber::Context Fiber::resumer;
Fiber* Fiber::running = nullptr;

Fiber::Fiber(void (*body)())
    : body_(body),
      stack_(std::make_unique_for_overwrite<std::array<char, stack_bytes>>()),
      context_{{}, stack_.get(), stack_bytes} {}

void Fiber::resume() {
  running = this;
  transfer(resumer, context_, std::exchange(started_, true) ? nullptr : this);
}

void Fiber::suspend() {
  transfer(running->context_, resumer, nullptr);
}

void Fiber::start() {
  enter_stack(nullptr, &resumer.stack, &resumer.stack_bytes);
  running->body_();
}

[[gnu::noinline, gnu::no_sanitize_address]] void Fiber::transfer(Context& from, Context& to,
                                                                 Fiber* starting) {
  void* state = nullptr;
  leave_stack(&state, to.stack, to.stack_bytes);
  if (__builtin_setjmp(from.registers.data()) == 0) {
    if (starting != nullptr) call_on_stack(start, starting->stack_.get(), stack_bytes);
    jump(to.registers.data());
  }
  enter_stack(state, &to.stack, &to.stack_bytes);
}

}  // namespace simt
