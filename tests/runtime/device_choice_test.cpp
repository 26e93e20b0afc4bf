#include "runtime/device_choice.hpp"

#include <array>
#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

namespace {

TEST(DeviceChoice, MpiexecsLocalRankGoesBeforeThatOfTheBatchScript) {
  using halocart::detail::launchers_local_rank;
  setenv("SLURM_LOCALID", "3", 1);
  EXPECT_EQ(launchers_local_rank(), 3);
  setenv("MPI_LOCALRANKID", "1", 1);
  EXPECT_EQ(launchers_local_rank(), 1);
  setenv("MPI_LOCALRANKID", "", 1);
  EXPECT_EQ(launchers_local_rank(), 3);
  unsetenv("MPI_LOCALRANKID");
  unsetenv("SLURM_LOCALID");
  EXPECT_EQ(launchers_local_rank(), std::nullopt);
}

TEST(DeviceChoice, OnlyKokkosFlagsAboutDevicesChooseOne) {
  const auto chooses = [](std::string flag) {
    return halocart::detail::kokkos_is_told_a_device(std::array{flag.data()});
  };
  EXPECT_TRUE(chooses("--kokkos-device-id=1"));
  EXPECT_FALSE(chooses("--kokkos-num-threads=2"));
  EXPECT_FALSE(chooses("device.toml"));
}

TEST(DeviceChoice, RanksThatSeeOnlyTheirOwnDeviceDoNotSendDirectly) {
  using halocart::detail::ranks_reach_each_other;
  EXPECT_FALSE(ranks_reach_each_other(1, 4));
  EXPECT_TRUE(ranks_reach_each_other(4, 4));
  EXPECT_TRUE(ranks_reach_each_other(1, 1));
}

}  // namespace
