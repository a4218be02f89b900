#pragma once

namespace bitsieve::cuda {

/// The block's dynamic shared memory, uninitialised. Kernels have no other kind, so that
/// tests/simt, which replaces this header, can give each block exactly the bytes it asked for.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ __align__(32) unsigned char shared_bytes[];
  return reinterpret_cast<T*>(shared_bytes);
}

}  // namespace bitsieve::cuda
