#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <halocart/field/any_field.hpp>
#include <halocart/geometry/interpolation.hpp>

namespace halocart {

class AnyParticles;

namespace detail {
struct ParticleState;
ParticleState& state_of(const AnyParticles& particles);
}  // namespace detail

/// What becomes of a particle that a kernel has moved beyond a wall.
enum class AtWall : std::uint8_t {
  refuse,   ///< it is an Error
  reflect,  ///< it goes to its mirror image
  remove,   ///< it is dropped, and counted by `lost`
};

/// One for all walls, or six in the order of Wall's values.
struct ParticleWalls {
  constexpr ParticleWalls(AtWall all) : at{all, all, all, all, all, all} {}
  constexpr ParticleWalls(const std::array<AtWall, 6>& each) : at(each) {}

  std::array<AtWall, 6> at;
};

struct ParticleOptions {
  Interpolation interpolation = Interpolation::linear;  ///< of `sample` and `deposit`
  ParticleWalls walls = AtWall::refuse;
  /// For each axis, the property whose sign a reflection across it turns, or "" for none.
  std::array<std::string, 3> velocity{};
  /// More on one rank are an Error, as are more than it has memory for.
  Index most_per_rank = std::numeric_limits<Index>::max();
};

/// Some particles in host memory.
struct ParticleList {
  std::vector<std::int64_t> ids;
  std::vector<Point> positions;
  std::vector<double> values;  ///< of all properties, with those of one particle together
};

/// All of Particles but its kernels. It is a handle: copies are the same set, and a const handle
/// can change it.
class AnyParticles {
 public:
  // Not collective.
  [[nodiscard]] const Grid& grid() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::vector<std::string>& properties() const;
  /// The number of the property with this name. Throws Error where there is none.
  [[nodiscard]] int property(const std::string& name) const;
  /// On all ranks together.
  [[nodiscard]] Index count() const;
  /// One above the largest id that the set has ever had.
  [[nodiscard]] std::int64_t next_id() const;
  /// How many the walls have removed.
  [[nodiscard]] Index lost() const;
  /// Those in this rank's block, in the order of their ids.
  [[nodiscard]] ParticleList own() const;

  // All that follows is collective.

  /// Each rank adds any number, anywhere in the domain. Ids are 0 or more, and new to the set.
  /// Without `values`, the properties start at 0. After an Error the set is as it was.
  void add(const std::vector<std::int64_t>& ids, const std::vector<Point>& positions,
           const std::vector<double>& values = {}) const;
  /// All of them on the rank `root`, in the order of their ids.
  [[nodiscard]] ParticleList gather(int root = 0) const;

  /// Sets a property for each number that the fields have at a point, to the bits that a probe
  /// there gives.
  void sample(const FieldList& fields, const std::vector<std::string>& properties) const;
  /// The transpose of `sample`: adds each particle's property, times the weights, to the values
  /// around it. The field has `float` or `double`. The sums do not depend on the order of the
  /// particles.
  void deposit(const std::string& property, const AnyField& field, int component = 0) const;

  friend bool operator==(const AnyParticles&, const AnyParticles&) = default;

 protected:
  AnyParticles(const Grid& grid, std::string name, std::vector<std::string> properties,
               ParticleOptions options);

 private:
  friend detail::ParticleState& detail::state_of(const AnyParticles& particles);

  std::shared_ptr<detail::ParticleState> state_;
};

}  // namespace halocart
