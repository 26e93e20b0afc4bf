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
  /// The end of `sample`: averages this rank's numbers with those of the other owners.
  void share(std::span<double> numbers, int width, Receivers receivers,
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
};

}  // namespace halocart::detail
