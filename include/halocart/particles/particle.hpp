#pragma once

#include <cstdint>

#include <halocart/base/kokkos.hpp>
#include <halocart/detail/particles/columns.hpp>

namespace halocart {

/// What a kernel sees of one particle. It is small, and meant to be taken by value.
class Particle {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Particle(const detail::Columns& columns, Index n)
      : x(columns.position(0)[n]),
        y(columns.position(1)[n]),
        z(columns.position(2)[n]),
        id(columns.ids()[n]),
        stored_id_(columns.ids() + n),
        properties_(columns.property(0) + n),
        step_(columns.step),
        count_(columns.properties) {}

  /// The coordinate along an axis.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& along(AnyAxis axis) const {
    return axis.number == 0 ? x : axis.number == 1 ? y : z;
  }

  /// A property, by its number. One that the set does not have aborts the job.
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int property) const {
    if (property < 0 || property >= count_)
      Kokkos::abort("halocart: a kernel uses a property that its particles do not have\n");
    return properties_[property * step_];
  }

  /// Takes it out of the set, when the kernel has ended.
  KOKKOS_FORCEINLINE_FUNCTION void remove() const { *stored_id_ = detail::removed_id; }

  double& x;
  double& y;
  double& z;
  const std::int64_t id;

 private:
  std::int64_t* stored_id_;
  double* properties_;
  Index step_, count_;
};

}  // namespace halocart
