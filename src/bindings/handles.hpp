#pragma once

// What the handles of the C interface hold, and how its calls end.

#include <memory>
#include <span>
#include <vector>

#include <halocart/halocart.h>
#include <halocart/io/background_writer.hpp>
#include <halocart/probe/probes.hpp>

#include "grid/grid_state.hpp"
#include "runtime/at_mpi_end.hpp"

namespace halocart::detail {

struct Exchange;

/// What the handles of a grid, and of all that was made on it, have in common.
struct SharedByHandles {
  /// For each rank of the grid, its number in the caller's communicator; empty where they agree.
  std::vector<int> callers_ranks;
  BackgroundWriter writer;
  std::optional<AtMpiEnd> writer_end;
};

}  // namespace halocart::detail

// NOLINTBEGIN(readability-identifier-naming): C names
struct halocart_grid {
  halocart::Grid grid;
  std::shared_ptr<halocart::detail::SharedByHandles> shared;
};

struct halocart_field : halocart::AnyField {
  halocart_field(const halocart_grid& on, const char* called, halocart::ValueType of,
                 const halocart::FieldOptions& options)
      : AnyField(on.grid, called, of, options), shared(on.shared) {}
  halocart_field(const halocart_grid& on, std::shared_ptr<halocart::detail::FieldState> state)
      : AnyField(std::move(state)), shared(on.shared) {}

  std::shared_ptr<halocart::detail::SharedByHandles> shared;
  std::shared_ptr<halocart::detail::Exchange> exchange;  ///< while one is under way
  /// Tells a log whether the handle, and so perhaps its array, is still there.
  std::shared_ptr<halocart_field*> self = std::make_shared<halocart_field*>(this);
};

struct halocart_probes {
  halocart_grid grid;
  halocart::Probes probes;
  std::vector<double> values{};
};

struct halocart_user_data {
  halocart::UserData entries;
};
// NOLINTEND(readability-identifier-naming)

namespace halocart::detail {

/// Runs `work`, and turns any exception into a status and a message.
halocart_status guarded(FunctionRef<void()> work) noexcept;

/// `what` names the argument in the Error for a null pointer.
template <class T>
T* given(T* pointer, const char* what) {
  if (pointer == nullptr) fail("the ", what, " is null, or was never made");
  return pointer;
}

/// An array may be null where it is empty.
template <class T>
std::span<T> given_array(T* first, Index count, const char* what) {
  if (count < 0) fail("the ", what, " has a count of ", count);
  return {count == 0 ? first : given(first, what), static_cast<std::size_t>(count)};
}

/// The place for a new handle, which stays null after an error.
template <class T>
T*& result(T** handle) {
  return *given(handle, "place for the result") = nullptr;
}

inline void give_box(const Box& box, Index* first, Index* count) {
  std::ranges::copy(box.lower, given(first, "first index"));
  std::ranges::copy(box.extents(), given(count, "count"));
}

/// By the numbers of the C interface.
inline constexpr std::array c_types{ValueType::float64,   ValueType::float32, ValueType::int8,
                                    ValueType::uint8,     ValueType::int32,   ValueType::uint32,
                                    ValueType::int64,     ValueType::uint64,  ValueType::complex64,
                                    ValueType::complex128};

inline ValueType type_of(int number) {
  if (number < 0 || number >= std::ssize(c_types)) fail("there is no field type ", number);
  return c_types[number];
}

inline int number_of(ValueType type) {
  return static_cast<int>(std::ranges::find(c_types, type) - c_types.begin());
}

std::vector<AnyField> fields_of(int count, halocart_field* const* fields);
/// The same for a call that reads their values, so with their mirrors up to date.
std::vector<AnyField> fields_to_read(int count, halocart_field* const* fields);
/// Throws Error during an exchange of the field. Some of its ghosts are filled at the start of that
/// and others at its end, so a call that changes ghosts in between would show the split.
const halocart_field& idle(const halocart_field* field);
/// Idle fields.
std::vector<AnyField> fields_to_change(int count, halocart_field* const* fields);
/// Idle fields, with their mirrors up to date.
std::vector<AnyField> fields_to_probe(int count, halocart_field* const* fields);
/// A rank of the caller's communicator, as one of the grid.
int grid_rank_of(const halocart_field& field, int callers_rank);

/// Fills all ghosts. Collective.
void exchange_all(const FieldList& fields);
/// Lets an exchange that the field is part of end without touching any array.
void abandon_exchange(halocart_field& field);

/// Starts HDF5, which ends itself in MPI_Finalize: before any AtMpiEnd that is older than its
/// start.
void start_hdf5();
/// The one of the first field's grid, which completes its file when MPI ends.
BackgroundWriter& writer_of(int count, halocart_field* const* fields);

/// With a block, it is adopted. Collective.
halocart_grid* make_grid(MPI_Comm comm, const GridOptions& options, const Box* block,
                         Counting counting);
GridOptions grid_options_of(const halocart_grid_options& options);

}  // namespace halocart::detail
