cmake_minimum_required(VERSION 4.4)
project(mayfly VERSION 0.2.1 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Mayfly needs GCC 16 or later. Set CXX to one, or let scripts/run get it.")
endif()

option(MAYFLY_TESTS "Build the tests and the benchmark" OFF)
option(MAYFLY_WERROR "Treat warnings as errors" OFF)
option(MAYFLY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MAYFLY_FUZZ "Instrument the layers for libFuzzer and build the fuzzers; needs clang" OFF)
option(MAYFLY_VECTORS "Use x86-64 vector instructions where the processor has them" ON)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Rows of the command and directive tables name only the fields that they set.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(MAYFLY_WERROR)
  add_compile_options(-Werror)
endif()
if(MAYFLY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS MAYFLY_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()
if(MAYFLY_VECTORS AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_definitions(MAYFLY_X86_VECTORS)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(scripting REQUIRED IMPORTED_TARGET lua5.1-c++ msgpack RapidJSON)
pkg_check_modules(snapshots REQUIRED IMPORTED_TARGET liblzf libisal)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)

# Lets `target` and whatever links to it include "folder/...". The source root is on no include
# path, so an include that goes against the layering does not compile.
function(mayfly_export_headers target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# mayfly_sources(target folders... [EXCEPT regex]) adds the sources under those folders. The files of
# a folder are compiled as one unit, since headers would otherwise take most of the build's time. So
# names in unnamed namespaces must differ within a folder.
function(mayfly_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXCEPT "")
  list(TRANSFORM given_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${given_EXCEPT})
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# mayfly_layer(folder [libraries...]) makes the library mayfly_<folder> from a folder's sources.
function(mayfly_layer folder)
  add_library(mayfly_${folder} STATIC)
  mayfly_sources(mayfly_${folder} ${folder} EXCEPT "/server/(main\\.cpp|(net|process)/[^/]*)$")
  target_link_libraries(mayfly_${folder} PUBLIC ${ARGN})
  mayfly_export_headers(mayfly_${folder} ${folder})
  if(MAYFLY_FUZZ)
    target_compile_options(mayfly_${folder} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

mayfly_layer(protocol fmt::fmt PkgConfig::xxhash)
mayfly_layer(conf mayfly_protocol CLI11::CLI11)
target_compile_definitions(mayfly_conf PRIVATE MAYFLY_VERSION="${PROJECT_VERSION}")
mayfly_layer(expire)
mayfly_layer(storage mayfly_expire mayfly_protocol PkgConfig::snapshots)
mayfly_layer(server mayfly_storage mayfly_conf spdlog::spdlog OpenSSL::Crypto
             PkgConfig::scripting)

# The program adds sockets, the real clock and the allocator to the engine.
add_executable(mayfly-server server/main.cpp)
mayfly_sources(mayfly-server server/net server/process)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
target_include_directories(mayfly-server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_compile_definitions(mayfly-server PRIVATE ASIO_NO_DEPRECATED)
target_link_libraries(mayfly-server PRIVATE mayfly_server OpenSSL::SSL PkgConfig::systemd
                      Threads::Threads)
if(NOT MAYFLY_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(mayfly-server PRIVATE mimalloc)
endif()

# By default GCC leaves much of a look-up out of line, which costs a tenth of a pipelined GET. It
# also has a budget for each unit, and a folder can spend that before its smallest functions are in.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_property(TARGET mayfly_protocol mayfly_expire mayfly_storage mayfly_server mayfly-server
               APPEND PROPERTY COMPILE_OPTIONS --param=max-inline-insns-single=200
               --param=max-inline-insns-auto=50 --param=inline-unit-growth=1000)
endif()

include(scripts/packaging/package.cmake)

if(MAYFLY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
