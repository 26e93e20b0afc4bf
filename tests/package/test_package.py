"""Uses halocart from outside the checkout: from its Debian package, moved, and from a git URL."""

import json
import platform
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from commands import SOURCE, build, mpi, run

WITHOUT_APP_LIBRARIES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("tomlplusplus", "CLI11", "fmt", "muparser")
]
LIBRARY_USER = """cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
find_package(halocart REQUIRED {components})
add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE halocart::halocart)
"""


def library_user(directory, components=""):
    (directory / "CMakeLists.txt").write_text(LIBRARY_USER.format(components=components))
    shutil.copy(SOURCE / "examples/heat.cpp", directory)
    return directory


def check_starter(project):
    program = ["build/reaction", "reaction.toml"]
    mpi(project, 1, *program, "--set", "time.steps=60", "--set", "output.directory=whole")
    assert "on 4 ranks" in mpi(project, 4, *program, "--set", "time.steps=30")
    assert "at step 30" in mpi(project, 4, *program, "--set", "time.steps=60", "--restart")
    for name in ("probes.csv", "checkpoint_000000060.h5"):
        whole = (project / "whole" / name).read_bytes()
        assert (project / "out/reaction" / name).read_bytes() == whole


def test_the_package_has_its_loops_for_three_generations_of_cpu(prefix, tmp_path):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has them")
    code = run(
        SOURCE, "objdump", "--disassemble", "--no-show-raw-insn", prefix / "bin/halocart-wave"
    )
    for addition in (" addpd %xmm", " vaddpd %ymm", " vaddpd %zmm"):
        assert code.count(addition) > 0, addition
    assert code.count(" vfmadd") == 0

    explained = ["env", "HALOCART_EXPLAIN=1", prefix / "bin/halocart-heat"]
    report = mpi(tmp_path, 1, *explained, SOURCE / "configs/heat.toml", "--set", "time.steps=3")
    flags = Path("/proc/cpuinfo").read_text().split()
    lanes = 8 if "avx512vl" in flags else 4 if "avx2" in flags else 2
    assert re.search(rf"% {lanes} \S+ \S+ diffuse: ", report), report


def test_the_package_names_what_it_needs(deb):
    needs = run(SOURCE, "dpkg-deb", "--field", deb, "Depends")
    for package in ("libhdf5-openmpi-dev", "libtrilinos-kokkos-dev", "openmpi-bin", "libmuparser2"):
        assert package in needs
    assert "mpich" not in needs and "libfmt-dev" not in needs


def test_the_installed_programs_run(prefix, tmp_path):
    config = prefix / "share/halocart/configs/heat.toml"
    mpi(tmp_path, 4, prefix / "bin/halocart-heat", config, "--set", "time.steps=20")
    run(tmp_path, prefix / "bin/halocart", "verify", "out/heat/checkpoint_000000020.h5")
    assert str(SOURCE) not in run(tmp_path, "ldd", prefix / "bin/halocart-flow")
    for path in prefix.rglob("*.cmake"):
        assert str(SOURCE) not in path.read_text()


def test_the_starter_builds_fast_code_on_the_package(prefix, tmp_path):
    project = shutil.copytree(prefix / "share/halocart/examples/starter", tmp_path / "my app")
    commands = build(project, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert {"-O3", "-march=native", "-ffp-contract=off", "-fopenmp-simd"} <= set(commands.split())
    check_starter(project)


def test_fortran_and_c_build_with_cmake_or_without(prefix, tmp_path):
    project = shutil.copytree(prefix / "share/halocart/examples/existing_code", tmp_path / "code")
    build(project, f"-DCMAKE_PREFIX_PATH={prefix}")
    libraries = next(prefix.rglob("libhalocart.so")).parent
    make = ["make", "FC=mpifort.openmpi", "CC=mpicc.openmpi", "diffusion", "diffusion-c"]
    run(project, "env", f"PKG_CONFIG_PATH={libraries}/pkgconfig", *make)
    flags = [f"-I{prefix}/include/halocart/fortran", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    run(project, "mpifort.openmpi", "diffusion.f90", *flags, "-lhalocart_fortran", "-o", "plain")
    mpi(project, 4, "build/diffusion", "10")
    assert mpi(project, 3, "build/diffusion-c", "20").startswith("11 ")
    assert mpi(project, 2, "./plain", "21").startswith("21 ")
    assert mpi(project, 2, "./diffusion", "30").startswith("21 ")
    assert mpi(project, 2, "./diffusion-c", "31").startswith("31 ")


@pytest.mark.parametrize(
    "call, words",
    [
        ('apply("a", read(u), sum_into(x), [](In<double>, Out<double>) {})', "are for reduce"),
        ('p.reduce("a", write(u), [](Out<double>) {})', "reduce needs sum_into"),
    ],
)
def test_apply_and_reduce_refuse_each_others_arguments(prefix, tmp_path, call, words):
    (tmp_path / "wrong.cpp").write_text(
        "#include <halocart/halocart.hpp>\nusing namespace halocart;\n"
        f"void f(Program& p, Field<double> u, double& x) {{ {call}; }}\n"
    )
    command = ["mpicxx.openmpi", "-std=c++20", "-DOMPI_SKIP_MPICXX", "-fsyntax-only", "wrong.cpp"]
    includes = [f"-I{prefix}/include", "-isystem/usr/include/trilinos"]
    assert words in run(tmp_path, *command, *includes, succeeds=False)


def test_the_library_needs_none_of_the_apps_libraries(prefix, tmp_path):
    build(library_user(tmp_path), f"-DCMAKE_PREFIX_PATH={prefix}", *WITHOUT_APP_LIBRARIES)
    assert "muparser" not in run(tmp_path, "ldd", "build/heat")
    run(tmp_path, "cmake", SOURCE, "-B", "alone", "-DHALOCART_APPS=OFF", *WITHOUT_APP_LIBRARIES)
    message = run(tmp_path, "cmake", SOURCE, "-B", "all", *WITHOUT_APP_LIBRARIES, succeeds=False)
    assert "apt-get install libtomlplusplus-dev libcli11-dev libfmt-dev libmuparser-dev" in message


@pytest.mark.parametrize(
    "components, option, words",
    [
        ("", "-DMPI_EXECUTABLE_SUFFIX=.mpich", "was built with Open MPI, but"),
        ("", f"-DKokkos_ROOT={Path.home()}/.cache/halocart/kokkos-openmp", "(SERIAL), but"),
        ("", "-DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5pcc.mpich", "belongs to another MPI"),
        ("COMPONENTS fortran", "-Wdev", "Fortran among the LANGUAGES"),
        ("COMPONENTS apps", "-Wdev", "The components are app and fortran"),
    ],
)
def test_what_does_not_fit_stops_the_configure_step(prefix, tmp_path, components, option, words):
    command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", option]
    assert words in run(library_user(tmp_path, components), *command, succeeds=False)


HDF5_2_CONFIG = """set(HDF5_PROVIDES_PARALLEL ON)
set(HDF5_INCLUDE_DIR /usr/include/hdf5/{kind})
file(GLOB library /usr/lib/*/hdf5/{kind}/libhdf5.so)
add_library(hdf5-shared SHARED IMPORTED)
set_target_properties(hdf5-shared PROPERTIES IMPORTED_LOCATION ${{library}})
"""


@pytest.mark.parametrize("kind, words", [("openmpi", "done"), ("mpich", "belongs to another MPI")])
def test_an_hdf5_2_with_a_cmake_file_of_its_own_is_checked(prefix, tmp_path, kind, words):
    (tmp_path / "hdf5-config.cmake").write_text(HDF5_2_CONFIG.format(kind=kind))
    version = "set(PACKAGE_VERSION 2.2.0)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n"
    (tmp_path / "hdf5-config-version.cmake").write_text(version)
    command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DHDF5_DIR={tmp_path}"]
    printed = run(library_user(tmp_path), *command, succeeds=kind == "openmpi")
    assert 'found suitable version "2.2.0"' in printed and words in printed


def test_the_cpu_is_this_one_unless_the_user_has_chosen_another(prefix, tmp_path):
    command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"]
    command.append("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    library_user(tmp_path)
    for flags, option, expected in [
        ("-march=nocona -mtune=haswell", "auto", "native"),  # as conda sets them
        ("-march=haswell", "auto", "haswell"),
        ("-march=nocona", "x86-64-v3", "x86-64-v3"),
        ("-march=haswell", "native", "native"),
    ]:
        run(tmp_path, *command, f"-DCMAKE_CXX_FLAGS={flags}", f"-DHALOCART_ARCH={option}")
        commands = (tmp_path / "build/compile_commands.json").read_text()
        assert re.findall(r"-march=(\S+)", commands)[-1] == expected


def test_unsafe_arithmetic_is_overruled_by_the_target_and_refused_without_it(prefix, tmp_path):
    command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-Ofast"]
    run(library_user(tmp_path), *command, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    (entry,) = json.loads((tmp_path / "build/compile_commands.json").read_text())
    flags = shlex.split(entry["command"].split(" -o ")[0])
    header = ["-fsyntax-only", "-xc++", prefix / "include/halocart/detail/base/build.hpp"]
    run(tmp_path, *flags, *header)
    for unsafe in ("-ffast-math", "-funsafe-math-optimizations", "-ffinite-math-only"):
        assert "would depend on the split" in run(tmp_path, *flags, unsafe, *header, succeeds=False)


def test_each_header_compiles_alone(prefix, tmp_path):
    (tmp_path / "empty.cpp").touch()
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude"]
    cxx = ["env", "OMPI_CXX=ccache g++", "mpicxx.openmpi", "-std=c++20", "-DOMPI_SKIP_MPICXX"]
    cxx += ["-fopenmp-simd", "-isystem/usr/include/trilinos", "-c", tmp_path / "empty.cpp"]
    commands = [
        ["mpicc.openmpi", "-std=c99", "-fsyntax-only", "-xc", "include/halocart/halocart.h"]
    ]
    for n, header in enumerate(sorted((prefix / "include").rglob("*.h*"))):
        commands.append([*cxx, "-include", header.relative_to(prefix), "-o", tmp_path / f"{n}.o"])
    assert len(commands) > 40
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: run(prefix, *command, *strict), commands))


def test_a_git_url_gives_the_libraries_alone(git_url, tmp_path):
    project = shutil.copytree(SOURCE / "examples/starter", tmp_path / "app")
    shutil.copytree(SOURCE / "apps/heat", project, dirs_exist_ok=True)
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write("add_executable(heat heat.cpp)\ntarget_link_libraries(heat halocart::app)\n")
    build(
        project,
        f"-DHALOCART_GIT={git_url}",
        "-DMPI_EXECUTABLE_SUFFIX=.openmpi",
        "-DCMAKE_CXX_FLAGS=-O0",
    )
    built = (project / "build/_deps/halocart-build").rglob("*.dir")
    assert {path.stem for path in built} == {"halocart", "halocart_app"}
    check_starter(project)
    mpi(project, 4, "build/heat", SOURCE / "configs/heat.toml", "--set", "time.steps=5")
