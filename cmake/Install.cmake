# What `cmake --install` copies, and the files that let `find_package(poise)` find it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/poise)
install(TARGETS poise EXPORT poiseTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/poise TYPE INCLUDE)
install(EXPORT poiseTargets NAMESPACE poise:: DESTINATION ${package_dir})

configure_package_config_file(cmake/poiseConfig.cmake.in poiseConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(poiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/poiseConfig.cmake ${PROJECT_BINARY_DIR}/poiseConfigVersion.cmake
  DESTINATION ${package_dir})
