cmake_minimum_required(VERSION 3.22)
project(diffusion LANGUAGES C CXX Fortran)

find_package(halocart 1.0 REQUIRED COMPONENTS fortran)

add_executable(diffusion diffusion.f90)
target_link_libraries(diffusion PRIVATE halocart::fortran)

add_executable(diffusion-c diffusion.c)
target_link_libraries(diffusion-c PRIVATE halocart::halocart)
