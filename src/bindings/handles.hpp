#pragma once

// What the handles of the C interface hold, and how its calls end.

#include <memory>
#include <span>
#include <vector>

#include <halocart/halocart.h>
#include <halocart/io/checkpoint.hpp>
#include <halocart/probe/probes.hpp>

#include "grid/grid_state.hpp"

// NOLINTBEGIN(readability-identifier-naming): C names
struct halocart_grid {
  halocart::Grid grid;
  /// For each rank of the grid, its number in the caller's communicator; empty where they agree.
  std::shared_ptr<const std::vector<int>> callers_ranks;
};

struct halocart_field : halocart::AnyField {
  halocart_field(const halocart::Grid& on, const char* called, halocart::ValueType of,
                 const halocart::FieldOptions& options)
      : AnyField(on, called, of, options) {}
  explicit halocart_field(std::shared_ptr<halocart::detail::FieldState> state)
      : AnyField(std::move(state)) {}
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

std::vector<AnyField> fields_of(int count, halocart_field* const* fields);

/// With a block, it is adopted. Collective.
halocart_grid* make_grid(MPI_Comm comm, const GridOptions& options, const Box* block,
                         Counting counting);
GridOptions grid_options_of(const halocart_grid_options& options);

}  // namespace halocart::detail
