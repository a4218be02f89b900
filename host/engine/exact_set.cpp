#include "host/engine/exact_set.hpp"

#include <algorithm>
#include <random>

#include "host/engine/verify.hpp"
#include "kernels/core/mix.hpp"
#include "kernels/cpu/text_set.hpp"
#include "kernels/reference/filters.hpp"
#include "kernels/support/threads.hpp"

namespace bitsieve::engine {
namespace {

/// An open answer is this plus the number of its key's shard.
constexpr u8 first_open_answer = 2;

/// The tapes' buffers get one in so many of a set's bytes.
constexpr u64 tape_share = 6;

void set_aside(ExactSet::Keys keys, std::span<const u8> answers, KeyShards& shards) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (answers[i] >= first_open_answer) shards.add(answers[i] - first_open_answer, keys[i]);
  }
}

}  // namespace

ExactSet::ExactSet(const Budget& budget, u64 bytes)
    : budget_(budget),
      bytes_(bytes),
      seed_(core::mix(std::random_device()())),
      table_(budget.execution().device == Device::reference ? reference::make_text_set()
                                                            : cpu::make_text_set()),
      reference_(budget.execution().verify ? reference::make_text_set() : nullptr) {}

void ExactSet::hash(Keys keys, std::vector<u64>& hashes) const {
  hash_keys(keys, seed_, hashes);
}

void ExactSet::expect_growth(double factor) {
  table_->expect_growth(factor);
}

void ExactSet::add(Keys keys, std::span<const u64> hashes, std::span<u8> scratch) {
  if (try_insert(keys, hashes, scratch)) return;
  if (!members_) members_.emplace(shard_count(), budget_.spill_place());
  route(keys, hashes, 1, scratch);
  set_aside(keys, scratch, *members_);
}

void ExactSet::add_new(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) {
  if (try_insert(keys, hashes, fresh)) return;
  route(keys, hashes, 0, fresh);
  postpone(keys, fresh);
}

void ExactSet::thin_out(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) {
  if (try_insert(keys, hashes, fresh)) return;
  look_up(keys, hashes, fresh);
  for (u8& answer : fresh) answer = 1 - answer;
}

void ExactSet::contains(Keys keys, std::span<const u64> hashes, std::span<u8> found) const {
  has_spilled() ? route(keys, hashes, 1, found) : look_up(keys, hashes, found);
}

void ExactSet::postpone(Keys keys, std::span<const u8> answers) {
  if (!has_spilled()) return;
  if (members_) members_->flush();
  set_aside(keys, answers, *questions_);
}

u8 ExactSet::shard_count() const {
  return static_cast<u8>(std::clamp<u64>(bytes_ / tape_share / budget_.spill_place().block_bytes, 4,
                                         256 - first_open_answer));
}

bool ExactSet::try_insert(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) {
  constexpr u64 slot_bytes = 40;
  if (has_spilled()) return false;
  const u64 table_bytes = (bytes_ - bytes_ / tape_share) / (reference_ ? 2 : 1);
  const bool has_room = !is_memory_short_ && table_->make_room(keys, table_bytes) &&
                        (!reference_ || reference_->make_room(keys, table_bytes));
  // Every set takes some keys, or settling might never end.
  if (!has_room && size_ > 0) {
    questions_.emplace(shard_count(), budget_.spill_place());
    return false;
  }
  table_->add_new(keys, hashes, fresh);
  if (reference_)
    verify_answers(fresh, [&](auto expected) { reference_->add_new(keys, hashes, expected); });
  u64 added = 0;
  u64 added_bytes = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    added += fresh[i];
    added_bytes += fresh[i] * keys[i].size();
  }
  size_ += added;
  is_memory_short_ = lookout_.sees_shortage(added_bytes + added * slot_bytes);
  return true;
}

void ExactSet::route(Keys keys, std::span<const u64> hashes, u8 present,
                     std::span<u8> answers) const {
  look_up(keys, hashes, answers);
  const u8 shards = questions_->size();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    answers[i] = answers[i] != 0 ? present
                                 : static_cast<u8>(first_open_answer + shard_of(hashes[i], shards));
  }
}

void ExactSet::look_up(Keys keys, std::span<const u64> hashes, std::span<u8> found) const {
  table_->contains(keys, hashes, found);
  if (reference_)
    verify_answers(found, [&](auto expected) { reference_->contains(keys, hashes, expected); });
}

void ExactSet::settle() {
  table_.reset();
  reference_.reset();
  if (!has_spilled()) return;
  if (members_) members_->flush();
  questions_->flush();
  return_freed_memory();

  const auto file = std::make_shared<io::SpillFile>(budget_.spill_place());
  answers_.resize(questions_->size());
  for_each_share(answers_.size(), 1, [&](u64 shard, u64 /*count*/) {
    answers_[shard].emplace(settle_shard(static_cast<u8>(shard), file));
  });
  members_.reset();
  questions_.emplace(0, budget_.spill_place());
  return_freed_memory();
}

io::Tape ExactSet::settle_shard(u8 shard, const std::shared_ptr<io::SpillFile>& file) const {
  // However deep sets nest, a thread works in one at a time.
  ExactSet inner(budget_, budget_.room().store / budget_.threads());
  std::vector<u64> hashes;
  std::vector<u8> answers;
  const auto replay = [&](const KeyShards& shards, const auto& work) {
    shards.replay(shard, inner.bytes_ / 128, [&](Keys keys, double growth) {
      inner.hash(keys, hashes);
      inner.expect_growth(growth);
      answers.resize(keys.size());
      work(keys);
    });
  };
  if (members_) replay(*members_, [&](Keys keys) { inner.add(keys, hashes, answers); });
  io::Tape early(file);
  replay(*questions_, [&](Keys keys) {
    if (members_) {
      inner.contains(keys, hashes, answers);
      inner.postpone(keys, answers);
    } else {
      inner.add_new(keys, hashes, answers);
    }
    early.write({reinterpret_cast<const char*>(answers.data()), answers.size()});
  });
  early.flush();
  if (!inner.has_spilled()) return early;

  inner.settle();
  io::Tape late(file);
  for (io::TapeReader reader(early); !reader.at_end();) {
    const std::string_view bytes = reader.read_some();
    answers.assign(bytes.begin(), bytes.end());
    inner.complete(answers);
    late.write({reinterpret_cast<const char*>(answers.data()), answers.size()});
  }
  late.flush();
  return late;
}

void ExactSet::complete(std::span<u8> answers) {
  for (u8& answer : answers) {
    if (answer >= first_open_answer) answer = answers_.at(answer - first_open_answer)->get<u8>();
  }
}

}  // namespace bitsieve::engine
