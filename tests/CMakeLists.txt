find_package(GTest REQUIRED)

# What the suites and the benchmark share. Its headers are included as "support/...".
add_library(mayfly_test_support STATIC)
mayfly_sources(mayfly_test_support support)
target_include_directories(mayfly_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mayfly_test_support PUBLIC mayfly_protocol OpenSSL::SSL PRIVATE PkgConfig::xxhash)
target_compile_options(mayfly_test_support PRIVATE -O1)
target_compile_definitions(mayfly_test_support PRIVATE
  MAYFLY_BUILT_SERVER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mayfly-server"
  MAYFLY_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")

# The engine on a fake clock and disk, for the commands suite and the fuzzer.
add_library(mayfly_test_engine STATIC commands/fake_disk.cpp commands/test_engine.cpp)
target_link_libraries(mayfly_test_engine PUBLIC mayfly_test_support mayfly_server GTest::gtest)
target_compile_options(mayfly_test_engine PRIVATE -O1)

# mayfly_suite(folder [libraries...]) makes the program <folder>-tests from a folder's sources, and
# a CTest test that is named after the folder.
function(mayfly_suite folder)
  add_executable(${folder}-tests)
  mayfly_sources(${folder}-tests ${folder} EXCEPT "/commands/(fake_disk|test_engine)\\.cpp$")
  target_link_libraries(${folder}-tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${folder}-tests PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}-tests --gtest_brief=1)
endfunction()

mayfly_suite(unit mayfly_test_support mayfly_conf mayfly_storage)
mayfly_suite(commands mayfly_test_engine)
add_subdirectory(bench)
mayfly_suite(differential mayfly_test_support)

pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
mayfly_suite(integration mayfly_test_support PkgConfig::hiredis)

add_executable(mayfly-soak)
mayfly_sources(mayfly-soak soak)
target_link_libraries(mayfly-soak PRIVATE mayfly_test_support CLI11::CLI11)
target_compile_options(mayfly-soak PRIVATE -O1)

if(MAYFLY_FUZZ)
  add_subdirectory(fuzz)
endif()
