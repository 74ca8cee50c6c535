find_package(GTest REQUIRED)

# mayfly_suite(folder [libraries...]) makes the program <folder>-tests from a folder's sources, and
# a CTest test that is named after the folder.
function(mayfly_suite folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${folder}-tests PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}-tests --gtest_brief=1)
endfunction()

mayfly_suite(unit mayfly_conf mayfly_protocol)
