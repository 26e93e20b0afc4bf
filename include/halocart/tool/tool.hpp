#pragma once

namespace halocart::detail {

/// The whole `halocart` program; see docs/tool.md. Returns the exit status.
int run_tool(int argc, char** argv);

}  // namespace halocart::detail
