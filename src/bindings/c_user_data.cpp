#include <algorithm>

#include "bindings/handles.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

const UserValue& entry_of(const halocart_user_data* data, const char* key) {
  const UserData& entries = given(data, "user data")->entries;
  const auto entry = entries.find(given(key, "key"));
  if (entry == entries.end()) fail("the user data has no '", key, "'");
  return entry->second;
}

template <class T>
halocart_status set_numbers(halocart_user_data* data, const char* key, Index count,
                            const T* first) {
  return guarded([&] {
    const std::span values = given_array(first, count, "array of values");
    given(data, "user data")->entries[given(key, "key")] =
        count == 1 ? UserValue(values[0]) : UserValue(std::vector<T>(values.begin(), values.end()));
  });
}

template <class T>
halocart_status get_numbers(const halocart_user_data* data, const char* key, Index count,
                            T* values) {
  return guarded([&] {
    const UserValue& entry = entry_of(data, key);
    std::span<const T> held;
    if (const T* one = std::get_if<T>(&entry)) {
      held = {one, 1};
    } else if (const auto* several = std::get_if<std::vector<T>>(&entry)) {
      held = *several;
    } else {
      fail("'", key, "' in the user data holds no ", std::is_integral_v<T> ? "integers" : "reals");
    }
    if (std::ssize(held) != count)
      fail("'", key, "' in the user data has ", held.size(), " numbers, not ", count);
    std::ranges::copy(held, given_array(values, count, "array of values").begin());
  });
}

}  // namespace

halocart_status halocart_user_data_create(halocart_user_data** data) {
  return guarded([&] {
    halocart_user_data*& made = result(data);
    made = new halocart_user_data;
  });
}

halocart_status halocart_user_data_count(const halocart_user_data* data, const char* key,
                                         int64_t* count) {
  return guarded([&] {
    *given(count, "count") = 0;
    if (!given(data, "user data")->entries.contains(given(key, "key"))) return;
    const UserValue& entry = entry_of(data, key);
    *count = 1;
    if (const auto* reals = std::get_if<std::vector<double>>(&entry)) *count = std::ssize(*reals);
    if (const auto* integers = std::get_if<std::vector<int64_t>>(&entry))
      *count = std::ssize(*integers);
  });
}

halocart_status halocart_user_data_set_integers(halocart_user_data* data, const char* key,
                                                int64_t count, const int64_t* values) {
  return set_numbers(data, key, count, values);
}

halocart_status halocart_user_data_get_integers(const halocart_user_data* data, const char* key,
                                                int64_t count, int64_t* values) {
  return get_numbers(data, key, count, values);
}

halocart_status halocart_user_data_set_reals(halocart_user_data* data, const char* key,
                                             int64_t count, const double* values) {
  return set_numbers(data, key, count, values);
}

halocart_status halocart_user_data_get_reals(const halocart_user_data* data, const char* key,
                                             int64_t count, double* values) {
  return get_numbers(data, key, count, values);
}

halocart_status halocart_user_data_set_text(halocart_user_data* data, const char* key,
                                            const char* text) {
  return guarded([&] {
    given(data, "user data")->entries[given(key, "key")] = std::string(given(text, "text"));
  });
}

halocart_status halocart_user_data_get_text(const halocart_user_data* data, const char* key,
                                            const char** text) {
  return guarded([&] {
    const auto* words = std::get_if<std::string>(&entry_of(data, key));
    if (words == nullptr) fail("'", key, "' in the user data holds no text");
    result(text) = words->c_str();
  });
}

void halocart_user_data_free(halocart_user_data* data) { delete data; }
