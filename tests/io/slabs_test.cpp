#include "io/slabs.hpp"

#include "geometry/split.hpp"
#include "support/property.hpp"

namespace {

TEST(Slabs, CoverADatasetInEvenSharesAndNoPageHasTwoWriters) {
  using halocart::Index;
  namespace detail = halocart::detail;
  EXPECT_TRUE(rc::check([] {
    const detail::DatasetBytes dataset{
        {any_of(1, 20), any_of(1, 20), any_of(1, 20)}, any_of(1, 24), any_of(0, 5000)};
    const detail::Split split =
        detail::Split::even(dataset.count, {any_of(1, 3), any_of(1, 3), any_of(1, 3)});
    std::vector<halocart::Box> shares(static_cast<std::size_t>(split.parts(0)) * split.parts(1) *
                                      split.parts(2));
    for (int rank = 0; rank < std::ssize(shares); ++rank)
      shares[rank] = split.block(split.part_of_rank(rank));
    const Index page = any_of(1, 2000);
    const std::vector<detail::FileSlab> slabs = cut_into_slabs(dataset, shares, page);
    // What lies around a dataset is rank 0's.
    detail::FileSlab previous{0, 0, 0};
    const auto require_own_page = [&](int writer) {
      RC_ASSERT(writer == previous.writer || (dataset.offset + previous.last) % page == 0);
    };
    for (const detail::FileSlab& slab : slabs) {
      RC_ASSERT(slab.first == previous.last);
      RC_ASSERT(slab.last - slab.first <= dataset.bytes_of(shares[slab.writer]) + page);
      require_own_page(slab.writer);
      previous = slab;
    }
    require_own_page(0);
    RC_ASSERT(previous.last == dataset.bytes_of({{}, dataset.count}));
  }));
}

}  // namespace
