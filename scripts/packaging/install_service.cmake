# Installs the configuration, the systemd unit and the man page. This runs during the installation,
# since they depend on the prefix, which `cmake --install --prefix` and CPack choose only then.

cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
string(REGEX REPLACE "/$" "" prefix "${prefix}")
set(config_folder ${prefix}/etc/mayfly)
if(prefix STREQUAL /usr)
  set(config_folder /etc/mayfly)
endif()

# It may come to hold a password.
if(EXISTS $ENV{DESTDIR}${config_folder}/mayfly.conf)
  message(STATUS "Keeping: $ENV{DESTDIR}${config_folder}/mayfly.conf")
else()
  file(INSTALL ${PROJECT_SOURCE_DIR}/conf/mayfly.conf DESTINATION ${config_folder}
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ)
endif()

foreach(name IN ITEMS mayfly.service mayfly-server.1)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.in ${PROJECT_BINARY_DIR}/${name} @ONLY)
endforeach()
execute_process(COMMAND gzip --best --no-name --force ${PROJECT_BINARY_DIR}/mayfly-server.1
                COMMAND_ERROR_IS_FATAL ANY)
file(INSTALL ${PROJECT_BINARY_DIR}/mayfly.service DESTINATION ${prefix}/lib/systemd/system)
file(INSTALL ${PROJECT_BINARY_DIR}/mayfly-server.1.gz DESTINATION ${prefix}/share/man/man1)
