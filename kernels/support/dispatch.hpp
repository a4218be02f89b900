// Run-time choice of instruction set for function templates, which Highway 1.0 cannot export.
#pragma once

#include <tuple>

/// Defines `best<Table>()`, which returns a table of the best functions that this CPU can run. Each
/// instruction set's namespace provides `tables()`, a pointer to a tuple of such tables.
#define BITSIEVE_DISPATCH_TABLES                             \
  HWY_EXPORT(tables);                                        \
  template <class Table>                                     \
  static const Table& best() {                               \
    return std::get<Table>(*HWY_DYNAMIC_DISPATCH(tables)()); \
  }

/// Defines `name<Key>()`, which returns the best `Table<Key>`, for 32 and 64-bit keys.
// NOLINTBEGIN(bugprone-macro-parentheses): a template cannot stand in them
#define BITSIEVE_KEYED_TABLE(Table, name) \
  template <class Key>                    \
  const Table<Key>& name() {              \
    return best<Table<Key>>();            \
  }                                       \
  template const Table<u32>& name<u32>(); \
  template const Table<u64>& name<u64>();
// NOLINTEND(bugprone-macro-parentheses)
