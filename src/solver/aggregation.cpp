#include "solver/aggregation.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "grid/rows.hpp"

namespace halocart::detail {
namespace {

/// An edge joins two groups of nodes if it has this part of the strongest edge or ground of one of
/// them.
constexpr double strong = 0.1;

/// Cuts the nodes of one coarse cell into groups.
class Grouping {
 public:
  void clear() {
    leaders_.clear();
    strongest_.clear();
    joints_.clear();
    pinned_ = -1;
  }

  /// Nodes that their ground pins need no correction, so all of them make one group.
  void add_node(double strongest_edge, double ground) {
    const auto node = static_cast<int>(leaders_.size());
    const bool is_pinned = strongest_edge < strong * ground;
    if (is_pinned && pinned_ < 0) pinned_ = node;
    leaders_.push_back(is_pinned ? pinned_ : node);
    strongest_.push_back(std::max(strongest_edge, ground));
    strongest_[leaders_.back()] = std::max(strongest_[leaders_.back()], ground);
  }
  void add_edge(int a, int b, double weight) { joints_.push_back({weight, a, b}); }

  /// The strongest edges go first, so a poor conductor between two good ones joins only one of
  /// them.
  void join() {
    const double all_strong = strong * std::ranges::max(strongest_);
    if (std::ranges::any_of(joints_, [&](const Joint& joint) { return joint.weight < all_strong; }))
      std::ranges::sort(joints_, std::greater());
    for (const Joint& joint : joints_) {
      const auto [a, b] =
          std::pair<int, int>(std::minmax({leader_of(joint.a), leader_of(joint.b)}));
      if (joint.weight < strong * std::min(strongest_[a], strongest_[b])) continue;
      leaders_[b] = a;
      strongest_[a] = std::max(strongest_[a], strongest_[b]);
    }
  }

  /// The first node of its group.
  int leader_of(int node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

 private:
  struct Joint {
    double weight;
    int a, b;
    friend auto operator<=>(const Joint&, const Joint&) = default;
  };

  std::vector<int> leaders_;
  std::vector<double> strongest_;
  std::vector<Joint> joints_;
  int pinned_ = -1;  ///< the first such node
};

/// Sorts the numbers from 0 up into bins, and leaves out those whose bin is negative.
void sort_into_bins(std::span<const std::int32_t> bins, Index count,
                    std::vector<std::int32_t>& starts, std::vector<std::int32_t>& members) {
  starts.assign(count + 2, 0);
  for (const std::int32_t bin : bins) starts[bin + 2] += bin >= 0 ? 1 : 0;
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  members.resize(starts.back());
  for (std::int32_t n = 0; n < std::ssize(bins); ++n) {
    if (bins[n] >= 0) members[starts[bins[n] + 1]++] = n;
  }
  starts.pop_back();
}

class Aggregator {
 public:
  Aggregator(const GridState& grid, const Nodes& fine, const LevelCells& cells)
      : grid_(grid),
        fine_(fine),
        cells_(cells),
        own_(static_cast<std::int32_t>(fine.keys.size())) {}

  Aggregation run() {
    trade_guests();
    or_abort([&] {
      sort_into_bins(cell_of_, cells_.own_count(), cell_starts_, members_);
      parents_.assign(cell_of_.size(), -1);
      for (std::int32_t cell = 0; cell < cells_.own_count(); ++cell) group(cell);
    });
    find_strangers();
    or_abort([&] { connect(); });
    return std::move(result_);
  }

 private:
  [[nodiscard]] NodeKey key_of(std::int32_t node) const {
    return node < own_ ? fine_.keys[node] : guests_.keys[node - own_];
  }
  [[nodiscard]] auto by_key() const {
    return [this](std::int32_t node) { return key_of(node); };
  }

  /// Into `edges_`.
  double read(std::int32_t node) {
    edges_.clear();
    return node < own_ ? fine_.read(node, edges_) : guests_.read(node - own_, edges_);
  }

  std::span<std::int32_t> members_of(Index cell) {
    return std::span(members_).subspan(cell_starts_[cell],
                                       cell_starts_[cell + 1] - cell_starts_[cell]);
  }

  /// Whether the other node is this rank's, and stays here. The others are looked up by their keys.
  [[nodiscard]] bool is_at_home(const Edge& edge) const {
    return edge.rank == grid_.rank && cell_of_[edge.node] >= 0;
  }

  [[nodiscard]] Rows traded(const Rows& rows, std::span<const int> ranks) const {
    return trade(grid_, rows, ranks, Partners::all_ranks, [](Index /*arriving*/) {});
  }

  /// A node goes to the rank of its coarse cell as a row for itself, and one for each edge.
  void trade_guests() {
    constexpr int itself = -2;
    Rows rows(4);
    std::vector<int> ranks;
    cell_of_.resize(own_);
    for (std::int32_t node = 0; node < own_; ++node) {
      cell_of_[node] = static_cast<std::int32_t>(cells_.own_cell(key_of(node)));
      if (cell_of_[node] >= 0) continue;
      const int rank = result_.emigrants.emplace_back(cells_.rank_of(key_of(node)), node).first;
      const double ground = read(node);
      edges_.insert(edges_.begin(), {key_of(node), itself, grid_.rank, ground});
      for (const Edge& edge : edges_) {
        rows.numbers.insert(rows.numbers.end(), {std::bit_cast<double>(edge.key), 1.0 * edge.rank,
                                                 1.0 * edge.node, edge.weight});
        ranks.push_back(rank);
      }
    }
    std::ranges::sort(result_.emigrants);
    rows = traded(rows, ranks);
    for (Index n = 0; n < rows.count(); ++n) {
      const Edge row{rows.id(n), static_cast<std::int32_t>(rows[n][1]),
                     static_cast<std::int32_t>(rows[n][2]), rows[n][3]};
      if (row.rank != itself) {
        guests_.edges.push_back(row);
        ++guests_.starts.back();
        continue;
      }
      guests_.keys.push_back(row.key);
      guests_.grounds.push_back(row.weight);
      guests_.starts.push_back(guests_.starts.back());
      result_.guests_from.push_back(row.node);
      cell_of_.push_back(static_cast<std::int32_t>(cells_.own_cell(row.key)));
    }
  }

  /// Makes the cell's coarse nodes, and notes its neighbours that are not at home.
  void group(std::int32_t cell) {
    const std::span<std::int32_t> members = members_of(cell);
    const auto count = static_cast<int>(members.size());
    if (!std::ranges::is_sorted(members, {}, by_key())) std::ranges::sort(members, {}, by_key());
    for (int m = 0; m < count; ++m) parents_[members[m]] = m;  // for now, its place in the cell
    const auto place_of = [&](const Edge& edge) {
      if (is_at_home(edge)) return cell_of_[edge.node] == cell ? parents_[edge.node] : -1;
      strangers_.push_back(edge.key);
      const auto found = std::ranges::lower_bound(members, edge.key, {}, by_key());
      return found != members.end() && key_of(*found) == edge.key ? parents_[*found] : -1;
    };
    grouping_.clear();
    for (int m = 0; m < count; ++m) {
      const double ground = read(members[m]);
      double strongest = 0;
      for (const Edge& edge : edges_) {
        strongest = std::max(strongest, edge.weight);
        if (const int other = place_of(edge); other > m) grouping_.add_edge(m, other, edge.weight);
      }
      grouping_.add_node(strongest, ground);
    }
    grouping_.join();
    std::vector<NodeKey>& keys = result_.coarse.keys;
    for (int m = 0; m < count; ++m) {
      const int leader = grouping_.leader_of(m);
      parents_[members[m]] =
          leader == m ? static_cast<std::int32_t>(keys.size()) : parents_[members[leader]];
      if (leader == m) keys.push_back(key_of(members[m]));
    }
  }

  /// Asks the ranks of the strangers' cells for their coarse nodes.
  void find_strangers() {
    std::ranges::sort(strangers_);
    strangers_.erase(std::ranges::unique(strangers_).begin(), strangers_.end());
    Rows rows(4, std::ssize(strangers_));
    std::vector<int> ranks(strangers_.size());
    for (Index n = 0; n < rows.count(); ++n) {
      rows.set_id(n, strangers_[n]);
      rows[n][1] = grid_.rank;
      rows[n][3] = static_cast<double>(n);
      ranks[n] = cells_.rank_of(strangers_[n]);
    }
    rows = traded(rows, ranks);
    ranks.resize(rows.count());
    for (Index n = 0; n < rows.count(); ++n) {
      const std::int32_t parent = parents_[*std::ranges::lower_bound(
          members_of(cells_.own_cell(rows.id(n))), rows.id(n), {}, by_key())];
      rows.set_id(n, result_.coarse.keys[parent]);
      ranks[n] = static_cast<int>(std::exchange(rows[n][1], grid_.rank));
      rows[n][2] = parent;
    }
    rows = traded(rows, ranks);
    strangers_parents_.resize(strangers_.size());
    for (Index n = 0; n < rows.count(); ++n)
      strangers_parents_[static_cast<Index>(rows[n][3])] = {
          rows.id(n), static_cast<std::int32_t>(rows[n][1]), static_cast<std::int32_t>(rows[n][2]),
          0};
  }

  /// The conductance between two coarse nodes is the sum of those between their children.
  void connect() {
    Graph& coarse = result_.coarse;
    const auto count = static_cast<std::int32_t>(coarse.keys.size());
    sort_into_bins(parents_, count, result_.first_child, result_.children);
    coarse.edges.reserve(7 * coarse.keys.size());
    std::vector<std::int32_t> latest(count, -1);  // edge to each own node
    const auto edge_to = [&](const Edge& target) -> Edge& {
      const std::int32_t first = coarse.starts.back();
      if (target.rank != grid_.rank) {
        const auto found = std::ranges::find(coarse.edges.begin() + first, coarse.edges.end(),
                                             target.key, &Edge::key);
        return found != coarse.edges.end() ? *found : coarse.edges.emplace_back(target);
      }
      if (latest[target.node] >= first) return coarse.edges[latest[target.node]];
      latest[target.node] = static_cast<std::int32_t>(coarse.edges.size());
      return coarse.edges.emplace_back(target);
    };
    for (std::int32_t node = 0; node < count; ++node) {
      const std::span children(result_.children.begin() + result_.first_child[node],
                               result_.children.begin() + result_.first_child[node + 1]);
      if (!std::ranges::is_sorted(children, {}, by_key()))
        std::ranges::sort(children, {}, by_key());
      double ground = 0;
      for (const std::int32_t child : children) {
        ground += read(child);
        for (const Edge& edge : edges_) {
          const Edge target =
              is_at_home(edge)
                  ? Edge{coarse.keys[parents_[edge.node]], grid_.rank, parents_[edge.node], 0}
                  : strangers_parents_[std::ranges::lower_bound(strangers_, edge.key) -
                                       strangers_.begin()];
          if (target.key != coarse.keys[node]) edge_to(target).weight += edge.weight;
        }
      }
      coarse.grounds.push_back(ground);
      coarse.starts.push_back(static_cast<std::int32_t>(coarse.edges.size()));
    }
  }

  const GridState& grid_;
  const Nodes& fine_;
  const LevelCells& cells_;
  std::int32_t own_;
  Graph guests_;
  // For each fine node and guest. Both are -1 for an emigrant.
  std::vector<std::int32_t> cell_of_, parents_;
  std::vector<std::int32_t> cell_starts_, members_;
  std::vector<NodeKey> strangers_;
  std::vector<Edge> strangers_parents_;
  std::vector<Edge> edges_;
  Grouping grouping_;
  Aggregation result_;
};

}  // namespace

Aggregation aggregate(const GridState& grid, const Nodes& fine, const LevelCells& cells) {
  return Aggregator(grid, fine, cells).run();
}

}  // namespace halocart::detail
