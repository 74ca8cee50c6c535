add_library(mayfly_bench STATIC)
mayfly_sources(mayfly_bench . EXCEPT "/(main|[a-z_]+_test)\\.cpp$")
target_link_libraries(mayfly_bench PUBLIC mayfly_test_support mayfly_protocol)

add_executable(mayfly-bench main.cpp)
target_link_libraries(mayfly-bench PRIVATE mayfly_bench CLI11::CLI11)

add_executable(bench-tests load_test.cpp commands/sweep_test.cpp)
target_link_libraries(bench-tests PRIVATE mayfly_bench GTest::gtest_main)
add_test(NAME bench COMMAND bench-tests --gtest_brief=1)

# No measured code is in these, and optimising CLI11 and test bodies is slow.
target_compile_options(mayfly-bench PRIVATE -O0)
target_compile_options(bench-tests PRIVATE -O0)
