file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|[a-z_]+_test)\\.cpp$")
add_library(mayfly_bench STATIC ${sources})
target_link_libraries(mayfly_bench PUBLIC mayfly_test_support mayfly_protocol)
set_target_properties(mayfly_bench PROPERTIES UNITY_BUILD OFF)

add_executable(mayfly-bench main.cpp)
target_link_libraries(mayfly-bench PRIVATE mayfly_bench CLI11::CLI11)

add_executable(bench-tests load_test.cpp)
target_link_libraries(bench-tests PRIVATE mayfly_bench GTest::gtest_main)
add_test(NAME bench COMMAND bench-tests --gtest_brief=1)

# No measured code is in these, and optimising CLI11 and test bodies is slow.
set_source_files_properties(main.cpp load_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
