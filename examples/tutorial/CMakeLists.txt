cmake_minimum_required(VERSION 3.22)
project(tutorial LANGUAGES C CXX)

find_package(halocart 1.0 REQUIRED)

add_executable(first first.cpp)
target_link_libraries(first PRIVATE halocart::halocart)

add_executable(ripples ripples.cpp)
target_link_libraries(ripples PRIVATE halocart::halocart)
