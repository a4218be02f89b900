#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bitsieve::bench {

/// Does the work once, and returns the seconds that the timed part of it took.
using Trial = std::function<double()>;

inline double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Each trial's median. They take turns, so that a noisy moment falls on all of them, and each
/// timed run follows an untimed one of its own, which warms up the memory that it uses.
inline std::vector<double> race(const std::vector<Trial>& trials, int rounds) {
  std::vector<std::vector<double>> times(trials.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      trials[i]();
      times[i].push_back(trials[i]());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& runs : times) {
    std::sort(runs.begin(), runs.end());
    medians.push_back(runs[runs.size() / 2]);
  }
  return medians;
}

}  // namespace bitsieve::bench
