#pragma once

// The whole library, without the app driver.

#include <halocart/base/error.hpp>
#include <halocart/field/field.hpp>
#include <halocart/field/gather.hpp>
#include <halocart/field/resample.hpp>
#include <halocart/grid/grid.hpp>
#include <halocart/io/background_writer.hpp>
#include <halocart/io/checkpoint.hpp>
#include <halocart/io/probe_log.hpp>
#include <halocart/io/read_field.hpp>
#include <halocart/io/snapshots.hpp>
#include <halocart/math.hpp>
#include <halocart/particles/particles.hpp>
#include <halocart/probe/point_sets.hpp>
#include <halocart/probe/probes.hpp>
#include <halocart/program/program.hpp>
#include <halocart/runtime/agree.hpp>
#include <halocart/runtime/runtime.hpp>
#include <halocart/solver/krylov.hpp>
#include <halocart/solver/poisson.hpp>
#include <halocart/stencil/advance.hpp>
#include <halocart/stencil/apply.hpp>
#include <halocart/stencil/differences.hpp>
#include <halocart/stencil/random.hpp>
#include <halocart/stencil/reductions.hpp>
#include <halocart/stencil/runge_kutta.hpp>
