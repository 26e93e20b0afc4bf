#pragma once

// What is behind a Probes handle, and the steps of sampling and injecting that a Program takes too.

#include "geometry/near_routes.hpp"
#include "probe/all_gather.hpp"
#include "probe/injection.hpp"
#include "probe/interpolator.hpp"
#include "probe/owner_reduction.hpp"

namespace halocart::detail {

/// Who gets a point's value.
enum class Receivers : std::uint8_t { owners, all_ranks };

struct ProbeState {
  ProbeState(const Grid& on, const ProbeOptions& chosen);

  // All ranks come to the same verdict, without a message.
  void require_samplable(const FieldList& fields) const;
  void require_injectable(const AnyField& field, Index count, const AnyField* scale) const;
  /// At the first call all ranks compare their amounts, so a slip is an Error. Later a time step
  /// waits for its neighbours only.
  void require_same_amounts(std::span<const double> numbers, const AnyField& field);

  void sample(const FieldList& fields, Receivers receivers, std::vector<double>& values);
  /// The numbers at this rank's points. Throws Error where all points would have too many.
  [[nodiscard]] Index count_for(const FieldList& fields) const;
  /// The first half of `sample`: interpolates where the fields live, and does not wait for that.
  void read(const FieldList& fields, double* numbers);
  /// The second, on the host: adds the walls' part, and averages with the other owners.
  void share(const FieldList& fields, double* first, Receivers receivers,
             std::vector<double>& values);

  const Injection& injection_for(const FieldState& field, int component);

  Grid handle;
  GridState& grid;
  ProbeOptions options;
  std::vector<Point> points;
  std::vector<Index> owned;

  NearRoutes routes;
  Interpolator interpolator;
  OwnerReduction reduction;
  AllGather gather;
  Plans<Injection> injections;
  Table<double> amounts;
  bool has_injected = false;

 private:
  SharedBuffer numbers_;
};

}  // namespace halocart::detail
