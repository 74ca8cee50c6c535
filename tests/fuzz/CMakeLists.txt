# Only the product is instrumented for coverage, so that the targets' own code guides nothing.
add_executable(mayfly-fuzz)
mayfly_sources(mayfly-fuzz .)
target_link_libraries(mayfly-fuzz PRIVATE mayfly_test_engine)
target_link_options(mayfly-fuzz PRIVATE -fsanitize=fuzzer)
target_compile_options(mayfly_server PRIVATE
                       -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignorelist.txt)

# mayfly_fuzz_test(target runs) makes a brief run that is the same each time. Comparisons would feed
# it addresses, which are not. CONFIG REWRITE syncs its file, which costs nothing in /dev/shm.
function(mayfly_fuzz_test target runs)
  add_test(NAME fuzz-${target} COMMAND mayfly-fuzz --target=${target} -runs=${runs} -seed=1
                                       -use_cmp=0 -use_memmem=0 -verbosity=0)
  set_tests_properties(fuzz-${target} PROPERTIES ENVIRONMENT TMPDIR=/dev/shm)
endfunction()

mayfly_fuzz_test(requests 10000)
mayfly_fuzz_test(config 700)
mayfly_fuzz_test(snapshot 5000)
mayfly_fuzz_test(log 600)
mayfly_fuzz_test(hyperloglog 2000)
mayfly_fuzz_test(scripts 8000)
mayfly_fuzz_test(commands 700)
