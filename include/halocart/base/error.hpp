#pragma once

#include <stdexcept>

namespace halocart {

/// A mistake in arguments, set-up or files. A collective call throws it on every rank, with the
/// same message, so a program may catch it and go on.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace halocart
