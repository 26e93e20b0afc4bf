#include <halocart/tool/tool.hpp>

int main(int argc, char** argv) { return halocart::detail::run_tool(argc, argv); }
