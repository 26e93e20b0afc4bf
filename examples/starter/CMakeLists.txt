cmake_minimum_required(VERSION 3.22)
project(reaction LANGUAGES C CXX)

# An installed halocart, or with -DHALOCART_GIT=URL one that is built here.
if(HALOCART_GIT)
  set(HALOCART_TAG main CACHE STRING "The branch, tag or commit")
  set(HALOCART_DRIVER ON CACHE STRING "Builds halocart::app")
  include(FetchContent)
  FetchContent_Declare(halocart GIT_REPOSITORY ${HALOCART_GIT} GIT_TAG ${HALOCART_TAG})
  FetchContent_MakeAvailable(halocart)
else()
  find_package(halocart 1.0 REQUIRED COMPONENTS app)
endif()

add_executable(reaction reaction.cpp)
target_link_libraries(reaction PRIVATE halocart::app)
