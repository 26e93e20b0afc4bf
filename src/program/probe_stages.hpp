#pragma once

// The stages of a Program that sample and inject. Both calls throw Error where the free call would.

#include <memory>

#include <halocart/program/program.hpp>

#include "probe/probe_state.hpp"
#include "stencil/stage.hpp"

namespace halocart::detail {

std::unique_ptr<Stage> sample_stage(const Probes& probes, const FieldList& fields,
                                    Receivers receivers, Program::Values use);

/// `scale` may be null.
std::unique_ptr<Stage> inject_stage(const Probes& sources, const AnyField& field,
                                    const AnyField* scale, Program::Amounts amounts);

}  // namespace halocart::detail
