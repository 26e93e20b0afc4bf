#pragma once

// Makes the coarse levels of a problem whose coefficients vary. A level is a *network*: nodes that
// are joined by conductances. The nodes in one coarse cell become one node, except where they are
// only weakly joined. So two grains that nearly touch keep a node each, however coarse the cells
// are.
//
// All that decides a number goes by global keys, so the split only says who holds a node.

#include <cstdint>
#include <span>
#include <vector>

#include "solver/level_cells.hpp"

namespace halocart::detail {

struct Edge {
  NodeKey key;  ///< of the other node
  /// Where that is. On the finest level, the rank is -1 for all but the one that has the edge.
  std::int32_t rank, node;
  double weight;
};

/// One rank's nodes.
struct Nodes {
  std::span<const NodeKey> keys;
  /// Appends a node's edges, and returns its conductance to the value 0, through walls or a shift.
  FunctionRef<double(std::int32_t node, std::vector<Edge>& edges)> read;
};

/// One rank's nodes, stored.
struct Graph {
  std::vector<NodeKey> keys;
  std::vector<double> grounds;
  std::vector<std::int32_t> starts{0};  ///< of each node's edges
  std::vector<Edge> edges;

  double read(std::int32_t node, std::vector<Edge>& to) const {
    to.insert(to.end(), edges.begin() + starts[node], edges.begin() + starts[node + 1]);
    return grounds[node];
  }
};

/// A rank, and a node that is on it or goes to it.
using NodeAt = std::pair<std::int32_t, std::int32_t>;

struct Aggregation {
  Graph coarse;
  /// The fine nodes that each coarse one is made of. Those from other ranks are *guests*, and are
  /// numbered on from this rank's own.
  std::vector<std::int32_t> first_child, children;
  std::vector<NodeAt> emigrants;  ///< own fine nodes that are guests elsewhere, sorted
  std::vector<int> guests_from;
};

/// `cells` are those of the coarse level. Collective.
Aggregation aggregate(const GridState& grid, const Nodes& fine, const LevelCells& cells);

}  // namespace halocart::detail
