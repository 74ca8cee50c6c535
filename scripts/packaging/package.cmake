# What `cmake --install` puts under a prefix, and the Debian package that CPack makes of it.

# GCC 16's runtime may be newer than the system's, and lie in someone's home folder. So whatever the
# server needs from outside the system's library folders is installed with it, for its use alone.
install(TARGETS mayfly-server COMPONENT server
        RUNTIME_DEPENDENCIES POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/"
        RUNTIME DESTINATION bin COMPONENT server
        LIBRARY DESTINATION lib/mayfly COMPONENT server)
# INSTALL_RPATH would leave in the search path that conda-forge's GCC adds to every program, and
# --strip passes over those libraries, which are nine tenths symbols.
install(CODE [[
  set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  execute_process(COMMAND patchelf --set-rpath $ORIGIN/../lib/mayfly "${root}/bin/mayfly-server"
                  COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB libraries "${root}/lib/mayfly/*")
  if(CMAKE_INSTALL_DO_STRIP AND libraries)
    execute_process(COMMAND strip ${libraries} COMMAND_ERROR_IS_FATAL ANY)
  endif()
]] COMPONENT server)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/mayfly)
install(DIRECTORY docs DESTINATION share/doc/mayfly)
install(FILES conf/mayfly.conf DESTINATION share/doc/mayfly/conf)
install(CODE "
  set(PROJECT_VERSION ${PROJECT_VERSION})
  set(PROJECT_SOURCE_DIR [[${PROJECT_SOURCE_DIR}]])
  set(PROJECT_BINARY_DIR [[${PROJECT_BINARY_DIR}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/install_service.cmake]])
")

set(debian ${CMAKE_CURRENT_LIST_DIR}/debian)
install(FILES ${debian}/copyright DESTINATION share/doc/mayfly)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Mayfly's maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Redis-compatible server for data that expires")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Mayfly keeps sessions, caches, locks, rate limits and timers in memory, and
frees every key on time. It speaks Redis's protocol, and reads Redis's
configuration and data files.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS redis-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
