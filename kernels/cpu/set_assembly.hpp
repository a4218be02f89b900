// Making one set from parts that threads work out side by side.
#pragma once

#include <optional>
#include <shared_mutex>
#include <vector>

#include "kernels/set_image.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::cpu {

/// The base of the items that an assembly passes along.
struct SetPart {
  SetImage image;
  core::SetView pasted;
  SetExtent place;
};

/// Parts come in ascending order. Their sizes are known only once they are made, so each is made in
/// its thread's cache, then given a place, and then copied there.
class SetAssembly {
 public:
  /// Room that is not needed is given back; too little costs a copy.
  explicit SetAssembly(SetExtent expected) { whole_.reserve(expected); }

  /// The stage that follows the one that fills `image`, and the stage after that.
  auto placing() {
    return in_order([this](SetPart& part) { place(part); });
  }
  auto pasting() {
    return in_parallel([this](SetPart& part) { paste(part); });
  }

  SetImage finish();

 private:
  void place(SetPart& part);
  void paste(SetPart& part);

  SetImage whole_;
  std::shared_mutex growth_;
  std::optional<i64> last_number_;
  std::vector<SetImage> overlaps_;  ///< slices that an earlier part had begun
};

/// Does an operation that keeps the first set's own slices, in place. The work follows the size of
/// `other`, but slices that come or go move the directory above them.
void update_in_place(SetImage& set, SetOperation operation, core::SetView other);

}  // namespace bitsieve::cpu
