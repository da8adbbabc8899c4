cmake_minimum_required(VERSION 3.22)
project(sandsieve VERSION 0.4.0 LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "sandsieve builds on x86-64 Linux: its guest programs run in an x86-64 VM.")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(SANDSIEVE_TESTS "Build the tests, and everything on the host under ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
# One file is C++, because the TOML library is.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>"
                    -Wformat -Wformat-security -Wvla -Werror
                    -fstack-protector-strong -ffunction-sections -fdata-sections
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
# snprintf is there to cut text off.
add_compile_options(-Wno-format-truncation)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/helpers.cmake)

# Data flows down this list, and no folder links one that comes after it.
add_subdirectory(common)
add_subdirectory(payloads)
add_subdirectory(checkers)
add_subdirectory(controls)
add_subdirectory(results)
add_subdirectory(scan)
add_subdirectory(harness)
add_subdirectory(families)
ship_folder(families families)
ship_folder(slurm slurm)
add_subdirectory(bench)

include(cmake/install.cmake)

if(SANDSIEVE_TESTS)
  add_subdirectory(tests)
endif()
