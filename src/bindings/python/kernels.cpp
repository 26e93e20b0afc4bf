// Loads the kernels that the package has traced and compiled, and hands them to the engine.

#include <cerrno>
#include <cstring>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <halocart/detail/bindings/traced.hpp>

#include "base/text.hpp"
#include "bindings/python/core.hpp"
#include "stencil/totals.hpp"

namespace halocart::python {
namespace {

using detail::Argument, detail::Role;

/// It is never unloaded, since the engine knows a kernel by its address.
struct Library {
  /// Loads it from memory, so that no file system must be shared, writable or free to execute.
  explicit Library(const nb::bytes& content) {
    // It stays open, or the next library would get the same path and pass for this one.
    const int file = memfd_create("halocart kernel", MFD_CLOEXEC);
    if (file < 0 ||
        ::write(file, content.c_str(), content.size()) != static_cast<ssize_t>(content.size()))
      detail::fail("cannot load a kernel: ", std::strerror(errno));
    handle = dlopen(detail::text("/proc/self/fd/", file).c_str(), RTLD_NOW);
    if (handle == nullptr) detail::fail("cannot load a kernel: ", dlerror());
  }

  template <class Function>
  Function* entry(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle, name));
  }

  void* handle;
};

/// A kernel's object: its numbers, of 8 bytes each.
using Numbers = std::vector<std::uint64_t>;

void take_numbers(Numbers& numbers, const nb::bytes& packed) {
  numbers.resize(packed.size() / 8 + 1);
  std::memcpy(numbers.data(), packed.c_str(), packed.size());
}

using Offsets = std::tuple<std::array<int, 3>, std::array<int, 3>, bool>;
/// The role; the shapes of a read, one for all components or one for each; whether a number is an
/// integer; and the axis that a reduction keeps or a table runs along, or -1.
using Parameter = std::tuple<Role, std::vector<Offsets>, bool, int>;
using Result = std::variant<double, std::int64_t, std::vector<double>, std::vector<std::int64_t>>;

/// What the arguments of one call, or of one stage, point at.
struct Bound {
  Numbers numbers;
  std::vector<Result> results;
};

struct StageNumbers {
  std::shared_ptr<Bound> bound;
};

class TracedStencil {
 public:
  TracedStencil(const Library& library, std::string label, const std::vector<Parameter>& parameters)
      : label_(std::move(label)),
        kernel_(library.entry<detail::CompiledKernel()>("halocart_stencil")()) {
    for (const auto& [role, offsets, integer, axis] : parameters) {
      arguments_.push_back({.role = role, .integer = integer, .kept_axis = axis});
      std::vector<Shape>& shapes = shapes_.emplace_back();
      for (const auto& [lower, upper, diagonals] : offsets)
        shapes.push_back({lower, upper, diagonals});
    }
  }

  /// `objects` has a field, an array or a function for each parameter that needs one.
  [[nodiscard]] std::vector<Result> run(const nb::list& objects, const nb::bytes& numbers,
                                        const std::optional<Corners>& corners) const {
    Bound bound;
    const detail::StencilParts parts = bind(objects, numbers, bound);
    const Box box = box_between(corners.value_or(Corners{}));
    detail::sweep({label_, corners ? &box : nullptr, parts.arguments, parts.kernel});
    return std::move(bound.results);
  }

  /// The stage only borrows `use`, as in programs.cpp.
  StageNumbers add_to(Program& program, const nb::list& objects, const nb::bytes& numbers,
                      const std::optional<Corners>& corners, nb::handle use,
                      const Cadence& when) const {
    const auto bound = std::make_shared<Bound>();
    detail::StencilParts parts = bind(objects, numbers, *bound);
    parts.owner = bound;
    if (!bound->results.empty())
      parts.callback = [use, bound](std::int64_t round) { use(round, bound->results); };
    const Box box = box_between(corners.value_or(Corners{}));
    program.add(label_, corners ? &box : nullptr, std::move(parts), rounds_of(when));
    return {bound};
  }

 private:
  static Result room_for(const Argument& term) {
    if (term.kept_axis < 0) return term.integer ? Result(std::int64_t{0}) : Result(0.0);
    return term.integer ? Result(std::vector<std::int64_t>()) : Result(std::vector<double>());
  }

  template <class T>
  static detail::ValueOfRound asking(nb::handle function) {
    return [function](std::int64_t round, void* bytes) {
      const T value = nb::cast<T>(function(round));
      std::memcpy(bytes, &value, sizeof(T));
    };
  }

  detail::StencilParts bind(const nb::list& objects, const nb::bytes& numbers, Bound& bound) const {
    take_numbers(bound.numbers, numbers);
    detail::StencilParts parts{arguments_, {}, kernel_, {}, {}};
    parts.kernel.object = bound.numbers.data();
    std::size_t next = 0;
    for (std::size_t n = 0; n < arguments_.size(); ++n) {
      Argument& argument = parts.arguments[n];
      if (is_reduction(argument.role)) {
        bound.results.reserve(arguments_.size());
        argument.result = std::visit([](auto& room) -> void* { return &room; },
                                     bound.results.emplace_back(room_for(argument)));
      } else if (argument.role == Role::value) {
        const nb::object function = objects[next++];
        parts.values.push_back(argument.integer ? asking<std::int64_t>(function)
                                                : asking<double>(function));
      } else if (argument.role == Role::table) {
        const auto values = nb::cast<Doubles>(objects[next++], false);
        argument.table = std::as_bytes(std::span(values.data(), values.size()));
        argument.entries = static_cast<Index>(values.size());
      } else if (argument.role != Role::position) {
        argument.field = &detail::state_of(nb::cast<const HeldField&>(objects[next++]).any);
        if (shapes_[n].size() == 1) argument.shape = shapes_[n][0];
        if (shapes_[n].size() > 1) argument = read_by_component(*argument.field, shapes_[n]);
      }
    }
    return parts;
  }

  std::string label_;
  detail::CompiledKernel kernel_;
  std::vector<Argument> arguments_;
  std::vector<std::vector<Shape>> shapes_;
};

void set_traced_wall(const Library& library, const HeldField& field, int wall, int component,
                     const nb::bytes& packed) {
  Numbers numbers;
  take_numbers(numbers, packed);
  auto* entry = library.entry<detail::traced::WallEntry>("halocart_wall");
  set_custom_wall(detail::state_of(field.any), static_cast<Wall>(wall), component,
                  [entry, numbers](const detail::GhostLayer& layer, const Box& ghosts) {
                    entry(numbers.data(), layer, ghosts);
                  });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Library>(module, "Library")
      .def(nb::init<const nb::bytes&>())
      .def("set_wall", set_traced_wall);
  nb::class_<StageNumbers>(module, "StageNumbers")
      .def("set", [](const StageNumbers& stage, const nb::bytes& packed) {
        take_numbers(stage.bound->numbers, packed);
      });
  nb::class_<TracedStencil>(module, "Stencil")
      .def(nb::init<const Library&, std::string, const std::vector<Parameter>&>())
      .def("run", &TracedStencil::run, nb::arg(), nb::arg(), nb::arg().none())
      .def("add_to", &TracedStencil::add_to, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg());
}

}  // namespace halocart::python
