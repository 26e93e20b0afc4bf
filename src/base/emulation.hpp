#pragma once

// A device made of the host, for HALOCART_EMULATE_DEVICE=1. It runs its work as late as a GPU
// might, so a missing fence gives a wrong result. With the address sanitizer, its memory is an
// error to touch outside a kernel or a copy.

#include <cstddef>
#include <functional>

#include "base/streams.hpp"

namespace halocart::detail::emulation {

void queue(Stream stream, std::function<void()> work);
void fence(Stream stream, Wait why);
/// Later work in `stream` follows all that is now in the other one.
void let_follow(Stream stream, Wait why);

/// Throws std::bad_alloc. Memory that is not `on_device` stands for pinned memory.
void* allocate(std::size_t bytes, bool on_device);
void release(void* memory);

/// For tests: from now on, waits for this reason do nothing.
void omit(Wait why);

}  // namespace halocart::detail::emulation
