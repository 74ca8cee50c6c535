find_package(GTest REQUIRED)

# What the suites and the benchmark share. Its headers are included as "support/...".
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(mayfly_test_support STATIC ${support_sources})
target_include_directories(mayfly_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mayfly_test_support PUBLIC mayfly_protocol PRIVATE PkgConfig::xxhash)
target_compile_options(mayfly_test_support PRIVATE -O1)
mayfly_precompile(mayfly_test_support)
set_source_files_properties(support/server_process.cpp PROPERTIES COMPILE_DEFINITIONS
  MAYFLY_BUILT_SERVER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mayfly-server")
set_source_files_properties(support/generated_docs.cpp PROPERTIES COMPILE_DEFINITIONS
  MAYFLY_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")

# mayfly_suite(folder [libraries...]) makes the program <folder>-tests from a folder's sources, and
# a CTest test that is named after the folder.
function(mayfly_suite folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${folder}-tests PRIVATE -O0)
  mayfly_precompile(${folder}-tests <gmock/gmock.h>)
  add_test(NAME ${folder} COMMAND ${folder}-tests --gtest_brief=1)
endfunction()

mayfly_suite(unit mayfly_test_support mayfly_conf mayfly_storage)
mayfly_suite(commands mayfly_test_support mayfly_server)
add_subdirectory(bench)
mayfly_suite(differential mayfly_test_support)

pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
mayfly_suite(integration mayfly_test_support PkgConfig::hiredis OpenSSL::SSL)
