// A Roaring container is one of our slices, with the same limit between list and bitmap. A 64-bit
// file is a series of 32-bit bitmaps, each under the upper half of its members.
#include "host/io/roaring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "host/io/simd/count_bits.hpp"

namespace bitsieve::io {
namespace {

constexpr u32 plain_cookie = 12346;
constexpr u32 runs_cookie = 12347;
constexpr u32 bitmap_containers = 1 << 16;
/// A bitmap with runs and fewer containers than this has no table of offsets.
constexpr u32 offsets_from = 4;

struct Description {
  u16 key;
  u16 last_rank;
};

struct Run {
  u16 first;
  u16 reach;
};

/// Memory is taken only as the bytes arrive, whatever the headers claim.
class Reader {
 public:
  explicit Reader(Source& source) : source_(source) {
    image_.reserve({0, source.size().value_or(0) / sizeof(u64)});
  }

  SetImage read(Format format) {
    if (format == Format::roaring) {
      read_bitmap(0);
    } else {
      const auto bitmaps = take<u64>();
      if (bitmaps > u64{1} << 32)
        refuse("its header is impossible, or of the 32-bit form (--from roaring)");
      for (u64 i = 0, least = 0; i < bitmaps; ++i) {
        const u64 upper = take<u32>();
        if (upper < least) refuse("its bitmaps are out of order");
        read_bitmap(static_cast<i64>(upper << core::set_slice_bits));
        least = upper + 1;
      }
    }
    if (!source_.peek(1).empty()) refuse("other bytes follow it");
    image_.trim();
    return std::move(image_);
  }

 private:
  void read_bitmap(i64 first_slice) {
    const u64 start = position_;
    const auto cookie = take<u32>();
    const bool has_runs = (cookie & 0xffff) == runs_cookie;
    if (!has_runs && cookie != plain_cookie) {
      refuse(start == 0 ? "it has no cookie; the 64-bit form takes --from roaring64"
                        : "a bitmap has no cookie");
    }
    const u32 count = has_runs ? (cookie >> 16) + 1 : take<u32>();
    if (count > bitmap_containers) refuse("its header is impossible");
    take_all(run_flags_, has_runs ? core::divide_up(count, 8) : 0);
    take_all(descriptions_, count);
    take_all(offsets_, !has_runs || count >= offsets_from ? count : 0);

    for (u32 i = 0; i < count; ++i) {
      const auto [key, last_rank] = descriptions_[i];
      if (i > 0 && key <= descriptions_[i - 1].key) refuse("its containers are out of order");
      if (!offsets_.empty() && offsets_[i] != static_cast<u32>(position_ - start))
        refuse("an offset is wrong");
      const u32 size = u32{last_rank} + 1;
      const bool as_runs = has_runs && (run_flags_[i / 8] >> i % 8 & 1) != 0;
      as_runs ? read_runs(size) : core::is_list(size) ? read_list(size) : read_words(size);
      image_.append(first_slice + key,
                    {size, core::is_list(size) ? static_cast<void*>(list_.data()) : words_.data()});
    }
  }

  void read_list(u32 size) {
    take_into(list_.data(), size);
    u16 disorder = 0;
    for (u32 i = 1; i < size; ++i) disorder |= list_[i - 1] >= list_[i];
    if (disorder != 0) refuse("a container's values are out of order");
  }

  void read_words(u32 size) {
    take_into(words_.data(), words_.size());
    check_size(count_bits(words_).bits, size);
  }

  void read_runs(u32 size) {
    take_all(runs_, take<u16>());
    u32 total = 0;
    u32 end = 0;
    for (const auto [first, reach] : runs_) {
      if (first < end || u32{first} + reach >= core::set_slice_values)
        refuse("a container's runs are impossible");
      end = u32{first} + reach + 1;
      total += u32{reach} + 1;
    }
    check_size(total, size);

    if (core::is_list(size)) {
      u16* next = list_.data();
      for (const auto [first, reach] : runs_) {
        std::iota(next, next + reach + 1, first);
        next += reach + 1;
      }
    } else if (core::is_bitmap(size)) {
      words_.fill(0);
      for (const auto [first, reach] : runs_) mark_run(first, u32{first} + reach);
    }
  }

  void mark_run(u32 first, u32 last) {
    for (u32 word = first / 64; word <= last / 64; ++word) {
      const u64 from_first = word == first / 64 ? ~u64{0} << first % 64 : ~u64{0};
      words_[word] |= word == last / 64 ? from_first & ~u64{0} >> (63 - last % 64) : from_first;
    }
  }

  void check_size(u32 found, u32 promised) const {
    if (found != promised)
      refuse(fmt::format("a container has {} values, and its header says {}", found, promised));
  }

  template <class T>
  void take_into(T* items, std::size_t count) {
    const std::span bytes(reinterpret_cast<char*>(items), count * sizeof(T));
    if (source_.read(bytes) < bytes.size()) refuse("it is cut short");
    position_ += bytes.size();
  }
  template <class T>
  void take_all(std::vector<T>& items, std::size_t count) {
    items.resize(count);
    take_into(items.data(), count);
  }
  template <class T>
  T take() {
    T item{};
    take_into(&item, 1);
    return item;
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw Error(fmt::format("{} cannot be read as Roaring: {}", source_.name(), reason));
  }

  Source& source_;
  u64 position_ = 0;
  SetImage image_;
  std::vector<u8> run_flags_;
  std::vector<Description> descriptions_;
  std::vector<u32> offsets_;
  std::vector<Run> runs_;
  std::array<u16, core::max_listed> list_{};
  std::array<u64, core::set_slice_words> words_{};
};

u32 count_runs(core::Members members) {
  if (core::is_full(members.size)) return 1;
  if (core::is_bitmap(members.size))
    return count_bits({members.bitmap(), core::set_slice_words}).runs;
  u32 runs = 1;
  for (u32 i = 1; i < members.size; ++i) runs += members.list()[i] != members.list()[i - 1] + 1;
  return runs;
}

class Writer {
 public:
  explicit Writer(OutputFile& file) : file_(file) {}

  void write_bitmaps(core::SetView set) {
    const auto upper_half = [&](u64 i) {
      return static_cast<u32>(set.slices[i].number >> core::set_slice_bits);
    };
    u64 bitmaps = 0;
    for (u64 i = 0; i < set.count; ++i) bitmaps += i == 0 || upper_half(i) != upper_half(i - 1);
    put(bitmaps);
    for (u64 first = 0, end = 0; first < set.count; first = end) {
      while (end < set.count && upper_half(end) == upper_half(first)) ++end;
      put(upper_half(first));
      write_bitmap(set.part(first, end));
    }
  }

  void write_bitmap(core::SetView set) {
    const auto count = static_cast<u32>(set.count);
    runs_.clear();
    for (const core::SetSlice& slice : set) {
      const u32 runs = count_runs(set.members(slice));
      runs_.push_back(stored_bytes(slice.size, runs) < stored_bytes(slice.size, 0) ? runs : 0);
    }
    const bool has_runs = std::any_of(runs_.begin(), runs_.end(), std::identity());

    const u64 start = position_;
    put(has_runs ? runs_cookie | (count - 1) << 16 : plain_cookie);
    if (!has_runs) put(count);
    for (u32 first = 0; has_runs && first < count; first += 8) {
      u8 flags = 0;
      for (u32 i = first; i < std::min(count, first + 8); ++i) flags |= (runs_[i] > 0) << i % 8;
      put(flags);
    }
    for (const core::SetSlice& slice : set)
      put(Description{static_cast<u16>(slice.number), static_cast<u16>(slice.size - 1)});
    if (!has_runs || count >= offsets_from) {
      auto offset = static_cast<u32>(position_ - start + count * sizeof(u32));
      for (u32 i = 0; i < count; offset += stored_bytes(set.slices[i].size, runs_[i]), ++i)
        put(offset);
    }
    for (u32 i = 0; i < count; ++i) {
      const core::Members members = set.members(set.slices[i]);
      runs_[i] > 0 ? put_runs(members, runs_[i])
                   : put_bytes(members.data, stored_bytes(members.size, 0));
    }
  }

  void flush() {
    file_.write(waiting_);
    waiting_.clear();
  }

 private:
  /// `runs` is 0 for a container of another kind.
  static u32 stored_bytes(u32 size, u32 runs) {
    return runs > 0 ? sizeof(u16) + runs * sizeof(Run)
                    : std::min(size, core::max_listed) * sizeof(u16);
  }

  void put_runs(core::Members members, u32 runs) {
    put(static_cast<u16>(runs));
    if (core::is_full(members.size)) return put(Run{0, 0xffff});
    std::optional<Run> run;
    for_each_member(members, [&](u16 low) {
      if (run && low == run->first + run->reach + 1) {
        ++run->reach;
      } else if (const auto ended = std::exchange(run, Run{low, 0})) {
        put(*ended);
      }
    });
    put(run.value());
  }

  template <class T>
  void put(T item) {
    put_bytes(&item, sizeof(item));
  }

  void put_bytes(const void* bytes, std::size_t size) {
    constexpr std::size_t batch_bytes = std::size_t{256} << 10;
    waiting_.append(static_cast<const char*>(bytes), size);
    position_ += size;
    if (waiting_.size() >= batch_bytes) flush();
  }

  OutputFile& file_;
  std::string waiting_;
  u64 position_ = 0;
  std::vector<u32> runs_;
};

}  // namespace

SetImage read_roaring(Source& source, Format format) {
  return Reader(source).read(format);
}

void check_roaring_holds(Format format, i64 slice, u16 low) {
  if (slice >= 0 && (format == Format::roaring64 || slice < i64{bitmap_containers})) return;
  const u64 key = core::first_key<u64>(slice) + low;
  throw Error(slice < 0 ? fmt::format("a Roaring file cannot hold negative values, such as {}",
                                      static_cast<i64>(key))
                        : fmt::format("the value {} does not fit in a 32-bit Roaring file; use "
                                      ".roaring64 or --to roaring64",
                                      key));
}

void write_roaring(core::SetView set, Format format, OutputFile& file) {
  for (const u64 outermost : {u64{0}, set.count - 1}) {
    if (set.count == 0) break;
    const core::SetSlice& slice = set.slices[outermost];
    check_roaring_holds(format, slice.number, least_of(set.members(slice)));
  }
  Writer writer(file);
  format == Format::roaring ? writer.write_bitmap(set) : writer.write_bitmaps(set);
  writer.flush();
}

}  // namespace bitsieve::io
