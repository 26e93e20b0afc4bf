#pragma once

#include "support/mpi_test.hpp"

/// The ranks take turns to add the points, wherever they are. Point `n` gets the id `first + step *
/// n`.
inline void add_in_turn(const hc::Particles& set, const std::vector<hc::Point>& points,
                        std::int64_t first = 0, std::int64_t step = 1) {
  std::vector<std::int64_t> ids;
  std::vector<hc::Point> own;
  for (Index n = set.grid().rank(); n < std::ssize(points); n += set.grid().size()) {
    ids.push_back(first + step * n);
    own.push_back(points[n]);
  }
  set.add(ids, own);
}

/// On every rank.
inline hc::ParticleList all_particles(const hc::Particles& set) {
  hc::ParticleList list;
  for (int root = 0; root < set.grid().size(); ++root) {
    hc::ParticleList gathered = set.gather(root);
    if (root == set.grid().rank()) list = std::move(gathered);
  }
  return list;
}

/// The values of one property.
inline std::vector<double> column_of(const hc::ParticleList& list, int property) {
  std::vector<double> column(list.ids.size());
  for (std::size_t n = 0; n < column.size(); ++n)
    column[n] = list.values[n * (list.values.size() / column.size()) + property];
  return column;
}
