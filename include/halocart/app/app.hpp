#pragma once

// All that an app needs: the library, and the driver that every app shares, which looks after the
// command line, the config, restarts, logs and progress.

#include <halocart/app/config.hpp>
#include <halocart/app/fields.hpp>
#include <halocart/app/simulation.hpp>
#include <halocart/halocart.hpp>
