// The steps of ../particles.cpp in AMReX, on threads: one box with tiles. It prints the seconds of
// one step, and a sum to compare.
//
//   peer-amrex_particles PARTICLES STEPS CELLS SORT_EVERY

#include <cstdio>
#include <cstdlib>

#include <AMReX.H>
#include <AMReX_MultiFab.H>
#include <AMReX_ParmParse.H>
#include <AMReX_ParticleInterpolators.H>
#include <AMReX_ParticleMesh.H>
#include <AMReX_Particles.H>

#include "cloud.hpp"

namespace {

using Cloud = amrex::ParticleContainer<7, 0>;
using Particle = Cloud::ParticleType;

void add_cloud(Cloud& cloud, long count, int cells) {
  auto& tile = cloud.DefineAndReturnParticleTile(0, 0, 0);
  for (long id = 0; id < count; ++id) {
    const std::array numbers = peers::cloud_particle(id, cells);
    Particle p{};
    p.id() = id + 1;
    p.cpu() = 0;
    for (int axis = 0; axis < 3; ++axis) {
      p.pos(axis) = numbers[axis];
      p.rdata(axis) = numbers[3 + axis];
    }
    p.rdata(6) = 1;
    tile.push_back(p);
  }
  cloud.Redistribute();
}

void take_step(Cloud& cloud, amrex::MultiFab& force, amrex::MultiFab& density) {
  using Values = amrex::Array4<const double>;
  const auto lower = cloud.Geom(0).ProbLoArray();
  const auto scale = cloud.Geom(0).InvCellSizeArray();
  force.FillBoundary(cloud.Geom(0).periodicity());
  amrex::MeshToParticle(cloud, force, 0, [=](Particle& p, const Values& values) {
    amrex::ParticleInterpolator::Linear weights(p, lower, scale);
    for (int c = 3; c < 6; ++c) p.rdata(c) = 0;
    weights.MeshToParticle(
        p, values, 0, 3, 3,
        [](const Values& f, int i, int j, int k, int c) { return f(i, j, k, c); },
        [](Particle& own, int c, double share) { own.rdata(c) += share; });
  });
#pragma omp parallel
  for (Cloud::ParIterType tile(cloud, 0); tile.isValid(); ++tile) {
    for (Particle& p : tile.GetArrayOfStructs()) {
      for (int axis = 0; axis < 3; ++axis) p.pos(axis) += p.rdata(axis) += p.rdata(3 + axis);
    }
  }
  cloud.Redistribute(0, 0, 0, 1);  // to neighbours only
  amrex::ParticleToMesh(
      cloud, density, 0, [=](const Particle& p, const amrex::Array4<double>& values) {
        amrex::ParticleInterpolator::Linear weights(p, lower, scale);
        weights.ParticleToMesh(p, values, 6, 0, 1,
                               [](const Particle& own, int c) { return own.rdata(c); });
      });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const auto number = [&](int place) { return std::strtol(argv[place], nullptr, 10); };
  const auto steps = static_cast<int>(number(2));
  const auto n = static_cast<int>(number(3));
  int count = 1;
  amrex::system::verbose = 0;
  amrex::Initialize(count, argv);
  amrex::ParmParse("particles").add("do_tiling", true);
  const amrex::Box domain({0, 0, 0}, {n - 1, n - 1, n - 1});
  const amrex::Geometry geometry(domain, amrex::RealBox({0, 0, 0}, {1, 1, 1}), 0, {1, 1, 1});
  const amrex::BoxArray boxes(domain);
  const amrex::DistributionMapping mapping(boxes);
  amrex::MultiFab force(boxes, mapping, 3, 1);
  amrex::MultiFab density(boxes, mapping, 1, 1);
  amrex::LoopOnCpu(domain, 3, [f = force.array(0)](int i, int j, int k, int c) {
    f(i, j, k, c) = peers::cloud_force(std::array{j, k, i}[c]);
  });
  Cloud cloud(geometry, mapping, boxes);
  add_cloud(cloud, number(1), n);

  double start = 0;
  for (int step = -1; step < steps; ++step) {  // one to warm up
    if (step == 0) start = amrex::second();
    if (number(4) > 0 && (step + 1) % number(4) == 0) cloud.SortParticlesByCell();
    take_step(cloud, force, density);
  }
  std::printf("%g %.12g\n", (amrex::second() - start) / steps,
              amrex::MultiFab::Dot(density, 0, 1, 0));
  std::fflush(stdout);
  std::_Exit(0);  // amrex::Finalize would print a profile
}
