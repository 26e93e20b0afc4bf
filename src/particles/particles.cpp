// Makes a set, adds to it, and lists it.

#include <algorithm>

#include "base/plain_text.hpp"
#include "particles/redistribution.hpp"

namespace halocart {
namespace detail {
namespace {

void validate_names(const ParticleState& set) {
  constexpr std::size_t most_properties = 512;
  if (set.properties.size() > most_properties)
    fail("particles '", set.name, "' have ", set.properties.size(), " properties; the limit is ",
         most_properties);
  // Each becomes a name in HDF5 and in XDMF.
  const auto require_fit = [&](const std::string& name, const char* what) {
    std::optional<std::string> flaw = flaw_of_name(name);
    if (name.empty() || name == "." || name.ends_with(' ') ||
        name.find_first_of("/:") != std::string::npos)
      flaw = "must not be empty or '.', have a slash or a colon, or end in a blank";
    if (flaw) fail("the name '", printable(name), "' of ", what, " ", *flaw);
  };
  require_fit(set.name, "a set of particles");
  for (const std::string& name : set.properties) {
    require_fit(name, "a property");
    if (std::ranges::count(set.properties, name) > 1 || name == "id" || name == "x" ||
        name == "y" || name == "z")
      fail("particles '", set.name, "' would have '", name,
           "' twice; each has an id, x, y and z beside its properties");
  }
}

Rows rows_of(const ParticleState& set, const std::vector<std::int64_t>& ids,
             const std::vector<Point>& positions, const std::vector<double>& values) {
  const std::size_t each = set.properties.size();
  if (positions.size() != ids.size() || (!values.empty() && values.size() != each * ids.size())) {
    fail("adding to particles '", set.name, "' takes a position and ", each,
         " values, or none, for each id, but rank ", set.grid.rank, " gave ", ids.size(), " ids, ",
         positions.size(), " positions and ", values.size(), " values");
  }
  Rows rows(set.width(), std::ssize(ids));
  for (Index n = 0; n < rows.count(); ++n) {
    if (ids[n] < 0 || ids[n] == INT64_MAX)
      fail("particles '", set.name, "' cannot have the id ", ids[n], "; ids are 0 to 2^63 - 2");
    rows.set_id(n, ids[n]);
    std::ranges::copy(positions[n], rows[n] + 1);
    if (!values.empty()) std::copy_n(&values[n * each], each, rows[n] + first_property);
  }
  return rows;
}

/// Equal ids meet on one rank. Returns the set's next id with the new ones.
std::int64_t require_new_ids(ParticleState& set, const std::vector<std::int64_t>& ids) {
  std::array<std::int64_t, 2> ends{INT64_MIN, -1};  // minus the least, and the largest
  for (const std::int64_t id : ids) ends = {std::max(ends[0], -id), std::max(ends[1], id)};
  MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_INT64_T, MPI_MAX, set.grid.graph);
  // Ids that only rise, as at an inlet, spare the look at all the others.
  Rows all = ends[0] > -set.next_id ? read_rows(set, all_places(set), 1) : Rows(1);
  for (const std::int64_t id : ids) all.numbers.push_back(std::bit_cast<double>(id));
  std::vector<int> ranks(all.count());
  const auto size = static_cast<std::uint64_t>(size_of(set.grid.graph));
  for (Index n = 0; n < all.count(); ++n)
    ranks[n] = static_cast<int>(split_mix(all.id(n), 0) % size);
  Rows met = trade(set.grid, all, ranks, Partners::all_ranks, [](Index /*arriving*/) {});
  std::ranges::sort(met.numbers, {}, [](double bits) { return std::bit_cast<std::int64_t>(bits); });
  agree(set.grid.graph, [&] {
    for (Index n = 1; n < met.count(); ++n) {
      if (met.id(n) != met.id(n - 1)) continue;
      fail("particles '", set.name, "' would have the id ", met.id(n),
           " twice; each rank adds only its own share, and new ids can start at next_id()");
    }
  });
  return std::max(set.next_id, ends[1] + 1);
}

ParticleList list_of(Rows rows) {
  rows.sort_by_id();
  ParticleList list;
  for (Index n = 0; n < rows.count(); ++n) {
    if (rows.id(n) == removed_id) continue;
    list.ids.push_back(rows.id(n));
    list.positions.push_back(rows.position(n));
    list.values.insert(list.values.end(), rows[n] + first_property, rows[n] + rows.width);
  }
  return list;
}

}  // namespace

ParticleState& state_of(const AnyParticles& particles) { return *particles.state_; }

}  // namespace detail

AnyParticles::AnyParticles(const Grid& grid, std::string name, std::vector<std::string> properties,
                           ParticleOptions options)
    : state_(std::make_shared<detail::ParticleState>(
          detail::ParticleState{grid, detail::state_of(grid), std::move(name),
                                std::move(properties), std::move(options)})) {
  detail::ParticleState& set = *state_;
  detail::require_same_call(set.grid.graph, detail::text("Particles('", set.name, "')"),
                            detail::checksum_of(set.properties, set.options.interpolation,
                                                set.options.walls.at, set.options.velocity));
  detail::validate_names(set);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& velocity = set.options.velocity[axis];
    if (!velocity.empty()) set.velocity_columns[axis] = detail::first_property + property(velocity);
  }
}

const Grid& AnyParticles::grid() const { return state_->handle; }
const std::string& AnyParticles::name() const { return state_->name; }
const std::vector<std::string>& AnyParticles::properties() const { return state_->properties; }
Index AnyParticles::count() const { return state_->count; }
std::int64_t AnyParticles::next_id() const { return state_->next_id; }
Index AnyParticles::lost() const { return state_->lost; }

int AnyParticles::property(const std::string& name) const {
  const auto found = std::ranges::find(properties(), name);
  if (found != properties().end()) return static_cast<int>(found - properties().begin());
  detail::fail("particles '", state_->name, "' have no property '", name, "'",
               properties().empty() ? "" : ", only " + detail::quoted_list(properties()));
}

ParticleList AnyParticles::own() const {
  return detail::list_of(detail::read_rows(*state_, detail::all_places(*state_), state_->width()));
}

void AnyParticles::add(const std::vector<std::int64_t>& ids, const std::vector<Point>& positions,
                       const std::vector<double>& values) const {
  detail::ParticleState& set = *state_;
  set.grid.check_call("add", set.name);
  detail::settle(set);
  detail::require_memory(set.grid, 8 * std::ssize(ids) * set.width(),
                         detail::text("particles '", set.name, "'"));
  detail::Rows rows(set.width());
  agree(set.grid.graph, [&] { rows = detail::rows_of(set, ids, positions, values); });
  const std::int64_t next = detail::require_new_ids(set, ids);
  detail::replace_particles(set, {}, std::move(rows));
  set.next_id = next;
}

ParticleList AnyParticles::gather(int root) const {
  detail::ParticleState& set = *state_;
  detail::require_same_call(set.grid.graph, "gather", detail::checksum_of(set.name, root));
  if (root < 0 || root >= grid().size()) detail::fail("gather: the grid has no rank ", root);
  detail::settle(set);
  const detail::Rows rows = detail::read_rows(set, detail::all_places(set), set.width());
  const auto require_room = [&](Index arriving) {
    detail::require_memory(set.grid, 16 * arriving * set.width(),
                           detail::text("gathering '", set.name, "'"));
  };
  return detail::list_of(detail::trade(set.grid, rows, std::vector<int>(set.own, root),
                                       detail::Partners::all_ranks, require_room));
}

}  // namespace halocart
