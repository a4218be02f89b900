// Stands in for the header of this name. See tests/simt/simt.hpp.
#pragma once

#include <cuda_runtime.h>

namespace bitsieve::cuda {

template <class T>
T* shared_memory() {
  return static_cast<T*>(simt::shared_memory());
}

}  // namespace bitsieve::cuda
