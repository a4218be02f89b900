#pragma once

#include <dlfcn.h>

#include <string>

#include "bitsieve/types.hpp"

namespace bitsieve::bench {

/// A peer's shared library, so that building the benchmarks needs no peer.
class Library {
 public:
  /// A newer version of a library that bitsieve is linked with needs a `LM_ID_NEWLM` of its own.
  Library(const std::string& path, Lmid_t space) : handle_(dlmopen(space, path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw Error(dlerror());
  }

  template <class Signature>
  [[nodiscard]] Signature* find(const std::string& name) const {
    void* symbol = dlsym(handle_, name.c_str());
    if (symbol == nullptr) throw Error(dlerror());
    return reinterpret_cast<Signature*>(symbol);
  }

 private:
  void* handle_;
};

}  // namespace bitsieve::bench
