#pragma once

#include <cstdint>
#include <string_view>

namespace ensgen {

/// A node in a tree of random streams. A task derives its seed from the run's seed and its own
/// identity, as in `seed.child("dataset").child(j)`, so no result depends on who computed it.
/// Stored runs rely on these values: they must never change.
class Seed {
 public:
  explicit constexpr Seed(std::uint64_t root) : bits_(mix(root + golden)) {}

  constexpr Seed child(std::uint64_t index) const { return Seed(bits_ ^ mix(index * golden + 1)); }

  constexpr Seed child(std::string_view name) const {
    Seed seed = child(~std::uint64_t{name.size()});
    for (const char letter : name) seed = seed.child(static_cast<unsigned char>(letter));
    return seed;
  }

  constexpr std::uint64_t bits() const { return bits_; }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  /// SplitMix64's finaliser, a bijection.
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t bits_;
};

/// Maps the leading bits to a number strictly between 0 and 1.
constexpr double unit_interval(std::uint64_t bits) {
  return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
}

}  // namespace ensgen
