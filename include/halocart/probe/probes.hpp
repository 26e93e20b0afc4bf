#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <halocart/field/field.hpp>
#include <halocart/geometry/interpolation.hpp>

namespace halocart {

/// What becomes of a point that is outside the domain, or not finite.
enum class Outside : std::uint8_t {
  error,  ///< an Error that names it, on every rank
  nan     ///< it has no owners, reads as NaN, and injects nothing
};

struct ProbeOptions {
  Interpolation interpolation = Interpolation::linear;
  Outside outside = Outside::error;
};

class Probes;

namespace detail {

struct ProbeState;
ProbeState& state_of(const Probes& probes);

/// `amounts` are `count` doubles, or complex doubles.
void inject(const Probes& probes, const AnyField& field, const void* amounts, Index count,
            const AnyField* scale = nullptr);

template <class T>
using RealOf =
    std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, Kokkos::complex<float>>, float,
                       double>;

/// Pairs the numbers up where the field is complex.
template <class T>
std::vector<Widened<T>> as_values(std::vector<double> numbers) {
  if constexpr (is_complex<T>) {
    std::vector<Widened<T>> values(numbers.size() / 2);
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] = Widened<T>(numbers[2 * n], numbers[2 * n + 1]);
    return values;
  } else {
    return numbers;
  }
}

}  // namespace detail

/// A reusable plan for the values at some points. It is a handle: copies are the same plan.
///
/// A point's owners are the ranks whose closed blocks contain it: 1 inside, 2 on a shared face, 4
/// on an edge and 8 at a corner. Each interpolates by itself, and one neighbour collective for all
/// points averages their results. Values are doubles, or complex doubles for a complex field.
/// Near a wall that was set to `dirichlet` or `neumann`, a value meets that condition; near any
/// other wall it is extrapolated.
///
/// Unless it says otherwise, a call is collective and waits for neighbours only.
class Probes {
 public:
  /// Every rank passes the same points.
  Probes(const Grid& grid, const std::vector<Point>& points, const ProbeOptions& options = {});

  /// Takes other points, of any number, and keeps the buffers. After an Error the old ones remain.
  void move_to(const std::vector<Point>& points) const;

  // Not collective.
  [[nodiscard]] const std::vector<Point>& points() const;
  [[nodiscard]] int owner_count(Index point) const;
  /// Ascending.
  [[nodiscard]] std::vector<int> owners(Index point) const;
  /// The points that this rank owns, ascending.
  [[nodiscard]] const std::vector<Index>& owned_indices() const;

  /// Every value, in input order with components together, on every rank. It waits for all ranks.
  template <class T>
  [[nodiscard]] std::vector<detail::Widened<T>> sample(const Field<T>& field) const {
    return detail::as_values<T>(sample(FieldList(field)));
  }
  /// Several fields in one collective. Each point has the numbers of all fields together, in their
  /// order; a complex value is two numbers.
  [[nodiscard]] std::vector<double> sample(const FieldList& fields) const;
  /// The same without allocating, once `values` has its size.
  void sample(const FieldList& fields, std::vector<double>& values) const;

  /// As `sample`, at `owned_indices()` only.
  template <class T>
  [[nodiscard]] std::vector<detail::Widened<T>> sample_owned(const Field<T>& field) const {
    return detail::as_values<T>(sample_owned(FieldList(field)));
  }
  [[nodiscard]] std::vector<double> sample_owned(const FieldList& fields) const;
  void sample_owned(const FieldList& fields, std::vector<double>& values) const;

  /// Takes this rank's own `width` numbers for each of `owned_indices()`, and returns the mean over
  /// that point's owners. All owners get the same bits, and equal numbers average to themselves. A
  /// wrong count of numbers aborts the job, since only this rank can see it.
  [[nodiscard]] std::vector<double> average(std::vector<double> contributions, int width = 1) const;
  /// As `average`. NaN propagates.
  [[nodiscard]] std::vector<double> sum(std::vector<double> contributions, int width = 1) const;
  [[nodiscard]] std::vector<double> min(std::vector<double> contributions, int width = 1) const;
  [[nodiscard]] std::vector<double> max(std::vector<double> contributions, int width = 1) const;

  /// The transpose of `sample`: adds weight times amount to the values around each point, in input
  /// order. Nothing is divided by a volume. Every rank passes all amounts, with components
  /// together. Amounts that differ between ranks are an Error at the first call, which waits for
  /// all ranks, and abort the job later.
  template <class T>
    requires(!std::is_integral_v<T>)
  void inject(const Field<T>& field, const std::vector<detail::Widened<T>>& amounts) const {
    detail::inject(*this, field, amounts.data(), std::ssize(amounts));
  }
  /// The same, with each value's share multiplied by the value of `scale` there: a coefficient,
  /// say, or one over the cell's volume. `scale` has one component, and the field's location.
  template <class T>
    requires(!std::is_integral_v<T>)
  void inject(const Field<T>& field, const std::vector<detail::Widened<T>>& amounts,
              const Field<detail::RealOf<T>>& scale) const {
    detail::inject(*this, field, amounts.data(), std::ssize(amounts), &scale);
  }

 private:
  friend detail::ProbeState& detail::state_of(const Probes& probes);

  std::shared_ptr<detail::ProbeState> state_;
};

/// The values at points that differ from rank to rank, anywhere in the domain, laid out as by
/// Probes::sample and with the same bits. Collective; it waits for all ranks.
[[nodiscard]] std::vector<double> query(const FieldList& fields, const std::vector<Point>& points,
                                        const ProbeOptions& options = {});

template <class T>
[[nodiscard]] std::vector<detail::Widened<T>> query(const Field<T>& field,
                                                    const std::vector<Point>& points,
                                                    const ProbeOptions& options = {}) {
  return detail::as_values<T>(query(FieldList(field), points, options));
}

}  // namespace halocart
