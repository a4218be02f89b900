// Run-time choice of instruction set for function templates, which Highway 1.0 cannot export.
#pragma once

#include <tuple>

/// Defines `name()`, which returns a table of the best functions that this CPU can run. Each
/// instruction set's namespace provides `tables()`, a pointer to a tuple of such tables.
#define BITSIEVE_DISPATCH_TABLES(name)                       \
  HWY_EXPORT(tables);                                        \
  template <class Table>                                     \
  static const Table& name() {                               \
    return std::get<Table>(*HWY_DYNAMIC_DISPATCH(tables)()); \
  }
