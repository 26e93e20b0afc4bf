#include "app/point_list.hpp"

#include <cmath>
#include <cstdlib>

#include "fuzz/target.hpp"

void fuzz(std::string_view input) {
  refusal_is_fine([&] {
    for (const auto& listed : halocart::app::detail::parse_point_list(input, "points.csv")) {
      if (!std::ranges::all_of(listed.point, [](double x) { return std::isfinite(x); }))
        std::abort();
    }
  });
}
